"""Tests of the list of changed lines."""

import pytest

from pdfprobe.probes.pairing.changed_lines import iter_changed_lines


@pytest.mark.parametrize(
    ("text_a", "text_b", "expected_lines"),
    [
        ("a\nb\nc\n", "x\nb\ny\n", [("a", "x"), ("c", "y")]),
        ("a\nb\n", "a\nnew\n\nb\n", [(None, "new")]),
        ("a\nb\nc", "a\nd", [("b", "d"), ("c", None)]),
        ("x" * 100 + "1", "x" * 100 + "2", [("…" + "x" * 48 + "1", "…" + "x" * 48 + "2")]),
    ],
)
def test_iter_changed_lines(text_a, text_b, expected_lines):
    assert [(line.a, line.b) for line in iter_changed_lines(text_a, text_b)] == expected_lines
