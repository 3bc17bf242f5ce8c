"""`Side`: one of the two graphs in a comparison, with what the comparison knows about it."""

from collections.abc import Callable, Collection, Hashable
from functools import partial
from typing import Any

from pdfprobe.probes.graph.alignment import match_lists
from pdfprobe.probes.graph.content import ContentReader, PlacedItem
from pdfprobe.probes.graph.equality import Digester
from pdfprobe.probes.graph.model import Destination, Graph, Stream, as_dict, as_list

_NAME_KEYS = "T", "Title", "Name", "UF", "F", "NM", "ID"
_TYPE_KEYS = "Subtype", "S", "Tag"
_MAX_TAG_SEARCH_DEPTH = 20


class Side:
    def __init__(self, graph: Graph, hidden_layer_names: Collection[str]) -> None:
        self.graph = graph
        self.compute_digest = Digester(graph).compute_digest
        self.contents = ContentReader(graph, hidden_layer_names, self.compute_digest)
        self.matched_ids: set[int] = set()
        """The nodes that have a counterpart on the other side."""

    def is_reference(self, node: Any, container: Any) -> bool:
        """Return whether `node` has a role, and `container` does not own it."""
        role = self.graph.role_by_id.get(id(node))
        if role is None:
            return False
        # The form's tree also lists widgets, which their page owns.
        return self.graph.role_by_owner_id.get(id(container)) != role

    def is_reported_elsewhere(self, node: Any, container: Any) -> bool:
        """Return whether `node` only refers or belongs to something that the other side lacks."""
        if self.is_reference(node, container):
            return id(node) not in self.matched_ids
        if items := [item for item in as_list(node) if item is not None]:
            return all(
                self.is_reference(item, node) and id(item) not in self.matched_ids for item in items
            )
        if isinstance(node, Destination):
            return self._is_unmatched(node.page)
        for _ in range(_MAX_TAG_SEARCH_DEPTH):
            if self.graph.role_by_id.get(id(node)) != "tag":
                break
            if "Obj" in node or "Pg" in node:
                return self._is_unmatched(node.get("Obj")) or self._is_unmatched(node.get("Pg"))
            node = next(iter(as_list(node.get("K"))), None)
        return False

    def get_page_key(self, destination: Destination) -> Hashable:
        """Return a key that is equal for destinations on corresponding pages."""
        if destination.page is None:
            return None
        return self.graph.page_number_by_id.get(id(destination.page), -id(destination.page))

    def _is_unmatched(self, node: Any) -> bool:
        return id(node) in self.graph.role_by_id and id(node) not in self.matched_ids


def match_items(
    left: Side, left_items: list[Any], right: Side, right_items: list[Any]
) -> dict[int, int]:
    """Return the left index by right index, matching by ever weaker keys."""
    if len(left_items) == len(right_items) == 1:
        return {0: 0}
    key_functions = [_get_value_key, _get_name_key, _get_position_key, _get_type_key]
    if len(left_items) == len(right_items):
        key_functions.append(lambda side, item: 0)  # What remains was replaced.

    def get_key(function: Callable[[Side, Any], Hashable], side: Side, index: int) -> Hashable:
        return function(side, (left_items if side is left else right_items)[index])

    key_pairs = [
        (partial(get_key, key, left), partial(get_key, key, right)) for key in key_functions
    ]
    return match_lists(len(left_items), len(right_items), key_pairs)


def _get_value_key(side: Side, item: Any) -> Hashable:
    position = _get_position_key(side, item) if isinstance(item, PlacedItem) else None
    return side.compute_digest(item), position


def _get_name_key(side: Side, item: Any) -> Hashable:
    entries = as_dict(item)
    if isinstance(image := entries.get("Image"), Stream):
        return image.raw_data
    names = tuple(entries[key] for key in _NAME_KEYS if isinstance(entries.get(key), str))
    return (names, _get_type_key(side, item)) if names else None


def _get_position_key(side: Side, item: Any) -> Hashable:
    if isinstance(item, PlacedItem):
        return item.box
    entries = as_dict(item)
    if "Rect" in entries:
        return side.compute_digest(entries["Rect"]), _get_type_key(side, item)
    if "Pg" in entries:
        return side.compute_digest(entries["Pg"]), side.compute_digest(entries.get("K"), 1)
    return side.compute_digest(entries["Properties"]) if "Properties" in entries else None


def _get_type_key(side: Side, item: Any) -> Hashable:
    entries = as_dict(item)
    names = tuple(entries[key] for key in _TYPE_KEYS if isinstance(entries.get(key), str))
    return type(item).__name__, names
