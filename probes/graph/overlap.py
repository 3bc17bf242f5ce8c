"""Removes the changes that another finding reports, so that one cause is one finding."""

from collections.abc import Collection, Sequence

from pdfprobe.core.plugins.graph_format import STRING_PREFIX, UNKNOWN_SIGNATURE_CONTENTS
from pdfprobe.probes.graph.changes import DATA_KEY, ORDER_KEY, Change
from pdfprobe.probes.graph.features import find_subject
from pdfprobe.probes.graph.model import Stream, as_dict

WRITER_DEFAULTS = "writer defaults"
"""Stands for the entries that a save may add to the document information."""
_FIELD_BY_CATALOG_KEY = {
    "AcroForm": "acroform",
    "MarkInfo": "tagged",
    "Metadata": "xmp",
    "StructTreeRoot": "structure",
}


def list_summary_fields(change: Change) -> tuple[str, ...]:
    """Return the fields of the parser summary that report `change`, if they differ at all."""
    subject = find_subject(change)
    inner_keys = change.keys[subject.location.depth :]
    is_presence = change.kind in ("lost", "added")
    if change.kind == "unreadable":
        return ()
    match change.keys:
        case ("Pages", _):
            return ("pages",) if is_presence else ("page_order",)
        case ("Info", "Creator" | "CreationDate") if change.kind == "added":
            return ("info", WRITER_DEFAULTS)
        case ("Info", _) if _is_string(change.location.left) or _is_string(change.location.right):
            return ("info",)
        case ("Root", "PageLabels", *_):
            return ("page_labels",)
        case ("Root", "MarkInfo", "Marked"):
            return ("tagged",)
        case ("Root", key) if key in _FIELD_BY_CATALOG_KEY and is_presence:
            return (_FIELD_BY_CATALOG_KEY[key],)
        case ("Pages", _, "Annots", _) if is_presence:
            field_by_noun = {"link": ("links",), "form field": (f"fields {change.kind}",)}
            return (f"annotations {change.kind}", *field_by_noun.get(subject.noun, ()))
        case ("Root", "Names", "EmbeddedFiles", _) if is_presence:
            return ("attachments",)
        case ("Root", "Names", "EmbeddedFiles", _, "EF", _, key) if key == DATA_KEY:
            return ("attachment_hashes",)
    match subject.noun, inner_keys:
        case "form field", () if is_presence:
            return (f"fields {change.kind}",)
        case "form field", ("V",) if isinstance(change.location.node, dict):
            return ("signatures",) if is_presence else ()
        case "form field", ("V",) | ("T",):
            return ("fields",)
        case "bookmark", () | ("Title",):
            return ("bookmarks",)
        case "bookmark" | "outline", ("Kids", key) if key == ORDER_KEY:
            return ("bookmarks",)
        case "link", ("A", "URI") | ("Dest",):
            return ("links",)
    return ()


def remove_consequences(changes: Sequence[Change]) -> list[Change]:
    """Remove each change that follows from another of the `changes`, and each repair."""
    catalog_keys = {
        change.keys[1] for change in changes if change.keys[0] == "Root" and len(change.keys) == 2
    }
    has_new_value = {id(change.locations[-2].node) for change in changes if _is_value(change)}
    has_new_data = {
        id(change.locations[-2].node) for change in changes if change.keys[-1:] == (DATA_KEY,)
    }

    def is_consequence(change: Change) -> bool:
        left, right = change.location.left, change.location.right
        match change.keys:
            case ("Root", "Outlines", *_, "Parent" | "Prev" | "Last") | ("PageTree", "Count"):
                return change.kind == "lost"  # Only a wrong value is in the graph: it was repaired.
            case (*_, "Contents") if UNKNOWN_SIGNATURE_CONTENTS in (left, right):
                return change.kind == "changed"
            case ("Pages", _, "Contents", "MarkedContent" | "Untagged", *_):
                return "StructTreeRoot" in catalog_keys
            case ("Pages", _, "Annots", _, "AP" | "AS", *_):
                widget = as_dict(change.locations[3].node)
                return not has_new_value.isdisjoint((id(widget), id(widget.get("Parent"))))
            case (*_, "Params", "Size" | "CheckSum"):
                stream = change.locations[-3].node
                return isinstance(stream, Stream) and id(stream) in has_new_data
        return False

    return [change for change in changes if not is_consequence(change)]


def _is_string(value: object) -> bool:
    return isinstance(value, str) and value.startswith(STRING_PREFIX)


def _is_value(change: Change) -> bool:
    return len(change.keys) > 1 and change.keys[-1] == "V"


def remove_reported_changes(
    changes: Sequence[Change], reported_fields: Collection[str]
) -> list[Change]:
    """Remove the `changes` that the summary's `reported_fields` cover."""
    return [
        change
        for change in changes
        if not any(field in reported_fields for field in list_summary_fields(change))
    ]
