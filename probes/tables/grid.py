"""A table in the form in which it is compared and scored."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from pdfprobe.probes.tables.signature import Table, get_rows

type Words = Counter[str]
type AdjacentPair = tuple[str, str, str]
"""A direction, and the keys of a cell and of the next non-empty cell in that direction."""


@dataclass(frozen=True)
class Cell:
    """A cell, with its indices in the table that the engine returned."""

    row: int
    column: int
    text: str
    words: tuple[str, ...]

    @property
    def key(self) -> str:
        """The normalized text without white space."""
        return "".join(self.words)


class Grid:
    """A rectangular table without its empty rows and columns."""

    def __init__(self, index: int, table: Table, *, is_markdown: bool = False):
        self.index = index
        self.is_markdown = is_markdown
        self.raw_rows = get_rows(table)
        self.markdown: Grid | None = None
        if isinstance(table, dict):
            self.markdown = Grid(index, table["markdown"], is_markdown=True)
        filled_cells = {
            (row_index, column_index): Cell(row_index, column_index, text, words)
            for row_index, row in enumerate(self.raw_rows)
            for column_index, text in enumerate(row)
            if (words := _split_words(text))
        }
        column_indices = sorted({column for _, column in filled_cells})
        self.cells = list(filled_cells.values())
        self.rows = [
            [
                filled_cells.get((row, column)) or Cell(row, column, "", ())
                for column in column_indices
            ]
            for row in sorted({row for row, _ in filled_cells})
        ]
        self.columns = [list(column) for column in zip(*self.rows, strict=True)]

    @cached_property
    def key(self) -> tuple[tuple[str, ...], ...]:
        """A value that is equal for grids that differ only in formatting."""
        return tuple(tuple(cell.key for cell in row) for row in self.rows)


def parse_grids(content: bytes) -> list[Grid]:
    """Return the tables that have any text, given the content of a spooled page."""
    grids = (Grid(index, table) for index, table in enumerate(json.loads(content)))
    return [grid for grid in grids if grid.cells]


def count_words(cells: Iterable[Cell]) -> Words:
    return Counter(word for cell in cells for word in cell.words)


def count_characters(cells: Iterable[Cell]) -> Counter[str]:
    """Count each character, which does not depend on how an engine divides words."""
    return Counter("".join(cell.key for cell in cells))


def sum_lengths(words: Words) -> int:
    return sum(len(word) * count for word, count in words.items())


def count_adjacent_pairs(grids: Iterable[Grid]) -> Counter[AdjacentPair]:
    """Count the adjacency relations of the ICDAR 2013 Table Competition."""
    return Counter(
        (direction, first, second)
        for grid in grids
        for direction, lines in (("right", grid.rows), ("down", grid.columns))
        for line in lines
        for first, second in pairwise(cell.key for cell in line if cell.words)
    )


def _split_words(text: str) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFKC", text).split())
