"""The `diff` command."""

from pathlib import Path
from typing import Any

import click

from pdfprobe.cli.shared.exit_codes import ExitCode
from pdfprobe.cli.shared.help import SectionedCommand, format_examples
from pdfprobe.cli.shared.options import PATH, corpus_options, expected_option
from pdfprobe.cli.shared.output import finish_run
from pdfprobe.cli.shared.session import open_session


@click.command(
    "diff",
    cls=SectionedCommand,
    epilog=format_examples(
        "pdfprobe diff pypdf==5.9.0 pypdf pdfs -e pdfium",
        "pdfprobe diff pypdf==latest pypdf@. pdfs --fail-on regression --format markdown",
    ),
)
@click.argument("old")
@click.argument("new")
@click.argument("paths", nargs=-1)
@corpus_options
@expected_option
@click.option(
    "--fail-on",
    type=click.Choice(["change", "regression"]),
    default="change",
    help="With regression, probable fixes pass, and -e is optional.  [default: change]",
)
@click.option(
    "--baseline", type=PATH, metavar="FILE", help="Fail only on changes that this file lacks."
)
def run_diff(
    old: str,
    new: str,
    paths: tuple[str, ...],
    out: Path | None,
    expected: Path | None,
    fail_on: str,
    baseline: Path | None,
    output_format: str,
    terse: bool,
    **options: Any,
) -> ExitCode:
    """Report what changes between two versions of an engine.

    OLD and NEW are engine specs, such as pypdf==5.9.0 and pypdf. The default for PATHS is a
    generated grid of PDFs. Each -e names a peer engine, which helps to tell a fix from a
    regression.
    """
    from pdfprobe.commands.diff.command import run_diff

    with open_session(options) as session:
        results = run_diff(
            session,
            old,
            new,
            paths or None,
            out=out,
            expected=expected,
            baseline=baseline,
            fail_on=fail_on,
        )
    return finish_run(results, output_format, terse=terse)
