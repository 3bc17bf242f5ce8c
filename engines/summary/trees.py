"""Traversal of a PDF's trees, which may contain cycles in a malformed file."""

from collections.abc import Iterator
from typing import Literal

from pdfprobe.engines.summary.objects import Node, Objects


class VisitedSet:
    """The indirect objects that a traversal has visited. Direct objects cannot form a cycle."""

    def __init__(self, objects: Objects) -> None:
        self._get_number = objects.number
        self._visited_numbers: set[int] = set()

    def add_if_new(self, node: Node) -> bool:
        """Mark `node` as visited. Return False if it is an indirect object that already was."""
        number = self._get_number(node)
        if number in self._visited_numbers:
            return False
        if number is not None:
            self._visited_numbers.add(number)
        return True


def iter_tree_items(
    objects: Objects, root: Node, items_key: Literal["Names", "Nums"]
) -> Iterator[tuple[Node, Node]]:
    """Yield the keys and values of a name tree or a number tree."""
    visited = VisitedSet(objects)
    stack = [root]
    while stack:
        node = stack.pop()
        if not visited.add_if_new(node):
            continue
        entries = objects.dictionary(node)
        items = objects.array(entries.get(items_key))
        yield from zip(items[::2], items[1::2], strict=False)
        if visited.add_if_new(entries.get("Kids")):
            stack.extend(reversed(objects.array(entries.get("Kids"))))
