"""The text that a cell contains, and the check of an engine's extracted text against it."""

import re
import unicodedata

from pdfprobe.corpus.generate.font_encodings import expand_presentation_forms
from pdfprobe.corpus.grid.axes import FIELD_VALUE, SCRIPTS, Cell

_DIRECTION_MARK = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_IDEOGRAPH = re.compile("[\u4e00-\u9fff]")


def get_expected_text(cell: Cell) -> str:
    return expand_presentation_forms(SCRIPTS[cell["script"]])


def is_expected_text(cell: Cell, extracted_text: str) -> bool:
    """Return whether `extracted_text` has exactly the cell's words, in logical order."""
    words = _split_words(extracted_text)
    # Engines legitimately disagree on whether a field's value is part of the page's text.
    if cell["annotation"] == "text-field" and FIELD_VALUE in words:
        words.remove(FIELD_VALUE)
    return words == _split_words(get_expected_text(cell))


def _split_words(text: str) -> list[str]:
    """Normalize and split `text`. Each ideograph is a word, since ideographs need no spaces."""
    text = expand_presentation_forms(_DIRECTION_MARK.sub("", text))
    text = unicodedata.normalize("NFC", text)
    return _IDEOGRAPH.sub(r" \g<0> ", text).split()
