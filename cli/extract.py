"""The `extract` command."""

from pathlib import Path
from typing import Any

import click

from pdfprobe.cli.shared.console import print_notice
from pdfprobe.cli.shared.exit_codes import ExitCode
from pdfprobe.cli.shared.help import format_examples
from pdfprobe.cli.shared.options import PATH, engine_options
from pdfprobe.cli.shared.session import open_session


@click.command("extract", epilog=format_examples("pdfprobe extract pdfs -e pdfium --out expected"))
@click.argument("paths", nargs=-1, required=True)
@engine_options
@click.option(
    "--out", type=PATH, required=True, metavar="DIR", help="Write the files to this directory."
)
def run_extract(paths: tuple[str, ...], out: Path, **options: Any) -> ExitCode:
    """Write one engine's answers as files for --expected.

    Correct them before you use them. A file that exists is never changed.
    """
    from pdfprobe.commands.extract import run_extract
    from pdfprobe.reports.formatting import format_count

    with open_session(options) as session:
        extraction = run_extract(session, paths, out)
    for name, failure in extraction.failures:
        print_notice(f"{name}: no answer: {failure.type}: {failure.message}")
    print(
        f"{format_count(len(extraction.written_paths), 'file')} written, "
        f"{len(extraction.existing_paths):,} kept, {len(extraction.failures):,} failed. "
        "Correct them, and pass the directory as --expected."
    )
    return ExitCode.FAILED if extraction.failures else ExitCode.PASSED
