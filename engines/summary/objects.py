"""The interface through which the summary walker reads a PDF library. Standard library only."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

type Node = Any
"""The library's representation of a PDF object or of a reference. None is the null object."""

type Value = dict[str, Node] | list[Node] | str | float | bool | None

# A writer may change these freely, so their values are not part of the document.
STREAM_ENCODING_KEYS = frozenset({"Length", "Filter", "DecodeParms"})


class Objects(ABC):
    """The objects of one open document, as `summarize` and `read_graph` read them.

    A method that takes a node follows references, and reads a missing object as null.
    """

    @abstractmethod
    def trailer(self) -> Node:
        """Return the trailer dictionary."""

    @abstractmethod
    def pages(self) -> Sequence[Node]:
        """Return the page dictionaries, from the library's own page list."""

    @abstractmethod
    def number(self, node: Node) -> int | None:
        """Return the object number of `node`, or None for a direct object."""

    @abstractmethod
    def value(self, node: Node) -> Value:
        """Convert `node` to built-in types, one level deep.

        A dictionary or stream is a dict of nodes, and an array a list of nodes. Keys and names
        are `str` without the slash. A string is None here: `text` decodes it.
        """

    @abstractmethod
    def text(self, node: Node) -> str | None:
        """Return a string as the library decodes it, or None if `node` is not a string."""

    @abstractmethod
    def is_stream(self, node: Node) -> bool:
        """Return whether `node` is a stream."""

    def data(self, stream: Node) -> bytes | None:
        """Return the decoded content of `stream`. `pair` needs it to compare attachments."""
        return None

    def read_raw_data(self, stream: Node) -> bytes | None:
        """Return the content of `stream`, decrypted but not decoded. `read_graph` prefers it."""
        return None

    def read_string_bytes(self, node: Node) -> bytes | None:
        """Return the decrypted bytes of a string. For None, `read_graph` calls `text`."""
        return None

    def children(self, node: Node) -> Iterable[Node] | None:
        """Return the values in a dictionary, array or stream, or None for any other node.

        A stream's `STREAM_ENCODING_KEYS` are omitted. This is called for every reachable object:
        a faster override may return just the references in `node`, at any depth.
        """
        value = self.value(node)
        if isinstance(value, dict):
            if self.is_stream(node):
                return [child for key, child in value.items() if key not in STREAM_ENCODING_KEYS]
            return value.values()
        return value if isinstance(value, list) else None

    def dictionary(self, node: Node) -> dict[str, Node]:
        """Return the entries of `node`, or an empty dict if it is not a dictionary."""
        value = self.value(node)
        return value if isinstance(value, dict) else {}

    def array(self, node: Node) -> list[Node]:
        """Return the items of `node`, or an empty list if it is not an array."""
        value = self.value(node)
        return value if isinstance(value, list) else []

    def is_dictionary(self, node: Node) -> bool:
        """Return whether `node` is a dictionary or a stream."""
        return isinstance(self.value(node), dict)


def read_name_entry(objects: Objects, node: Node, key: str) -> str | None:
    """Return the value of `key` in the dictionary `node` if it is a name, and otherwise None."""
    value = objects.value(objects.dictionary(node).get(key))
    return value if isinstance(value, str) else None


def is_out_of_memory(error: Exception) -> bool:
    """Return whether `error` is a failed allocation, for which MuPDF has its own exception type."""
    return isinstance(error, MemoryError) or "alloc" in str(error)
