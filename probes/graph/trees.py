"""Flattens name trees, number trees and the outline, whose shape is harmless."""

from collections import Counter
from typing import Any, Literal

from pdfprobe.core.plugins.graph_format import NAME_PREFIX, STRING_PREFIX
from pdfprobe.probes.graph.harmless import remove_defaults
from pdfprobe.probes.graph.model import Entries, as_list, get_text, is_number

_INCONSISTENT = f"{STRING_PREFIX}inconsistent"


def flatten_tree(root: Any, items_key: Literal["Names", "Nums"]) -> Any:
    """Return the items of a name tree or number tree as a dict, or `root` if it is no dictionary.

    Whatever is not a valid part of the tree is kept under a key that starts with a slash.
    """
    if not isinstance(root, dict):
        return root
    flattened: Entries = {}
    key_counts: Counter[str] = Counter()

    def add_item(key: str, value: Any) -> None:
        if value is not None:
            key_counts[key] += 1
            flattened[key if key_counts[key] == 1 else f"{key} ({key_counts[key]})"] = value

    visited_ids = set()
    stack = [root]
    while stack:
        node = stack.pop()
        if id(node) in visited_ids:
            continue
        visited_ids.add(id(node))
        if not isinstance(node, dict):
            add_item(f"{NAME_PREFIX}Kids", node)
            continue
        for key, value in node.items():
            is_structural = key in (items_key, "Kids") and isinstance(value, list)
            if not is_structural and key != "Limits":
                add_item(NAME_PREFIX + key, value)
        items = as_list(node.get(items_key))
        for key, value in zip(items[::2], items[1::2], strict=False):
            add_item(str(key) if is_number(key) else get_text(key), value)
        if len(items) % 2:
            add_item(NAME_PREFIX + items_key, items[-1])
        stack += reversed(as_list(node.get("Kids")))
    return flattened


def flatten_outline(root: Any) -> None:
    """Replace the linked lists under `root` by /Kids. A back link is kept only if it is wrong."""
    visited_ids = {id(root)}
    stack = [root] if isinstance(root, dict) else []
    while stack:
        parent = stack.pop()
        kids: list[Any] = []
        previous = None
        item = parent.pop("First", None)
        while isinstance(item, dict) and id(item) not in visited_ids:
            visited_ids.add(id(item))
            kids.append(item)
            stack.append(item)
            _remove_link(item, "Parent", parent)
            _remove_link(item, "Prev", previous)
            previous, item = item, item.pop("Next", None)
        if item is not None:
            kids.append(_INCONSISTENT if isinstance(item, dict) else item)
        _remove_link(parent, "Last", previous)
        count = parent.pop("Count", None)
        if kids and parent is not root:
            parent["Open"] = is_number(count) and count > 0
        parent["Kids"] = kids
        remove_defaults(parent, "bookmark")


def _remove_link(item: Entries, key: str, expected_target: Entries | None) -> None:
    if item.pop(key, None) is not expected_target:
        item[key] = _INCONSISTENT
