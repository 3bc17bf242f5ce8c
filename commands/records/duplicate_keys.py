"""Rejection of a stream in which a JSON object has the same key twice."""

import codecs
import json
import re
from pathlib import Path

import msgspec

from pdfprobe.commands.records.inputs import MAX_LINE_BYTES, make_line_error
from pdfprobe.core.user_files import reject_duplicate_keys

_CHUNK_BYTES = 1 << 15
_MAX_LAYOUT_COUNT = 8
_MAX_LAYOUT_BYTES = 1024
_STRING_PATTERN = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_SCALAR_PATTERN = rb"[-+.\w]++"
_TOKEN = re.compile(
    rb"(?P<string>%s)(?P<colon>\s*:)?|(?P<scalar>%s)|[\s\S]" % (_STRING_PATTERN, _SCALAR_PATTERN)
)

_decode_lines = msgspec.json.Decoder().decode_lines
# Numbers are not converted, because only the keys matter.
_decode_strictly = json.JSONDecoder(
    object_pairs_hook=reject_duplicate_keys, parse_float=len, parse_int=len
).decode


def require_unique_keys(path: Path) -> None:
    """Raise UsageError for the first line with a repeated key. `iter_rows` rejects other faults."""
    first_line_number = 1
    layouts = _LayoutMatcher()
    with path.open("rb") as file:
        if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            file.seek(0)
        while chunk := file.read(_CHUNK_BYTES) + file.readline(MAX_LINE_BYTES + len(b"\r\n")):
            remainder = layouts.skip_lines(chunk)
            if remainder and _may_repeat_key(remainder):
                for line_number, line in enumerate(chunk.split(b"\n"), first_line_number):
                    _check_line(path, line_number, line)
            first_line_number += chunk.count(b"\n")


class _LayoutMatcher:
    """Recognizes the lines that differ from a checked line only in their scalar values."""

    def __init__(self) -> None:
        self._patterns: list[bytes] = []
        self._matcher = re.compile(b"")

    def skip_lines(self, chunk: bytes) -> bytes:
        """Return `chunk` without its leading lines that provably have no repeated key."""
        offset = 0
        while True:
            match = self._matcher.match(chunk, offset)
            assert match
            offset = match.end()
            line = chunk[offset : chunk.find(b"\n", offset) + 1]
            can_add = len(self._patterns) < _MAX_LAYOUT_COUNT and 0 < len(line) <= _MAX_LAYOUT_BYTES
            if not can_add or _may_repeat_key(line):
                return chunk[offset:]
            self._patterns.append(_TOKEN.sub(_convert_token, line))
            self._matcher = re.compile(b"(?:%s)*+" % b"|".join(self._patterns))


def _convert_token(token: re.Match[bytes]) -> bytes:
    """Return a pattern for any value of the type of `token`, or for exactly any other token."""
    if token["string"] and not token["colon"]:
        return _STRING_PATTERN
    return _SCALAR_PATTERN if token["scalar"] else re.escape(token[0])


def _may_repeat_key(chunk: bytes) -> bool:
    """Test all lines of `chunk` at once, which is several times faster than `_check_line`."""
    # The decoder keeps one value for each key, so encoding its result loses a colon for each
    # repetition. A colon that was written as an escape could make up for that.
    if b"\\" in chunk and b"\\u003a" in chunk.lower():
        return True
    try:
        return msgspec.json.encode(_decode_lines(chunk)).count(b":") != chunk.count(b":")
    except ValueError, msgspec.DecodeError, RecursionError:
        return True


def _check_line(path: Path, line_number: int, line: bytes) -> None:
    try:
        _decode_strictly(line.decode())
    except json.JSONDecodeError, UnicodeDecodeError:
        return
    except (ValueError, RecursionError) as error:
        raise make_line_error(path, line_number, error) from None
