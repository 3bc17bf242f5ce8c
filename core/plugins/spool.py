"""Stores an answer's content on disk page by page, so that memory use is independent of length."""

import os
import struct
import zlib
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

if TYPE_CHECKING:
    from pathlib import Path

MAX_PAGES = 100_000
MAX_SPOOL_BYTES = 8 << 30
# Compression costs more than rendering, so only the pages beyond this size are compressed.
_MAX_UNCOMPRESSED_BYTES = 64 << 20
_PAGE_HEADER = struct.Struct("<Q?")
"""The stored length of a page, and whether it is compressed."""


class OutputLimit(Exception):
    """The engine's output exceeds a limit."""


class SpoolError(BaseException):
    """The spool could not be written. Not an `Exception`, so that no adapter catches it."""


class Spool:
    """The sink for one run's content. It enforces the limits, and writes to `file` if given."""

    def __init__(self, file: BinaryIO | None, max_output: int, progress: Callable[[], None]):
        self._file = file
        self._max_output = max_output
        self._report_progress = progress
        self._page_count = 0
        self._output_bytes = 0
        self._stored_bytes = 0

    def add_page(self, content: bytes | memoryview, *, is_output: bool = True) -> None:
        """Add a page, which restarts the timeout. Raw pixels pass `is_output=False`."""
        self._page_count += 1
        if self._page_count > MAX_PAGES:
            raise OutputLimit(f"more than {MAX_PAGES} pages")
        if is_output:
            self._count_output(len(content))
        if self._file:
            is_compressed = self._stored_bytes > _MAX_UNCOMPRESSED_BYTES
            data = zlib.compress(content, zlib.Z_BEST_SPEED) if is_compressed else content
            self._write_data(_PAGE_HEADER.pack(len(data), is_compressed))
            self._write_data(data)
        self._report_progress()

    def add_bytes(self, content: bytes | memoryview) -> None:
        """Append to an answer that is one file instead of pages."""
        self._count_output(len(content))
        self._write_data(content)

    def close(self) -> None:
        """Flush and close the file."""
        try:
            if self._file:
                self._file.close()
        except OSError as error:
            raise SpoolError(error.strerror) from error

    def _count_output(self, byte_count: int) -> None:
        self._output_bytes += byte_count
        if self._output_bytes > self._max_output:
            raise OutputLimit(f"more than {self._max_output} bytes of output (--max-output)")

    def _write_data(self, data: bytes | memoryview) -> None:
        if not self._file:
            return
        self._stored_bytes += len(data)
        if self._stored_bytes > max(MAX_SPOOL_BYTES, self._max_output):
            # This text is part of the failure's signature.
            raise OutputLimit("the pages do not fit the temporary folder's cap (--max-output)")
        try:
            self._file.write(data)
        except OSError as error:
            raise SpoolError(error.strerror) from error


class _PageLocation(NamedTuple):
    offset: int
    length: int
    is_compressed: bool


class SpooledPages:
    """The pages that `Spool.add_page` wrote to `path`, read on demand."""

    def __init__(self, path: Path, progress: Callable[[], None] = lambda: None):
        self._path = path
        self._report_progress = progress

    @cached_property
    def _locations(self) -> list[_PageLocation]:
        locations = []
        with self._path.open("rb", buffering=0) as file:
            while header := file.read(_PAGE_HEADER.size):
                length, is_compressed = _PAGE_HEADER.unpack(header)
                locations.append(_PageLocation(file.tell(), length, is_compressed))
                file.seek(length, os.SEEK_CUR)
        return locations

    def __len__(self) -> int:
        return len(self._locations)

    def __iter__(self) -> Iterator[bytes]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> bytes:
        location = self._locations[index]
        with self._path.open("rb") as file:
            file.seek(location.offset)
            data = file.read(location.length)
        self._report_progress()
        return zlib.decompress(data) if location.is_compressed else data
