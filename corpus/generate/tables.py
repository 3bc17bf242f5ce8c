"""Builds a page with a ruled table."""

from collections.abc import Sequence

from pdfprobe.corpus.generate.document import Page
from pdfprobe.corpus.generate.spacing import FONT_NAME

_MARGIN = 30
_CELL_WIDTH, _CELL_HEIGHT = 80, 24
_PADDING = 7


def make_table_page(rows: Sequence[Sequence[str | None]]) -> Page:
    """Return a page with `rows` of ASCII text. A cell that is None extends the one to its left."""
    height = 2 * _MARGIN + _CELL_HEIGHT * len(rows)
    operators = []
    for row_index, row in enumerate(rows):
        y = height - _MARGIN - _CELL_HEIGHT * (row_index + 1)
        cells = [(index, text) for index, text in enumerate(row) if text is not None]
        end_indices = [index for index, _ in cells[1:]] + [len(row)]
        for (index, text), end_index in zip(cells, end_indices, strict=True):
            x = _MARGIN + _CELL_WIDTH * index
            operators += [
                f"{x} {y} {_CELL_WIDTH * (end_index - index)} {_CELL_HEIGHT} re S",
                f"BT /{FONT_NAME} 11 Tf {x + _PADDING} {y + _PADDING} Td",
                f"<{text.encode('ascii').hex()}> Tj ET",
            ]
    width = 2 * _MARGIN + _CELL_WIDTH * max(map(len, rows))
    return Page(operators="\n".join(operators), size=(width, height))
