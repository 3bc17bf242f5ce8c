"""The property that any edit of one reachable entry is reported, unless it is harmless."""

import random

import pytest

from pdfprobe.corpus.generate.objects import Indirect, Stream
from support.graphs import RichDocument, compare_graphs

SEED = 13
MIN_ENTRY_COUNT = 250


def list_entries(document):
    """Return the path, container and key of each reachable entry, once for each."""
    entries, visited_ids = [], set()
    queue = [(("Root",), document.catalog), (("Info",), document.info)]
    for path, node in queue:
        if isinstance(node, Indirect | Stream):
            node = node.value if isinstance(node, Indirect) else node.entries
        if not isinstance(node, dict | list) or id(node) in visited_ids:
            continue
        visited_ids.add(id(node))
        for key in node if isinstance(node, dict) else range(len(node)):
            entries.append(((*path, key), node, key))
            queue.append(((*path, key), node[key]))
    return entries


def change_value(value, generator):
    match value:
        case bool():
            return not value
        case int() | float():
            return value + generator.randint(1, 9)
        case str():
            return value + generator.choice("xyz")
        case bytes():
            return value + generator.choice([b"x", b" ", b"\xe9"])
        case Stream():
            return Stream(value.data[len(value.data) // 2 :], value.entries)
    return generator.randint(100, 999)


def is_harmless(path, container, is_deletion):
    """Return whether the edit is on the harmless list, or leaves no document to compare."""
    match path:
        case ("Root", "Pages") | ("Root", "Pages", "Kids" | "Type"):
            return True
        case ("Root", "Pages", "Count"):
            return is_deletion
        case (*_, "Parent"):
            return container.get("Type") == "Page"
        case (*_, "Type"):
            return is_deletion and container["Type"] in ("Catalog", "Page")
    return False


@pytest.mark.parametrize("is_deletion", [True, False], ids=["deletion", "change"])
def test_every_edit_of_one_entry_is_reported(is_deletion):
    generator = random.Random(SEED)
    original_pdf = RichDocument().write_pdf()
    entry_count = len(list_entries(RichDocument()))
    assert entry_count > MIN_ENTRY_COUNT
    missed_paths = []
    for index in range(entry_count):
        document = RichDocument()
        path, container, key = list_entries(document)[index]
        if is_harmless(path, container, is_deletion):
            continue
        if is_deletion:
            del container[key]
        else:
            container[key] = change_value(container[key], generator)
        if not compare_graphs(original_pdf, document.write_pdf()):
            missed_paths.append(path)
    assert missed_paths == []
