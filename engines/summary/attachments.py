"""The summary fields `attachments` and `attachment_hashes`."""

from collections.abc import Iterator

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.engines.summary.objects import Node, Objects
from pdfprobe.engines.summary.trees import iter_tree_items


def list_attachment_names(objects: Objects, catalog: dict[str, Node]) -> list[str]:
    file_specs = _iter_file_specs(objects, catalog)
    return sorted(read_file_name(objects, file_spec) for file_spec in file_specs)


def hash_attachments(objects: Objects, catalog: dict[str, Node]) -> dict[str, str]:
    """Return the SHA-256 of each attachment by name, concatenated where a name is repeated."""
    hash_by_name: dict[str, str] = {}
    for file_spec in _iter_file_specs(objects, catalog):
        streams = objects.dictionary(objects.dictionary(file_spec).get("EF"))
        stream = streams.get("UF", streams.get("F"))
        data = objects.data(stream) if objects.is_stream(stream) else None
        if data is not None:
            name = read_file_name(objects, file_spec)
            hash_by_name[name] = hash_by_name.get(name, "") + compute_sha256(data)
    return hash_by_name


def read_file_name(objects: Objects, file_spec: Node) -> str:
    """Return the name in a file specification, which is either a dictionary or a string."""
    entries = objects.dictionary(file_spec)
    for candidate in entries.get("UF"), entries.get("F"), file_spec:
        if name := objects.text(candidate):
            return name
    return ""


def _iter_file_specs(objects: Objects, catalog: dict[str, Node]) -> Iterator[Node]:
    tree = objects.dictionary(catalog.get("Names")).get("EmbeddedFiles")
    return (file_spec for _, file_spec in iter_tree_items(objects, tree, "Names"))
