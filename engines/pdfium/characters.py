"""The characters of a PDFium text page, and the unit of their coordinates."""

import io
import re
import sys
from contextlib import closing
from typing import Any

import pypdfium2
from pypdfium2 import raw

LINE_END_HYPHENS = "\x02\ufffe"
"""PDFium writes a hyphen at the end of a line as one of these, and omits the line break."""
WORD_PATTERN = re.compile(rf"[^\s{LINE_END_HYPHENS}]+[{LINE_END_HYPHENS}]?|[{LINE_END_HYPHENS}]")

_HYPHEN_TRANSLATION = dict.fromkeys(map(ord, LINE_END_HYPHENS), "-")
_NUMBER = rb"(\d+\.?\d*|\.\d+)"


def read_characters(text_page: Any) -> str:
    """Return a string in which each index is that of the character's box."""
    # The indexes of `get_text_range` are not those of the boxes.
    codes = (raw.FPDFText_GetUnicode(text_page, index) for index in range(text_page.count_chars()))
    return "".join(chr(code) if code <= sys.maxunicode else "\ufffd" for code in codes)


def decode_characters(characters: str) -> str:
    """Return a slice of `read_characters` with plain hyphens, and with surrogate pairs joined."""
    code_units = characters.translate(_HYPHEN_TRANSLATION).encode("utf-16-le", "surrogatepass")
    return code_units.decode("utf-16-le", "surrogatepass")


def may_have_user_unit(pdf: bytes) -> bool:
    # Reading /UserUnit is expensive, and only an object stream can hide it from this search.
    return b"/UserUnit" in pdf or b"/ObjStm" in pdf


def read_user_unit(document: Any, page_index: int) -> float:
    """Read /UserUnit from a saved copy of the page, since PDFium has no function for it."""
    buffer = io.BytesIO()
    with closing(pypdfium2.PdfDocument.new()) as single_page_document:
        single_page_document.import_pages(document, [page_index])
        single_page_document.save(buffer)
    saved_pdf = buffer.getvalue()
    match = re.search(rb"/UserUnit %b( 0 R)?" % _NUMBER, saved_pdf)
    if match and match[2]:  # The value is an indirect reference.
        match = re.search(rb"\n%b 0 obj\s+%b" % (match[1], _NUMBER), saved_pdf)
    if not match:
        return 1
    return float(match[1]) or 1
