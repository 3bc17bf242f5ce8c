"""Selection of the rows that fit in a limited space, such as a screen or a comment."""

import math
from collections.abc import Callable, Sequence

from pdfprobe.reports.view_model import Row, Section, Severity

# The number of rows of each failing section that have priority over informational tables.
_PRIORITY_FAILURE_ROWS = 3


def allocate_rows(
    sections: Sequence[Section],
    *,
    budget: int,
    measure_row: Callable[[Section, Row], int],
    truncation_cost: int,
) -> list[int]:
    """Return the number of leading rows to print for each section.

    Args:
        budget: The space for all rows, in the unit of `measure_row`.
        truncation_cost: The space for the notice after a partly printed section.
    """
    row_counts = [0] * len(sections)
    remaining_budget = budget

    def try_add_row(section_index: int) -> bool:
        nonlocal remaining_budget
        section, row_count = sections[section_index], row_counts[section_index]
        if row_count == len(section.rows):
            return False
        cost = measure_row(section, section.rows[row_count])
        # The first row reserves space for the notice, and the last row releases it.
        if row_count == 0:
            cost += truncation_cost
        if row_count + 1 == len(section.rows):
            cost -= truncation_cost
        if cost > remaining_budget:
            return False
        remaining_budget -= cost
        row_counts[section_index] += 1
        return True

    def fill_round_robin(section_indexes: Sequence[int], max_rows: float = math.inf) -> None:
        while section_indexes:
            extended_indexes = []
            for index in section_indexes:
                if row_counts[index] < max_rows and try_add_row(index):
                    extended_indexes.append(index)
            section_indexes = extended_indexes

    all_indexes = range(len(sections))
    failing = [index for index in all_indexes if sections[index].severity is Severity.FAIL]
    tables = [index for index in all_indexes if sections[index].is_table]
    important_tables = [index for index in tables if sections[index].severity is not Severity.PLAIN]

    fill_round_robin(failing, max_rows=1)
    fill_round_robin(important_tables)
    fill_round_robin(failing, max_rows=_PRIORITY_FAILURE_ROWS)
    fill_round_robin(tables)
    fill_round_robin(all_indexes, max_rows=1)
    fill_round_robin(failing)
    fill_round_robin(all_indexes)
    return row_counts
