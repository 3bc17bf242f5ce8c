"""The selection of content stream operations that `reduce` may delete."""

from hypothesis import given, settings
from hypothesis import strategies as st

from pdfprobe.commands.reduce.content_streams import (
    find_nonpainting_blocks,
    find_painting_statements,
    find_state_operations,
    find_text_lines_and_graphics,
)
from pdfprobe.commands.reduce.object_graph import ObjectGraph, PrunedGraph
from pdfprobe.commands.reduce.syntax import parse_object, split_operations

OPERATORS = "q Q BT ET Tj Tm Td Tf cm re f W n BI ID EI BDC EMC"
TOKENS = [*OPERATORS.split(), *"()\\<>%1\n", "<<", "/A"]
STREAM_NUMBER = 4


def make_candidate(content):
    """Return a one-page document whose content stream is `content`."""
    objects = {
        1: parse_object(b"<</Pages 2 0 R>>"),
        2: parse_object(b"<</Kids [3 0 R] /Count 1>>"),
        3: {b"/Contents": STREAM_NUMBER},
        STREAM_NUMBER: {},
    }
    streams = {STREAM_NUMBER: content}
    return PrunedGraph(ObjectGraph("1.7", {b"/Root": 1}, objects, streams, contents=streams))


def apply_steps(content, *steps):
    """Return `content` after deleting everything that each step finds."""
    candidate = make_candidate(content)
    for find_deletions in steps:
        candidate = PrunedGraph(
            candidate.graph, candidate.deletions.union(*find_deletions(candidate))
        )
    return b"".join(
        operation.source for _, operation in candidate.iter_operations(STREAM_NUMBER)
    ).strip()


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(TOKENS), max_size=25))
def test_any_content_splits_losslessly_and_can_be_reduced(tokens):
    content = " ".join(tokens).encode()
    sources = [operation.source for operation in split_operations(content)]
    assert b"".join(sources).strip() == content.strip()
    steps = find_text_lines_and_graphics, find_nonpainting_blocks, find_state_operations
    assert len(apply_steps(content, *steps)) <= len(content)


def test_deleting_painting_statements_keeps_the_clipping_path_and_state():
    content = b"0 0 9 9 re W n 1 g 0 0 m 5 5 l S BT /F 9 Tf (a) Tj ET /Im Do"
    assert apply_steps(content, find_painting_statements) == b"0 0 9 9 re W n 1 g BT /F 9 Tf ET"


def test_text_keeps_its_position_and_a_font_set_in_a_nonpainting_block():
    content = b"q 2 0 0 2 0 0 cm Q BT /F 9 Tf ET 1 g BT 1 1 Td 1 0 0 1 5 5 Tm 2 0 Td (a) Tj ET 0 g"
    expected = b"BT /F 9 Tf ET BT 1 0 0 1 5 5 Tm 2 0 Td (a) Tj ET"
    assert apply_steps(content, find_nonpainting_blocks, find_state_operations) == expected


def test_glyphs_on_one_baseline_are_one_group():
    content = b"BT 1 0 0 1 0 9 Tm (a) Tj 3 0.0 Td (b) Tj 1 0 0 1 7 9 Tm (c) Tj 0 -9 Td (d) Tj ET"
    groups = find_text_lines_and_graphics(make_candidate(content))
    assert [len(group) for group in groups if group] == [3, 1]
