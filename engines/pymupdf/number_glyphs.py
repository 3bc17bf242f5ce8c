"""Finds the digits in MuPDF's text trace, and the decimal separators before them."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

type Span = dict[str, Any]
"""An item of `Page.get_texttrace`."""

_NUMBER_CHARACTER = re.compile(r"[0-9]|[.,](?=[0-9])")
_ASCII_LIMIT = 128
_ASCENT_EMS, _DESCENT_EMS = 0.8, 0.1
_MIN_AXIS_COSINE = 0.9999
_MAX_SEPARATOR_ADVANCE_EMS = 0.8


class NumberGlyph(NamedTuple):
    span: Span
    character: str
    corners: tuple[float, float, float, float]
    """Two opposite corners on the unrotated page. Unlike MuPDF's, they ignore font metrics."""


def iter_number_glyphs(spans: Sequence[Span]) -> Iterator[NumberGlyph]:
    """Yield the glyphs of numbers in drawing order, if their baseline is parallel to an axis."""
    spans = [span for span in spans if max(map(abs, span["dir"])) > _MIN_AXIS_COSINE]
    # A number may continue in the next span, so the whole page is searched at once.
    glyphs = [glyph for span in spans for glyph in span["chars"]]
    span_by_index = [span for span in spans for _ in span["chars"]]
    text = bytes([glyph[0] if 0 <= glyph[0] < _ASCII_LIMIT else 0 for glyph in glyphs]).decode()
    for match in _NUMBER_CHARACTER.finditer(text):
        span = span_by_index[match.start()]
        _, _, (x, y), (left, top, right, bottom) = glyphs[match.start()]
        if not match[0].isdigit():
            # The next glyph in drawing order may be far away, such as a page number.
            next_origin = glyphs[match.end()][2]
            if math.dist((x, y), next_origin) > _MAX_SEPARATOR_ADVANCE_EMS * span["size"]:
                continue
        cosine, sine = span["dir"]
        advance = abs(cosine) * (right - left) + abs(sine) * (bottom - top)
        ascent, descent = _ASCENT_EMS * span["size"], _DESCENT_EMS * span["size"]
        corners = (
            x + sine * ascent,
            y - cosine * ascent,
            x + cosine * advance - sine * descent,
            y + sine * advance + cosine * descent,
        )
        yield NumberGlyph(span, match[0], corners)
