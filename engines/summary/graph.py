"""The answer of the `graph` domain, read through any library's `Objects`.

Objects are renumbered in the order of a traversal with sorted keys, and the page tree is flattened.
No stream is decoded: the judge does that, and only where the encoded bytes differ.
"""

import math
from array import array
from collections import defaultdict
from typing import Any

from pdfprobe.core.plugins.graph_format import (
    NAME_PREFIX,
    REFERENCE_PREFIX,
    STREAM_KEY,
    STRING_PREFIX,
    UNKNOWN_SIGNATURE_CONTENTS,
    UNREADABLE_PREFIX,
)
from pdfprobe.core.plugins.pdf_syntax import decode_string
from pdfprobe.core.plugins.spool import OutputLimit
from pdfprobe.engines.summary.objects import (
    STREAM_ENCODING_KEYS,
    Node,
    Objects,
    Value,
    is_out_of_memory,
)
from pdfprobe.engines.summary.trees import VisitedSet

MAX_NESTING_DEPTH = 100
"""Of direct dictionaries and arrays in one object. Chains of references have no limit."""
MAX_VALUE_COUNT = 20_000_000

_CONTAINER_TYPES = dict, list
_SCALAR_TYPES = str, int, float
_INHERITED_KEYS = frozenset({"Resources", "MediaBox", "CropBox", "Rotate"})
_PAGE_TREE_KEYS = _INHERITED_KEYS | {"Type", "Kids", "Count", "Parent"}
# The keys of a cross-reference section, the file identifiers, and the encryption dictionary.
_FILE_LEVEL_KEYS = STREAM_ENCODING_KEYS | {
    *("Size", "Prev", "XRefStm", "Type", "W", "Index", "DL", "ID", "DocChecksum", "Encrypt")
}
_UNREADABLE_OBJECT = f"{UNREADABLE_PREFIX}the engine cannot read the object"
_UNREADABLE_STREAM = f"{UNREADABLE_PREFIX}the engine cannot read the stream"
_TOO_DEEP = f"{UNREADABLE_PREFIX}nested more than {MAX_NESTING_DEPTH} deep"


def read_graph(objects: Objects) -> dict[str, Any]:
    """Return everything that is reachable from the trailer, as the `graph` domain's answer."""
    return _GraphReader(objects).read_answer()


class _GraphReader:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._converted_by_number: dict[int, Any] = {}
        # Most nodes are names and numbers that recur. The type is a key because 1 == True.
        self._scalar_cache_by_type: defaultdict[type, dict[Node, Any]] = defaultdict(dict)
        self._queue: list[tuple[Node, Value]] = []
        self._streams: list[bytes] = []
        self._value_count = 0
        self._is_encrypted = False

    def read_answer(self) -> dict[str, Any]:
        objects = self._objects
        trailer = objects.dictionary(objects.trailer())
        self._is_encrypted = trailer.get("Encrypt") is not None
        page_tree = objects.dictionary(trailer.get("Root")).get("Pages")
        other_entries = self._enqueue_pages(page_tree)
        if not self._queue:
            self._queue += [(None, objects.dictionary(page)) for page in objects.pages()]
        page_count = len(self._queue)
        declared_count = objects.dictionary(page_tree).get("Count")
        if objects.value(declared_count) != page_count:  # Many readers trust it.
            other_entries["Count"] = declared_count
        if (number := objects.number(page_tree)) is not None:
            self._converted_by_number.setdefault(number, None)

        entries = {key: node for key, node in trailer.items() if key not in _FILE_LEVEL_KEYS}
        info = entries.pop("Info", None)
        converted_trailer = self._convert_container(entries, 0)
        # These two are inlined, so that their presence does not renumber the other objects.
        converted_trailer["PageTree"] = self._convert_container(other_entries, 0)
        converted_trailer["Info"] = self._convert_inline(info)
        # The queue grows during the iteration.
        converted_objects = [self._convert_object(node, value) for node, value in self._queue]
        return {
            "trailer": converted_trailer,
            "objects": converted_objects,
            "page_count": page_count,
            "streams": self._streams,
        }

    def _enqueue_pages(self, root: Node) -> dict[str, Node]:
        """Enqueue each page with its inherited entries. Return the tree's non-standard entries."""
        objects = self._objects
        other_entries: dict[str, Node] = {}
        visited = VisitedSet(objects)
        stack: list[tuple[Node, dict[str, Node]]] = [(root, {})]
        while stack:
            node, inherited = stack.pop()
            entries = objects.value(node)
            if not isinstance(entries, dict):
                continue
            number = objects.number(node)
            node_type = objects.value(entries.get("Type"))
            inherited = inherited | {
                key: entries[key]
                for key in _INHERITED_KEYS & entries.keys()
                if objects.value(entries[key]) is not None
            }
            if node_type == "Page" or ("Kids" not in entries and node_type != "Pages"):
                if number is not None:
                    reference = f"{REFERENCE_PREFIX}{len(self._queue)}"
                    self._converted_by_number.setdefault(number, reference)
                self._queue.append((None, entries | inherited | {"Parent": None}))
            elif visited.add_if_new(node) and visited.add_if_new(entries.get("Kids")):
                if number is not None:
                    self._converted_by_number[number] = None
                other_entries |= {key: entries[key] for key in entries.keys() - _PAGE_TREE_KEYS}
                stack += [(kid, inherited) for kid in reversed(objects.array(entries.get("Kids")))]
        return other_entries

    def _convert_inline(self, node: Node) -> Any:
        try:
            return self._convert_container(self._objects.dictionary(node), 0)
        except Exception as error:
            _reraise_if_limit(error)
            return _UNREADABLE_OBJECT

    def _convert_object(self, node: Node, value: Any) -> Any:
        if node is None or not isinstance(value, dict) or not self._objects.is_stream(node):
            return self._convert_container(value, 0)
        omitted_keys: frozenset[str] = frozenset({"Length"})
        try:
            data = self._objects.read_raw_data(node)
            if data is None:
                data, omitted_keys = self._objects.data(node), STREAM_ENCODING_KEYS
        except Exception as error:
            _reraise_if_limit(error)
            data = None
        entries = self._convert_container(value | dict.fromkeys(omitted_keys), 0)
        if data is None:
            return entries | {STREAM_KEY: _UNREADABLE_STREAM}
        self._streams.append(data)
        return entries | {STREAM_KEY: len(self._streams) - 1}

    def _convert_container(self, value: Any, depth: int) -> Any:
        if depth > MAX_NESTING_DEPTH:
            return _TOO_DEEP
        self._value_count += len(value)
        if self._value_count > MAX_VALUE_COUNT:
            raise OutputLimit(f"the object graph has more than {MAX_VALUE_COUNT} values")
        convert = self._convert_node
        if isinstance(value, list):
            return [convert(node, depth) for node in value]
        entries = {
            key: converted
            for key in sorted(value)
            if (converted := convert(value[key], depth)) is not None
        }
        if self._is_encrypted and "ByteRange" in entries:
            entries["Contents"] = UNKNOWN_SIGNATURE_CONTENTS
        return entries

    def _convert_node(self, node: Node, depth: int) -> Any:
        scalar_cache = self._scalar_cache_by_type[type(node)]
        if scalar_cache and node in scalar_cache:
            return scalar_cache[node]
        objects = self._objects
        number = objects.number(node)
        if number in self._converted_by_number:
            return self._converted_by_number[number]
        try:
            value = objects.value(node)
            if not isinstance(value, _CONTAINER_TYPES):
                converted = self._convert_scalar(node, value)
                # Strings are not cached: a library may decode different bytes to equal nodes.
                if value is not None and isinstance(node, _SCALAR_TYPES):
                    scalar_cache[node] = converted
            elif number is None:
                return self._convert_container(value, depth + 1)
            else:
                converted = f"{REFERENCE_PREFIX}{len(self._queue)}"
                self._queue.append((node, value))
        except Exception as error:
            _reraise_if_limit(error)
            converted = _UNREADABLE_OBJECT
        if number is not None:
            self._converted_by_number[number] = converted
        return converted

    def _convert_scalar(self, node: Node, value: str | float | None) -> Any:
        if isinstance(value, str):
            return NAME_PREFIX + value
        if isinstance(value, float):
            # Some libraries store reals in single precision, and may write 2.0 as 2.
            rounded = float(value if value.is_integer() else f"{array('f', [value])[0]:.7g}")
            if not math.isfinite(rounded):
                return _UNREADABLE_OBJECT
            return int(rounded) if rounded.is_integer() else rounded
        if value is not None:
            return value if isinstance(value, bool) else int(value)
        data = self._objects.read_string_bytes(node)
        text = self._objects.text(node) if data is None else decode_string(data)
        return None if text is None else STRING_PREFIX + text


def _reraise_if_limit(error: Exception) -> None:
    if isinstance(error, OutputLimit) or is_out_of_memory(error):
        raise error
