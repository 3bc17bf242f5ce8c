"""The `report` command."""

from pathlib import Path

import click

from pdfprobe.cli.shared.console import escape_line
from pdfprobe.cli.shared.exit_codes import ExitCode, get_exit_code
from pdfprobe.cli.shared.help import format_examples
from pdfprobe.cli.shared.options import PATH, make_format_option, terse_option
from pdfprobe.cli.shared.output import print_results
from pdfprobe.reports.formats import FORMAT_WRITERS, HTML_FORMAT


@click.command(
    "report",
    epilog=format_examples(
        "pdfprobe report archive --format junit",
        "pdfprobe report archive --format html --terse --out shared",
    ),
)
@click.argument("archive", type=PATH)
@make_format_option(*FORMAT_WRITERS, HTML_FORMAT)
@terse_option
@click.option("--out", type=PATH, metavar="DIR", help="The new directory for --format html.")
def run_report(archive: Path, output_format: str, terse: bool, out: Path | None) -> ExitCode:
    """Print an archive's report in any format.

    The exit code is that of the archived run.
    """
    from pdfprobe.results.archive.load import open_archive

    if output_format == HTML_FORMAT and not out:
        raise click.UsageError("--format html writes a directory; name a new one with --out DIR")
    if output_format != HTML_FORMAT and out:
        raise click.UsageError(f"--out is for --format html; {output_format} goes to stdout")
    results = open_archive(archive)
    if out:
        from pdfprobe.commands.report import copy_report

        report_path = copy_report(results, out, terse=terse)
        click.echo(escape_line(str(report_path)))
    else:
        print_results(results, output_format, terse=terse)
    return get_exit_code(passed=results.sweep.passed)
