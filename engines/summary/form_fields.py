"""The summary fields `fields` and `signatures`."""

from typing import NamedTuple

from pdfprobe.engines.summary.objects import Node, Objects, read_name_entry
from pdfprobe.engines.summary.trees import VisitedSet


class FormSummary(NamedTuple):
    value_by_name: dict[str, object]
    """The value of each terminal field, by its fully qualified name."""
    signature_count: int


def summarize_form(objects: Objects, acroform: Node) -> FormSummary:
    value_by_name: dict[str, object] = {}
    signature_keys = set()
    visited = VisitedSet(objects)
    root_fields = objects.array(objects.dictionary(acroform).get("Fields"))
    # Each entry is a field, with the name, type and value that it inherits.
    stack: list[tuple[Node, str, str | None, Node]] = [
        (field, "", None, None) for field in reversed(root_fields)
    ]
    while stack:
        node, name, field_type, value = stack.pop()
        if not visited.add_if_new(node):
            continue
        entries = objects.dictionary(node)
        if not entries:
            continue
        partial_name = objects.text(entries.get("T"))
        if partial_name:
            name = f"{name}.{partial_name}" if name else partial_name
        # A kid without a name is a widget, whose /V does not override its field's.
        may_set_value = bool(partial_name) or value is None
        if may_set_value and _convert_value(objects, entries.get("V")) is not None:
            value = entries["V"]
        field_type = read_name_entry(objects, node, "FT") or field_type
        if kids := objects.array(entries.get("Kids")):
            stack.extend((kid, name, field_type, value) for kid in reversed(kids))
        elif name and value_by_name.get(name) is None:
            value_by_name[name] = _convert_value(objects, value)
        if field_type == "Sig" and objects.is_dictionary(value):
            signature_keys.add(objects.number(value) or name)
    return FormSummary(dict(sorted(value_by_name.items())), len(signature_keys))


def _convert_value(objects: Objects, node: Node, *, is_array_item: bool = False) -> object:
    """Convert a field's /V to a JSON value that is the same for every library."""
    value = objects.value(node)
    if isinstance(value, dict):
        return "<stream>" if objects.is_stream(node) else "<dictionary>"
    if isinstance(value, list):
        if is_array_item:
            return "<array>"
        return [_convert_value(objects, item, is_array_item=True) for item in value]
    if isinstance(value, str):
        return f"/{value}"
    if isinstance(value, float):
        # Libraries store reals in single or double precision, and may write 2.0 as 2.
        return int(value) if value.is_integer() else float(f"{value:.6g}")
    return objects.text(node) if value is None else value
