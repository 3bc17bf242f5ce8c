"""The `sweep` command."""

from pathlib import Path
from typing import Any

import click

from pdfprobe.cli.shared.exit_codes import ExitCode
from pdfprobe.cli.shared.help import SectionedCommand, format_examples
from pdfprobe.cli.shared.options import PATH, corpus_options, expected_option
from pdfprobe.cli.shared.output import finish_run
from pdfprobe.cli.shared.session import open_session


@click.command(
    "sweep",
    cls=SectionedCommand,
    epilog=format_examples(
        "pdfprobe sweep pdfs -d text --max-pages 5",
        "pdfprobe sweep pdfs -d visibility -d conformance",
        "pdfprobe sweep pdfs --baseline baseline.json --out archive",
    ),
)
@click.argument("paths", nargs=-1)
@corpus_options
@expected_option
@click.option(
    "--baseline", type=PATH, metavar="FILE", help="Fail only on findings that this file lacks."
)
@click.option(
    "--previous",
    type=PATH,
    metavar="ARCHIVE",
    help="Chain the new archive to this one, and report what changed since.",
)
@click.option("--strict", is_flag=True, help="Also fail on an alert.")
def run_sweep(
    paths: tuple[str, ...],
    out: Path | None,
    expected: Path | None,
    baseline: Path | None,
    previous: Path | None,
    strict: bool,
    output_format: str,
    terse: bool,
    **options: Any,
) -> ExitCode:
    """Compare the engines on many PDFs, and cluster the findings.

    PATHS are files, directories, ZIP files and @list.txt files. The default is the built-in corpus.
    Without -e, every installed engine runs. Without -d, the domains are parser, renderer, text and
    save.
    """
    from pdfprobe.commands.sweep import run_sweep

    with open_session(options) as session:
        results = run_sweep(
            session,
            paths or None,
            out=out,
            expected=expected,
            baseline=baseline,
            previous=previous,
            strict=strict,
        )
    return finish_run(results, output_format, terse=terse)
