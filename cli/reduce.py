"""The `reduce` command."""

from pathlib import Path
from typing import Any

import click

from pdfprobe.cli.shared.console import print_notice
from pdfprobe.cli.shared.exit_codes import ExitCode
from pdfprobe.cli.shared.help import SectionedCommand, format_examples
from pdfprobe.cli.shared.options import PATH, comparison_options, text_or_json_option
from pdfprobe.cli.shared.output import print_json
from pdfprobe.cli.shared.session import open_session

_DEFAULT_BUDGET_SECONDS = 40
_MAX_BUDGET_SECONDS = 10**6


@click.command(
    "reduce",
    cls=SectionedCommand,
    epilog=format_examples("pdfprobe reduce invoice.pdf -o small.pdf --kind glued_words"),
)
@click.argument("file")
@click.option(
    "-o", "output_path", type=PATH, required=True, metavar="FILE", help="The new, reduced PDF."
)
@click.option("--kind", help="Keep a finding of this kind.  [default: the first failing finding]")
@click.option("--page", type=click.IntRange(1), help="Keep a finding on this page.")
@click.option("--field", help="Keep a finding in this summary field.")
@click.option(
    "--outlier", metavar="ENGINE", help="Keep a finding in which this engine is an outlier."
)
@click.option("--match", metavar="TEXT", help="Keep a change that concerns this text.")
@click.option(
    "--budget",
    "budget_seconds",
    type=click.FloatRange(0, _MAX_BUDGET_SECONDS, min_open=True),
    default=_DEFAULT_BUDGET_SECONDS,
    metavar="SECONDS",
    help=f"Time limit for the search.  [default: {_DEFAULT_BUDGET_SECONDS}]",
)
@comparison_options
@text_or_json_option
def run_reduce(
    file: str,
    output_path: Path,
    kind: str | None,
    page: int | None,
    field: str | None,
    outlier: str | None,
    match: str | None,
    budget_seconds: float,
    output_format: str,
    **options: Any,
) -> ExitCode:
    """Shrink a PDF for a bug report, keeping one finding.

    A script that reproduces the finding is written next to the reduced file.

    Exit code 0: both were written. 1: there is no such finding, or no smaller file has it.
    """
    from pdfprobe.commands.reduce.command import NotReduced, run_reduce
    from pdfprobe.commands.reduce.target import FindingFilter
    from pdfprobe.commands.reduce.text import format_reduction

    finding_filter = FindingFilter(kind=kind, page=page, field=field, outlier=outlier, match=match)
    try:
        with open_session(options) as session:
            reduction = run_reduce(session, file, output_path, finding_filter, budget_seconds)
    except NotReduced as error:
        print_notice(f"nothing was written: {error}")
        return ExitCode.FAILED
    if output_format == "json":
        print_json(reduction)
    else:
        click.echo(format_reduction(reduction))
    return ExitCode.PASSED
