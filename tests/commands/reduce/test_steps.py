"""The structural steps of `reduce`, and the file that their deletions produce."""

import pytest

from pdfprobe.commands.reduce import steps
from pdfprobe.commands.reduce.object_graph import ObjectGraph, PrunedGraph
from pdfprobe.commands.reduce.syntax import parse_object

CONTENT = b"/Used Do"
IMAGE_DATA = b"pixels" * 20
FIRST_PAGE = 3
SOURCE_BY_OBJECT_NUMBER = {
    1: b"<</Type /Catalog /Pages 2 0 R /Lang (en) /Names <</Dests <</Names [(key) (value)]>>>>>>",
    2: b"<</Kids [3 0 R 4 0 R] /Count 7>>",
    FIRST_PAGE: b"<</Annots [<</Rect [] /NM (note)>>]>>",
    4: b"<</Contents 5 0 R /Resources <</XObject <</Us#65d 6 0 R /Unused 6 0 R>>>>>>",
    5: b"<<>>",
    6: b"<</Subtype /Image>>",
}


@pytest.fixture
def graph():
    objects = {number: parse_object(source) for number, source in SOURCE_BY_OBJECT_NUMBER.items()}
    streams = {5: CONTENT, 6: IMAGE_DATA}
    return ObjectGraph("1.7", {b"/Root": 1}, objects, streams, contents={5: CONTENT})


@pytest.mark.parametrize(
    ("find_deletions", "deleted", "preserved"),
    [
        (steps.find_annotations, b"/Rect", b"/Annots []"),
        (steps.find_top_level_entries, b"/Lang", b"/Type /Catalog"),
        (steps.find_unused_resources, b"/Unused", b"/Us#65d"),
        (steps.find_collection_items, b"(key) (value)", b"/Names []"),
        (steps.find_nested_entries, b"(note)", b"/Rect"),
        (steps.find_large_streams, IMAGE_DATA, b"/Width 1 /Height 1"),
    ],
)
def test_step_deletes_only_optional_content(graph, find_deletions, deleted, preserved):
    original = PrunedGraph(graph)
    reduced_pdf = PrunedGraph(graph, frozenset().union(*find_deletions(original))).serialize_pdf()
    assert deleted in original.serialize_pdf()
    assert deleted not in reduced_pdf
    assert preserved in reduced_pdf


def test_page_count_is_corrected_only_after_a_page_is_deleted(graph):
    assert b"/Count 7" in PrunedGraph(graph).serialize_pdf()
    assert b"/Count 1" in PrunedGraph(graph, frozenset({FIRST_PAGE})).serialize_pdf()


def test_last_page_is_never_deleted(graph):
    assert list(steps.find_pages(PrunedGraph(graph, frozenset({FIRST_PAGE})))) == []
