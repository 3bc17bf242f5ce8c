"""Decides what discovery does with a file, by its name and its first bytes."""

import re
from collections.abc import Callable, Collection
from enum import StrEnum, auto

HEADER_BYTES = 1024

_PDF_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?[\s\0]*%PDF-")
_TAR_MAGIC_OFFSET = 257
_TAR_NAME = re.compile(r"\.(?:tar(?:\.(?:gz|bz2|xz|zst))?|tgz|tbz2|txz|tzst)\Z", re.IGNORECASE)
_ARCHIVE_FILE_NAMES = {"documents.ndjson", "run.json", "sweep.json"}


class SkipReason(StrEnum):
    """Why an entry of a directory or a ZIP file is not a document."""

    NOT_PDF = auto()
    UNREADABLE = auto()
    MACOS_METADATA = auto()
    GIT = auto()
    PDFPROBE_ARCHIVE = auto()
    NEEDS_UNPACKING = auto()


type SkipCallback = Callable[[SkipReason, str], None]
"""Receives the reason and the path of each skipped entry."""


def ignore_skipped_entry(reason: SkipReason, path: str) -> None:
    """The `SkipCallback` of callers that report no skipped entries."""


def has_pdf_name(name: str) -> bool:
    return name.lower().endswith(".pdf")


def has_zip_name(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_tar_file(name: str, header: bytes) -> bool:
    """Return whether the file is a tar file, which may be compressed."""
    if _PDF_HEADER.match(header):
        return False
    return header.startswith(b"ustar", _TAR_MAGIC_OFFSET) or bool(_TAR_NAME.search(name))


def is_pdfprobe_archive(entry_names: Collection[str]) -> bool:
    """Return whether a directory with `entry_names` was written by `--out`."""
    return _ARCHIVE_FILE_NAMES.issubset(entry_names)


def classify_name(name: str) -> SkipReason | None:
    """Return the reason to skip a file or directory `name`, whatever it contains."""
    # macOS stores each file's attributes as another file with the same extension.
    if name.startswith("._") or name == "__MACOSX":
        return SkipReason.MACOS_METADATA
    return SkipReason.GIT if name == ".git" else None


def classify_content(name: str, read_bytes: Callable[[int], bytes]) -> SkipReason | None:
    """Return the reason to skip the file `name`, or None if it is a document."""
    if has_pdf_name(name):
        return None
    try:
        header = read_bytes(HEADER_BYTES)
    except OSError:
        # Without an extension, nothing shows that it is not a PDF, so it must fail as a document.
        return SkipReason.UNREADABLE if "." in name else None
    if _PDF_HEADER.match(header):
        return None
    if has_zip_name(name) or is_tar_file(name, header):
        return SkipReason.NEEDS_UNPACKING
    return SkipReason.NOT_PDF
