"""Summarizes the cells' outcomes as regions, and selects further cells to confirm each region."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pdfprobe.corpus.grid.axes import AXES, Cell, get_default_value
from pdfprobe.corpus.grid.conditions import (
    CellIndex,
    CellOutcome,
    Condition,
    find_covering_conditions,
    format_condition,
)


@dataclass(frozen=True)
class Region:
    """A `condition` that no same cell satisfies. It says nothing about cells that were not run."""

    condition: Condition
    cells: tuple[Cell, ...]
    """The different cells that satisfy the condition, simplest first."""
    undecided_count: int
    isolated: bool
    """False if one of its cells or exceptions is confounded with overrides on other axes.

    The condition may then be a coincidence, which `list_follow_up_cells` can test.
    """

    @property
    def witness(self) -> Cell:
        """The simplest different cell."""
        return self.cells[0]

    def __str__(self) -> str:
        return format_condition(self.condition)


def find_changed_regions(outcomes: Mapping[Cell, CellOutcome]) -> list[Region]:
    """Return regions that contain every different cell and no same cell, largest first."""
    return _find_regions(CellIndex(outcomes))


def list_follow_up_cells(outcomes: Mapping[Cell, CellOutcome]) -> list[Cell]:
    """Return simpler cells, not yet run, that test the regions; most informative first.

    The caller adds their outcomes and calls again, until the result is empty or a limit is hit.
    """
    index = CellIndex(outcomes)
    different_cells = index.list_cells(index.mask_by_outcome["different"])
    # A projection keeps only the axes of a condition. A neighbour differs by about one override.
    projections: list[Cell] = []
    neighbours: list[Cell] = []
    for region in _find_regions(index):
        trigger_axes = [axis for axis, _ in _get_trigger_clauses(region.condition)]
        for cell in _list_confounded_exceptions(region.condition, index):
            # Any one of its overrides may be the reason that it is the same.
            trigger_values = {axis: cell[axis] for axis in trigger_axes}
            for axis, value in cell.overrides:
                neighbours.append(Cell.from_values(**trigger_values | {axis: value}))
        if region.isolated:
            neighbours += _iter_untested_exceptions(region, index)
        for cell in _list_confounded_cells(region.condition, region.cells):
            projections.append(
                Cell.from_values(**{axis: cell[axis] for axis, _ in region.condition})
            )
            overrides = set(cell.overrides)
            if not any(set(other.overrides) < overrides for other in different_cells):
                neighbours += map(Cell, itertools.combinations(cell.overrides, len(overrides) - 1))
    return [cell for cell in dict.fromkeys(projections + neighbours) if cell not in outcomes]


def _find_regions(index: CellIndex) -> list[Region]:
    regions = []
    for condition in find_covering_conditions(index):
        mask = index.match_condition(condition)
        different_cells = index.list_cells(mask & index.mask_by_outcome["different"])
        is_confounded = bool(
            _list_confounded_cells(condition, different_cells)
            or _list_confounded_exceptions(condition, index)
        )
        region = Region(
            condition=condition,
            cells=tuple(different_cells),
            undecided_count=(mask & index.mask_by_outcome["undecided"]).bit_count(),
            isolated=not is_confounded,
        )
        regions.append(region)
    return sorted(regions, key=lambda region: -len(region.cells))


def _list_confounded_cells(condition: Condition, cells: Sequence[Cell]) -> list[Cell]:
    """Return the `cells` that extend no member of `cells` that overrides only condition axes."""
    condition_axes = dict(condition).keys()
    isolated_overrides = [
        set(cell.overrides) for cell in cells if dict(cell.overrides).keys() <= condition_axes
    ]
    return [
        cell
        for cell in cells
        if not any(overrides.issubset(cell.overrides) for overrides in isolated_overrides)
    ]


def _get_trigger_clauses(condition: Condition) -> Condition:
    """Return the clauses that cause the change. One that allows the default only excludes cells."""
    return tuple(
        (axis, values) for axis, values in condition if get_default_value(axis) not in values
    )


def _list_confounded_exceptions(condition: Condition, index: CellIndex) -> list[Cell]:
    """Return the same cells that `condition` excludes by a value never tested in isolation."""
    triggered_mask = index.match_condition(_get_trigger_clauses(condition))
    exceptions = index.list_cells(triggered_mask & index.mask_by_outcome["same"])
    return _list_confounded_cells(condition, exceptions)


def _iter_untested_exceptions(region: Region, index: CellIndex) -> Iterator[Cell]:
    """Yield the witness with each value that is excluded only because no cell has it."""
    trigger_clauses = _get_trigger_clauses(region.condition)
    for axis, values in region.condition:
        if (axis, values) in trigger_clauses:
            continue
        for value in AXES[axis]:
            if value in values or index.match_condition([*trigger_clauses, (axis, [value])]):
                continue
            yield Cell.from_values(**dict(region.witness.overrides) | {axis: value})
