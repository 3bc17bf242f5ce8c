"""Input documents: where their bytes come from, and the checks made before any engine runs."""

import os
import re
import stat
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, Self

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.model.report import Failure, Input

INPUT_CHANGED = Failure("InputChanged", "the file changed during the run")
_EMPTY_FILE = Failure("EmptyFile", "the file is empty")
_NOT_PDF = Failure("NotPdf", "the file is not a PDF: it has no header")
_TRUNCATED = Failure("Truncated", "the file is truncated: it ends before its trailer")

_OBJECT_HEADER = re.compile(rb"\d\s\d{1,5}\s+obj\b")
# Hand-written files often omit %%EOF, so a complete `startxref` or `trailer` also ends a file.
_PATTERN_AFTER_END_KEYWORD = {
    b"%%EOF": re.compile(b""),
    b"startxref": re.compile(rb"\s+\d+\s"),
    b"trailer": re.compile(rb".*>>\s*\Z", re.DOTALL),
}


class Source(Protocol):
    """A named location from which a document can be read."""

    @property
    def name(self) -> str: ...

    @property
    def size(self) -> int: ...

    @property
    def location(self) -> str | None:
        """The command-line argument that selects this document, if there is one."""

    def read(self, limit: int) -> bytes:
        """Return at most `limit` bytes, or raise OSError."""

    def has_changed(self) -> bool:
        """Return whether the source was modified after it was discovered."""


@dataclass(frozen=True, slots=True)
class BytesSource:
    """A document in memory."""

    name: str
    data: bytes = field(repr=False)
    location: str | None = None

    @property
    def size(self) -> int:
        return len(self.data)

    def read(self, limit: int) -> bytes:
        return self.data[:limit]

    def has_changed(self) -> bool:
        return False


@dataclass(frozen=True, slots=True)
class FileSource:
    """A document on disk, with the file's stamp at discovery."""

    name: str
    location: str
    stamp: tuple[int, ...]

    @classmethod
    def from_path(cls, path: str | Path, name: str) -> Self:
        return cls(name, os.fspath(path), get_file_stamp(path))

    @property
    def size(self) -> int:
        return self.stamp[0]

    def read(self, limit: int) -> bytes:
        # Opening a FIFO that has no writer would block forever.
        if not stat.S_ISREG(os.stat(self.location).st_mode):
            raise OSError(0, "not a regular file")
        with open(self.location, "rb") as file:
            return file.read(min(limit, os.fstat(file.fileno()).st_size))

    def has_changed(self) -> bool:
        return get_file_stamp(self.location) != self.stamp


@dataclass(frozen=True)
class Document:
    """The immutable bytes of one input."""

    input: Input
    data: bytes = field(repr=False)
    rejection: Failure | None = None
    """Why no engine is run on it."""
    defect: Failure | None = None
    """Why it fails, whatever the engines answer."""


def load_document(source: Source, max_input: int) -> Document:
    """Read and check `source`. An unusable file gives a document with a `rejection`."""
    try:
        data = b"" if source.size > max_input else source.read(max_input + 1)
    except OSError as error:
        failure = Failure("Unreadable", f"the file cannot be read: {error.strerror}")
        return Document(Input(source.name, None, source.size), b"", rejection=failure)
    if max(source.size, len(data)) > max_input:
        failure = Failure("TooLarge", f"the file is larger than {max_input} bytes (--max-input)")
        return Document(Input(source.name, None, source.size), b"", rejection=failure)

    document_input = Input(source.name, compute_sha256(data), len(data))
    if source.has_changed():
        return Document(document_input, b"", rejection=INPUT_CHANGED)
    if not data:
        return Document(document_input, data, rejection=_EMPTY_FILE)
    if b"%PDF" not in data:
        return Document(document_input, data, rejection=_NOT_PDF)
    # Engines repair a truncated file silently, so they cannot be relied on to report it.
    return Document(document_input, data, defect=_TRUNCATED if _is_truncated(data) else None)


def escape_filename(name: str) -> str:
    """Return `name` as valid Unicode, with backslash escapes for bytes that are not UTF-8."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def get_file_stamp(path: str | Path) -> tuple[int, ...]:
    """Return the size, modification time and inode number of `path`; `(0,)` if `stat` fails."""
    try:
        status = os.stat(path)
    except OSError:
        return (0,)
    return status.st_size, status.st_mtime_ns, status.st_ino


def _is_truncated(data: bytes) -> bool:
    for keyword, pattern in _PATTERN_AFTER_END_KEYWORD.items():
        offset = data.rfind(keyword)
        if offset < 0 or not pattern.match(data, offset + len(keyword)):
            continue
        if not _OBJECT_HEADER.search(data, offset):
            return False
    return True
