"""Locates the glyphs whose font is not embedded, and the glyphs of numbers."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum, auto
from typing import Any, NamedTuple, TypedDict

from pdfprobe.engines.pymupdf.number_glyphs import Span, iter_number_glyphs
from pdfprobe.engines.pymupdf.objects import MuPDFObjects
from pdfprobe.engines.summary.objects import Node, Objects


class _NumberGroup(TypedDict):
    characters: str
    coordinates: list[int]
    is_embedded: bool


type GlyphBoxes = list[list[list[int]] | list[_NumberGroup]]
"""One page of the `substitutes` domain: its substituted glyphs, and its numbers."""


class _Role(StrEnum):
    """What a node is, on a path from a page to a font."""

    RESOURCE_OWNER = auto()  # A page, an AcroForm, an annotation, an XObject or a pattern.
    RESOURCE_OWNERS = auto()
    RESOURCES = auto()
    APPEARANCES = auto()
    APPEARANCE_STATES = auto()  # Either one appearance stream, or a dictionary of them.
    FONTS = auto()
    FONT = auto()


class _FontInfo(NamedTuple):
    trace_name: str
    is_embedded: bool


_ANY_KEY = "*"
# For each role, the keys to follow and the role of each key's value.
_CHILD_ROLES: dict[_Role, dict[str, _Role]] = {
    _Role.RESOURCE_OWNER: {
        "Resources": _Role.RESOURCES,
        "DR": _Role.RESOURCES,
        "Annots": _Role.RESOURCE_OWNERS,
        "AP": _Role.APPEARANCES,
    },
    _Role.RESOURCE_OWNERS: {_ANY_KEY: _Role.RESOURCE_OWNER},
    _Role.RESOURCES: {
        "Font": _Role.FONTS,
        "XObject": _Role.RESOURCE_OWNERS,
        "Pattern": _Role.RESOURCE_OWNERS,
    },
    _Role.APPEARANCES: {"N": _Role.APPEARANCE_STATES},
    _Role.APPEARANCE_STATES: {"Resources": _Role.RESOURCES, _ANY_KEY: _Role.RESOURCE_OWNER},
    _Role.FONTS: {_ANY_KEY: _Role.FONT},
}
_FONT_FILE_KEYS = "FontFile", "FontFile2", "FontFile3"
_MUPDF_MAX_NAME_LENGTH = 31
_INVISIBLE_SPAN_TYPE = 3
_WHITESPACE_CODES = frozenset(map(ord, " \t\n\r\xa0\u2002\u2003\u3000"))
# A coordinate is a fraction of the page's width or height, with this denominator.
_COORDINATE_SCALE = 1 << 16
_MAX_GLYPH_EXTENT = 1e9


class _Grid:
    """The coordinate system of the answer, which covers the page as displayed."""

    def __init__(self, page: Any):
        x_unit, y_unit = page.rect.width / _COORDINATE_SCALE, page.rect.height / _COORDINATE_SCALE
        a, b, c, d, e, f = page.rotation_matrix
        self._matrix = a / x_unit, b / y_unit, c / x_unit, d / y_unit, e / x_unit, f / y_unit

    def convert_corners(self, corners: Iterable[float]) -> tuple[int, int, int, int]:
        a, b, c, d, e, f = self._matrix
        x0, y0, x1, y1 = corners
        return (
            int(a * x0 + c * y0 + e),
            int(b * x0 + d * y0 + f),
            int(a * x1 + c * y1 + e),
            int(b * x1 + d * y1 + f),
        )


def iter_glyph_boxes(document: Any, max_pages: int | None) -> Iterator[GlyphBoxes]:
    """Yield the boxes of each page's substituted glyphs and numbers."""
    objects = MuPDFObjects(document)
    catalog = objects.dictionary(objects.dictionary(objects.trailer()).get("Root"))
    for page_index, page in enumerate(objects.pages()[:max_pages]):
        page_entries = objects.dictionary(page)
        owners: list[Node] = [{"Resources": _find_page_resources(objects, page_entries)}]
        # An annotation without an appearance stream is drawn in a font of the renderer's choice.
        has_annotations = _has_non_link_annotation(objects, page_entries)
        if has_annotations:
            owners += page_entries, catalog.get("AcroForm")
        fonts = [_read_font_info(objects, font) for font in _iter_fonts(objects, owners)]
        missing_names = {font.trace_name for font in fonts if not font.is_embedded}
        embedded_names = {font.trace_name for font in fonts} - missing_names
        may_substitute = bool(missing_names) or has_annotations
        if not may_substitute and (not fonts or page_index >= document.page_count):
            yield [[], []]
            continue
        displayed_page = document[page_index]
        spans = _trace_visible_spans(displayed_page)
        # Fonts are excluded rather than selected, because MuPDF may rename a substituted font.
        for span in spans:
            has_font_file = _normalize_font_name(span["font"]) in embedded_names
            span["is_embedded"] = has_font_file or not may_substitute
        grid = _Grid(displayed_page)
        yield [_group_substituted_glyphs(spans, grid), _group_number_glyphs(spans, grid)]


def _has_non_link_annotation(objects: Objects, page_entries: dict[str, Node]) -> bool:
    annotations = map(objects.dictionary, objects.array(page_entries.get("Annots")))
    return any(objects.value(annotation.get("Subtype")) != "Link" for annotation in annotations)


def _find_page_resources(objects: Objects, entries: dict[str, Node]) -> Node:
    """Return the /Resources of a page, or of its nearest ancestor that has them."""
    visited_ids = set()
    while "Resources" not in entries and entries and id(entries) not in visited_ids:
        visited_ids.add(id(entries))
        entries = objects.dictionary(entries.get("Parent"))
    return entries.get("Resources")


def _iter_fonts(objects: Objects, owners: list[Node]) -> Iterator[dict[str, Node]]:
    visited = set()
    stack = [(owner, _Role.RESOURCE_OWNER) for owner in owners]
    while stack:
        node, role = stack.pop()
        value = objects.value(node)
        if not isinstance(value, dict | list) or (id(value), role) in visited:
            continue
        visited.add((id(value), role))
        if role is _Role.FONT:
            yield objects.dictionary(node)
            continue
        role_by_key = _CHILD_ROLES[role]
        default_role = role_by_key.get(_ANY_KEY)
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        for key, child in entries:
            if child_role := role_by_key.get(str(key), default_role):
                stack.append((child, child_role))


def _read_font_info(objects: Objects, font: dict[str, Node]) -> _FontInfo:
    """Return the font's name in MuPDF's text trace, and whether it is embedded."""
    if descendants := objects.array(font.get("DescendantFonts")):
        font = objects.dictionary(descendants[0])
    descriptor = objects.dictionary(font.get("FontDescriptor"))
    has_font_file = any(objects.is_stream(descriptor.get(key)) for key in _FONT_FILE_KEYS)
    is_type3 = objects.value(font.get("Subtype")) == "Type3"
    name = objects.value(font.get("Name" if is_type3 else "BaseFont"))
    return _FontInfo(
        trace_name=_normalize_font_name(name) if isinstance(name, str) else "",
        is_embedded=is_type3 or has_font_file,
    )


def _normalize_font_name(name: str) -> str:
    """Truncate `name` as MuPDF does. Return "?" if it is not ASCII, and so decodes ambiguously."""
    if name.startswith("Type3 ("):
        return ""
    name = name[:_MUPDF_MAX_NAME_LENGTH]
    return name if name.isascii() else "?"


def _trace_visible_spans(page: Any) -> list[Span]:
    return [span for span in page.get_texttrace() if span["type"] != _INVISIBLE_SPAN_TYPE]


def _group_substituted_glyphs(spans: Sequence[Span], grid: _Grid) -> list[list[int]]:
    """Return the coordinates of the glyphs whose font is not embedded, by font and direction."""
    coordinates_by_group: dict[object, list[int]] = {}
    for span in spans:
        if span["is_embedded"]:
            continue
        coordinates = coordinates_by_group.setdefault((span["font"], *map(round, span["dir"])), [])
        for code, _, _, corners in span["chars"]:
            if code in _WHITESPACE_CODES:
                continue
            x0, y0, x1, y1 = corners
            if x0 < x1 and y0 < y1 and x1 - x0 + y1 - y0 < _MAX_GLYPH_EXTENT:
                coordinates += grid.convert_corners(corners)
    return [coordinates for coordinates in coordinates_by_group.values() if coordinates]


def _group_number_glyphs(spans: Sequence[Span], grid: _Grid) -> list[_NumberGroup]:
    """Return the glyphs of numbers, by font, size and direction."""
    groups: dict[object, _NumberGroup] = {}
    for span, character, corners in iter_number_glyphs(spans):
        if not sum(map(abs, corners)) < _MAX_GLYPH_EXTENT:
            continue
        key = span["font"], round(span["size"], 1), *map(round, span["dir"])
        if key not in groups:
            groups[key] = _NumberGroup(
                characters="", coordinates=[], is_embedded=span["is_embedded"]
            )
        groups[key]["characters"] += character
        groups[key]["coordinates"] += grid.convert_corners(corners)
    return list(groups.values())
