"""The `query` command."""

import sys
from pathlib import Path

import click

from pdfprobe.cli.shared.help import format_examples
from pdfprobe.cli.shared.options import PATH


@click.command(
    "query",
    epilog=format_examples(
        "pdfprobe query archive --domain text --engine pypdf",
        "pdfprobe query archive --new --format ndjson",
    ),
)
@click.argument("archive", type=PATH)
@click.option(
    "-d", "--domain", "domains", multiple=True, metavar="NAME", help="Only this domain; repeatable."
)
@click.option(
    "-e",
    "--engine",
    "engines",
    multiple=True,
    metavar="NAME",
    help="Only findings that are attributed to this engine; repeatable.",
)
@click.option("--kind", "kinds", multiple=True, metavar="NAME", help="Only this kind; repeatable.")
@click.option(
    "--document",
    "documents",
    multiple=True,
    metavar="PATTERN",
    help="Only this document, or those that match * and ?; repeatable.",
)
@click.option(
    "--new", "only_new", is_flag=True, help="Only failing findings that no baseline accepts."
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(("csv", "ndjson")),
    default="csv",
    help="Output format.  [default: csv]",
)
def run_query(
    archive: Path,
    domains: tuple[str, ...],
    engines: tuple[str, ...],
    kinds: tuple[str, ...],
    documents: tuple[str, ...],
    only_new: bool,
    output_format: str,
) -> None:
    """Print an archive's findings, one per row."""
    from pdfprobe.commands.query import FindingFilter, query_findings
    from pdfprobe.reports.finding_tables import write_csv, write_ndjson

    finding_filter = FindingFilter(
        domains=domains, engines=engines, kinds=kinds, documents=documents, only_new=only_new
    )
    write_rows = write_csv if output_format == "csv" else write_ndjson
    write_rows(query_findings(archive, finding_filter), sys.stdout)
