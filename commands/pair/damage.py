"""Detects content that an engine could not decode. It only warns, so two such files look equal."""

import hashlib
from functools import cache

from pdfprobe.core.model.report import Failure, Observation

_ALL_PAGES_BLANK = Failure("Unreadable", "every page is blank, and the engine reports damage")
_PARTLY_UNREADABLE = Failure("Unreadable", "the engine cannot decode part of the content")
# MuPDF's other warnings are common on files that it reads in full.
_MUPDF_STREAM_ERROR = "read error; treating as end of file"


def find_render_damage(observation: Observation) -> Failure | None:
    """Return the damage that the warnings and pages of a `renderer` observation show."""
    if not observation.warnings or not observation.pages:
        return None
    if all(
        page["sha256"] == _hash_white_page(int(page["width"]), int(page["height"]))
        for page in observation.pages
    ):
        return _ALL_PAGES_BLANK
    if any(_MUPDF_STREAM_ERROR in warning for warning in observation.warnings):
        return _PARTLY_UNREADABLE
    return None


@cache
def _hash_white_page(width: int, height: int) -> str:
    hasher, row = hashlib.sha256(), b"\xff" * 3 * width
    for _ in range(height):
        hasher.update(row)
    return hasher.hexdigest()
