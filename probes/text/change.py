"""The record that every stage of the text judge produces, and the indices of the two sides."""

from typing import NamedTuple

LEFT, RIGHT = SIDES = (0, 1)
"""Indices into any per-side pair. The opposite of `side` is `1 - side`."""

EMPTY_SPAN = range(0)


class Change(NamedTuple):
    """A single difference between two pages, with a span of token indices on each side."""

    kind: str
    size: int
    left: range
    right: range

    @property
    def spans(self) -> tuple[range, range]:
        return self.left, self.right

    def swap_sides(self) -> Change:
        return Change(self.kind, self.size, self.right, self.left)


class Splice(NamedTuple):
    """The `interleaved` changes between two pages."""

    changes: list[Change]
    side: int | None
    """The side that reads across the columns, if that is known."""


def build_change(
    kind: str, *, size: int, side: int, span: range, opposite_span: range = EMPTY_SPAN
) -> Change:
    """Build a change that covers `span` on `side` and `opposite_span` on the opposite side."""
    if side == LEFT:
        return Change(kind, size, span, opposite_span)
    return Change(kind, size, opposite_span, span)
