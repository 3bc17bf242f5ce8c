"""PDF objects as Python values, and their serialization.

A `str` is a name and `bytes` is a string. Dicts, lists, numbers, booleans and None map directly.
A `Stream` or an `Indirect` is written once, however often it is referenced.
"""

import re
from codecs import BOM_UTF16_BE
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

type Value = bool | float | str | bytes | Sequence[Value] | Entries | NumberedObject | None
type Entries = Mapping[str, Value]
type NumberedObject = Indirect | Stream

_NAME_BYTE_TO_ESCAPE = re.compile(rb"[^!-~]|[#%()/<>\[\]{}]")
_SAFE_LITERAL_STRING = re.compile(rb"[ -'*-\[\]-~]*")


@dataclass(eq=False)
class Indirect:
    """A value with an object number. Assign `value` after construction to create a cycle."""

    value: Value = None


@dataclass(frozen=True, eq=False)
class Stream:
    """A stream. `data` is encoded with the file's filter, unless `entries` has a /Filter."""

    data: bytes
    entries: Entries = field(default_factory=dict)
    initial_data: bytes | None = None
    """The data of the first revision, in a file with an incremental update."""


def encode_text_string(text: str) -> bytes:
    """Encode `text` as a PDF text string, for a title, a label or a field value."""
    if text.isascii() and text.isprintable():
        return text.encode()
    return BOM_UTF16_BE + text.encode("utf-16-be")


def format_number(value: float) -> str:
    """Format `value` with at most four decimals and no exponent, which PDF does not allow."""
    return f"{value:z.4f}".rstrip("0").rstrip(".")


def format_numbers(*values: float) -> str:
    return " ".join(map(format_number, values))


def format_string(data: bytes) -> str:
    """Format `data` as a literal string, or in hexadecimal if it would need escapes."""
    return f"({data.decode()})" if _SAFE_LITERAL_STRING.fullmatch(data) else f"<{data.hex()}>"


def serialize_value(
    value: Value,
    object_numbers: Mapping[NumberedObject, int],
    encrypt_string: Callable[[bytes], bytes],
) -> str:
    """Return `value` in PDF syntax."""
    match value:
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case int() | float():
            return format_number(value)
        case str():
            return "/" + _NAME_BYTE_TO_ESCAPE.sub(_escape_name_byte, value.encode()).decode()
        case bytes():
            return format_string(encrypt_string(value))
        case Indirect() | Stream():
            return f"{object_numbers[value]} 0 R"
        case Mapping():
            tokens = (
                serialize_value(key_or_value, object_numbers, encrypt_string)
                for entry in value.items()
                for key_or_value in entry
            )
            return f"<< {' '.join(tokens)} >>"
        case _:
            tokens = (serialize_value(item, object_numbers, encrypt_string) for item in value)
            return f"[{' '.join(tokens)}]"


def list_reachable_objects(root: Value) -> list[NumberedObject]:
    """Return every stream and indirect object under `root`, in breadth-first order."""
    queue = list(dict.fromkeys(_iter_references(root)))
    visited = set(queue)
    for parent in queue:
        content = parent.entries if isinstance(parent, Stream) else parent.value
        for child in _iter_references(content):
            if child not in visited:
                visited.add(child)
                queue.append(child)
    return queue


def _iter_references(value: Value) -> Iterator[NumberedObject]:
    if isinstance(value, Indirect | Stream):
        yield value
    elif value is not None and not isinstance(value, int | float | str | bytes):
        children = value.values() if isinstance(value, Mapping) else value
        for child in children:
            yield from _iter_references(child)


def _escape_name_byte(match: re.Match[bytes]) -> bytes:
    return b"#%02X" % ord(match[0])
