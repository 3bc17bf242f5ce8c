"""Results on stdout."""

import sys
from typing import TYPE_CHECKING

import click

from pdfprobe.cli.shared.console import print_notice, redirect_stdout_to_stderr
from pdfprobe.cli.shared.exit_codes import ExitCode, get_exit_code

if TYPE_CHECKING:
    from pdfprobe.results.run_results import RunResults


def print_json(record: object) -> None:
    """Print `record` as indented JSON."""
    from pdfprobe.core.serialization import encode_json

    click.echo(encode_json(record, pretty=True), nl=False)


def print_results(
    results: RunResults, output_format: str, *, terse: bool, single_document: bool = False
) -> None:
    """Print `results` in `output_format`: one document's report, or else the summary."""
    from pdfprobe.reports.views import write_view

    stdout = sys.stdout
    with redirect_stdout_to_stderr():
        write_view(results, stdout, form=output_format, single=single_document, terse=terse)


def finish_run(
    results: RunResults, output_format: str, *, terse: bool, single_document: bool = False
) -> ExitCode:
    """Print the `results` of a run that has just ended, and return its exit code."""
    if terse and results.archive:
        print_notice(
            f"the archive {results.archive} is not redacted: it has names, text and images; "
            "`pdfprobe report ARCHIVE --format html --terse --out DIR` makes a report to share"
        )
    print_results(results, output_format, terse=terse, single_document=single_document)
    return get_exit_code(passed=results.sweep.passed)
