"""The `history` command, which reads stored archives and runs no engine."""

from pathlib import Path

from pdfprobe.core.serialization import encode_json
from pdfprobe.reports.escaping import escape_json_for_terminal
from pdfprobe.reports.history.page import render_history_page
from pdfprobe.reports.history.text import format_history
from pdfprobe.results.archive.staging import replace_file
from pdfprobe.results.archive.write import require_outside_archive
from pdfprobe.results.history.trend import build_history


def render_history(directory: Path, output_format: str) -> str:
    """Return the history of the archives in `directory`, as `text`, `json` or `html`."""
    history = build_history(directory)
    if output_format == "json":
        return escape_json_for_terminal(encode_json(history, pretty=True).decode())
    return render_history_page(history) if output_format == "html" else format_history(history)


def write_history(directory: Path, output_format: str, output_path: Path) -> None:
    """Create or replace the file at `output_path`."""
    require_outside_archive(output_path, "--out")
    replace_file(output_path, render_history(directory, output_format).encode())
