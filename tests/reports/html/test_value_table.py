"""The table of a field's differing values."""

import pytest

from pdfprobe.reports.html.value_table import MAX_VALUE_ROWS, build_value_table


@pytest.mark.parametrize(
    ("left", "right", "expected_rows"),
    [
        (1, "1", [("", ["1", '"1"'])]),
        ([1], [1], [("", ["[1]", "[1]"])]),
        ([1], [1, None], [("1", [None, "null"])]),
        ({"x": [0, 1], "y": 0}, {"x": [0, 2], "y": 0}, [("x/1", ["1", "2"])]),
        ({"x": 1}, [1], [("", ['{"x": 1}', "[1]"])]),
    ],
)
def test_table_has_a_row_for_each_differing_entry(left, right, expected_rows):
    table = build_value_table({"a": left, "b": right})
    assert (table.sides, table.rows) == (("a", "b"), expected_rows)


@pytest.mark.parametrize(
    ("length", "is_truncated"), [(MAX_VALUE_ROWS, False), (MAX_VALUE_ROWS + 1, True)]
)
def test_long_table_is_truncated(length, is_truncated):
    table = build_value_table({"a": [0] * length, "b": [1] * length})
    assert (len(table.rows), table.is_truncated) == (MAX_VALUE_ROWS, is_truncated)
