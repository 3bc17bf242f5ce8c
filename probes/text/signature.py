"""The `text` domain: one string per page."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.plugins.contract import Options, Signed
from pdfprobe.core.plugins.signing import Adapter, iter_checked_pages
from pdfprobe.core.plugins.spool import Spool

DIRECTS_CHANGES = True

KINDS = {
    "no_text": "a page has no text on one side",
    "missing": "one side lacks text that the other has",
    "added": "an engine has text that the majority lacks",
    "changed": "characters differ",
    "lookalikes": "quotes, dashes or bullets are other characters",
    "unmapped": "glyphs are not mapped to text",
    "glued_words": "words are glued together or split",
    "glued_numbers": "numbers are glued together or split",
    "reversed": "text runs backwards",
    "doubled": "text is doubled",
    "scrambled": "characters are in another order",
    "word_order": "words are in another place within a line",
    "exchanged": "values are exchanged between lines",
    "interleaved": "columns of prose are spliced together",
    "invisible_text": "some engines give text that the page does not show",
    "line_order": "lines are in another order",
    "line_breaks": "lines are broken elsewhere",
    "white_space": "only white space differs",
    "hyphenation": "a word is hyphenated on one side",
    "spelling": "the same text is spelled with other code points",
    "page_count": "the number of pages differs",
}
EXPECTED_SUFFIX = ".txt"
ALIGNS_EXPECTED = True
HAS_SCORES = True


@dataclass(frozen=True)
class Settings:
    """The `[text]` table of the rules."""

    max_characters: int = 0
    """The largest size at which a finding passes. It does not apply to `no_text` or `exchanged`."""

    def __post_init__(self) -> None:
        if self.max_characters < 0:
            raise ValueError(f"max_characters must be >= 0, got {self.max_characters}")


def sign(adapter: Adapter, pdf: bytes, options: Options, spool: Spool) -> Signed:
    """Run `adapter` and hash its text, with LF line endings and a form feed after each page."""
    document_hasher = hashlib.sha256()
    page_records = []
    for text in iter_checked_pages(adapter(pdf, options), str, options):
        content = text.replace("\r\n", "\n").replace("\r", "\n").encode("utf-8", "surrogatepass")
        spool.add_page(content)
        document_hasher.update(content + b"\f")
        page_records.append({"sha256": compute_sha256(content)})
    return Signed(document_hasher.hexdigest(), tuple(page_records))


def parse_expected(text: str) -> list[str]:
    """Split the text of an expected file at form feeds. The last page needs none."""
    pages = text.split("\f")
    if len(pages) > 1 and not pages[-1].strip():
        pages.pop()
    return pages


def format_expected(pages: Sequence[bytes]) -> str:
    """Return the text of `pages` with a form feed after each, and with no other form feed."""
    return "".join(page.decode(errors="replace").replace("\f", "\n") + "\f" for page in pages)
