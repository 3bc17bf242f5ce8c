"""Line-by-line reading of a stream, and detection of an input that changes during the run."""

import codecs
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec

from pdfprobe.core.errors import UsageError
from pdfprobe.core.hashing import hash_file
from pdfprobe.core.model.documents import escape_filename, get_file_stamp
from pdfprobe.core.model.report import Input
from pdfprobe.results.formats.records_rules import MAX_TIME, describe_invalid_time

MAX_LINE_BYTES = 1 << 20
"""The limit on a line, without its line ending."""
_MAX_TIME_DIGITS = len(str(MAX_TIME))
_MAX_MESSAGE_LENGTH = 200

type Row = tuple[int, int, str, bytes]
"""A record as `(time, line_number, topic, data)`: `time` includes the offset, `data` is raw JSON.

It is a plain tuple because one is created for each line, and a named tuple is slower to create.
"""


class _StreamLine(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    topic: str
    log_time: str
    data: msgspec.Raw


class WatchedFile:
    """An input file, with the state that it had when this object was created."""

    def __init__(self, path: Path):
        self.path = path
        self._initial_state = self._read_state()
        (size, *_), sha256 = self._initial_state
        self.input = Input(name=escape_filename(path.name), sha256=sha256, bytes=size)

    def require_unchanged(self) -> None:
        """Raise UsageError if the file's metadata or content has changed."""
        if self._read_state() != self._initial_state:
            raise UsageError(f"{self.path}: the file changed during the run")

    def _read_state(self) -> tuple[tuple[int, ...], str]:
        """Return the file's stamp and its SHA-256."""
        try:
            # A pipe can be read only once, and opening one may block indefinitely.
            if self.path.exists() and not self.path.is_file():
                raise UsageError(f"{self.path}: not a regular file; save the stream to a file")
            return get_file_stamp(self.path), hash_file(self.path)
        except OSError as error:
            raise UsageError(f"{self.path}: {error.strerror}") from None


def iter_rows(
    path: Path, offset: int, *, require_sorted: bool = False, whole_lines: bool = False
) -> Iterator[Row]:
    """Yield a row for each non-blank line of `path`, with `offset` added to its time.

    With `whole_lines`, a row has the whole line in place of its data. An invalid line raises
    UsageError, as does a decreasing time with `require_sorted`.
    """
    # The checks are inline because this loop runs for every line.
    decode_line = msgspec.json.Decoder(_StreamLine).decode
    minimum_time = 0
    with path.open("rb") as file:
        if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            file.seek(0)
        lines = iter(partial(file.readline, MAX_LINE_BYTES + len(b"\r\n")), b"")
        for line_number, line in enumerate(lines, start=1):
            try:
                if len(line) > MAX_LINE_BYTES and _exceeds_line_limit(line):
                    raise ValueError(f"longer than the limit of {MAX_LINE_BYTES} bytes")
                if not line.isascii():
                    line.decode()  # The decoder does not validate the UTF-8 in raw data.
                record = decode_line(line)
                digits = record.log_time
                is_decimal = (
                    digits.isdigit() and digits.isascii() and len(digits) <= _MAX_TIME_DIGITS
                )
                if not is_decimal or (time := int(digits)) > MAX_TIME:
                    raise ValueError(describe_invalid_time("log_time", digits))
                time += offset
                if not minimum_time <= time <= MAX_TIME:
                    raise ValueError(_describe_rejected_time(time, offset, minimum_time))
            except (ValueError, msgspec.DecodeError, RecursionError) as error:
                if line.isspace() and len(line) <= MAX_LINE_BYTES:
                    continue
                raise make_line_error(path, line_number, error) from None
            if require_sorted:
                minimum_time = time
            yield time, line_number, record.topic, line if whole_lines else bytes(record.data)


def make_line_error(path: Path, line_number: int, error: Exception) -> UsageError:
    """Convert an exception from parsing a line to a UsageError with the location and a hint."""
    message = str(error)[:_MAX_MESSAGE_LENGTH]
    match error:
        case UnicodeDecodeError():
            message = "not UTF-8; save the file as UTF-8"
        case RecursionError():
            message = "nested too deeply"
        case ArithmeticError():
            message = "a number's exponent is too large"
        case msgspec.ValidationError():
            message += '; expected {"topic": "NAME", "log_time": "DIGITS", "data": ...}'
        case msgspec.DecodeError():
            message += "; expected one JSON object, with no NaN, Infinity or comment, then LF"
    return UsageError(f"{path}, line {line_number}: {message}")


def describe_time_out_of_range(time: int, offset: int) -> str:
    """Return the error message for a `time` that is out of range after `offset` was added."""
    return f"the time {time - offset} with the offset {offset} is outside 0 to {MAX_TIME}"


def _describe_rejected_time(time: int, offset: int, previous_time: int) -> str:
    if not 0 <= time <= MAX_TIME:
        return describe_time_out_of_range(time, offset)
    return (
        f"log_time decreases from {previous_time - offset} to {time - offset}; "
        "the baseline must be sorted by log_time"
    )


def _exceeds_line_limit(line: bytes) -> bool:
    return len(line.removesuffix(b"\n").removesuffix(b"\r")) > MAX_LINE_BYTES
