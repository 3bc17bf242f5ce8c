"""Assigns each change to a feature of the document, which is the `field` of its finding.

No feature is named like a field of the parser summary, so the two never share a cluster.
"""

from typing import NamedTuple

from pdfprobe.probes.graph.changes import Change, Location
from pdfprobe.probes.graph.model import as_dict


class Subject(NamedTuple):
    """The item that a change is in, or that it adds or removes."""

    feature: str
    noun: str
    location: Location


class _Feature(NamedTuple):
    name: str
    noun: str
    item_depth: int = 0
    """How far below the feature's key its items are."""


_ATTACHMENT = _Feature("embedded_files", "attachment", 1)
_SCRIPT = _Feature("scripts", "script", 1)
_PAGE_BOX = _Feature("page_geometry", "page box")
_FEATURE_BY_CATALOG_KEY = {
    "AA": _Feature("actions", "document action", 1),
    "AF": _Feature("embedded_files", "associated file", 1),
    "AcroForm": _Feature("form_properties", "form"),
    "Lang": _Feature("language", "document language"),
    "MarkInfo": _Feature("tags", "mark of a tagged PDF"),
    "Metadata": _Feature("metadata", "XMP property", 1),
    "OCProperties": _Feature("layers", "layer configuration"),
    "OpenAction": _Feature("actions", "open action"),
    "Outlines": _Feature("outline", "outline"),
    "OutputIntents": _Feature("output_intents", "output intent", 1),
    "PageLabels": _Feature("page_numbering", "page label range", 1),
    "PageLayout": _Feature("viewer_preferences", "page layout"),
    "PageMode": _Feature("viewer_preferences", "page mode"),
    "StructTreeRoot": _Feature("tags", "tag tree"),
    "Threads": _Feature("articles", "article", 1),
    "ViewerPreferences": _Feature("viewer_preferences", "viewer preference", 1),
}
_FEATURE_BY_NAME_TREE = {
    "Dests": _Feature("destinations", "named destination", 1),
    "EmbeddedFiles": _ATTACHMENT,
    "JavaScript": _SCRIPT,
}
_FEATURE_BY_PAGE_KEY = {
    **dict.fromkeys(("MediaBox", "CropBox", "TrimBox", "BleedBox", "ArtBox"), _PAGE_BOX),
    "Rotate": _Feature("page_geometry", "page rotation"),
    "UserUnit": _Feature("page_geometry", "page scale"),
    "AA": _Feature("actions", "page action", 1),
    "Annots": _Feature("comments", "annotation", 1),
    "StructParents": _Feature("tags", "link to the tag tree"),
}
_FEATURE_BY_CONTENT_KEY = {
    "Fonts": _Feature("font_properties", "font", 1),
    "Images": _Feature("image_data", "image", 1),
    "MarkedContent": _Feature("marked_content", "marked-content sequence", 1),
    "Untagged": _Feature("marked_content", "untagged content"),
    "OffPageText": _Feature("off_page_text", "off-page text run", 1),
    "HiddenText": _Feature("hidden_layer_content", "hidden text run", 1),
    "HiddenDrawing": _Feature("hidden_layer_content", "drawing of a hidden layer"),
    "Unbalanced": _Feature("operator_balance", "unbalanced operator", 1),
    "UnusedResources": _Feature("unused_resources", "unused resource", 1),
}
_FEATURE_BY_ANNOTATION_TYPE = {
    "/Link": ("hyperlinks", "link"),
    "/Widget": ("form_properties", "form field"),
    "/FileAttachment": ("embedded_files", "attachment"),
}
_FALLBACK_FEATURE_NAMES = frozenset(
    {"page_list", "page_properties", "page_resources", "catalog_entries", "trailer_entries"}
)
# For each tree in the catalog: the keys of the lists that hold its items, and the items' noun.
_ITEMS_BY_CATALOG_KEY = {
    "AcroForm": (("Fields", "Kids"), "form field"),
    "Outlines": (("Kids",), "bookmark"),
    "StructTreeRoot": (("K",), "tag"),
    "OCProperties": (("OCGs",), "layer"),
}


def is_graph_feature(field: str | None) -> bool:
    """Return whether `field`, of a `save` finding, is a feature of the graph."""
    tables = (
        _FEATURE_BY_CATALOG_KEY,
        _FEATURE_BY_NAME_TREE,
        _FEATURE_BY_PAGE_KEY,
        _FEATURE_BY_CONTENT_KEY,
    )
    names = {feature.name for table in tables for feature in table.values()}
    names |= {name for name, _ in _FEATURE_BY_ANNOTATION_TYPE.values()}
    return field in names or field in _FALLBACK_FEATURE_NAMES


def find_subject(change: Change) -> Subject:
    feature, depth = _find_feature(change)
    locations = change.locations
    location = locations[min(depth + feature.item_depth, len(locations) - 1)]
    name, noun = feature.name, feature.noun
    match change.keys:
        case ("Pages", _, "Annots", _, "StructParent", *_):
            name = "tags"
        case ("Pages", _, "Annots", _, *_):
            subtype = str(as_dict(location.node).get("Subtype"))
            name, noun = _FEATURE_BY_ANNOTATION_TYPE.get(subtype, (name, noun))
        case ("Root", "Metadata") | ("Root", "Metadata", "Data"):
            noun, location = "XMP metadata", locations[1]
        case ("Root", key, *_) if key in _ITEMS_BY_CATALOG_KEY:
            list_keys, item_noun = _ITEMS_BY_CATALOG_KEY[key]
            for item in locations[3::2]:
                assert item.parent
                if item.parent.key not in list_keys or not isinstance(item.node, dict):
                    break
                noun, location = item_noun, item
    return Subject(name, noun, location)


def _find_feature(change: Change) -> tuple[_Feature, int]:
    """Return the feature of `change`, and the index of the feature's key in its path."""
    match change.keys:
        case ("Pages", _, "Contents", key, *_):
            return _FEATURE_BY_CONTENT_KEY.get(key, _Feature("page_resources", "resource", 1)), 3
        case ("Pages", _, "Contents"):
            return _Feature("page_resources", "content"), 2
        case ("Pages", _, key, *_):
            return _FEATURE_BY_PAGE_KEY.get(key, _Feature("page_properties", "page entry")), 2
        case ("Pages", *_):
            return _Feature("page_list", "page", 1), 0
        case ("Root", "Names", key, *_):
            return _FEATURE_BY_NAME_TREE.get(key, _Feature("catalog_entries", "name tree")), 2
        case ("Root", key, *_):
            return _FEATURE_BY_CATALOG_KEY.get(key, _Feature("catalog_entries", "catalog entry")), 1
        case ("Info", *_):
            return _Feature("metadata", "metadata item", 1), 0
    return _Feature("trailer_entries", "trailer entry"), 0
