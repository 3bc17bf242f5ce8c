"""The table of report formats.

To add a format, write a module like `markdown.py`, add an entry to `FORMAT_WRITERS`, and describe
it in `docs/reports.md`.

The command line needs the format names at start-up, so each writer is imported only when it runs.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from pdfprobe.reports.view_model import ReportSource

type FormatWriter = Callable[[ReportSource, TextIO], None]


def _write_text(source: ReportSource, output: TextIO) -> None:
    from pdfprobe.reports.terminal import write_terminal

    write_terminal(source.build_view(), output)


def _write_json(source: ReportSource, output: TextIO) -> None:
    from pdfprobe.reports.escaping import escape_json_for_terminal

    json_text = source.encode_json()
    output.write(escape_json_for_terminal(json_text) if output.isatty() else json_text)


def _write_markdown(source: ReportSource, output: TextIO) -> None:
    from pdfprobe.reports.markdown import write_markdown

    write_markdown(source.build_view(), output)


def _write_junit(source: ReportSource, output: TextIO) -> None:
    from pdfprobe.reports.junit import write_junit

    write_junit(source.build_view(), output, cases=source.iter_junit_cases())


FORMAT_WRITERS: dict[str, FormatWriter] = {
    "text": _write_text,
    "json": _write_json,
    "markdown": _write_markdown,
    "junit": _write_junit,
}
"""The writer of each `--format` value that prints to a stream."""

HTML_FORMAT = "html"
"""The `--format` value of `pdfprobe report` that writes a directory: see `html/site.py`."""
