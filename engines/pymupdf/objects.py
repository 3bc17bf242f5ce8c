"""PyMuPDF's implementation of `Objects`, for the summary walker.

MuPDF serializes an object in one call, in a regular syntax. Parsing that is several times faster
than one call per entry through its bindings, and uses only functions that every release has.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import batched
from typing import Any

from pdfprobe.core.plugins.pdf_syntax import decode_name, unescape_string
from pdfprobe.engines.summary.objects import Node, Objects, Value, is_out_of_memory

# MuPDF escapes every parenthesis in a string, and every delimiter in a name.
_STRING = r"\((?:[^\\)]++|\\.)*+\)"
_NAME = r"/[^\s/<>\[\]()]*+"
_TOKEN = re.compile(
    rf"{_NAME}|\d++ \d++ R|<<|>>|[\[\]]|{_STRING}|<\w*+>|[^\s/<>\[\]()]++", re.ASCII
)
_REFERENCE = re.compile(r"(\d++) \d++ R")
_LITERAL_STRING = re.compile(_STRING)
_STREAM_ENCODING_KEY = re.compile(r"/(?:Filter|DecodeParms)(?!/)|/Length \d+ \d+ R")
_UNESCAPED_ASCII_STRING = re.compile(r"\([ -\[\]-~]*\)")
# The compact syntax omits the space after an empty name: `/ 7 0 R` becomes `/7 0 R`.
_AMBIGUOUS_NAME = re.compile(r"/(?:[-.\d]|true|false|null)")
_KEYWORDS = {"true": True, "false": False, "null": None}
_DELIMITERS = frozenset({"<<", ">>", "[", "]"})
_TRAILER_XREF = -1
_TOKEN_CACHE_SIZE = 1 << 16


class _Reference(int):
    """An indirect reference, as its object number."""

    __slots__ = ()


class MuPDFObjects(Objects):
    """The objects of a PyMuPDF document.

    A node is a `_Reference`, a dict, a list, a `str` for a name, or `bytes` for a string's source.
    """

    def __init__(self, document: Any) -> None:
        self._document = document
        self._source_by_number: dict[int, str] = {}
        self._node_by_number: dict[int, Node] = {}
        self._decoding_document: Any = None

    def trailer(self) -> Node:
        return _parse_object(self._read_source(_TRAILER_XREF))

    def pages(self) -> Sequence[Node]:
        numbers = map(self._document.page_xref, range(len(self._document)))
        direct_pages = self._iter_direct_pages()
        return [_Reference(number) if number else next(direct_pages, None) for number in numbers]

    def number(self, node: Node) -> int | None:
        return node if type(node) is _Reference else None

    def value(self, node: Node) -> Value:
        node = self._resolve_reference(node)
        return None if type(node) is bytes else node

    def text(self, node: Node) -> str | None:
        node = self._resolve_reference(node)
        if type(node) is not bytes:
            return None
        source = node.decode()
        if _UNESCAPED_ASCII_STRING.fullmatch(source):
            return source[1:-1]
        # PyMuPDF decodes a string only as the value of a key, so store it under one.
        if self._decoding_document is None:
            self._decoding_document = type(self._document)()
        self._decoding_document.update_object(1, f"<</S{source}>>")
        _, decoded = self._decoding_document.xref_get_key(1, "S")
        return str(decoded)

    def is_stream(self, node: Node) -> bool:
        if type(node) is not _Reference or not self._get_source(node).startswith("<<"):
            return False
        return bool(self._document.xref_is_stream(int(node)))

    def data(self, stream: Node) -> bytes:
        return bytes(self._document.xref_stream(int(stream)))

    def read_raw_data(self, stream: Node) -> bytes:
        return bytes(self._document.xref_stream_raw(int(stream)))

    def read_string_bytes(self, node: Node) -> bytes | None:
        source = self._resolve_reference(node)
        if type(source) is not bytes:
            return None
        if source.startswith(b"<"):
            return bytes.fromhex(source[1:-1].decode())
        return unescape_string(source[1:-1])

    def children(self, node: Node) -> Iterable[Node] | None:
        if type(node) is not _Reference:
            return super().children(node)
        source = self._get_source(node)
        if not source.startswith(("<<", "[")):
            return None
        if " R" not in source:
            return ()
        if _STREAM_ENCODING_KEY.search(source):
            return super().children(node)
        if "(" in source:
            source = _LITERAL_STRING.sub(" ", source)
        return map(_Reference, _REFERENCE.findall(source))

    def _iter_direct_pages(self) -> Iterator[Node]:
        """Yield the pages that are direct objects in /Kids, for which MuPDF has no number."""
        visited_ids = set()
        catalog = self.dictionary(self.dictionary(self.trailer()).get("Root"))
        stack = [catalog.get("Pages")]
        while stack:
            node = stack.pop()
            if type(node) is dict and "Kids" not in node:
                yield node
                continue
            kids = self.dictionary(node).get("Kids")
            if id(kids) not in visited_ids:
                visited_ids.add(id(kids))
                stack.extend(reversed(self.array(kids)))

    def _resolve_reference(self, node: Node) -> Node:
        if type(node) is not _Reference:
            return node
        if node not in self._node_by_number:
            self._node_by_number[node] = _parse_object(self._get_source(node))
        return self._node_by_number[node]

    def _get_source(self, number: int) -> str:
        if number not in self._source_by_number:
            self._source_by_number[number] = self._serialize_object(int(number))
        return self._source_by_number[number]

    def _read_source(self, number: int) -> str:
        source = str(self._document.xref_object(number, compressed=True, ascii=True))
        if _AMBIGUOUS_NAME.search(source):
            return str(self._document.xref_object(number, compressed=False, ascii=True))
        return source

    def _serialize_object(self, number: int) -> str:
        try:
            return self._read_source(number)
        except Exception as error:
            if is_out_of_memory(error):
                raise
            # MuPDF itself reads such an object as null, with a warning.
            if 0 < number < self._document.xref_length():
                print(f"cannot load object {number}: {error}", file=sys.stderr)
            return "null"


def _parse_object(source: str) -> Node:
    """Parse one object as MuPDF serializes it."""
    items: list[Node] = []
    parent_items: list[list[Node]] = []
    for token in _TOKEN.findall(source):
        if token not in _DELIMITERS:
            items.append(_parse_token(token))
        elif token in ("<<", "["):
            parent_items.append(items)
            items = []
        else:
            container = items if token == "]" else dict(batched(items, 2, strict=True))
            items = parent_items.pop()
            items.append(container)
    return items[0]


@lru_cache(maxsize=_TOKEN_CACHE_SIZE)
def _parse_token(token: str) -> Node:
    if token[0] == "/":
        return decode_name(token[1:].encode()) if "#" in token else token[1:]
    if token[-1] == "R":
        return _Reference(token.partition(" ")[0])
    if token[0] in "(<":
        return token.encode()
    if token in _KEYWORDS:
        return _KEYWORDS[token]
    return float(token) if "." in token else int(token)
