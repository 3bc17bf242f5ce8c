"""The `tables` domain for pdfplumber."""

from collections.abc import Iterator

from pdfplumber.table import TableSettings

from pdfprobe.core.plugins.contract import Options
from pdfprobe.core.plugins.setting_types import select_parameters
from pdfprobe.engines.pdfplumber.document import iter_pages
from pdfprobe.engines.pdfplumber.settings import OPEN_SETTINGS, select_page_settings
from pdfprobe.engines.table_settings import CELL_TEXT_SETTINGS, FINDER_SETTINGS, STRATEGIES

accepted_settings = {
    "tables": {
        **OPEN_SETTINGS,
        **select_parameters(FINDER_SETTINGS, TableSettings),
        **CELL_TEXT_SETTINGS,
        "strategy": STRATEGIES,
    }
}


def tables(pdf: bytes, options: Options) -> Iterator[list[list[list[str | None]]]]:
    settings = select_page_settings(options.settings)
    if strategy := settings.pop("strategy", None):
        settings = {"horizontal_strategy": strategy, "vertical_strategy": strategy, **settings}
    for page in iter_pages(pdf, options):
        yield page.extract_tables(settings)
