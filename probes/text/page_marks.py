"""Evidence that locates a text finding: the page's image, and a box for each changed passage."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from PIL import Image

from pdfprobe.core.boxes import find_pixel_box, merge_boxes
from pdfprobe.core.comparison.png import encode_png
from pdfprobe.core.comparison.reference_pages import ReferencePages
from pdfprobe.core.plugins.case import Exhibit
from pdfprobe.core.serialization import encode_json
from pdfprobe.probes.renderer.reference_image import POINTS_PER_INCH, load_reference_image
from pdfprobe.probes.text.change import Change
from pdfprobe.probes.text.positions import Box, TokenPositions
from pdfprobe.probes.text.tokens import Tokens, TokensPair

MAX_MARKS_PER_HUNK = 50
_MAX_IMAGE_PIXELS = 2_500_000
_GREY_STEP = 17
_GREY_PALETTE = [level for level in range(0, 256, _GREY_STEP) for _channel in "RGB"]
_PALETTE_INDEX_BY_LEVEL = [round(level / _GREY_STEP) for level in range(256)]
_MAX_WORD_GAP = 2
"""The largest gap within one mark, in line heights."""


class _PageImage(NamedTuple):
    exhibit: Exhibit
    size: tuple[int, int]
    """The rendered size in pixels. The exhibit of a very large page is smaller."""


class PageMarker:
    """Builds the `page` and `marks` exhibits for the findings of one page."""

    def __init__(
        self,
        references: ReferencePages,
        page_index: int,
        get_positions: Callable[[Tokens], TokenPositions],
    ):
        self._references = references
        self._page_index = page_index
        self._get_positions = get_positions

    def iter_exhibits(self, sides: TokensPair, changes: Sequence[Change]) -> Iterator[Exhibit]:
        """Yield the exhibits for `changes`. Without reference runs, only request them."""
        self._references.load_evidence_page("layout", self._page_index)
        if not self._page_image:
            return
        exhibit, size = self._page_image
        scale = self._references.dpi / POINTS_PER_INCH
        positions = [self._get_positions(tokens) for tokens in sides]
        marks = [
            {"hunk": hunk_index, "box": region}
            for hunk_index, change in enumerate(changes)
            for box in locate_change(change, positions)[:MAX_MARKS_PER_HUNK]
            if (region := find_pixel_box(box, scale, size))
        ]
        yield exhibit
        yield Exhibit("marks", ".json", encode_json({"width": size[0], "marks": marks}))

    @cached_property
    def _page_image(self) -> _PageImage | None:
        reference = load_reference_image(self._references, self._page_index)
        if not reference:
            return None
        image, engine = reference
        return _PageImage(Exhibit("page", ".png", _encode_page(image), engine), image.size)


def locate_change(change: Change, positions: Sequence[TokenPositions]) -> list[Box]:
    """Return a box for each line of the changed words, or else the boxes of their neighbors."""
    located_spans = list(zip(change.spans, positions, strict=True))
    # A glued token has only the box of its first word, so the side with more boxes is used.
    best_boxes = max((side.list_boxes(span) for span, side in located_spans), key=len)
    # The reference engine may lack these words, or decode them in a third way.
    for span, side_positions in located_spans:
        if span and not best_boxes:
            best_boxes = side_positions.list_boxes(range(span.start - 1, span.stop + 1))
    return _merge_adjacent_boxes(best_boxes)


def _merge_adjacent_boxes(boxes: Sequence[Box]) -> list[Box]:
    merged_boxes: list[Box] = []
    for box in dict.fromkeys(boxes):
        if merged_boxes and _are_adjacent(merged_boxes[-1], box):
            merged_boxes[-1] = Box(*merge_boxes([merged_boxes[-1], box]))
        else:
            merged_boxes.append(box)
    return merged_boxes


def _are_adjacent(first: Box, second: Box) -> bool:
    gap = max(first.left, second.left) - min(first.right, second.right)
    return first.is_beside(second) and gap <= _MAX_WORD_GAP * second.height


def _encode_page(image: Image.Image) -> bytes:
    """Encode `image` in 16 grey levels, which are enough to read text and halve its size."""
    factor = math.ceil(math.sqrt(image.width * image.height / _MAX_IMAGE_PIXELS))
    indexed_image = image.convert("L").reduce(factor).point(_PALETTE_INDEX_BY_LEVEL)
    # With a palette, Pillow also skips the search for PNG filters.
    indexed_image.putpalette(_GREY_PALETTE)
    return encode_png(indexed_image)
