"""The excerpt and the `table` exhibit of a finding."""

from collections.abc import Sequence

from pdfprobe.core.plugins.case import Exhibit
from pdfprobe.core.serialization import encode_json
from pdfprobe.probes.tables.changes import CellsByGrid, Change
from pdfprobe.probes.tables.grid import Cell, Grid

_MAX_QUOTED_LENGTH = 50


def format_excerpt(engines: tuple[str, str], change: Change) -> str:
    """Return a line with the position and the text of `change` on both sides."""
    base_engine, other_engine = engines
    base_text = _describe_side(change.base, change.unit)
    other_text = _describe_side(change.other, change.unit)
    return f"{base_engine}: {base_text} ≠ {other_engine}: {other_text}"


def make_exhibit(engines: tuple[str, str], kind: str, changes: Sequence[Change]) -> Exhibit:
    """Return the tables that `changes` affect on both sides, with the affected cells."""
    cells_by_side = [change.base for change in changes], [change.other for change in changes]
    sides = [
        {"engine": engine, "tables": _list_marked_tables(cells)}
        for engine, cells in zip(engines, cells_by_side, strict=True)
    ]
    return Exhibit("table", ".json", encode_json({"kind": kind, "sides": sides}))


def _list_marked_tables(selections: Sequence[CellsByGrid]) -> list[dict[str, object]]:
    marks_by_grid: dict[Grid, set[tuple[int, int]]] = {}
    for selection in selections:
        for grid, cells in selection.items():
            marks_by_grid.setdefault(grid, set()).update((cell.row, cell.column) for cell in cells)
    return [
        {"number": grid.index + 1, "rows": _pad_rows(grid), "marked": sorted(marks_by_grid[grid])}
        for grid in sorted(marks_by_grid, key=lambda grid: grid.index)
    ]


def _pad_rows(grid: Grid) -> list[list[str]]:
    """Return the engine's rows at equal length, with lone surrogates escaped."""
    width = max(map(len, grid.raw_rows), default=0)
    return [
        [text.encode(errors="backslashreplace").decode() for text in row]
        + [""] * (width - len(row))
        for row in grid.raw_rows
    ]


def _describe_side(selection: CellsByGrid, unit: str) -> str:
    grids = [grid for grid, cells in selection.items() if cells]
    if not grids:
        return "nothing"
    cells = selection[grids[0]]
    if unit == "table":
        shapes = ", ".join(f"{len(grid.rows)}x{len(grid.columns)}" for grid in grids)
        position = f"{_format_range('table', [grid.index for grid in grids])} ({shapes})"
    else:
        suffix = " as Markdown" if grids[0].is_markdown else ""
        parts = [f"table {grids[0].index + 1}{suffix}"]
        if unit == "cell" and len(selection) > 1:
            cells = cells[:1]
        if unit != "column":
            parts.append(_format_range("row", [cell.row for cell in cells]))
        if unit != "row":
            parts.append(_format_range("column", [cell.column for cell in cells]))
        position = ", ".join(parts)
    return f"{position} {_quote_cells(cells)}"


def _format_range(noun: str, indices: Sequence[int]) -> str:
    first, last = min(indices) + 1, max(indices) + 1
    return f"{noun} {first}" if first == last else f"{noun}s {first}-{last}"


def _quote_cells(cells: Sequence[Cell]) -> str:
    text = " | ".join(" ".join(cell.text.split()) for cell in cells if cell.words)
    return repr(text if len(text) <= _MAX_QUOTED_LENGTH else f"{text[:_MAX_QUOTED_LENGTH]}…")
