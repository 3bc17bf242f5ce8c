"""`Change`: one difference between two graphs, and where it is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from pdfprobe.core.boxes import Box
from pdfprobe.core.comparison.json_pointer import JsonPointer, KeyPath
from pdfprobe.probes.graph.content import PlacedItem
from pdfprobe.probes.graph.model import as_dict, convert_to_displayed_box, parse_box

type Kind = Literal["lost", "added", "changed", "recompressed", "unreadable"]

MAX_PATH_LENGTH = 64
"""A change that is nested deeper is reported at its ancestor with a path of this length."""
WILDCARD = "*"
ORDER_KEY = "Order of items"
DATA_KEY = "Data"


class Location(NamedTuple):
    """Two corresponding values, either of which is None if absent, and the path to them."""

    parent: Location | None
    key: str
    left: Any
    right: Any
    depth: int = 0
    ignored_paths: tuple[KeyPath, ...] = ()
    """The ignored paths, relative to this location."""

    @property
    def node(self) -> Any:
        return self.left if self.right is None else self.right

    @property
    def is_ignored(self) -> bool:
        return () in self.ignored_paths

    def make_child(self, key: str, left: Any, right: Any) -> Location:
        ignored_paths = self.ignored_paths and tuple(
            keys[1:] for keys in self.ignored_paths if keys[0] in (key, WILDCARD)
        )
        if self.depth >= MAX_PATH_LENGTH:
            return Location(self.parent, self.key, left, right, self.depth)
        return Location(self, key, left, right, self.depth + 1, ignored_paths)

    def iter_ancestors(self) -> Iterator[Location]:
        """Yield this location and its ancestors, innermost first, without the root."""
        location = self
        while location.parent:
            yield location
            location = location.parent


@dataclass(frozen=True, eq=False)
class Change:
    kind: Kind
    location: Location

    @cached_property
    def locations(self) -> list[Location]:
        """The location of each of the `keys`."""
        return list(self.location.iter_ancestors())[::-1]

    @cached_property
    def keys(self) -> KeyPath:
        return tuple(location.key for location in self.locations)

    @property
    def path(self) -> str:
        return str(JsonPointer(self.keys))

    @property
    def page_number(self) -> int | None:
        """The page's number on the right side, or on the left side if the page is lost."""
        match self.keys:
            case ("Pages", number, *_) if number.isdecimal():
                return int(number)
        return None

    def list_boxes(self) -> list[Box]:
        """Return the box of the changed annotation, image or text on each side that has it.

        A box is left, top, right and bottom in points, from the top left of the displayed page.
        """
        if self.page_number is None:
            return []
        page = self.locations[1]
        for location in self.locations[2:]:
            is_annotation = location.parent is not None and location.parent.key == "Annots"
            boxes = []
            for node, side_page in (location.left, page.left), (location.right, page.right):
                box = parse_box(as_dict(node).get("Rect")) if is_annotation else None
                if box := node.box if isinstance(node, PlacedItem) else box:
                    boxes.append(convert_to_displayed_box(box, side_page))
            if boxes:
                return boxes
        return []
