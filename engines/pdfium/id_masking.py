"""Makes PDFium's saved files reproducible, by masking the random strings of the trailer's /ID."""

import re
from typing import BinaryIO

# /ID is the trailer's last entry, so it is within this many bytes of the end of the file.
_TAIL_BYTES = 256
_ZERO_ID = b"<" + b"0" * 32 + b">"
_LAST_IDS_BY_COUNT = {
    count: re.compile(rb"(?:<[0-9A-F]{32}>){%d}(?=\]>>\s+startxref\s+\d+\s+%%%%EOF\s*\Z)" % count)
    for count in (1, 2)
}


class IdMaskingWriter:
    """A stream that forwards to `output`, with zeros for the last `random_id_count` /ID strings."""

    def __init__(self, output: BinaryIO, random_id_count: int) -> None:
        self._output = output
        self._random_id_count = random_id_count
        self._tail = b""
        self._error: BaseException | None = None

    def write(self, data: bytes) -> None:
        if self._error:
            return
        try:
            pending = self._tail + bytes(data)
            self._tail = pending[-_TAIL_BYTES:]
            self._output.write(pending[:-_TAIL_BYTES])
        except BaseException as error:  # ctypes would print it, and PDFium would report success.
            self._error = error

    def write_tail(self) -> None:
        """Write the buffered end of the file, or raise the error that `write` deferred."""
        if self._error:
            raise self._error
        random_ids = _LAST_IDS_BY_COUNT[self._random_id_count]
        self._output.write(random_ids.sub(_ZERO_ID * self._random_id_count, self._tail))
