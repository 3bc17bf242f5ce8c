"""Finds short conditions on the axes that separate the different cells from the same cells."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import and_, or_
from typing import Literal

from pdfprobe.corpus.grid.axes import AXES, Cell, Choice, get_default_value

type CellOutcome = Literal["same", "different", "undecided", "impossible"]

type Condition = tuple[tuple[str, tuple[str, ...]], ...]
"""A conjunction of clauses, each an axis with its allowed values. If empty, it is always true."""


class CellIndex:
    """A bitmap index of cells by outcome and by choice.

    A set of cells is an integer mask, in which the simplest cell is the lowest bit.
    """

    def __init__(self, outcomes: Mapping[Cell, CellOutcome]) -> None:
        self.cells = sorted(outcomes, key=_get_simplicity_key)
        self.full_mask = (1 << len(self.cells)) - 1
        self.mask_by_outcome: dict[CellOutcome, int] = defaultdict(int)
        self.mask_by_choice: dict[Choice, int] = defaultdict(int)
        for position, cell in enumerate(self.cells):
            self.mask_by_outcome[outcomes[cell]] |= 1 << position
            for choice in cell.choices:
                self.mask_by_choice[choice] |= 1 << position

    def match_choices(self, choices: Iterable[Choice]) -> int:
        """Return the mask of the cells that have all of `choices`."""
        return reduce(and_, (self.mask_by_choice[choice] for choice in choices), self.full_mask)

    def match_condition(self, condition: Iterable[tuple[str, Sequence[str]]]) -> int:
        """Return the mask of the cells that satisfy `condition`."""
        # The masks of one axis are disjoint, so their sum is their union.
        clause_masks = (
            sum(self.mask_by_choice[axis, value] for value in values) for axis, values in condition
        )
        return reduce(and_, clause_masks, self.full_mask)

    def list_cells(self, mask: int) -> list[Cell]:
        """Return the cells in `mask`, simplest first."""
        return [cell for position, cell in enumerate(self.cells) if mask >> position & 1]


def find_covering_conditions(index: CellIndex) -> list[Condition]:
    """Cover the different cells greedily, each time starting from the simplest uncovered one."""
    different_mask = index.mask_by_outcome["different"]
    conditions = []
    uncovered_mask = different_mask
    for position, seed_cell in enumerate(index.cells):
        if uncovered_mask >> position & 1:
            condition = _find_best_condition(seed_cell, uncovered_mask, index)
            conditions.append(condition)
            uncovered_mask &= ~index.match_condition(condition)
    # Remove the conditions that the others have made redundant.
    for condition in reversed(conditions.copy()):
        other_masks = (index.match_condition(other) for other in conditions if other != condition)
        if not different_mask & ~reduce(or_, other_masks, 0):
            conditions.remove(condition)
    return conditions


def format_condition(condition: Condition) -> str:
    return " and ".join(_format_clause(axis, values) for axis, values in condition) or "every cell"


def _find_best_condition(seed_cell: Cell, uncovered_mask: int, index: CellIndex) -> Condition:
    """Prefer more newly covered cells, then fewer clauses, then axes that `seed_cell` overrides."""
    overridden_axes = dict(seed_cell.overrides).keys()

    def score_condition(condition: Condition) -> tuple[int, int, int]:
        covered_count = (index.match_condition(condition) & uncovered_mask).bit_count()
        return covered_count, -len(condition), len(dict(condition).keys() & overridden_axes)

    candidates = (
        _generalize_cause(cause, uncovered_mask, index)
        for cause in _iter_minimal_causes(seed_cell, index)
    )
    return max(candidates, key=score_condition)


def _iter_minimal_causes(seed_cell: Cell, index: CellIndex) -> Iterator[tuple[Choice, ...]]:
    """Yield minimal subsets of the seed's choices that no same cell has.

    Only the shortest subsets, and those with one more choice, are yielded.
    """
    same_mask = index.mask_by_outcome["same"]
    choices = seed_cell.choices
    shorter_causes: list[set[Choice]] = []
    for length in range(len(AXES) + 1):
        causes = [
            subset
            for subset in itertools.combinations(choices, length)
            if not index.match_choices(subset) & same_mask
            and not any(shorter_cause.issubset(subset) for shorter_cause in shorter_causes)
        ]
        yield from causes
        if shorter_causes:
            return
        shorter_causes = list(map(set, causes))


def _generalize_cause(
    cause: tuple[Choice, ...], uncovered_mask: int, index: CellIndex
) -> Condition:
    """Extend `cause` with every other value on its axes that the outcomes support.

    A default in `cause` only excludes exceptions, so its axis accepts any value that is not an
    exception. Any other axis is a trigger. It accepts a value that covers more cells, if each new
    combination of trigger values has a decided cell.
    """
    values_by_axis = {axis: [value] for axis, value in cause}
    trigger_axes = [axis for axis, value in cause if value != get_default_value(axis)]
    default_axes = [axis for axis in values_by_axis if axis not in trigger_axes]
    same_mask = index.mask_by_outcome["same"]
    decided_mask = index.full_mask & ~index.mask_by_outcome["undecided"]
    for axis in default_axes + trigger_axes:
        other_clauses_mask = index.match_condition(
            (other_axis, values)
            for other_axis, values in values_by_axis.items()
            if other_axis != axis
        )
        other_trigger_choices = [
            [(other_axis, value) for value in values_by_axis[other_axis]]
            for other_axis in trigger_axes
            if other_axis != axis
        ]
        for value in AXES[axis]:
            if value in values_by_axis[axis]:
                continue
            added_mask = other_clauses_mask & index.mask_by_choice[axis, value]
            if added_mask & same_mask or not added_mask & decided_mask:
                continue
            if axis in trigger_axes:
                combination_masks = (
                    index.match_choices(combination) & added_mask & decided_mask
                    for combination in itertools.product(*other_trigger_choices)
                )
                if not added_mask & uncovered_mask or not all(combination_masks):
                    continue
            values_by_axis[axis].append(value)
    return tuple(
        (axis, tuple(sorted(values, key=AXES[axis].index)))
        for axis, values in values_by_axis.items()
    )


def _get_simplicity_key(cell: Cell) -> tuple[int, list[int]]:
    """Order by the number of overrides, then by the order of the axes and of their values."""
    value_indexes = [AXES[axis].index(value) for axis, value in reversed(cell.choices)]
    return len(cell.overrides), value_indexes


def _format_clause(axis: str, values: tuple[str, ...]) -> str:
    excluded_values = [value for value in AXES[axis] if value not in values]
    if len(values) == 1:
        return f"{axis} = {values[0]}"
    if len(excluded_values) == 1:
        return f"{axis} != {excluded_values[0]}"
    if 0 < len(excluded_values) < len(values):
        return f"{axis} not in {{{', '.join(excluded_values)}}}"
    return f"{axis} in {{{', '.join(values)}}}"
