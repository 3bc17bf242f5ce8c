"""The `audit` command."""

from collections.abc import Sequence
from pathlib import Path

import click

from pdfprobe.cli.shared.console import escape_line
from pdfprobe.cli.shared.exit_codes import ExitCode, get_exit_code
from pdfprobe.cli.shared.help import format_examples
from pdfprobe.cli.shared.options import PATH, text_or_json_option
from pdfprobe.cli.shared.output import print_json

_MAX_LISTED_ROWS = 20


@click.command("audit", epilog=format_examples("pdfprobe audit archives/2027-03-02 --corpus pdfs"))
@click.argument("archive", type=PATH)
@click.option(
    "--corpus",
    "corpus_paths",
    multiple=True,
    metavar="PATH",
    help="Also check the input documents in this path; repeatable.",
)
@click.option("--depth", type=click.IntRange(0), help="Earlier archives to check.  [default: all]")
@click.option(
    "--allowed-signers",
    type=PATH,
    metavar="FILE",
    help="Require a signature by a key in this OpenSSH allowed signers file.",
)
@click.option("--digest", metavar="HEX", help="Require the digest that an earlier audit printed.")
@text_or_json_option
def run_audit(
    archive: Path,
    corpus_paths: tuple[str, ...],
    depth: int | None,
    allowed_signers: Path | None,
    digest: str | None,
    output_format: str,
) -> ExitCode:
    """Verify that an archive is unchanged and consistent."""
    from pdfprobe.commands.audit import audit_archive

    result = audit_archive(
        archive, corpus_paths, depth, allowed_signers=allowed_signers, digest=digest
    )
    if output_format == "json":
        print_json(result)
    elif result.passed:
        counts = [
            f"files {result.files}",
            f"documents {result.documents}",
            f"earlier archives {result.nights}",
        ]
        if corpus_paths:
            counts.append(f"inputs {result.inputs}")
        if result.signed:
            suffix = "" if allowed_signers else " (by any key; see --allowed-signers)"
            counts.append(f"signed {result.signed}{suffix}")
        click.echo(f"PASS  {', '.join(counts)}")
        click.echo(f"digest {result.digest}")
    else:
        _print_rows("FAIL", result.problems)
    if output_format != "json":
        _print_rows("ADDED", result.added)
    return get_exit_code(passed=result.passed)


def _print_rows(label: str, rows: Sequence[str]) -> None:
    for row in rows[:_MAX_LISTED_ROWS]:
        click.echo(f"{label}  {escape_line(row)}")
    omitted_count = len(rows) - _MAX_LISTED_ROWS
    if omitted_count > 0:
        click.echo(f"and {omitted_count} more; --format json lists them all")
