"""Masking of the object graph: finds the mask, if any, that covers a change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple, override

from pdfprobe.core.plugins.graph_format import STRING_PREFIX
from pdfprobe.probes.graph.changes import DATA_KEY, Change
from pdfprobe.probes.graph.content import ContentReader, list_hidden_layer_names
from pdfprobe.probes.graph.equality import Digester, are_identical
from pdfprobe.probes.graph.filters import DecodeError
from pdfprobe.probes.graph.fonts import Font, get_font_name
from pdfprobe.probes.graph.model import (
    Content,
    Entries,
    Graph,
    as_dict,
    as_list,
    convert_to_displayed_box,
    parse_box,
)
from pdfprobe.probes.graph.scanner import ContentScanner
from pdfprobe.probes.graph.text_state import GraphicsState, TextRun
from pdfprobe.probes.pairing.content_masking import MASKABLE_PARTS, MaskingScanner
from pdfprobe.probes.pairing.masks import Box, GraphMasks
from pdfprobe.probes.pairing.text_masking import mask_string

_EDGE_TOLERANCE = 0.5
"""Points by which an item may extend beyond a mask, since both are rounded."""

type PlacedBox = tuple[Entries, Box]
"""A page of either graph, and a box on it as displayed."""


class _MaskedView(NamedTuple):
    """The parts of a page's content without what the masks cover, and the masks that cover any."""

    parts: Entries | str
    mask_numbers: set[int]


class GraphMasker:
    """Applies masks to the changes from `left` to `right`, whose pages have been aligned."""

    def __init__(self, masks: GraphMasks, left: Graph, right: Graph) -> None:
        self._masks = masks
        self._graphs = left, right
        self._font_boxes_by_page_id: dict[int, dict[str, list[Box]]] = {}
        self._masked_view_by_page_id: dict[int, _MaskedView] = {}
        self._mask_by_part: dict[tuple[int, str], int | None] = {}

    def find_mask(self, change: Change) -> int | None:
        """Return the number of a mask that covers `change`, counted from 1."""
        if change.kind == "unreadable":
            return None
        if number := self._find_pattern(change):
            return number
        match change.keys:
            case ("Pages", _, "Contents", part, *_) if part in MASKABLE_PARTS:
                return self._find_mask_of_part(change, part)
        # If only masked pixels differ, the changed samples of an image are under the mask.
        is_image_data = change.keys[3:4] == ("Images",) and change.keys[-1] == DATA_KEY
        numbers = [
            self._find_area(page, box, is_image_data=is_image_data)
            for page, box in self._list_placed_boxes(change)
        ]
        return numbers[0] if numbers and all(numbers) else None

    def _find_mask_of_part(self, change: Change, part: str) -> int | None:
        """Return a mask, if both pages have the same `part` without what the masks cover."""
        pages = change.locations[1]
        key = id(pages.node), part
        if key not in self._mask_by_part:
            left, right = (
                self._get_masked_view(0, pages.left),
                self._get_masked_view(1, pages.right),
            )
            is_equal = (
                isinstance(left.parts, dict)
                and isinstance(right.parts, dict)
                and are_identical(left.parts.get(part), right.parts.get(part), set())
            )
            numbers = left.mask_numbers | right.mask_numbers
            self._mask_by_part[key] = min(numbers) if is_equal and numbers else None
        return self._mask_by_part[key]

    def _get_masked_view(self, side: int, page: Entries) -> _MaskedView:
        numbers: set[int] = set()

        def is_masked(box: Box) -> bool:
            if number := self._find_area(page, convert_to_displayed_box(box, page)):
                numbers.add(number)
            return bool(number)

        if id(page) not in self._masked_view_by_page_id:
            make_scanner = partial(MaskingScanner, is_masked=is_masked)
            parts = self._readers[side].build_view(page["Contents"], make_scanner)
            self._masked_view_by_page_id[id(page)] = _MaskedView(parts, numbers)
        return self._masked_view_by_page_id[id(page)]

    @cached_property
    def _readers(self) -> list[ContentReader]:
        left, right = self._graphs
        hidden_names = list_hidden_layer_names(left) & list_hidden_layer_names(right)
        return [
            ContentReader(graph, hidden_names, Digester(graph).compute_digest)
            for graph in self._graphs
        ]

    def _find_pattern(self, change: Change) -> int | None:
        """Return the first pattern that matches two strings that are equal after masking."""
        values = change.location.left, change.location.right
        if not all(isinstance(value, str) and value[0] == STRING_PREFIX for value in values):
            return None
        page = change.locations[1].node if change.page_number else None
        numbers = self._numbers_by_page_id.get(id(page), ())
        pattern_by_number = {
            number: mask.text
            for number, mask in enumerate(self._masks.masks, 1)
            if mask.text and (not mask.pages or number in numbers)
        }
        left_text, right_text = (value[1:] for value in values)
        patterns = list(pattern_by_number.values())
        if mask_string(left_text, patterns) != mask_string(right_text, patterns):
            return None
        for number, pattern in pattern_by_number.items():
            if mask_string(right_text, [pattern]) != right_text:
                return number
        return None

    def _find_area(self, page: Entries, box: Box, *, is_image_data: bool = False) -> int | None:
        """Return the mask whose region, or whose matched text, contains `box` on `page`."""
        page_number = self._page_number_by_id.get(id(page), 0)
        accepts_overlap = (
            is_image_data and page_number in self._masks.pages_with_only_masked_changes
        )
        for number in self._numbers_by_page_id.get(id(page), ()):
            region = self._masks.masks[number - 1].region
            if region and (
                _contains_box(region, box) or (accepts_overlap and _overlaps_box(region, box))
            ):
                return number
        for number, area in self._text_areas_by_page.get(page_number, ()):
            if _contains_box(area, box):
                return number
        return None

    def _list_placed_boxes(self, change: Change) -> list[PlacedBox]:
        """Return everything that `change` affects on either side, or [] if that is unknown."""
        match change.keys:
            case ("Pages", _, "Contents", "Fonts", _, *_):
                pages, fonts = change.locations[1], change.locations[4]
                return [
                    (page, box)
                    for page, font in ((pages.left, fonts.left), (pages.right, fonts.right))
                    if font is not None
                    for box in self._get_font_boxes(page).get(get_font_name(font), ())
                ]
            case ("Pages", _, _, *_):
                return [(change.locations[1].node, box) for box in change.list_boxes()]
            case ("Root", "AcroForm", "Fields", *_):
                return self._list_widget_boxes(change)
        return []

    def _list_widget_boxes(self, change: Change) -> list[PlacedBox]:
        """Return the boxes of the widgets that show the innermost form field of `change`."""
        fields = [
            location
            for location in change.locations[3:]
            if location.parent and location.parent.key in ("Fields", "Kids")
        ]
        placed_boxes = []
        for field in (fields[-1].left, fields[-1].right) if fields else ():
            for widget in as_list(as_dict(field).get("Kids")):
                page = self._page_by_annotation_id.get(id(widget))
                box = parse_box(as_dict(widget).get("Rect"))
                if page is None or box is None:
                    return []
                placed_boxes.append((page, convert_to_displayed_box(box, page)))
        return placed_boxes

    def _get_font_boxes(self, page: Entries) -> dict[str, list[Box]]:
        if id(page) not in self._font_boxes_by_page_id:
            self._font_boxes_by_page_id[id(page)] = _locate_fonts(page)
        return self._font_boxes_by_page_id[id(page)]

    def _iter_pages(self) -> Iterator[Entries]:
        for graph in self._graphs:
            yield from graph.pages

    @cached_property
    def _page_number_by_id(self) -> dict[int, int]:
        left, right = self._graphs
        return left.page_number_by_id | right.page_number_by_id

    @cached_property
    def _page_by_annotation_id(self) -> dict[int, Entries]:
        return {
            id(annotation): page
            for page in self._iter_pages()
            for annotation in as_list(page.get("Annots"))
        }

    @cached_property
    def _numbers_by_page_id(self) -> dict[int, Sequence[int]]:
        """The masks that apply to each aligned page, or to its counterpart."""
        numbers_by_page: dict[int, set[int]] = defaultdict(set)
        for graph in self._graphs:
            for index, page in enumerate(graph.pages):
                page_numbers = {index + 1, index - len(graph.pages)}
                numbers_by_page[self._page_number_by_id.get(id(page), 0)].update(
                    number
                    for number, mask in enumerate(self._masks.masks, 1)
                    if mask.applies_to(page_numbers)
                )
        return {
            page_id: sorted(numbers_by_page[page_number])
            for page_id, page_number in self._page_number_by_id.items()
        }

    @cached_property
    def _text_areas_by_page(self) -> dict[int, list[tuple[int, Box]]]:
        areas_by_page = defaultdict(list)
        for area in self._masks.text_areas:
            areas_by_page[area.page].append((area.mask, area.box))
        return areas_by_page


class _RunCollector(ContentScanner):
    """A scanner that keeps every run of text."""

    def __init__(self) -> None:
        super().__init__(self._load_font, lambda _: False)
        self.runs: list[TextRun] = []
        self._font_by_id: dict[int, Font] = {}

    def _load_font(self, entries: Any) -> Font:
        return self._font_by_id.setdefault(id(entries), Font(entries))

    @override
    def _add_text(self, run: TextRun, state: GraphicsState, is_hidden: bool) -> None:
        self.runs.append(run)


def _locate_fonts(page: Entries) -> dict[str, list[Box]]:
    """Return the displayed boxes of the glyphs on `page`, by the name of their font."""
    content, collector = page.get("Contents"), _RunCollector()
    if not isinstance(content, Content):
        return {}
    try:
        collector.scan_content(content)
    except DecodeError:
        return {}
    boxes_by_name = defaultdict(list)
    for run in collector.runs:
        boxes_by_name[run.font.name].append(convert_to_displayed_box(run.box, page))
    return boxes_by_name


def _contains_box(outer: Box, inner: Box) -> bool:
    overhangs = outer[0] - inner[0], outer[1] - inner[1], inner[2] - outer[2], inner[3] - outer[3]
    return max(overhangs) <= _EDGE_TOLERANCE


def _overlaps_box(first: Box, second: Box) -> bool:
    has_common_columns = first[0] < second[2] and second[0] < first[2]
    return has_common_columns and first[1] < second[3] and second[1] < first[3]
