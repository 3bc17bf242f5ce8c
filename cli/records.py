"""The `records` command."""

import sys
from pathlib import Path

import click

from pdfprobe.cli.shared.exit_codes import ExitCode, get_exit_code
from pdfprobe.cli.shared.help import format_examples
from pdfprobe.cli.shared.options import PATH, output_options, rules_option


@click.command(
    "records", epilog=format_examples("pdfprobe records old.ndjson new.ndjson --rules rules.toml")
)
@click.argument("baseline", type=PATH)
@click.argument("candidate", type=PATH)
@rules_option
@click.option(
    "--out", type=PATH, metavar="DIR", help="Write the report and evidence to this new directory."
)
@output_options
def run_records(
    baseline: Path,
    candidate: Path,
    rules: Path | None,
    out: Path | None,
    output_format: str,
    terse: bool,
) -> ExitCode:
    """Compare two files of records from your own pipeline.

    BASELINE and CANDIDATE are NDJSON files of {"topic", "log_time", "data"}.
    """
    from pdfprobe.commands.records.command import compare_records
    from pdfprobe.reports.records_view import write_records_view

    report = compare_records(baseline, candidate, rules, out)
    write_records_view(report, sys.stdout, form=output_format, terse=terse, output_directory=out)
    return get_exit_code(passed=report.passed)
