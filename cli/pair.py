"""The `pair` command."""

from pathlib import Path
from typing import Any

import click

from pdfprobe.cli.shared.exit_codes import ExitCode
from pdfprobe.cli.shared.help import SectionedCommand, format_examples
from pdfprobe.cli.shared.options import reporting_options
from pdfprobe.cli.shared.output import finish_run
from pdfprobe.cli.shared.session import open_session


@click.command(
    "pair",
    cls=SectionedCommand,
    epilog=format_examples("pdfprobe pair old.pdf new.pdf --out changes"),
)
@click.argument("a")
@click.argument("b")
@reporting_options
def run_pair(
    a: str, b: str, out: Path | None, output_format: str, terse: bool, **options: Any
) -> ExitCode:
    """Compare two PDFs, or two directories of PDFs.

    A and B are two PDFs, or two directories whose PDFs are paired by name. One engine, pymupdf
    unless -e names another, compares their pixels, text, summary and object graph exactly.
    """
    from pdfprobe.commands.pair.command import run_pair
    from pdfprobe.commands.pair.inputs import are_two_files

    with open_session(options) as session:
        results = run_pair(session, a, b, out=out)
    return finish_run(results, output_format, terse=terse, single_document=are_two_files(a, b))
