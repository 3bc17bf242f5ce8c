"""Rewrites a `Graph` in place to its canonical form, in which the harmless list has no effect."""

from typing import Any

from pdfprobe.core.plugins.graph_format import STRING_PREFIX
from pdfprobe.core.plugins.pdf_syntax import decode_string
from pdfprobe.probes.graph import harmless
from pdfprobe.probes.graph.filters import DecodeError, decode_stream
from pdfprobe.probes.graph.harmless import remove_defaults
from pdfprobe.probes.graph.model import (
    Content,
    Destination,
    Entries,
    Graph,
    Stream,
    as_dict,
    as_list,
    get_text,
    is_number,
    is_unreadable,
    parse_box,
    wrap_in_list,
)
from pdfprobe.probes.graph.trees import flatten_outline, flatten_tree

PARENT_TREE_KEYS = "StructParent", "StructParents"
_TEXT_OR_STREAM_KEYS = "JS", "RC", "RV"


def canonicalize_graph(graph: Graph, *, keeps_creation_dates: bool) -> None:
    """Normalize `graph`, and fill in its `role_by_id` and `role_by_owner_id`."""
    graph.trailer.setdefault("Root", {})
    catalog = graph.catalog
    catalog.pop(harmless.VERSION_KEY, None)
    date_keys = [*harmless.MODIFICATION_DATE_KEYS]
    if not keeps_creation_dates:
        date_keys.append(harmless.CREATION_DATE_KEY)
    for entries in graph.dictionaries:
        _normalize_dictionary(entries, date_keys)
    info = as_dict(graph.trailer.get("Info"))
    for key in [key for key, value in info.items() if value == STRING_PREFIX]:
        del info[key]
    for key in "AcroForm", "MarkInfo", "ViewerPreferences":
        remove_defaults(as_dict(catalog.get(key)), key)
    remove_defaults(catalog, "catalog")

    for page in _register_nodes(graph, graph.pages, "page"):
        _normalize_page(graph, page)
    _flatten_catalog_trees(catalog)
    _resolve_destinations(graph)
    flatten_outline(catalog.setdefault("Outlines", {}))
    _register_fields(graph)
    _register_tags(graph)
    _register_nodes(graph, as_dict(catalog.get("OCProperties")).get("OCGs"), "layer")
    _register_nodes(graph, as_dict(catalog["Names"]).get("EmbeddedFiles"), "attachment")


def _register_nodes(graph: Graph, container: Any, role: str) -> list[Entries]:
    """Make `container` the owner of its dictionaries. Return those that had no role before."""
    nodes = container.values() if isinstance(container, dict) else as_list(container)
    new_nodes = []
    for node in nodes:
        if isinstance(node, dict) and id(node) not in graph.role_by_id:
            graph.role_by_id[id(node)] = role
            new_nodes.append(node)
    if isinstance(container, dict | list):
        graph.role_by_owner_id[id(container)] = role
    return new_nodes


def _normalize_dictionary(entries: Entries, date_keys: list[str]) -> None:
    for key in date_keys:
        entries.pop(key, None)
    if isinstance(entries, Stream) and entries.get("Subtype") in ("/Image", "/Form"):
        remove_defaults(entries, entries["Subtype"])
        entries.pop("Name", None)  # It repeats the resource name.
    if "S" in entries:
        remove_defaults(entries, "action")
    for key in _TEXT_OR_STREAM_KEYS:
        if isinstance(stream := entries.get(key), Stream) and not stream:
            try:
                entries[key] = STRING_PREFIX + decode_string(decode_stream(stream).data)
            except DecodeError:
                continue


def _normalize_page(graph: Graph, page: Entries) -> None:
    if is_number(page.get("Rotate")):
        page["Rotate"] %= 360
    remove_defaults(page, "page")
    for key in ("MediaBox", *harmless.DEFAULT_BOX_BY_BOX):
        if box := parse_box(page.get(key)):
            page[key] = list(box)
    for key, default_key in harmless.DEFAULT_BOX_BY_BOX.items():
        box, default = page.get(key), page.get(default_key, page.get("MediaBox"))
        if parse_box(box) and parse_box(box) == parse_box(default):
            del page[key]
    if not is_unreadable(page.get("Resources")):
        resources = as_dict(page.pop("Resources", None))
        page["Contents"] = Content(wrap_in_list(page.get("Contents")), resources, page)
    if isinstance(annotations := page.setdefault("Annots", []), list):
        page["Annots"] = [annotation for annotation in annotations if annotation is not None]
    for annotation in _register_nodes(graph, page["Annots"], "annotation"):
        remove_defaults(annotation, "annotation")
        annotation.pop("M", None)
        if annotation.get("P") is page:
            del annotation["P"]
        if box := parse_box(annotation.get("Rect")):
            annotation["Rect"] = list(box)


def _flatten_catalog_trees(catalog: Entries) -> None:
    # Empty containers replace absent ones, so that a lost entry is reported by its own name.
    names = as_dict(catalog.setdefault("Names", {}))
    for key in {*names, "Dests", "EmbeddedFiles", "JavaScript"}:
        names[key] = flatten_tree(names.get(key, {}), "Names")
    if isinstance(catalog.get("Dests"), dict) and isinstance(names["Dests"], dict):
        names["Dests"] = catalog.pop("Dests") | names["Dests"]
    if "PageLabels" in catalog:
        catalog["PageLabels"] = flatten_tree(catalog["PageLabels"], "Nums")


def _resolve_destinations(graph: Graph) -> None:
    """Replace each local destination, whether named or explicit, by a `Destination`."""

    def resolve_destination(value: Any) -> Any:
        if isinstance(value, dict) and value.keys() == {"D"}:
            value = value["D"]
        if name := get_text(value):
            target = destination_by_name.get(name)
            target = target.get("D") if isinstance(target, dict) else target
            return target if isinstance(target, Destination) else Destination(None, [value])
        if not isinstance(value, list) or not value or is_unreadable(value[0]):
            return value
        page, *view = value
        if type(page) is int and 0 <= page < len(graph.pages):
            page = graph.pages[page]
        if view[:1] == ["/XYZ"] and view[3:] == [0]:
            view[3] = None  # A zoom of 0 means the same as null.
        while view and view[-1] is None:
            view.pop()
        return Destination(page if graph.role_by_id.get(id(page)) == "page" else None, view)

    destination_by_name = as_dict(as_dict(graph.catalog.get("Names")).get("Dests"))
    for name, value in destination_by_name.items():
        if isinstance(value, dict) and value.keys() != {"D"} and "D" in value:
            value["D"] = resolve_destination(value["D"])
        else:
            destination_by_name[name] = resolve_destination(value)
    for entries in graph.dictionaries:
        if entries.get("S") == "/GoTo" and "D" in entries:
            entries["D"] = resolve_destination(entries["D"])
        if "Dest" in entries and ("Title" in entries or entries.get("Subtype") == "/Link"):
            entries["Dest"] = resolve_destination(entries["Dest"])
    for entries in graph.dictionaries:
        is_navigation = "Title" in entries or entries.get("Subtype") == "/Link"
        if is_navigation and "Dest" not in entries and _is_plain_go_to(entries.get("A")):
            entries["Dest"] = entries.pop("A")["D"]
    if _is_plain_go_to(open_action := graph.catalog.get("OpenAction")):
        graph.catalog["OpenAction"] = as_dict(open_action)["D"]
    elif isinstance(open_action, list | str):
        graph.catalog["OpenAction"] = resolve_destination(open_action)


def _is_plain_go_to(action: Any) -> bool:
    return as_dict(action).keys() == {"S", "D"} and action["S"] == "/GoTo"


def _register_fields(graph: Graph) -> None:
    stack = [as_dict(graph.catalog.get("AcroForm")).get("Fields")]
    while stack:
        fields = stack.pop()
        stack += [field.get("Kids") for field in _register_nodes(graph, fields, "field")]
        for field in map(as_dict, as_list(fields)):
            if "Parent" not in field:  # Otherwise the value overrides an inherited one.
                remove_defaults(field, "field")


def _register_tags(graph: Graph) -> None:
    root = as_dict(graph.catalog.get("StructTreeRoot"))
    _resolve_parent_tree(graph, root)
    if "IDTree" in root:
        root["IDTree"] = flatten_tree(root["IDTree"], "Names")
    if root:  # A tag's /P leads here too.
        graph.role_by_id[id(root)] = graph.role_by_owner_id[id(graph.catalog)] = "tag tree"
    stack = [root] if root else []
    while stack:
        element = stack.pop()
        remove_defaults(element, "tag")
        element["K"] = [
            kid["MCID"] if _is_local_content_reference(kid, element) else kid
            for kid in wrap_in_list(element.get("K"))
            if kid is not None
        ]
        for kid in _register_nodes(graph, element["K"], "tag"):
            if kid.get("P") is element:
                del kid["P"]
            elif "S" in kid:
                kid.setdefault("P", f"{STRING_PREFIX}missing")
            if "S" in kid:
                stack.append(kid)


def _is_local_content_reference(kid: Any, element: Entries) -> bool:
    """Return whether `kid` is a marked-content reference that an integer could replace."""
    if as_dict(kid).keys() - {"Pg"} != {"Type", "MCID"} or kid["Type"] != "/MCR":
        return False
    return kid.get("Pg", element.get("Pg")) is element.get("Pg")


def _resolve_parent_tree(graph: Graph, root: Entries) -> None:
    """Replace each key into the parent tree by its value, since an inserted page shifts keys."""
    root.pop("ParentTreeNextKey", None)
    tree = flatten_tree(root.get("ParentTree"), "Nums")
    value_by_key, used_keys = as_dict(tree), set()
    for entries in graph.dictionaries:
        for key in PARENT_TREE_KEYS:
            if type(entries.get(key)) is int:
                tree_key = str(entries.pop(key))
                used_keys.add(tree_key)
                if tree_key in value_by_key:
                    entries[key] = value_by_key[tree_key]
    if isinstance(tree, dict):
        unused_values = [value for key, value in tree.items() if key not in used_keys]
        root["ParentTree"] = unused_values or None
