"""A PDF as a graph of plain values, and the file that results from deleting parts of it.

The graph is never modified. A candidate is a set of deletions, so a trial needs no copy or undo.
"""

import zlib
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from pdfprobe.commands.reduce.syntax import Node, Operation, serialize_object, split_operations

type Dictionary = dict[bytes, Node]
type Deletion = int | tuple[int, bytes | int]
"""An object number, or the `id` of a container and a key or index in it.

A container is a dictionary, an array or a list of operations.
"""
type DeletionGroup = tuple[Deletion, ...]
"""Deletions that are applied atomically."""

STREAM_DATA_KEY = b"data"
"""The key that, with a stream's dictionary, deletes the stream's data. An image keeps one pixel."""
MAX_UNCOMPRESSED_BYTES = 1024
"""A stream of up to this size stays uncompressed, so that a person can read it."""

_FILTER_KEYS = b"/Filter", b"/DecodeParms"
# A deleted object is removed from these arrays. Elsewhere it becomes null, to preserve indexes.
_COLLECTION_KEYS = b"/Annots", b"/Fields", b"/Kids", b"/CO"
_PLACEHOLDER_IMAGE: Dictionary = {
    b"/Subtype": b"/Image",
    b"/Width": b"1",
    b"/Height": b"1",
    b"/ColorSpace": b"/DeviceGray",
    b"/BitsPerComponent": b"8",
}
_PLACEHOLDER_PIXEL = b"\x80"


@dataclass(eq=False)
class ObjectGraph:
    """The objects that are reachable from a PDF's trailer, by object number."""

    version: str
    trailer: Dictionary
    objects: dict[int, Node]
    streams: dict[int, bytes]
    """The encoded data of every stream."""
    contents: dict[int, bytes]
    """The decoded data of the content streams."""
    parsed_contents: dict[int, list[Operation]] = field(default_factory=dict, init=False)
    """The results of `get_operations`. Deletions refer to these lists by `id`."""

    def get_operations(self, object_number: int) -> list[Operation]:
        """Return a content stream's operations, as the same list on every call."""
        if object_number not in self.parsed_contents:
            self.parsed_contents[object_number] = split_operations(self.contents[object_number])
        return self.parsed_contents[object_number]

    def get_dictionary(self, node: Node | None) -> Dictionary:
        """Resolve `node`, and return an empty dictionary if it has another type."""
        value = self._resolve_reference(node)
        return value if isinstance(value, dict) else {}

    def get_array(self, node: Node | None) -> list[Node]:
        """Resolve `node`, and return an empty array if it has another type."""
        value = self._resolve_reference(node)
        return value if isinstance(value, list) else []

    @cached_property
    def catalog(self) -> Dictionary:
        return self.get_dictionary(self.trailer.get(b"/Root"))

    @cached_property
    def ancestors_by_page(self) -> dict[int, tuple[int, ...]]:
        """The object numbers of each page and of its page tree ancestors, in page order."""
        ancestors_by_page: dict[int, tuple[int, ...]] = {}
        visited: set[int] = set()
        stack: list[tuple[Node | None, tuple[int, ...]]] = [(self.catalog.get(b"/Pages"), ())]
        while stack:
            node, ancestors = stack.pop()
            if not isinstance(node, int) or node in visited or not self.get_dictionary(node):
                continue
            visited.add(node)
            children = self.get_dictionary(node).get(b"/Kids")
            if children is None:
                ancestors_by_page[node] = ancestors
            for child in reversed(self.get_array(children)):
                stack.append((child, (*ancestors, node)))
        return ancestors_by_page

    def _resolve_reference(self, node: Node | None) -> Node | None:
        return self.objects.get(node) if isinstance(node, int) else node


class PrunedGraph:
    """The part of `graph` that is still reachable after `deletions`."""

    def __init__(self, graph: ObjectGraph, deletions: frozenset[Deletion] = frozenset()):
        self.graph = graph
        self.deletions = deletions
        self.pages = [page for page in graph.ancestors_by_page if page not in deletions]
        self.dictionaries: list[Dictionary] = []
        """The reachable dictionaries of `graph` itself, so they still have the deleted entries."""
        self.objects: dict[int, Node] = {}
        """The pruned objects, by original object number. References in them are renumbered."""
        self._new_numbers: dict[int, int] = {}
        self._edited_container_ids = {
            deletion[0] for deletion in deletions if isinstance(deletion, tuple)
        }
        self._page_counts = self._count_pages_by_ancestor()
        empty_ancestors = {node for node, count in self._page_counts.items() if count == 0}
        self._deleted_objects = deletions | empty_ancestors
        self._pending: deque[tuple[int, bytes]] = deque()
        self._trailer = self._prune_dictionary(graph.trailer)
        while self._pending:
            object_number, parent_key = self._pending.popleft()
            self.objects[object_number] = self._prune_object(object_number, parent_key)

    def iter_entries(self, dictionary: Dictionary) -> Iterator[tuple[bytes, Node]]:
        """Yield the key and value of each entry that is not deleted."""
        for key, value in dictionary.items():
            if (id(dictionary), key) not in self.deletions and not self._is_deleted_object(value):
                yield key, value

    def iter_items(self, array: list[Node]) -> Iterator[tuple[int, Node]]:
        """Yield the original index and value of each item that is not deleted."""
        for index, item in enumerate(array):
            if (id(array), index) not in self.deletions and not self._is_deleted_object(item):
                yield index, item

    def iter_operations(self, object_number: int) -> Iterator[tuple[Deletion, Operation]]:
        """Yield each remaining operation of a content stream, with the deletion that removes it."""
        operations = self.graph.get_operations(object_number)
        for index, operation in enumerate(operations):
            deletion = id(operations), index
            if deletion not in self.deletions:
                yield deletion, operation

    def has_stream_data(self, object_number: int) -> bool:
        return (id(self.graph.objects[object_number]), STREAM_DATA_KEY) not in self.deletions

    def serialize_pdf(self) -> bytes:
        """Return a complete PDF with renumbered objects and a cross-reference table."""
        body = bytearray(b"%%PDF-%s\n%%\xe2\xe3\xcf\xd3\n" % self.graph.version.encode())
        xref_size = len(self.objects) + 1
        xref_lines = [b"xref\n0 %d\n0000000000 65535 f \n" % xref_size]
        for object_number, node in self.objects.items():
            xref_lines.append(b"%010d 00000 n \n" % len(body))
            if object_number in self.graph.streams and isinstance(node, dict):
                source = self._serialize_stream(object_number, node)
            else:
                source = serialize_object(node)
            body += b"%d 0 obj\n%s\nendobj\n" % (self._new_numbers[object_number], source)
        trailer = serialize_object(self._trailer | {b"/Size": b"%d" % xref_size})
        footer = b"trailer\n%s\nstartxref\n%d\n%%%%EOF\n" % (trailer, len(body))
        return b"".join([body, *xref_lines, footer])

    def _count_pages_by_ancestor(self) -> Counter[int]:
        """Count the remaining pages under each page tree node."""
        page_counts: Counter[int] = Counter()
        # While no page is deleted, a wrong /Count must stay wrong: it may cause the finding.
        if len(self.pages) == len(self.graph.ancestors_by_page):
            return page_counts
        for page, ancestors in self.graph.ancestors_by_page.items():
            for ancestor in ancestors:
                page_counts[ancestor] += 0 if page in self.deletions else 1
        return page_counts

    def _is_deleted_object(self, node: Node) -> bool:
        return isinstance(node, int) and node in self._deleted_objects

    def _prune_object(self, object_number: int, parent_key: bytes) -> Node:
        node = self.graph.objects[object_number]
        if isinstance(node, dict) and not self.has_stream_data(object_number):
            if node.get(b"/Subtype") == b"/Image":
                return _PLACEHOLDER_IMAGE
            return {b"/Type": node.get(b"/Type", b"null")}
        pruned = self._prune_node(node, parent_key)
        if object_number in self._page_counts and isinstance(pruned, dict):
            pruned[b"/Count"] = b"%d" % self._page_counts[object_number]
        return pruned

    def _prune_dictionary(self, dictionary: Dictionary) -> Dictionary:
        self.dictionaries.append(dictionary)
        return {key: self._prune_node(value, key) for key, value in self.iter_entries(dictionary)}

    def _prune_node(self, node: Node, parent_key: bytes) -> Node:
        """Copy `node` without its deleted parts, and queue the objects that it refers to."""
        if isinstance(node, bytes):
            return node
        if isinstance(node, dict):
            return self._prune_dictionary(node)
        if isinstance(node, list):
            if parent_key in _COLLECTION_KEYS:
                return [self._prune_node(item, b"") for _, item in self.iter_items(node)]
            return [
                self._prune_node(item, b"")
                for index, item in enumerate(node)
                if (id(node), index) not in self.deletions
            ]
        if node in self._deleted_objects:
            return b"null"
        if node not in self._new_numbers:
            self._new_numbers[node] = len(self._new_numbers) + 1
            self._pending.append((node, parent_key))
        return self._new_numbers[node]

    def _serialize_stream(self, object_number: int, dictionary: Dictionary) -> bytes:
        data = self.graph.streams[object_number]
        if not self.has_stream_data(object_number):
            data = _PLACEHOLDER_PIXEL if dictionary is _PLACEHOLDER_IMAGE else b""
        elif id(self.graph.parsed_contents.get(object_number)) in self._edited_container_ids:
            sources = (operation.source for _, operation in self.iter_operations(object_number))
            data = b"".join(sources).strip()
            dictionary = {
                key: value for key, value in dictionary.items() if key not in _FILTER_KEYS
            }
            if len(data) > MAX_UNCOMPRESSED_BYTES:
                data = zlib.compress(data)
                dictionary[b"/Filter"] = b"/FlateDecode"
        header = serialize_object(dictionary | {b"/Length": b"%d" % len(data)})
        return b"%s\nstream\n%s\nendstream" % (header, data)
