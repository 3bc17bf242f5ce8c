"""Classifies the differences between the tables of two pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from pdfprobe.probes.tables.grid import Cell, Grid, count_characters, count_words
from pdfprobe.probes.tables.matching import Group, match_lines, match_tables

type CellsByGrid = dict[Grid, list[Cell]]


@dataclass(frozen=True, kw_only=True)
class Change:
    """One difference, with the cells that it affects in each table of its group."""

    kind: str
    unit: str
    """`table`, `row`, `column` or `cell`."""
    base: CellsByGrid
    other: CellsByGrid


def iter_changes(base: Sequence[Grid], other: Sequence[Grid]) -> Iterator[Change]:
    """Yield the changes that turn the tables `base` into the tables `other`."""
    for group in match_tables(base, other):
        base_grids, other_grids = [base[i] for i in group.base], [other[j] for j in group.other]
        if kind := _classify_group(group, "table"):
            yield Change(
                kind=kind,
                unit="table",
                base={grid: grid.cells for grid in base_grids},
                other={grid: grid.cells for grid in other_grids},
            )
            if group.is_matched:
                yield from _compare_words(base_grids, other_grids)
        else:
            yield from _compare_grids(base_grids[0], other_grids[0])


def _classify_group(group: Group, unit: str) -> str | None:
    """Return the kind of a `group` of tables, rows or columns, or None if it is one to one."""
    if not group.other:
        return f"missing_{unit}"
    if not group.base:
        return f"extra_{unit}"
    if len(group.base) > len(group.other):
        return f"merged_{unit}s"
    return f"split_{unit}" if len(group.other) > 1 else None


def _compare_words(base: Sequence[Grid], other: Sequence[Grid]) -> Iterator[Change]:
    """Yield a change for the words that only one side of a split or merged table has."""
    base_cells, other_cells = _find_unshared_cells(base, other), _find_unshared_cells(other, base)
    if any(base_cells.values()) or any(other_cells.values()):
        yield Change(kind="changed_cell", unit="cell", base=base_cells, other=other_cells)


def _find_unshared_cells(grids: Sequence[Grid], opposite_grids: Sequence[Grid]) -> CellsByGrid:
    cells = [cell for grid in grids for cell in grid.cells]
    opposite_cells = [cell for grid in opposite_grids for cell in grid.cells]
    opposite_keys = {cell.key for cell in opposite_cells}
    opposite_words = count_words(opposite_cells)
    unshared_words = {word for word in count_words(cells) if word not in opposite_words}
    return {
        grid: [
            cell
            for cell in grid.cells
            if cell.key not in opposite_keys and not unshared_words.isdisjoint(cell.words)
        ]
        for grid in grids
    }


def _compare_grids(base: Grid, other: Grid) -> Iterator[Change]:
    if base.key == other.key:
        if base.markdown and other.markdown:
            yield from _compare_grids(base.markdown, other.markdown)
        return
    row_groups = match_lines(base.rows, other.rows)
    column_groups = match_lines(base.columns, other.columns)
    for unit, groups, base_lines, other_lines in (
        ("row", row_groups, base.rows, other.rows),
        ("column", column_groups, base.columns, other.columns),
    ):
        for group in groups:
            if kind := _classify_group(group, unit):
                yield Change(
                    kind=kind,
                    unit=unit,
                    base={base: [cell for i in group.base for cell in base_lines[i]]},
                    other={other: [cell for j in group.other for cell in other_lines[j]]},
                )
    yield from _compare_cells(base, other, row_groups, column_groups)


def _compare_cells(
    base: Grid, other: Grid, row_groups: Sequence[Group], column_groups: Sequence[Group]
) -> Iterator[Change]:
    """Compare the blocks of cells in which a matched row group crosses a matched column group."""
    blocks = []
    for rows, columns in product(row_groups, column_groups):
        if rows.is_matched and columns.is_matched:
            base_cells = [base.rows[i][j] for i, j in product(rows.base, columns.base)]
            other_cells = [other.rows[i][j] for i, j in product(rows.other, columns.other)]
            if not _has_equal_text(base_cells, other_cells):
                blocks.append((base_cells, other_cells))
    all_base_cells = [cell for cells, _ in blocks for cell in cells]
    all_other_cells = [cell for _, cells in blocks for cell in cells]
    has_equal_characters = count_characters(all_base_cells) == count_characters(all_other_cells)
    unshared_words = _find_unshared_words(all_base_cells, all_other_cells)
    for base_cells, other_cells in blocks:
        if count_characters(base_cells) == count_characters(other_cells):
            is_moved = False
        else:
            differing_words = _find_unshared_words(base_cells, other_cells)
            is_moved = has_equal_characters or differing_words.isdisjoint(unshared_words)
        kind = "moved_text" if is_moved else "changed_cell"
        yield Change(kind=kind, unit="cell", base={base: base_cells}, other={other: other_cells})


def _find_unshared_words(base: Sequence[Cell], other: Sequence[Cell]) -> set[str]:
    base_words, other_words = count_words(base), count_words(other)
    return {*(base_words - other_words), *(other_words - base_words)}


def _has_equal_text(base: Sequence[Cell], other: Sequence[Cell]) -> bool:
    base_text, other_text = ("".join(cell.key for cell in cells) for cells in (base, other))
    if base_text == other_text:
        return True
    if len(base) == len(other) == 1 or sorted(base_text) != sorted(other_text):
        return False
    # A split cell has no single reading order, and one side may omit the spaces between words.
    return all(word in other_text for word in count_words(base)) or all(
        word in base_text for word in count_words(other)
    )
