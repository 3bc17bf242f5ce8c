"""The `accept` command."""

from pathlib import Path

import click

from pdfprobe.cli.shared.console import escape_line, print_notice
from pdfprobe.cli.shared.help import format_examples
from pdfprobe.cli.shared.options import PATH


@click.command(
    "accept",
    epilog=format_examples('pdfprobe accept archive --baseline baseline.json --reason "Reviewed"'),
)
@click.argument("archive", type=PATH)
@click.option(
    "--baseline", type=PATH, required=True, metavar="FILE", help="The file to create or update."
)
@click.option(
    "--cluster",
    "cluster_ids",
    multiple=True,
    metavar="ID",
    help="Accept only this cluster; repeatable.",
)
@click.option(
    "--document",
    "document_names",
    multiple=True,
    metavar="NAME",
    help="Accept only the findings of this document; repeatable.",
)
@click.option("--reason", help="Why these findings are acceptable.")
@click.option(
    "--drop-engine",
    "dropped_engines",
    multiple=True,
    metavar="NAME",
    help="Remove this engine from the baseline; repeatable.",
)
def run_accept(
    archive: Path,
    baseline: Path,
    cluster_ids: tuple[str, ...],
    document_names: tuple[str, ...],
    reason: str | None,
    dropped_engines: tuple[str, ...],
) -> None:
    """Add an archive's findings to a baseline.

    A sweep with that baseline then fails only on new findings.
    """
    from pdfprobe.commands.accept import accept_archive
    from pdfprobe.core.model.documents import escape_filename

    if reason:
        # An argument can hold bytes that are not valid UTF-8, which JSON cannot store.
        reason = escape_filename(reason)
    document_names = tuple(map(escape_filename, document_names))
    update = accept_archive(archive, baseline, cluster_ids, reason, dropped_engines, document_names)
    for name in update.removed_documents:
        print_notice(f"the missing document {name} is no longer in the baseline")
    for name in update.replaced_documents:
        print_notice(f"the baseline now has the new content of {name}, in place of the earlier one")
    counts = (
        f"{update.added_count} accepted, {update.fixed_count} fixed and removed, "
        f"{update.total_count} in all"
    )
    click.echo(escape_line(f"{baseline}: {counts}"))
