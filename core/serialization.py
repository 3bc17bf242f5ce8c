"""JSON encoding and hashing of records."""

import msgspec
import orjson

from pdfprobe.core.hashing import compute_sha256


def encode_json(record: object, *, pretty: bool = False) -> bytes:
    """Encode `record` on one line, or indented and with a final newline if `pretty`."""
    option = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE if pretty else 0
    return orjson.dumps(msgspec.to_builtins(record), option=option)


def hash_json(value: object) -> str:
    """Return the SHA-256 of `value` as JSON with sorted keys."""
    return compute_sha256(msgspec.json.encode(value, order="sorted"))
