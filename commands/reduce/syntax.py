"""A parser for PDF syntax that preserves the source of every name, number and string."""

import re
from collections.abc import Iterator
from typing import NamedTuple

type Node = dict[bytes, Node] | list[Node] | bytes | int
"""An `int` is a reference to that object number. `bytes` is the source of any other value."""

REGULAR_CHARACTER = rb"[^\0\s()<>\[\]{}/%]"
"""The pattern of a character that is neither white space nor a delimiter."""

_TOKEN = re.compile(
    rb"%%[^\r\n]*|<<|>>|<[^<>]*>|/%s*|%s+|[^\0\s]" % (REGULAR_CHARACTER, REGULAR_CHARACTER)
)
_ESCAPE_OR_PARENTHESIS = re.compile(rb"\\.|[()]", re.DOTALL)
# Binary image data can contain "EI" too, so printable characters must follow it.
_INLINE_IMAGE_END = re.compile(rb"\sEI(?=\s[\s -~]{8}|[\s -~]{0,8}\Z)")
_OPERATOR = re.compile(rb"(?!true|false|null)[A-Za-z'\"]")
_ESCAPE_SEQUENCE = re.compile(rb"\\([0-7]{1,3}|.)", re.DOTALL)
_BYTES_BY_ESCAPE = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f", b"\n": b""}


class Operation(NamedTuple):
    """One operation of a content stream."""

    operator: bytes
    source: bytes
    """The leading white space, the operands and the operator."""


def iter_tokens(source: bytes) -> Iterator[tuple[bytes, int]]:
    """Yield each token with its end offset. An `ID` token ends after its inline image's data."""
    end = 0
    while match := _TOKEN.search(source, end):
        token, end = match[0], match.end()
        if token == b"(":
            end = _find_string_end(source, match.start())
            yield source[match.start() : end], end
        elif token == b"ID":
            image_end = _INLINE_IMAGE_END.search(source, end)
            end = image_end.end() if image_end else len(source)
            yield token, end
        elif not token.startswith(b"%"):
            yield token, end


def parse_object(source: bytes) -> Node:
    """Parse one well-formed object."""
    stack: list[list[Node]] = [[]]
    for token, _ in iter_tokens(source):
        if token in (b"<<", b"["):
            stack.append([])
        elif token == b"]":
            items = stack.pop()
            stack[-1].append(items)
        elif token == b">>":
            items = stack.pop()
            entries = zip(items[::2], items[1::2], strict=False)
            stack[-1].append({key: value for key, value in entries if isinstance(key, bytes)})
        elif token == b"R":
            object_number, _generation = stack[-1][-2:]
            stack[-1][-2:] = [int(object_number)]  # type: ignore[arg-type]
        else:
            stack[-1].append(token)
    return stack[0][0] if stack[0] else b"null"


def serialize_object(node: Node) -> bytes:
    """Return the PDF source of `node`."""
    if isinstance(node, dict):
        entries = (b"%s %s" % (key, serialize_object(value)) for key, value in node.items())
        return b"<<%s>>" % b" ".join(entries)
    if isinstance(node, list):
        return b"[%s]" % b" ".join(map(serialize_object, node))
    return b"%d 0 R" % node if isinstance(node, int) else node


def split_operations(content: bytes) -> list[Operation]:
    """Split a content stream into operations whose sources concatenate to `content`.

    Tokens after the last operator become an operation with an empty operator.
    """
    operations = []
    start = 0
    for token, end in iter_tokens(content):
        if token != b"BI" and _OPERATOR.match(token):
            operations.append(Operation(token, content[start:end]))
            start = end
    if content[start:].strip():
        operations.append(Operation(b"", content[start:]))
    return operations


def decode_string(token: bytes) -> bytes | None:
    """Decode a literal or hexadecimal string. Return None for any other token."""
    if token.startswith(b"("):
        return _ESCAPE_SEQUENCE.sub(_decode_escape, token[1:-1])
    if token.startswith(b"<") and token != b"<<":
        digits = re.sub(rb"[^0-9a-fA-F]", b"", token)
        if len(digits) % 2:
            digits += b"0"
        return bytes.fromhex(digits.decode())
    return None


def decode_name(name: bytes) -> bytes:
    """Replace each `#xx` escape in `name` by its byte."""
    return re.sub(rb"#([0-9a-fA-F]{2})", lambda match: bytes([int(match[1], 16)]), name)


def _decode_escape(match: re.Match[bytes]) -> bytes:
    escape = match[1]
    if escape[0] in b"01234567":
        return bytes([int(escape, 8) % 256])
    return _BYTES_BY_ESCAPE.get(escape, escape)


def _find_string_end(source: bytes, start: int) -> int:
    """Return the end offset of the literal string that opens at `start`."""
    depth = 0
    for match in _ESCAPE_OR_PARENTHESIS.finditer(source, start):
        if match[0] == b"(":
            depth += 1
        elif match[0] == b")":
            depth -= 1
        if depth == 0:
            return match.end()
    return len(source)
