"""The `compare` command."""

from pathlib import Path
from typing import Any

import click

from pdfprobe.cli.shared.exit_codes import ExitCode
from pdfprobe.cli.shared.help import SectionedCommand, format_examples
from pdfprobe.cli.shared.options import expected_option, reporting_options
from pdfprobe.cli.shared.output import finish_run
from pdfprobe.cli.shared.session import open_session


@click.command(
    "compare",
    cls=SectionedCommand,
    epilog=format_examples("pdfprobe compare invoice.pdf -e pdfium -e pypdf"),
)
@click.argument("file")
@reporting_options
@expected_option
def run_compare(
    file: str,
    out: Path | None,
    expected: Path | None,
    output_format: str,
    terse: bool,
    **options: Any,
) -> ExitCode:
    """Compare the engines on one PDF."""
    from pdfprobe.commands.sweep import run_compare

    with open_session(options) as session:
        results = run_compare(session, file, out, expected)
    return finish_run(results, output_format, terse=terse, single_document=True)
