"""The page ranges in findings about page order."""

import pytest

from pdfprobe.probes.pairing.page_order import format_page_range, group_into_runs


@pytest.mark.parametrize(
    ("indexes", "expected"),
    [([], []), ([0], ["page 1"]), ([5, 1, 2, 3], ["pages 2 to 4", "page 6"])],
)
def test_consecutive_indexes_become_ranges_of_page_numbers(indexes, expected):
    assert [format_page_range(run) for run in group_into_runs(indexes)] == expected
