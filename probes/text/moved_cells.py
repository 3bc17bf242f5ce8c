"""Detection of values that have moved to another label, in tables with a cell on each line."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from pdfprobe.probes.text.alignment import Block
from pdfprobe.probes.text.change import LEFT, RIGHT, SIDES, Change, build_change
from pdfprobe.probes.text.moved_values import is_value_span
from pdfprobe.probes.text.positions import TokenPositions
from pdfprobe.probes.text.tokens import Line, Tokens, TokensPair

_MAX_VALUE_LINES = 3
_MAX_ROW_LINES = 5
_MAX_UNLOCATED_CELL_TOKENS = 3
_MAX_QUANTITY_LETTERS = 3
_PAGE_EDGE: Line = ()

type _Context = tuple[Line, Line]
"""The line before and the line after a value."""


class _Cells:
    """The lines of a side. A `number` is a position in `lines`."""

    def __init__(self, tokens: Tokens):
        self.spans = list(tokens.line_by_span)
        self.lines = list(tokens.line_by_span.values())
        self.counts = Counter(self.lines)
        self.number_by_line = {line: number for number, line in enumerate(self.lines)}

    def get_line(self, number: int) -> Line:
        return self.lines[number] if 0 <= number < len(self.lines) else _PAGE_EDGE

    def get_span(self, numbers: range) -> range:
        return range(self.spans[numbers.start].start, self.spans[numbers[-1]].stop)

    def get_lines(self, numbers: range) -> tuple[Line, ...]:
        return tuple(self.lines[numbers.start : numbers.stop])

    def index_by_context(self, line_count: int) -> dict[_Context, range]:
        """Index each `line_count` consecutive short lines by their context, where it is unique."""
        candidates = defaultdict(list)
        for start in range(len(self.lines) - line_count + 1):
            context = self.get_line(start - 1), self.get_line(start + line_count)
            candidates[context].append(range(start, start + line_count))
        return {
            context: numbers[0]
            for context, numbers in candidates.items()
            if len(numbers) == 1 and all(is_value_span(self.spans[number]) for number in numbers[0])
        }


def find_moved_cells(sides: TokensPair, positions: TokenPositions) -> list[Change]:
    """Return `exchanged` changes. `positions` locates the tokens of the left side."""
    cells = [_Cells(tokens) for tokens in sides]
    if cells[LEFT].lines == cells[RIGHT].lines[::-1]:
        return []
    for line_count in range(1, _MAX_VALUE_LINES + 1):
        blocks = [
            Block(cells[LEFT].get_span(left_numbers), cells[RIGHT].get_span(right_numbers))
            for cycle in _iter_cycles(cells, line_count)
            if _are_values([numbers for numbers, _ in cycle], cells[LEFT], positions)
            for left_numbers, right_numbers in cycle
        ]
        if blocks:
            return [
                Change("exchanged", sides[LEFT].count_characters(block.left), *block)
                for block in blocks
            ]
    for side in SIDES:
        own, opposite = cells[side], cells[1 - side]
        if labels := _find_shifted_labels(own, opposite) or _find_delayed_values(own, opposite):
            return [_build_row_change(label, side, own, opposite) for label in labels]
    return []


def _iter_cycles(cells: list[_Cells], line_count: int) -> Iterator[list[tuple[range, range]]]:
    """Yield the left and right line numbers of values that have taken each other's context."""
    left, right = cells
    right_numbers_by_context = right.index_by_context(line_count)
    substitutions = defaultdict(list)
    for context, numbers in left.index_by_context(line_count).items():
        right_numbers = right_numbers_by_context.get(context)
        if right_numbers and sorted(left.get_lines(numbers)) != sorted(
            right.get_lines(right_numbers)
        ):
            substitutions[left.get_lines(numbers)].append((numbers, right_numbers))
    for first_value in list(substitutions):
        cycle, value = [], first_value
        while substitutions[value]:
            cycle.append(substitutions[value].pop())
            value = right.get_lines(cycle[-1][RIGHT])
            if value == first_value:
                yield sorted(cycle, key=lambda pair: pair[LEFT].start)
                cycle = []


def _are_values(values: list[range], cells: _Cells, positions: TokenPositions) -> bool:
    """Return whether the lines `values` are cells, and not whole rows or a header and a footer."""
    first, last = values[0], values[-1]
    if first.start == 0 and last.stop == len(cells.lines):
        return False
    if any(earlier.stop >= later.start for earlier, later in pairwise(values)):
        return False
    lines = [line for numbers in values for line in cells.get_lines(numbers)]
    if all(map(_is_number, lines)):
        # With only numbers between them, the lines may be a chart axis read in reverse.
        return not all(map(_is_number, cells.lines[first.stop : last.start]))
    neighbors = [
        cells.get_line(number) for numbers in values for number in (numbers.start - 1, numbers.stop)
    ]
    if len(first) == 1 and all(len(line) <= 1 for line in lines + neighbors):
        return True
    in_row = [_is_in_row(numbers, cells, positions) for numbers in values]
    if None not in in_row:
        return all(in_row)
    # Rows and lines of prose resemble their neighbors. A value differs from its label.
    shapes = set(map(_get_shape, lines))
    return (
        len(first) == 1
        and all(len(line) <= _MAX_UNLOCATED_CELL_TOKENS for line in lines + neighbors)
        and (len(shapes) > 1 or not shapes.intersection(map(_get_shape, neighbors)))
    )


def _is_in_row(numbers: range, cells: _Cells, positions: TokenPositions) -> bool | None:
    """Return whether the lines are beside the previous or next line, or None if that is unknown."""
    box = positions.find_box(cells.get_span(numbers))
    if not box:
        return None
    neighbor_boxes = (
        positions.find_box(cells.spans[number])
        for number in (numbers.start - 1, numbers.stop)
        if cells.get_line(number)
    )
    return any(neighbor and neighbor.is_beside(box) for neighbor in neighbor_boxes)


def _find_shifted_labels(own: _Cells, opposite: _Cells) -> list[Line]:
    """Return consecutive labels that, in `opposite`, are followed by another label's value."""

    def is_label(line: Line) -> bool:
        return own.counts[line] == opposite.counts[line] == 1 and not _is_quantity(line)

    def index_values(cells: _Cells) -> dict[Line, Line]:
        return {
            label: value
            for label, value in pairwise(cells.lines)
            if is_label(label)
            and not is_label(value)
            and own.counts[value] == opposite.counts[value]
        }

    own_values, opposite_values = index_values(own), index_values(opposite)
    known_values = set(own_values.values())
    # A value that has lost its label shows that the columns have not merely changed their order.
    orphans = Counter(own_values.values()) - Counter(opposite_values.values())
    numbers = [
        opposite.number_by_line[label]
        for label, value in opposite_values.items()
        if value in known_values
        and own_values.get(label, value) != value
        and own_values[label] != opposite.get_line(opposite.number_by_line[label] - 1)
    ]
    # A table that is read by columns has a single such label: the last one.
    for first, second in pairwise(numbers):
        labels = [opposite.lines[first], opposite.lines[second]]
        own_distance = own.number_by_line[labels[1]] - own.number_by_line[labels[0]]
        if second - first == own_distance <= _MAX_ROW_LINES and own_values[labels[1]] in orphans:
            return labels
    return []


def _find_delayed_values(own: _Cells, opposite: _Cells) -> list[Line]:
    """Return the affected labels if a page of label and value lines has each value a row late."""
    labels, values = own.lines[::2], own.lines[1::2]
    if len(labels) != len(values) or len(labels) <= 2:
        return []
    if any(len(set(map(_is_quantity, column))) > 1 for column in (labels, values)):
        return []
    delayed_lines = [line for row in zip(labels[1:], values, strict=False) for line in row]
    is_delayed = opposite.lines == [labels[0], *delayed_lines, values[-1]] != own.lines
    return labels[1:] if is_delayed and all(map(is_value_span, own.spans)) else []


def _build_row_change(label: Line, side: int, own: _Cells, opposite: _Cells) -> Change:
    """Build a change that covers `label` and the next line, on both sides."""
    span, opposite_span = (
        cells.get_span(range(len(cells.lines))[cells.number_by_line[label] :][:2])
        for cells in (own, opposite)
    )
    size = len("".join(own.get_line(own.number_by_line[label] + 1)))
    return build_change("exchanged", size=size, side=side, span=span, opposite_span=opposite_span)


def _is_number(line: Line) -> bool:
    text = "".join(line)
    return any(map(str.isdecimal, text)) and not any(map(str.isalpha, text))


def _is_quantity(line: Line) -> bool:
    """Return whether `line` is a number, optionally with a short unit or currency code."""
    text = "".join(line)
    return any(map(str.isdecimal, text)) and sum(map(str.isalpha, text)) <= _MAX_QUANTITY_LETTERS


def _get_shape(line: Line) -> tuple[bool, ...]:
    return tuple(word.isalpha() for word in line)
