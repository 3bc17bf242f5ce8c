"""The checks of the `tables` domain, and their sample document."""

from pdfprobe.commands.engines.adapter_client import AdapterClient, CheckFailedError
from pdfprobe.commands.engines.check_model import define_check
from pdfprobe.corpus.generate.document import simple_pdf
from pdfprobe.corpus.generate.tables import make_table_page
from pdfprobe.probes.tables.grid import Grid, parse_grids

_ROWS_BY_PAGE = (
    [["Item", "Paid", "Owed"], ["Rope", "12", "30"], ["Chain", "", "85"], ["Hook", "7", "4"]],
    [["Port", "Crates"], ["Oslo", "19"], ["Riga", "26"], ["Cork", "3"]],
)
_TABLES_PDF = simple_pdf([make_table_page(rows) for rows in _ROWS_BY_PAGE])


@define_check(
    "cells",
    advice="Yield each table on its own page, as rows from the top with cells from the left. "
    "Include the header row, and give an empty cell as '' or None.",
)
def check_table_cells(client: AdapterClient) -> None:
    pages = client.get_response(_TABLES_PDF).require_success().read_pages()
    actual = [[grid.key for grid in parse_grids(page)] for page in pages]
    expected = [[Grid(0, rows).key] for rows in _ROWS_BY_PAGE]
    if actual != expected:
        raise CheckFailedError(f"the tables of each page are {actual!r:.300}, not {expected!r}")
