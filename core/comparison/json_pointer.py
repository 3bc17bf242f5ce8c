"""JSON Pointers (RFC 6901)."""

import re
from collections.abc import Collection, Iterable
from enum import Enum
from typing import Any

MAX_LENGTH = 1024
PATTERN = "^(/([^~/]|~[01])*)*$"
_ARRAY_INDEX = re.compile("0|[1-9][0-9]{0,18}")
_INVALID_ESCAPE = re.compile("~(?![01])")

type KeyPath = tuple[str, ...]
"""The unescaped keys of a pointer, outermost first. An array index is a decimal string."""


class Missing(Enum):
    """The type of the `MISSING` sentinel."""

    MISSING = "missing"


MISSING = Missing.MISSING
"""The result of looking up a value that does not exist. `None` is JSON's null, which is a value."""


class JsonPointer:
    """A parsed JSON Pointer, reusable for any number of documents."""

    def __init__(self, keys: Iterable[str]):
        self.keys = tuple(keys)
        self._keys_and_indices = [
            (key, int(key) if _ARRAY_INDEX.fullmatch(key) else None) for key in self.keys
        ]

    @classmethod
    def from_string(cls, path: str) -> JsonPointer:
        """Parse `path`. Raise ValueError if it is not a valid JSON Pointer."""
        if len(path) > MAX_LENGTH:
            raise ValueError(f"path must have at most {MAX_LENGTH} characters, got {len(path)}")
        if path and not path.startswith("/"):
            raise ValueError(f"path {path!r} is not a JSON Pointer; write {'/' + path!r}")
        if _INVALID_ESCAPE.search(path):
            raise ValueError(f"path {path!r} is not a JSON Pointer; escape ~ as ~0")
        return cls(key.replace("~1", "/").replace("~0", "~") for key in path.split("/")[1:])

    def __str__(self) -> str:
        return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in self.keys)

    def get_value(self, document: Any) -> Any:
        """Return the value that this pointer references in `document`, or MISSING."""
        value = document
        for key, index in self._keys_and_indices:
            if isinstance(value, dict):
                value = value.get(key, MISSING)
            elif isinstance(value, list) and index is not None and index < len(value):
                value = value[index]
            else:
                return MISSING
        return value


def parse_key_paths(paths: Iterable[str]) -> set[KeyPath]:
    """Parse the JSON Pointers in `paths` and return their keys."""
    return {JsonPointer.from_string(path).keys for path in paths}


def is_in_subtree(keys: KeyPath, roots: Collection[KeyPath]) -> bool:
    """Return whether `keys` is in `roots` or is a descendant of a path in `roots`."""
    return bool(roots) and any(keys[:length] in roots for length in range(len(keys) + 1))
