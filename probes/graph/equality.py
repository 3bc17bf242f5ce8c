"""Cheap tests of equality: digests that align list items, and a strict comparison of subgraphs."""

from typing import Any

from pdfprobe.probes.graph.filters import DecodeError, decode_stream
from pdfprobe.probes.graph.harmless import are_equal_numbers
from pdfprobe.probes.graph.model import (
    Content,
    Destination,
    Graph,
    Stream,
    is_number,
    is_unreadable,
)

type IdPairs = set[tuple[int, int]]

_DIGEST_DEPTH = 4
_BACK_LINK_KEYS = frozenset({"Parent", "StructParent", "StructParents"})
_MAX_STRICT_NODE_COUNT = 100_000


class Digester:
    """Hashes the nodes of one graph to a fixed depth, so that cycles are safe."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        # Holding the node prevents the reuse of its `id`.
        self._cache: dict[tuple[int, int], tuple[int, Any]] = {}

    def compute_digest(self, node: Any, depth: int = _DIGEST_DEPTH) -> int:
        """Return a hash that is equal for equal nodes. It ignores stream data."""
        if type(node) is str:
            return hash(node)
        if isinstance(node, Destination):
            page_number = self._graph.page_number_by_id.get(id(node.page), 0)
            return hash((page_number, self.compute_digest(node.view, min(depth, 1))))
        if not isinstance(node, dict | list):
            # `repr` avoids the collision of hash(-1) and hash(-2).
            return 0 if isinstance(node, Content) else hash(repr(node))
        if self._graph.role_by_id.get(id(node)) == "page":
            return hash(("page", self._graph.page_number_by_id.get(id(node), 0)))
        if not depth:
            return 0
        if cached := self._cache.get((id(node), depth)):
            return cached[0]
        if isinstance(node, list):
            digest = hash(tuple(self.compute_digest(item, depth - 1) for item in node))
        else:
            digest = hash(
                frozenset(
                    (key, self.compute_digest(value, depth - 1))
                    for key, value in node.items()
                    if key not in _BACK_LINK_KEYS and value is not None
                )
            )
        self._cache[id(node), depth] = digest, node
        return digest


def are_equal_scalars(left: Any, right: Any) -> bool:
    """Return whether two values are equal scalars. An unreadable value equals nothing."""
    if type(left) is str:
        return left == right and not is_unreadable(left)
    if is_number(left):
        return is_number(right) and are_equal_numbers(left, right)
    return left is right and (left is None or type(left) is bool)


def have_equal_data(left: Stream, right: Stream) -> bool:
    """Return whether two streams have the same data, decoding them only if necessary."""
    has_equal_bytes = left.raw_data is not None and left.raw_data == right.raw_data
    if has_equal_bytes and _have_equal_filters(left.filters, right.filters):
        return True
    try:
        left_decoded, right_decoded = decode_stream(left), decode_stream(right)
    except DecodeError:
        # Where /Length is wrong, libraries differ in whether the data includes the line break.
        left_data, right_data = (
            side.raw_data and side.raw_data.rstrip(b"\r\n") for side in (left, right)
        )
        has_equal_bytes = left_data is not None and left_data == right_data
        return has_equal_bytes and _have_equal_filters(left.filters, right.filters)
    return left_decoded.data == right_decoded.data and _have_equal_filters(
        left_decoded.codecs, right_decoded.codecs
    )


def _have_equal_filters(left: list[Any], right: list[Any]) -> bool:
    if [name for name, _ in left] != [name for name, _ in right]:
        return False
    left_parameters, right_parameters = ([item for _, item in side] for side in (left, right))
    try:
        return not any(left_parameters + right_parameters) or are_identical(
            left_parameters, right_parameters, set()
        )
    except RecursionError:  # The parameters refer to the stream itself.
        return False


def are_identical(left: Any, right: Any, identical_pairs: IdPairs) -> bool:
    """Return True only if two subgraphs are equal key by key. False is not conclusive.

    `identical_pairs` holds the pairs that are known to be identical, and is extended.
    """
    visited_pairs: IdPairs = set()
    stack = [(left, right)]
    while stack:
        left, right = stack.pop()
        if not isinstance(left, dict | list):
            if not are_equal_scalars(left, right):
                return False
            continue
        pair = id(left), id(right)
        if pair in visited_pairs or pair in identical_pairs:
            continue
        visited_pairs.add(pair)
        if len(visited_pairs) > _MAX_STRICT_NODE_COUNT or not _match_shallowly(left, right):
            return False
        if isinstance(left, list):
            stack += zip(left, right, strict=True)
        else:
            stack += [(value, right[key]) for key, value in left.items()]
    identical_pairs |= visited_pairs
    return True


def _match_shallowly(left: Any, right: Any) -> bool:
    """Return whether two containers are equal apart from their children."""
    if type(left) is not type(right) or len(left) != len(right):
        return False
    if isinstance(left, list):
        return True
    # These entries lead to the tag tree, and from there to the whole document.
    if left.keys() != right.keys() or "StructParent" in left or "StructParents" in left:
        return False
    return not isinstance(left, Stream) or have_equal_data(left, right)
