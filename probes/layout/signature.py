"""The `layout` domain: the box of each word on the displayed page.

This package uses only pdfprobe's public names, as a domain in any other package would. They are
looked up on use, so that an engine's worker, which only signs, never loads what judging needs.
"""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import pdfprobe

KINDS = {
    "missing": "words are missing",
    "extra": "there are extra words",
    "shifted": "words are in another place",
    "regrouped": "the same letters in the same place are divided into other words",
}

_MAX_COORDINATE = 1e9
_COORDINATE_DECIMALS = 2


@dataclass(frozen=True)
class Settings:
    """The `[layout]` table of the rules."""

    tolerance: float = 2.0
    """Points by which a word may move."""
    line_tolerance: float = 0.3
    """Or, if more, this fraction of its height across the line and half as much along it."""

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if value < 0:
                raise ValueError(f"{name} must not be negative, got {value}")


def sign(
    adapter: Callable[..., Any], pdf: bytes, options: pdfprobe.Options, spool: pdfprobe.Spool
) -> pdfprobe.Signed:
    """Validate and normalise each page's words, and sign them as JSON."""

    def iter_normalized_pages(pdf: bytes, options: pdfprobe.Options) -> Iterator[object]:
        for page in adapter(pdf, options):
            # `sign_json_pages` rejects a page that is not a list.
            yield list(map(_normalize_word, page)) if isinstance(page, list) else page

    return pdfprobe.sign_json_pages(iter_normalized_pages, pdf, options, spool)


def _normalize_word(entry: Any) -> list[object]:
    """Return `entry` as [text, left, top, right, bottom], with rounded and ordered coordinates."""
    # Both messages are part of failure signatures, and must not change.
    match entry:
        case [str(text), *box] if len(box) == 4 and all(
            isinstance(edge, int | float) for edge in box
        ):
            if not all(abs(edge) < _MAX_COORDINATE for edge in box):
                raise ValueError("a word's box is not a place on any page")
            # Adding zero turns -0.0 into 0.0.
            x0, y0, x1, y1 = (round(float(edge), _COORDINATE_DECIMALS) + 0.0 for edge in box)
            return [text, min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)]
    raise TypeError("expected [word, left, top, right, bottom] for each word of a page")
