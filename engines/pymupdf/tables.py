"""The `tables` domain for PyMuPDF."""

import html
import importlib
import re
from collections.abc import Iterator
from typing import Any

from pdfprobe.core.plugins.contract import Options
from pdfprobe.core.plugins.setting_types import select_parameters
from pdfprobe.engines.pymupdf.document import flush_warnings, iter_pages, pymupdf
from pdfprobe.engines.table_settings import CELL_TEXT_SETTINGS, FINDER_SETTINGS, STRATEGIES

# `Page.find_tables` takes `**kwargs` in some releases, so its signature does not list the keys.
_SETTINGS = select_parameters(
    {
        **FINDER_SETTINGS,
        **CELL_TEXT_SETTINGS,
        "refine": bool,
        "strategy": STRATEGIES,
        "union": bool,
        "use_layout": bool,
    },
    importlib.import_module(f"{pymupdf.__name__}.table").find_tables,
)
# The layout model loads onnxruntime in every run, and only some installations have it.
_DEFAULT_SETTINGS = {"use_layout": False} if "use_layout" in _SETTINGS else {}

_MARKDOWN_STYLE = re.compile(r"(?<!\w)(\*\*|~~|_|`)(.+?)\1(?!\w)")

accepted_settings = {"tables": {**_SETTINGS, "output": ("cells", "markdown")}}

if hasattr(pymupdf, "no_recommend_layout"):
    pymupdf.no_recommend_layout()


def tables(pdf: bytes, options: Options) -> Iterator[list[object]]:
    settings = {**_DEFAULT_SETTINGS, **options.settings}
    read_table = _read_markdown if settings.pop("output", None) == "markdown" else _read_cells
    for page in iter_pages(pdf, options):
        finder = page.find_tables(**settings)
        if finder is None:
            raise RuntimeError("find_tables returned None, as it does after an internal exception")
        page_tables: list[object] = [read_table(table) for table in finder.tables]
        flush_warnings()
        yield page_tables


def _read_cells(table: Any) -> object:
    """Return the rows of `table`, with those of its Markdown if it has merged cells."""
    rows = table.extract()
    # `extract` gives None for the rest of a merged cell, and `to_markdown` decides its text.
    if any(None in row for row in rows) and hasattr(table, "to_markdown"):
        return {"rows": rows, "markdown": _read_markdown(table)}
    return rows


def _read_markdown(table: Any) -> list[list[str]]:
    """Return the plain text of the cells in `table.to_markdown()`."""
    header, _separator, *body = table.to_markdown().rstrip("\n").split("\n")
    rows = [line[1:-1].split("|") for line in (header, *body)]
    return [[_strip_markup(cell) for cell in row] for row in rows]


def _strip_markup(text: str) -> str:
    text = text.replace("<br>", "\n")
    while _MARKDOWN_STYLE.search(text):
        text = _MARKDOWN_STYLE.sub(r"\2", text)
    # Some releases escape the ampersand of their own entity for a hyphen.
    return html.unescape(text.replace("&amp;#45;", "-"))
