"""The `tables` domain: for each page a list of tables, each a list of rows of strings."""

import json
from collections.abc import Iterator, Mapping, Sequence

from pdfprobe.core.plugins.contract import Options, Signed
from pdfprobe.core.plugins.signing import Adapter, iter_checked_pages, sign_json_pages
from pdfprobe.core.plugins.spool import Spool

type Rows = list[list[str]]
type Table = Rows | dict[str, Rows]
"""The rows, or a mapping with the keys `rows` and `markdown`."""

KINDS = {
    "missing_table": "a table is missing",
    "extra_table": "there is an extra table",
    "split_table": "a table is split into several",
    "merged_tables": "several tables are merged into one",
    "missing_row": "a row is missing",
    "extra_row": "there is an extra row",
    "split_row": "a row is split into several",
    "merged_rows": "several rows are merged into one",
    "missing_column": "a column is missing",
    "extra_column": "there is an extra column",
    "split_column": "a column is split into several",
    "merged_columns": "several columns are merged into one",
    "changed_cell": "a cell has different text",
    "moved_text": "text is in a different cell",
    "formatting": "only white space, empty rows and columns, or the order of the tables differ",
}

EXPECTED_SUFFIX = ".tables.json"
HAS_SCORES = True


def sign(adapter: Adapter, pdf: bytes, options: Options, spool: Spool) -> Signed:
    """Validate each page's tables, and sign them as JSON. A cell that is None becomes empty."""

    def iter_normalized_pages(pdf: bytes, options: Options) -> Iterator[list[Table]]:
        pages = iter_checked_pages(adapter(pdf, options), list, options)
        for page_number, page in enumerate(pages, 1):
            yield [
                _normalize_table(table, f"page {page_number}, table {table_number}")
                for table_number, table in enumerate(page, 1)
            ]

    return sign_json_pages(iter_normalized_pages, pdf, options, spool)


def parse_expected(text: str) -> list[object]:
    """Return the pages of a `.tables.json` file. `sign` validates their content."""
    try:
        pages = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"invalid JSON: {error}") from None
    if not isinstance(pages, list):
        raise ValueError(f"expected a list of pages, got {type(pages).__name__}")
    return pages


def format_expected(pages: Sequence[bytes]) -> str:
    """Return the text of a `.tables.json` file, with one row per line."""
    rows_by_page = [list(map(get_rows, json.loads(page))) for page in pages]
    text = _format_list(rows_by_page, depth=0) + "\n"
    # UTF-8 cannot encode a lone surrogate, and this escape is also the one that JSON uses.
    return text.encode(errors="backslashreplace").decode()


def get_rows(table: Table) -> Rows:
    return table["rows"] if isinstance(table, dict) else table


def _format_list(items: Sequence[object], depth: int) -> str:
    if not items or not isinstance(items[0], list):
        return json.dumps(items, ensure_ascii=False)
    indent = "  " * depth
    lines = (f"{indent}  {_format_list(item, depth + 1)}" for item in items if type(item) is list)
    return "[\n" + ",\n".join(lines) + f"\n{indent}]"


def _normalize_table(table: object, location: str) -> Table:
    if isinstance(table, Mapping) and set(table) == {"rows", "markdown"}:
        return {key: _normalize_rows(rows, location) for key, rows in table.items()}
    return _normalize_rows(table, location)


def _normalize_rows(table: object, location: str) -> Rows:
    # These messages are part of failure signatures, and must not change.
    if not isinstance(table, list | tuple):
        raise TypeError(f"{location} is {type(table).__name__}, not a list of rows")
    rows = []
    for row_number, row in enumerate(table, 1):
        row_location = f"{location}, row {row_number}"
        if not isinstance(row, list | tuple):
            raise TypeError(
                f"{row_location} is {type(row).__name__}, not a list of cells; "
                "the nesting is pages, tables, rows, cells"
            )
        for cell_number, cell in enumerate(row, 1):
            if not isinstance(cell, str | None):
                raise TypeError(
                    f"{row_location}, cell {cell_number} is {type(cell).__name__}, not a string"
                )
        rows.append([cell or "" for cell in row])
    return rows
