"""A `Table` as lines of aligned columns, for the terminal and JUnit."""

from pdfprobe.reports.escaping import escape_control_characters, get_display_width
from pdfprobe.reports.view_model import Table

_COLUMN_GAP = "  "


def format_table_lines(table: Table) -> list[str]:
    """Return the headings and the rows. The last column is each row's worst document."""
    cells_by_line = [table.headings, *(row.cells for row in table.rows)]
    cells_by_line = [tuple(map(escape_control_characters, cells)) for cells in cells_by_line]
    widths = [max(map(get_display_width, column)) for column in zip(*cells_by_line, strict=True)]
    documents = [row.worst_documents[0][0] if row.worst_documents else "" for row in table.rows]
    heading = "worst document" if any(documents) else ""
    lines = []
    for cells, document in zip(cells_by_line, [heading, *documents], strict=True):
        parts = []
        for index, (cell, width) in enumerate(zip(cells, widths, strict=True)):
            padding = " " * (width - get_display_width(cell))
            parts.append(padding + cell if index else cell + padding)
        lines.append(_COLUMN_GAP.join([*parts, document]).rstrip())
    return lines
