"""The summary fields `fonts`, `images` and `forms`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pdfprobe.engines.summary.objects import Node, Objects, read_name_entry
from pdfprobe.engines.summary.trees import VisitedSet


class ResourceCounts(NamedTuple):
    font_count: int
    image_count: int
    form_count: int


def count_resources(objects: Objects, pages: Sequence[Node]) -> ResourceCounts:
    """Count the distinct fonts and XObjects of `pages`, including those nested in forms."""
    font_keys: set[object] = set()
    image_count = form_count = 0
    visited_resources = VisitedSet(objects)
    visited_fonts = VisitedSet(objects)
    visited_xobjects = VisitedSet(objects)
    stack = list(_iter_page_resources(objects, pages))
    while stack:
        node = stack.pop()
        if not visited_resources.add_if_new(node):
            continue
        resources = objects.dictionary(node)
        if visited_fonts.add_if_new(resources.get("Font")):
            font_keys.update(_iter_font_keys(objects, resources.get("Font")))
        if not visited_xobjects.add_if_new(resources.get("XObject")):
            continue
        for xobject in objects.dictionary(resources.get("XObject")).values():
            if visited_xobjects.add_if_new(xobject) and objects.is_stream(xobject):
                entries = objects.dictionary(xobject)
                subtype = objects.value(entries.get("Subtype"))
                if subtype == "Image":
                    image_count += 1
                elif subtype == "Form":
                    form_count += 1
                    stack.append(entries.get("Resources"))
    return ResourceCounts(len(font_keys), image_count, form_count)


def _iter_page_resources(objects: Objects, pages: Sequence[Node]) -> Iterator[Node]:
    """Yield each page's own or inherited /Resources. An ancestor's are yielded once."""
    visited = VisitedSet(objects)
    for node in pages:
        while node is not None and visited.add_if_new(node):
            entries = objects.dictionary(node)
            if objects.is_dictionary(entries.get("Resources")):
                yield entries["Resources"]
                break
            node = entries.get("Parent")


def _iter_font_keys(objects: Objects, fonts: Node) -> Iterator[object]:
    """Yield a hashable identity for each font in the resource dictionary `fonts`."""
    for resource_name, font in objects.dictionary(fonts).items():
        if not objects.is_dictionary(font):
            continue
        if object_number := objects.number(font):
            yield object_number
        else:
            # A direct font is identified by name: libraries copy inherited resources to each page.
            yield resource_name, read_name_entry(objects, font, "BaseFont")
