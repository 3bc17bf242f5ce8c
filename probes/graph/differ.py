"""Finds the changes between two graphs, by walking both at once.

Each pair of nodes is compared once, so values are compared regardless of sharing, cycles are safe,
and a change in a shared object is reported once. A node with a role is compared in the container
that owns it. References to it are checked afterwards, when its counterpart is known.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from pdfprobe.core.comparison.json_pointer import KeyPath
from pdfprobe.probes.graph.alignment import align_pages, count_moved_items
from pdfprobe.probes.graph.canonical import canonicalize_graph
from pdfprobe.probes.graph.changes import DATA_KEY, ORDER_KEY, Change, Kind, Location
from pdfprobe.probes.graph.content import list_hidden_layer_names
from pdfprobe.probes.graph.equality import (
    IdPairs,
    are_equal_scalars,
    are_identical,
    have_equal_data,
)
from pdfprobe.probes.graph.filters import DecodeError
from pdfprobe.probes.graph.model import (
    Content,
    Destination,
    Entries,
    Graph,
    Stream,
    as_dict,
    is_number,
    is_unreadable,
)
from pdfprobe.probes.graph.scanner import read_content_data
from pdfprobe.probes.graph.side import Side, match_items
from pdfprobe.probes.graph.streams import compare_stream_data

MAX_PAIR_COUNT = 10_000_000
_COMPOSITE_TYPES = dict, list, Content, Destination
_MAX_ATOMIC_ARRAY_LENGTH = 16
_MAX_SUBTREE_DEPTH = 50


def find_changes(
    left: Graph,
    right: Graph,
    *,
    ignored_paths: Collection[KeyPath] = (),
    source_indexes: Sequence[int | None] = (),
    is_round_trip: bool = False,
    record_ignored: Callable[[KeyPath], None] = lambda keys: None,
) -> list[Change]:
    """Return the changes from `left` to `right`. Both are canonicalized in place.

    `record_ignored` receives the keys of each location that one of `ignored_paths` matches.
    """
    for graph in left, right:
        canonicalize_graph(graph, keeps_creation_dates=is_round_trip)
    page_matches = align_pages(left, right, source_indexes)
    root = Location(None, "", left.trailer, right.trailer, 0, tuple(ignored_paths))
    return _Differ(left, right, is_round_trip, record_ignored).compare_graphs(root, page_matches)


class _Differ:
    def __init__(
        self,
        left: Graph,
        right: Graph,
        is_round_trip: bool,
        record_ignored: Callable[[KeyPath], None],
    ) -> None:
        # A layer that only one side hides is reported as that, and `renderer` shows its content.
        hidden_layer_names = list_hidden_layer_names(left) & list_hidden_layer_names(right)
        self._left, self._right = Side(left, hidden_layer_names), Side(right, hidden_layer_names)
        self._is_round_trip = is_round_trip
        self._record_ignored = record_ignored
        self._changes: list[Change] = []
        self._children: list[Location] = []
        self._references: list[Location] = []
        # A page's tags need no alignment once they are paired, so their list is compared last.
        self._tag_lists: list[Location] = []
        # The locations keep temporary nodes alive, so that no `id` is reused.
        self._location_by_pair: dict[tuple[int, int], Location] = {}
        self._tried_pairs: IdPairs = set()
        self._identical_pairs: IdPairs = set()
        self._different_pairs: IdPairs = set()

    def compare_graphs(self, root: Location, page_matches: dict[int, int]) -> list[Change]:
        pages = root.make_child("Pages", self._left.graph.pages, self._right.graph.pages)
        self._compare_entries(root, root.left, root.right)
        stack, self._children = self._children[::-1], []
        if not self._skip_if_ignored(pages):
            self._compare_items(pages, page_matches, first_key=1)
        self._compare_stack(stack)
        while tag_lists := self._tag_lists[::-1]:
            self._tag_lists.clear()
            self._compare_stack(tag_lists)
        self._changes += filter(None, map(self._check_reference, self._references))
        return self._changes

    def _compare_stack(self, stack: list[Location]) -> None:
        while stack := self._push_children(stack):
            self._compare_nodes(stack.pop())

    def _push_children(self, stack: list[Location]) -> list[Location]:
        stack += reversed(self._children)
        self._children.clear()
        return stack

    def _skip_if_ignored(self, location: Location) -> bool:
        if location.is_ignored:
            self._record_ignored(tuple(item.key for item in location.iter_ancestors())[::-1])
        return location.is_ignored

    def _add_change(self, kind: Kind, location: Location) -> None:
        if not self._skip_if_ignored(location):
            self._changes.append(Change(kind, location))

    def _visit_child(self, parent: Location, key: str, left: Any, right: Any) -> None:
        is_equal = not isinstance(left, _COMPOSITE_TYPES) and are_equal_scalars(left, right)
        if is_equal and not parent.ignored_paths:
            return
        location = parent.make_child(key, left, right)
        if self._skip_if_ignored(location) or is_equal:
            return
        is_reference = self._left.is_reference(left, parent.left)
        if is_reference or self._right.is_reference(right, parent.right):
            self._references.append(location)
        elif key == "StructParents":
            self._tag_lists.append(location)
        else:
            self._children.append(location)

    def _compare_nodes(self, location: Location) -> None:
        left, right = location.left, location.right
        if is_unreadable(left) or is_unreadable(right):
            return self._add_change("unreadable", location)
        if left is None or right is None:
            return self._references.append(location)
        if type(left) is not type(right) or not isinstance(left, _COMPOSITE_TYPES):
            return self._add_change("changed", location)
        if (id(left), id(right)) in self._location_by_pair:
            return None
        is_identical = not location.ignored_paths and self._match_subtrees(location, left, right)
        self._add_pair(location, left, right)
        if is_identical:
            return None
        match left:
            case Destination():
                self._compare_destinations(location)
            case Content():
                self._compare_contents(location)
            case Stream():
                self._compare_streams(location)
            case dict() if left.get("Type") == "/Font" and "Embedded" not in left:
                left_font = self._left.contents.get_font(left)
                right_font = self._right.contents.get_font(right)
                self._compare_entries(location, left_font.description, right_font.description)
            case dict():
                self._compare_entries(location, left, right)
            case _:
                self._compare_lists(location)
        return None

    def _add_pair(self, location: Location, left: Any, right: Any) -> None:
        self._location_by_pair[id(left), id(right)] = location
        if len(self._location_by_pair) > MAX_PAIR_COUNT:
            raise ValueError(f"the graphs have more than {MAX_PAIR_COUNT} pairs of objects")
        self._left.matched_ids.add(id(left))
        self._right.matched_ids.add(id(right))

    def _match_subtrees(self, root: Location, left: Any, right: Any, depth: int = 0) -> bool:
        """Pair the descendants of two plain containers in place, while they are identical.

        This needs no alignment and no paths, and so is several times faster than the full
        comparison. Return True only if that would find no change. Each pair is tried once.
        """
        pair = id(left), id(right)
        if type(left) is not type(right) or pair in self._tried_pairs or depth > _MAX_SUBTREE_DEPTH:
            return False
        if type(left) is dict and left.keys() == right.keys():
            children = [(value, right[key]) for key, value in left.items()]
        elif type(left) is list and len(left) == len(right):
            children = list(zip(left, right, strict=True))
        else:
            return False
        self._tried_pairs.add(pair)
        for left_child, right_child in children:
            if not isinstance(left_child, _COMPOSITE_TYPES):
                if not are_equal_scalars(left_child, right_child):
                    return False
            elif (id(left_child), id(right_child)) not in self._location_by_pair:
                is_reference = self._left.is_reference(left_child, left)
                if is_reference or self._right.is_reference(right_child, right):
                    return False
                if not self._match_subtrees(root, left_child, right_child, depth + 1):
                    return False
                self._add_pair(root, left_child, right_child)
        return True

    def _compare_entries(self, location: Location, left: Entries, right: Entries) -> None:
        for key in left | right:
            self._visit_child(location, key, left.get(key), right.get(key))

    def _compare_lists(self, location: Location) -> None:
        left, right = location.left, location.right
        if len(left) == len(right) and all(map(are_equal_scalars, left, right, strict=True)):
            return
        is_short = max(len(left), len(right)) <= _MAX_ATOMIC_ARRAY_LENGTH
        if is_short and left and right and all(map(is_number, left + right)):
            self._add_change("changed", location)  # A rectangle, a matrix or a colour.
        else:
            self._compare_items(location, match_items(self._left, left, self._right, right))

    def _compare_items(
        self, location: Location, left_by_right: dict[int, int], first_key: int = 0
    ) -> None:
        left, right = location.left, location.right
        matched_indexes = set(left_by_right.values())
        for index, item in enumerate(left):
            if index not in matched_indexes:
                self._visit_child(location, str(index + first_key), item, None)
        for index, item in enumerate(right):
            left_item = left[left_by_right[index]] if index in left_by_right else None
            self._visit_child(location, str(index + first_key), left_item, item)
        if count_moved_items(left_by_right):
            order = [index + first_key for index in left_by_right.values()]
            self._add_change("changed", location.make_child(ORDER_KEY, sorted(order), order))

    def _compare_destinations(self, location: Location) -> None:
        left, right = location.left, location.right
        has_same_page = self._left.get_page_key(left) == self._right.get_page_key(right)
        if not has_same_page or not are_identical(left.view, right.view, set()):
            self._add_change("changed", location)

    def _compare_contents(self, location: Location) -> None:
        left, right = location.left, location.right
        resource_ids = id(left.resources), id(right.resources)
        if resource_ids not in self._different_pairs and _have_equal_operators(left, right):
            if are_identical(left.resources, right.resources, self._identical_pairs):
                return
            self._different_pairs.add(resource_ids)
        left_view = self._left.contents.build_view(left)
        right_view = self._right.contents.build_view(right)
        if isinstance(left_view, dict) and isinstance(right_view, dict):
            _match_renamed_fonts(left_view["Fonts"], right_view["Fonts"])
        self._children.append(location._replace(left=left_view, right=right_view))

    def _compare_streams(self, location: Location) -> None:
        left, right = location.left, location.right
        if all("BBox" in stream for stream in (left, right)):  # A form or a tiling pattern.
            left_entries, right_entries = (
                stream
                | {
                    "Resources": None,
                    "Contents": Content([stream], as_dict(stream.get("Resources"))),
                }
                for stream in (left, right)
            )
            return self._compare_entries(location, left_entries, right_entries)
        self._compare_entries(location, left, right)
        if have_equal_data(left, right):
            return None
        is_xmp = location.key == "Metadata"
        kind, *values = compare_stream_data(left, right, is_xmp, self._is_round_trip)
        if kind:
            self._add_change(kind, location.make_child(DATA_KEY, *values))
        elif values[0] is not None:
            self._children.append(location._replace(left=values[0], right=values[1]))
        return None

    def _check_reference(self, location: Location) -> Change | None:
        """Classify an absent value or a reference, unless it follows from another change."""
        left, right = location.left, location.right
        if (id(left), id(right)) in self._location_by_pair:
            return None
        assert location.parent
        if is_unreadable(left) or is_unreadable(right):
            return Change("unreadable", location)
        if self._left.is_reported_elsewhere(left, location.parent.left):
            return None
        if left is None:
            is_reported = self._right.is_reported_elsewhere(right, location.parent.right)
            return None if is_reported else Change("added", location)
        if right is None:
            return Change("lost", location)
        if self._left.compute_digest(left) == self._right.compute_digest(right):
            return None
        return Change("changed", location)


def _match_renamed_fonts(left: Entries, right: Entries) -> None:
    """Give the fonts that only `right` has the keys of those that only `left` has."""
    lost_names = [name for name in left if name not in right]
    added_names = [name for name in right if name not in left]
    for lost_name, added_name in zip(lost_names, added_names, strict=False):
        right[lost_name] = right.pop(added_name)


def _have_equal_operators(left: Content, right: Content) -> bool:
    """Return whether the content streams have the same bytes, without scanning them."""
    streams = left.streams + right.streams
    if len(left.streams) == len(right.streams) and all(type(item) is Stream for item in streams):
        return all(map(have_equal_data, left.streams, right.streams, strict=True))
    try:
        return read_content_data(left.streams) == read_content_data(right.streams)
    except DecodeError:
        return False
