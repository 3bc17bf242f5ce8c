"""The summary field `links`, which only `pair` requests."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from pdfprobe.engines.summary.attachments import read_file_name
from pdfprobe.engines.summary.objects import Node, Objects
from pdfprobe.engines.summary.trees import VisitedSet, iter_tree_items

_UNRESOLVED_TARGET = "nowhere"


def read_link_targets(
    objects: Objects, catalog: dict[str, Node], pages: Sequence[Node]
) -> dict[str, list[str]]:
    """Return the link targets of each page that has links, keyed by `page N`."""
    resolver = _LinkResolver(objects, catalog)
    targets_by_page = {}
    for page_number, page in enumerate(pages, 1):
        if targets := list(resolver.iter_targets(page)):
            targets_by_page[f"page {page_number}"] = targets
    return targets_by_page


class _LinkResolver:
    """Describes link targets as strings.

    An internal target is `page N`, since destination names and object numbers are arbitrary.
    """

    def __init__(self, objects: Objects, catalog: dict[str, Node]) -> None:
        self._objects = objects
        self._catalog = catalog

    def iter_targets(self, page: Node) -> Iterator[str]:
        objects = self._objects
        annotations = objects.array(objects.dictionary(page).get("Annots"))
        for annotation in map(objects.dictionary, annotations):
            if objects.value(annotation.get("Subtype")) == "Link":
                action = objects.dictionary(annotation.get("A"))
                yield self._describe_target(action, annotation.get("Dest"))

    def _describe_target(self, action: dict[str, Node], destination: Node) -> str:
        objects = self._objects
        if "URI" in action:
            return self._read_name_or_string(action["URI"])
        destination = action.get("D", destination)
        destination_name = self._read_name_or_string(destination)
        if "F" in action or "T" in action:  # The target is in an external or an embedded file.
            embedded_name = objects.dictionary(action.get("T")).get("N")
            file_name = read_file_name(objects, action.get("F", embedded_name))
            fragment = destination_name or self._describe_page(destination)
            return "#".join(filter(None, (file_name, fragment)))
        if action and "D" not in action:
            parts = (self._read_name_or_string(action.get(key)) for key in ("S", "N", "JS"))
            return " ".join(filter(None, parts))
        if destination_name:
            destination = self._destination_by_name.get(destination_name)
        return self._describe_page(destination) or _UNRESOLVED_TARGET

    def _describe_page(self, destination: Node) -> str | None:
        objects = self._objects
        items = objects.array(objects.dictionary(destination).get("D", destination))
        page = items[0] if items else None
        # A page index is meant for external files, but some writers use it for internal links.
        page_index = objects.value(page)
        if isinstance(page_index, int):
            return f"page {page_index + 1}"
        page_number = self._page_number_by_object_number.get(objects.number(page))
        return f"page {page_number}" if page_number else None

    def _read_name_or_string(self, node: Node) -> str:
        value = self._objects.value(node)
        if isinstance(value, str):
            return value
        return self._objects.text(node) or ""

    @cached_property
    def _destination_by_name(self) -> dict[str, Node]:
        objects = self._objects
        tree = objects.dictionary(self._catalog.get("Names")).get("Dests")
        tree_destinations = {
            self._read_name_or_string(key): destination
            for key, destination in iter_tree_items(objects, tree, "Names")
        }
        return objects.dictionary(self._catalog.get("Dests")) | tree_destinations

    @cached_property
    def _page_number_by_object_number(self) -> dict[int | None, int]:
        # The page tree is traversed, because not every library's page list has object numbers.
        objects = self._objects
        visited = VisitedSet(objects)
        object_numbers = []
        stack = [self._catalog.get("Pages")]
        while stack:
            node = stack.pop()
            if not visited.add_if_new(node):
                continue
            entries = objects.dictionary(node)
            if not entries:
                continue
            if "Kids" not in entries:
                object_numbers.append(objects.number(node))
            elif visited.add_if_new(entries["Kids"]):
                stack.extend(reversed(objects.array(entries["Kids"])))
        return {
            object_number: page_number
            for page_number, object_number in enumerate(object_numbers, 1)
            if object_number is not None
        }
