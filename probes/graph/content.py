"""Presents a `Content` as a dict that can be compared like any other part of the graph."""

from collections.abc import Callable, Collection, Hashable, Iterable
from functools import cached_property
from typing import Any

from pdfprobe.core.boxes import Box
from pdfprobe.core.plugins.graph_format import STRING_PREFIX, UNREADABLE_PREFIX
from pdfprobe.core.plugins.pdf_syntax import decode_name
from pdfprobe.probes.graph.equality import are_identical
from pdfprobe.probes.graph.filters import DecodeError
from pdfprobe.probes.graph.fonts import Font
from pdfprobe.probes.graph.harmless import OBSOLETE_RESOURCE_KEY
from pdfprobe.probes.graph.model import (
    Content,
    Entries,
    Graph,
    Stream,
    as_dict,
    as_list,
    get_text,
    is_unreadable,
    wrap_in_list,
)
from pdfprobe.probes.graph.operators import NAME_PATTERN
from pdfprobe.probes.graph.scanner import ContentScanner, Scan, read_content_data
from pdfprobe.probes.graph.text_state import TextRun

_LISTED_CATEGORIES = "ExtGState", "ColorSpace", "Pattern", "Shading"
_CATEGORIES = (*_LISTED_CATEGORIES, "Font", "XObject", "Properties")
_FORM_DRAWING_KEYS = frozenset({"Subtype", "BBox", "Matrix", "Resources"})


class PlacedItem(dict[str, Any]):
    """An image or a run of text, with its position. The position is not compared."""

    box: Box


def list_hidden_layer_names(graph: Graph) -> set[str]:
    """Return the names of the layers that a viewer does not show when it opens the document."""
    properties = as_dict(graph.catalog.get("OCProperties"))
    configuration = as_dict(properties.get("D"))
    on_ids, off_ids = (set(map(id, as_list(configuration.get(key)))) for key in ("ON", "OFF"))
    is_off_by_default = configuration.get("BaseState") == "/OFF"
    return {
        get_text(layer.get("Name"))
        for layer in map(as_dict, as_list(properties.get("OCGs")))
        if id(layer) in off_ids
        or (is_off_by_default and id(layer) not in on_ids)
        or as_dict(as_dict(layer.get("Usage")).get("View")).get("ViewState") == "/OFF"
    }


class ContentReader:
    """Reads the contents of one graph."""

    def __init__(
        self,
        graph: Graph,
        hidden_layer_names: Collection[str],
        compute_digest: Callable[[Any], Hashable],
    ) -> None:
        self._graph = graph
        self._hidden_layer_names = hidden_layer_names
        self._compute_digest = compute_digest
        self._font_by_id: dict[int, Font] = {}
        self._unused_by_id: dict[int, list[Any]] = {}

    def get_font(self, entries: Entries) -> Font:
        if id(entries) not in self._font_by_id:
            self._font_by_id[id(entries)] = Font(entries)
        return self._font_by_id[id(entries)]

    def build_view(
        self, content: Content, make_scanner: Callable[..., ContentScanner] = ContentScanner
    ) -> Entries | str:
        """Return the comparable parts of `content`, or an unreadable value."""
        try:
            scan = make_scanner(self.get_font, self._is_hidden_layer).scan_content(content)
        except DecodeError as error:
            return f"{UNREADABLE_PREFIX}{error}"
        resources = scan.resources_by_category
        forms = [
            {key: value for key, value in xobject.items() if key not in _FORM_DRAWING_KEYS}
            for xobject in map(as_dict, resources["XObject"].values())
            if xobject.get("Subtype") == "/Form"
        ]
        used_resources = [item for items in resources.values() for item in items.values()]
        view = {
            "Fonts": self._describe_fonts(resources["Font"].values()),
            "Images": [_attach_box({"Image": image}, box) for image, box in scan.images],
            "Forms": self._remove_duplicates(filter(None, forms)),
            "MarkedContent": scan.marks,
            "OffPageText": list(map(_describe_run, scan.off_page_runs)),
            "HiddenText": list(map(_describe_run, scan.hidden_runs)),
            "HiddenDrawing": scan.hidden_drawing_hash,
            "Unbalanced": dict(scan.unbalanced_counts),
            "UnusedResources": self._list_unused_resources(scan, used_resources),
            "Unreadable": next(filter(is_unreadable, used_resources), None),
            **{key: self._remove_duplicates(resources[key].values()) for key in _LISTED_CATEGORIES},
        }
        if any("MCID" in as_dict(mark.get("Properties")) for mark in scan.marks):
            view["Untagged"] = dict.fromkeys(map(str.title, sorted(scan.untagged_kinds)), True)
        return view

    def _is_hidden_layer(self, layer: Any) -> bool:
        entries = as_dict(layer)
        if entries.get("Type") != "/OCMD":
            return bool(entries) and get_text(entries.get("Name")) in self._hidden_layer_names
        # Treating visible content as hidden only repeats what `renderer` reports.
        if "VE" in entries or entries.get("P") in ("/AllOff", "/AnyOff"):
            return True
        members = map(as_dict, wrap_in_list(entries.get("OCGs")))
        return any(get_text(member.get("Name")) in self._hidden_layer_names for member in members)

    def _describe_fonts(self, font_entries: Iterable[Any]) -> Entries:
        """Describe each font once, however many subsets it is split into."""
        fonts = [self.get_font(entries) for entries in font_entries if isinstance(entries, dict)]
        description_by_name: Entries = {}
        for font in sorted(fonts, key=lambda font: not font.description["Embedded"]):
            name, index = font.name, 1
            digest = self._compute_digest(font.description)
            while self._compute_digest(description_by_name.get(name, font.description)) != digest:
                index += 1
                name = f"{font.name} ({index})"
            description_by_name.setdefault(name, font.description)
        return description_by_name

    def _remove_duplicates(self, resources: Iterable[Any]) -> list[Any]:
        """Keep one of each group of equal `resources`, since sharing is harmless."""
        groups: dict[Hashable, list[Any]] = {}
        for resource in resources:
            group = groups.setdefault(self._compute_digest(resource), [])
            if not any(are_identical(resource, other, set()) for other in group[-16:]):
                group.append(resource)
        return [resource for group in groups.values() for resource in group]

    def _list_unused_resources(self, scan: Scan, used_resources: list[Any]) -> list[Any]:
        used_ids = set(map(id, used_resources))
        unused: list[Any] = []
        for resources in scan.resource_dictionaries.values():
            for category, value in resources.items():
                if category in _CATEGORIES and isinstance(value, dict):
                    candidates = self._list_unreferenced(value)
                    unused += [item for item in candidates if id(item) not in used_ids]
                elif category != OBSOLETE_RESOURCE_KEY:
                    unused.append({category: value})
        return self._remove_duplicates(unused)

    def _list_unreferenced(self, resource_by_name: Entries) -> list[Any]:
        """Return the resources that no page names. Many pages can share `resource_by_name`."""
        if id(resource_by_name) not in self._unused_by_id:
            self._unused_by_id[id(resource_by_name)] = [
                resource
                for resource in resource_by_name.values()
                if id(resource) not in self._referenced_ids
            ]
        return self._unused_by_id[id(resource_by_name)]

    @cached_property
    def _referenced_ids(self) -> set[int]:
        """The `id` of each resource whose name occurs in a page, or in a form that a page draws."""
        referenced_ids = set()
        contents = [page.get("Contents") for page in self._graph.pages]
        for content in contents:
            if not isinstance(content, Content):
                continue
            try:
                data = read_content_data(content.streams)
            except DecodeError:
                continue
            names = set(map(decode_name, set(NAME_PATTERN.findall(data))))
            for category in _CATEGORIES:
                resource_by_name = as_dict(content.resources.get(category))
                for name in names & resource_by_name.keys():
                    resource = resource_by_name[name]
                    is_form = isinstance(resource, Stream) and resource.get("Subtype") == "/Form"
                    if is_form and id(resource) not in referenced_ids:
                        resources = as_dict(resource.get("Resources", content.resources))
                        contents.append(Content([resource], resources))
                    referenced_ids.add(id(resource))
        return referenced_ids


def _attach_box(entries: Entries, box: Box) -> PlacedItem:
    item = PlacedItem(entries)
    item.box = box
    return item


def _describe_run(run: TextRun) -> PlacedItem:
    return _attach_box({"Text": STRING_PREFIX + run.font.decode_text(run.codes)}, run.box)
