"""Timing of `pair` and diff-pdf-visually, uncached, on a PDF and a copy with one changed word."""

import tempfile
from functools import partial
from pathlib import Path

import pymupdf
from timing import PDFPROBE_COMMAND, Measurement, measure_command, measure_interleaved

PAIR_DOCUMENT_NAME = "WARN-Report-for-7-1-2015-to-03-25-2016.pdf"
_PDFPROBE_DIFFERENCE_CODE = 1
_PEER_DIFFERENCE_CODE = 2
# Points by which the redaction is inset, so that it does not touch the adjacent lines.
_REDACTION_INSET = 2


def replace_longest_word(source: Path, destination: Path) -> None:
    """Copy `source`, with the longest word of its middle page replaced."""
    with pymupdf.open(source) as document:
        page = document[len(document) // 2]
        left, top, right, bottom, *_ = max(page.get_text("words"), key=lambda word: len(word[4]))
        page.add_redact_annot((left, top + _REDACTION_INSET, right, bottom - _REDACTION_INSET))
        page.apply_redactions(graphics=0)
        height = bottom - top
        page.insert_text((left, bottom - height / 5), "Changed", fontsize=height * 0.8)
        document.save(destination, deflate=True)


def measure_pair_and_peer(original: Path, peer: str, round_count: int) -> list[Measurement]:
    """Measure both programs, each of which must report the change."""
    with tempfile.TemporaryDirectory() as directory:
        changed = Path(directory, "changed.pdf")
        replace_longest_word(original, changed)
        pair_command = [*PDFPROBE_COMMAND, "pair", original, changed, "--no-cache"]
        peer_command = [peer, "--dpi", "96", original, changed]
        return measure_interleaved(
            partial(measure_command, pair_command, expected_codes=[_PDFPROBE_DIFFERENCE_CODE]),
            partial(measure_command, peer_command, expected_codes=[_PEER_DIFFERENCE_CODE]),
            round_count=round_count,
        )
