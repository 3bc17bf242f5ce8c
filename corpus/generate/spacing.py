"""Equivalent ways to space and position lines of text with PDF's text operators."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from pdfprobe.corpus.generate.font_encodings import UnrepresentableError
from pdfprobe.corpus.generate.fonts import Font
from pdfprobe.corpus.generate.glyphs import UNITS_PER_EM
from pdfprobe.corpus.generate.objects import format_number, format_numbers, format_string

FONT_NAME = "F1"
_LEADING = 1.5  # A multiple of the font size.


@dataclass(frozen=True)
class _Line:
    text: str
    font: Font
    font_size: float
    x: float
    y: float

    @property
    def move_operator(self) -> str:
        """The operator that moves to the start of the line."""
        return f"{format_numbers(self.x, self.y)} Td"

    def format_text(self, text: str) -> str:
        """Return `text` as a string operand in the line's font."""
        return format_string(self.font.encode_text(text))

    def measure_offset(self, index: int) -> float:
        """Return the distance from the start of the line to the character at `index`."""
        return self.font.measure_advance(self.text[:index]) * self.font_size / UNITS_PER_EM


def make_text_operators(
    lines: Sequence[str],
    font: Font,
    font_size: float,
    *,
    x: float,
    y: float,
    spacing: str = "plain",
) -> str:
    """Return operators that show `lines` in font /F1, the first with its baseline at `x`, `y`."""
    if spacing == "word-spacing" and font.encode_text(" ") != b" ":
        raise UnrepresentableError("Tw widens only a space with the one-byte code 32")
    text_objects = []
    for line_index, text in enumerate(lines):
        if not text:
            continue
        baseline = y - line_index * font_size * _LEADING
        line = _Line(_convert_to_visual_order(text), font, font_size, x=x, y=baseline)
        operators = SPACINGS[spacing](line)
        text_objects.append(f"BT /{FONT_NAME} {format_number(font_size)} Tf {operators} ET")
    # The graphics state is saved and restored, because Tc, Tw and Tz persist after a text object.
    return "\n".join(["q", *text_objects, "Q"])


def _convert_to_visual_order(text: str) -> str:
    """Reverse right-to-left `text`. The generator does not need to support mixed directions."""
    directions = set(map(unicodedata.bidirectional, text))
    is_right_to_left = directions & {"R", "AL"} and "L" not in directions
    return text[::-1] if is_right_to_left else text


def _show_line(line: _Line, text_state: str = "") -> str:
    operators = f"{line.move_operator} {line.format_text(line.text)} Tj"
    return f"{text_state} {operators}" if text_state else operators


def _show_with_adjustments(line: _Line, adjustments: tuple[int, ...]) -> str:
    elements = [line.format_text(line.text[0])]
    for adjustment, character in zip(itertools.cycle(adjustments), line.text[1:], strict=False):
        elements += str(adjustment), line.format_text(character)
    return f"{line.move_operator} [{' '.join(elements)}] TJ"


def _show_with_gaps(line: _Line) -> str:
    """Replace each space by a TJ adjustment of the same width."""
    gap = f" {-line.font.measure_advance(' ')} "
    words = map(line.format_text, line.text.split())
    return f"{line.move_operator} [{gap.join(words)}] TJ"


def _show_each_word(line: _Line) -> str:
    operators = [line.move_operator]
    previous_offset = 0.0
    for word in re.finditer(r"\S+", line.text):
        offset = line.measure_offset(word.start())
        distance = format_number(offset - previous_offset)
        operators.append(f"{distance} 0 Td {line.format_text(word[0])} Tj")
        previous_offset = offset
    return " ".join(operators)


def _show_each_glyph(line: _Line) -> str:
    operators = []
    for index, character in enumerate(line.text):
        position = format_numbers(line.x + line.measure_offset(index), line.y)
        operators.append(f"1 0 0 1 {position} Tm {line.format_text(character)} Tj")
    return " ".join(operators)


def _show_scaled_by_matrix(line: _Line) -> str:
    matrix = format_numbers(line.font_size, 0, 0, line.font_size, line.x, line.y)
    return f"/{FONT_NAME} 1 Tf {matrix} Tm {line.format_text(line.text)} Tj"


def _show_on_next_line(line: _Line) -> str:
    leading = line.font_size * _LEADING
    previous_line_start = format_numbers(line.x, line.y + leading)
    return f"{format_number(leading)} TL {previous_line_start} Td {line.format_text(line.text)} '"


# Letters are at most 0.1 of the font size apart and words at least 0.3, so that word boundaries
# are unambiguous.
SPACINGS: dict[str, Callable[[_Line], str]] = {
    "plain": _show_line,
    "kerned": partial(_show_with_adjustments, adjustments=(20, -30, 40)),
    "tracked": partial(_show_with_adjustments, adjustments=(-100,)),
    "gaps": _show_with_gaps,
    "char-spacing": partial(_show_line, text_state="1 Tc"),
    "word-spacing": partial(_show_line, text_state="8 Tw"),
    "condensed": partial(_show_line, text_state="70 Tz"),
    "each-word": _show_each_word,
    "each-glyph": _show_each_glyph,
    "matrix": _show_scaled_by_matrix,
    "next-line": _show_on_next_line,
}
