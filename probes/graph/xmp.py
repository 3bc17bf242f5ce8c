"""Parses an XMP packet into properties, so that its formatting is not compared."""

from collections.abc import Collection
from typing import Any
from xml.etree import ElementTree

from pdfprobe.core.plugins.graph_format import STRING_PREFIX
from pdfprobe.probes.graph.model import Entries

_PREFIX_BY_NAMESPACE = {
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#": "rdf",
    "http://www.w3.org/XML/1998/namespace": "xml",
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://ns.adobe.com/pdf/1.3/": "pdf",
    "http://ns.adobe.com/pdfx/1.3/": "pdfx",
    "http://ns.adobe.com/xap/1.0/": "xmp",
    "http://ns.adobe.com/xap/1.0/mm/": "xmpMM",
    "http://ns.adobe.com/xap/1.0/rights/": "xmpRights",
    "http://ns.adobe.com/xap/1.0/sType/ResourceEvent#": "stEvt",
    "http://www.aiim.org/pdfa/ns/id/": "pdfaid",
    "http://www.aiim.org/pdfua/ns/id/": "pdfuaid",
}
_RDF_ROOT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}RDF"
_SYNTAX_ATTRIBUTES = "rdf:about", "about", "rdf:parseType"
_ARRAY_TYPES = "rdf:Seq", "rdf:Bag", "rdf:Alt"


def parse_xmp(packet: bytes, ignored_properties: Collection[str]) -> Entries | None:
    """Return the properties in `packet` by name, or None if it is not XMP."""
    # A DTD is not valid in XMP, and could define entities.
    if b"<!DOCTYPE" in packet.replace(b"\0", b""):
        return None
    try:
        root = ElementTree.fromstring(packet.strip(b" \t\r\n").rstrip(b"\0"))
        rdf = next(root.iter(_RDF_ROOT), None)
        properties = None if rdf is None else _convert_element(rdf, ignored_properties)
    except ElementTree.ParseError, RecursionError, ValueError, LookupError:
        return None
    return {} if properties == STRING_PREFIX else properties


def _convert_element(element: ElementTree.Element, ignored_properties: Collection[str]) -> Any:
    """Convert a property to a string, a list or a dict. Attributes and elements are equivalent."""
    fields: Entries = {}
    nodes = [element]
    for node in nodes:
        for qualified_name, text in node.attrib.items():
            fields[_abbreviate_name(qualified_name)] = STRING_PREFIX + text
        for child in node:
            name = _abbreviate_name(child.tag)
            if name == "rdf:Description":
                nodes.append(child)
            elif name in _ARRAY_TYPES:
                fields[name] = [_convert_element(item, ignored_properties) for item in child]
            else:
                value = _convert_element(child, ignored_properties)
                is_conflict = fields.get(name, value) != value and name not in ignored_properties
                fields[name] = [fields[name], value] if is_conflict else value
    for name in (*_SYNTAX_ATTRIBUTES, *ignored_properties):
        fields.pop(name, None)
    if fields.get("xml:lang") == f"{STRING_PREFIX}x-default":
        del fields["xml:lang"]
    text = (element.text or "").strip()
    if not fields:
        return STRING_PREFIX + text
    return fields | {"rdf:value": STRING_PREFIX + text} if text else fields


def _abbreviate_name(qualified_name: str) -> str:
    namespace, _, local_name = qualified_name.removeprefix("{").rpartition("}")
    prefix = _PREFIX_BY_NAMESPACE.get(namespace)
    return f"{prefix}:{local_name}" if prefix else qualified_name
