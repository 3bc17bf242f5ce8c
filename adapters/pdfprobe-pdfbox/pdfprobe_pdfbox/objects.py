"""Reads the table of objects that `ObjectTable.java` writes.

A node is `[INDEX]` for the dictionary, stream or array at that index of `containers`, a `str` for
a name, `{"text": ...}` for a string, or a JSON scalar. `indirect` and `streams` list indices, and
`data` has the content of embedded files in base64, by index.
"""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import pdfprobe


class PdfboxObjects(pdfprobe.Objects):
    def __init__(self, table: Mapping[str, Any]) -> None:
        self._table = table
        self._indirect_indices = frozenset(table["indirect"])
        self._stream_indices = frozenset(table["streams"])

    def trailer(self) -> Any:
        return self._table["trailer"]

    def pages(self) -> Sequence[Any]:
        return list(self._table["pages"])

    def number(self, node: Any) -> int | None:
        # The summary uses an object number only as an identity.
        is_indirect = isinstance(node, list) and node[0] in self._indirect_indices
        return node[0] + 1 if is_indirect else None

    def value(self, node: Any) -> Any:
        if isinstance(node, list):
            return self._table["containers"][node[0]]
        return None if isinstance(node, dict) else node

    def text(self, node: Any) -> str | None:
        return node["text"] if isinstance(node, dict) else None

    def is_stream(self, node: Any) -> bool:
        return isinstance(node, list) and node[0] in self._stream_indices

    def data(self, stream: Any) -> bytes | None:
        encoded_data = self._table["data"].get(str(stream[0]))
        return None if encoded_data is None else base64.b64decode(encoded_data)
