"""The priority of rows when space is limited."""

import pytest

from pdfprobe.reports.row_allocation import allocate_rows
from pdfprobe.reports.view_model import Row, Section, Severity

SECTIONS = (
    Section(title="plain list", rows=(Row(text=""),) * 2),
    Section(title="plain table", rows=(Row(text=""),) * 2, is_table=True),
    Section(title="warning table", rows=(Row(text=""),) * 2, severity=Severity.WARN, is_table=True),
    Section(title="failures", rows=(Row(text=""),) * 5, severity=Severity.FAIL),
)


@pytest.mark.parametrize(
    ("budget", "truncation_cost", "expected"),
    [
        (-1, 0, [0, 0, 0, 0]),
        (1, 0, [0, 0, 0, 1]),
        (3, 0, [0, 0, 2, 1]),
        (5, 0, [0, 0, 2, 3]),
        (7, 0, [0, 2, 2, 3]),
        (10, 0, [1, 2, 2, 5]),
        (100, 0, [2, 2, 2, 5]),
        (1, 1, [0, 0, 0, 0]),
        (4, 1, [0, 0, 2, 1]),
    ],
)
def test_allocate_rows(budget, truncation_cost, expected):
    row_counts = allocate_rows(
        SECTIONS,
        budget=budget,
        measure_row=lambda _section, _row: 1,
        truncation_cost=truncation_cost,
    )
    assert row_counts == expected
