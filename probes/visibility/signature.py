"""The `visibility` domain: whether the rendered page shows each piece of its extracted text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pdfprobe.core.plugins.contract import Options, Signed
from pdfprobe.core.plugins.signing import Adapter, iter_checked_pages, sign_json_pages
from pdfprobe.core.plugins.spool import Spool

KINDS = {
    "hidden_text": "extracted text is not shown on the page",
    "ocr_layer": "invisible text lies on a picture of text",
}
JUDGES_EVERY_ANSWER = True
EXACT_ONLY_ON_REQUEST = True

_STATES = "shown", "hidden", "scanned"
_MAX_COORDINATE = 1e9
_COORDINATE_DECIMALS = 2


@dataclass(frozen=True)
class Settings:
    """The `[visibility]` table of the rules."""

    max_characters: int = 0
    """The number of hidden characters on a page up to which `hidden_text` passes."""

    def __post_init__(self) -> None:
        if self.max_characters < 0:
            raise ValueError(f"max_characters must be >= 0, got {self.max_characters}")


def sign(adapter: Adapter, pdf: bytes, options: Options, spool: Spool) -> Signed:
    """Validate and normalize each page's runs, and sign them as JSON."""

    def iter_normalized_pages(pdf: bytes, options: Options) -> Iterator[object]:
        for page in iter_checked_pages(adapter(pdf, options), list, options):
            yield list(map(_normalize_run, page))

    return sign_json_pages(iter_normalized_pages, pdf, options, spool)


def _normalize_run(entry: Any) -> list[object]:
    match entry:
        case [str(text), *box, state] if (
            state in _STATES
            and len(box) == 4
            and all(isinstance(edge, int | float) and abs(edge) < _MAX_COORDINATE for edge in box)
        ):
            # Adding zero turns -0.0 into 0.0.
            return [text, *(round(edge, _COORDINATE_DECIMALS) + 0.0 for edge in box), state]
    raise TypeError(
        f"expected [text, left, top, right, bottom, state], with a state in {_STATES}, for each run"
    )
