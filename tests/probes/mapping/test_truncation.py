"""Tests of the truncation of values in findings."""

import pytest

from pdfprobe.core.comparison.json_pointer import MISSING
from pdfprobe.probes.mapping.truncation import (
    format_differing_entry,
    truncate_around_difference,
    truncate_text,
)

MAX_LENGTH = 120


@pytest.mark.parametrize(
    ("text", "start", "expected"),
    [
        ("x" * MAX_LENGTH, 0, "x" * MAX_LENGTH),
        ("x" * (MAX_LENGTH + 1), 0, "x" * MAX_LENGTH + "…"),
        ("abc", 1, "…bc"),
    ],
    ids=["at the limit", "beyond the limit", "from an offset"],
)
def test_truncate_text_marks_each_truncated_end(text, start, expected):
    assert truncate_text(text, start) == expected


def test_short_values_keep_their_type_and_missing_sides_are_omitted():
    assert truncate_around_difference({"a": [1], "b": None, "c": MISSING}) == {"a": [1], "b": None}


def test_equal_long_values_are_truncated_from_the_start():
    text = "a" + "x" * MAX_LENGTH
    assert truncate_around_difference({"a": text, "b": text})["a"] == text[:MAX_LENGTH] + "…"


def test_differing_entry_is_formatted_with_an_escaped_pointer():
    assert format_differing_entry(("a/b", "0"), MISSING, "é") == '/a~1b/0: nothing ≠ "é"'
