"""Tracks where a content stream places its text."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pdfprobe.core.boxes import Box, intersect_boxes
from pdfprobe.probes.graph.fonts import Font
from pdfprobe.probes.graph.model import as_list, is_number

type Matrix = Sequence[float]
type PathSegment = tuple[bytes, list[Any]]
"""A path construction operator and its operands."""

TEXT_OPERATORS = frozenset(
    {b"cm", b"BT", b"Tm", b"Td", b"TD", b"T*", b"TL", b"Tc", b"Tw", b"Tz", b"Ts"}
    | {b"Tj", b"TJ", b"'", b'"'}
)
_IDENTITY = 1, 0, 0, 1, 0, 0
_MISSING_FONT = Font({})
_SPACE_CODE = 32
_GLYPH_HEIGHT = 0.7
"""The height of a capital letter, as a fraction of the font size."""


class TextRun(NamedTuple):
    """The text of one operator, and its bounding box in the page's user space."""

    font: Font
    codes: list[int]
    box: Box

    def is_within(self, box: Box) -> bool:
        """Return whether `box` shows a part of every glyph, so that `text` extracts them all."""
        left, bottom, right, top = self.box
        slack = min(right - left, top - bottom) / 4
        overhang = max(box[0] - left, box[1] - bottom, right - box[2], top - box[3])
        return overhang <= slack


@dataclass
class GraphicsState:
    """The parameters that determine positions. Operators with invalid operands are ignored."""

    matrix: Matrix = _IDENTITY
    text_matrix: Matrix = _IDENTITY
    line_matrix: Matrix = _IDENTITY
    font: Font = _MISSING_FONT
    font_size: float = 0
    leading: float = 0
    character_spacing: float = 0
    word_spacing: float = 0
    horizontal_scale: float = 1
    rise: float = 0
    clip_box: Box | None = None
    """The bounding box of the clipping path, in the page's user space."""
    resource_ids: frozenset[int] = frozenset()
    """The `id` of each resource that is in effect. Only a scan with masks tracks them."""

    def copy(self) -> GraphicsState:
        return copy.copy(self)

    def set_font(self, font: Font | None, size: Any) -> None:
        self.font = font or _MISSING_FONT
        self.font_size = size if is_number(size) else 0

    def transform_box(self, box: Box, matrix: Matrix | None = None) -> Box:
        """Return the bounding box of `box` under `matrix`, by default the current matrix."""
        a, b, c, d, e, f = matrix or self.matrix
        corners = [(x, y) for x in box[::2] for y in box[1::2]]
        x_values = [a * x + c * y + e for x, y in corners]
        y_values = [b * x + d * y + f for x, y in corners]
        return min(x_values), min(y_values), max(x_values), max(y_values)

    def clip_to_box(self, box: Box) -> None:
        """Intersect the clipping path with `box`, which is in the current user space."""
        self._clip_to_page_box(self.transform_box(box))

    def _clip_to_page_box(self, new_box: Box) -> None:
        self.clip_box = intersect_boxes(self.clip_box or new_box, new_box)

    def clip_to_path(self, segments: Sequence[PathSegment]) -> None:
        """Intersect the clipping path with the bounding box of the path's `segments`."""
        if box := self.get_path_box(segments):
            self._clip_to_page_box(box)

    def get_path_box(self, segments: Sequence[PathSegment]) -> Box | None:
        """Return the bounding box of `segments` in the page's user space, or None if empty."""
        coordinates: list[float] = []
        for operator, operands in segments:
            match operator, operands:
                case b"re", [float(x), float(y), float(width), float(height)]:
                    coordinates += x, y, x + width, y + height
                case _ if len(operands) % 2 == 0 and all(map(is_number, operands)):
                    coordinates += operands
        if not coordinates:
            return None
        x_values, y_values = coordinates[::2], coordinates[1::2]
        return self.transform_box((min(x_values), min(y_values), max(x_values), max(y_values)))

    def apply_operator(self, operator: bytes, operands: Any) -> TextRun | None:
        """Apply one of the `TEXT_OPERATORS`, and return the text that it shows."""
        operands = as_list(operands)
        numbers = [operand for operand in operands if is_number(operand)]
        match operator, numbers:
            case b"Tj" | b"TJ" | b"'" | b'"', _ if operands:
                if operator == b'"' and numbers[1:]:
                    self.word_spacing, self.character_spacing = numbers[:2]
                if operator in (b"'", b'"'):
                    self._move_line(0, -self.leading)
                return self._show_text(as_list(operands[-1]) or operands[-1:])
            case b"cm", [_, _, _, _, _, _]:
                self.matrix = _multiply_matrices(numbers, self.matrix)
            case b"Tm", [_, _, _, _, _, _]:
                self.text_matrix = self.line_matrix = numbers
            case b"BT", _:
                self.text_matrix = self.line_matrix = _IDENTITY
            case b"Td" | b"TD", [x, y]:
                self.leading = -y if operator == b"TD" else self.leading
                self._move_line(x, y)
            case b"T*", _:
                self._move_line(0, -self.leading)
            case b"TL", [value]:
                self.leading = value
            case b"Tc", [value]:
                self.character_spacing = value
            case b"Tw", [value]:
                self.word_spacing = value
            case b"Tz", [value]:
                self.horizontal_scale = value / 100
            case b"Ts", [value]:
                self.rise = value
        return None

    def _move_line(self, x: float, y: float) -> None:
        self.line_matrix = _multiply_matrices((1, 0, 0, 1, x, y), self.line_matrix)
        self.text_matrix = self.line_matrix

    def _show_text(self, items: list[Any]) -> TextRun | None:
        codes: list[int] = []
        offset = min_offset = max_offset = 0.0
        for item in items:
            if isinstance(item, bytes):
                item_codes = self.font.split_codes(item)
                codes += item_codes
                min_offset = min(min_offset, offset)
                offset += self.font.measure_width(item_codes) * self.font_size
                offset += len(item_codes) * self.character_spacing
                if item_codes is item:  # Word spacing applies to single-byte codes only.
                    offset += item.count(_SPACE_CODE) * self.word_spacing
                max_offset = max(max_offset, offset)
            elif is_number(item):
                offset -= item / 1000 * self.font_size
        scale, top = self.horizontal_scale, self.rise + self.font_size * _GLYPH_HEIGHT
        matrix = _multiply_matrices(self.text_matrix, self.matrix)
        box = self.transform_box((min_offset * scale, self.rise, max_offset * scale, top), matrix)
        self.text_matrix = _multiply_matrices((1, 0, 0, 1, offset * scale, 0), self.text_matrix)
        return TextRun(self.font, codes, box) if codes else None


def _multiply_matrices(first: Matrix, second: Matrix) -> Matrix:
    a, b, c, d, e, f = first
    g, h, i, j, k, m = second
    return (
        *(a * g + b * i, a * h + b * j),
        *(c * g + d * i, c * h + d * j),
        *(e * g + f * i + k, e * h + f * j + m),
    )
