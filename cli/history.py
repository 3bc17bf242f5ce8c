"""The `history` command."""

from pathlib import Path

import click

from pdfprobe.cli.shared.console import escape_line
from pdfprobe.cli.shared.help import format_examples
from pdfprobe.cli.shared.options import PATH, make_format_option


@click.command(
    "history",
    epilog=format_examples(
        "pdfprobe history archives", "pdfprobe history archives --format html --out history.html"
    ),
)
@click.argument("directory", type=PATH)
@make_format_option("text", "json", "html")
@click.option("--out", type=PATH, metavar="FILE", help="Write to this file.  [default: stdout]")
def run_history(directory: Path, output_format: str, out: Path | None) -> None:
    """Show the trend over a directory of archives.

    DIRECTORY holds the archives that `sweep --out DIRECTORY/NAME` wrote.
    """
    from pdfprobe.commands.history import render_history, write_history

    if out:
        write_history(directory, output_format, out)
        click.echo(escape_line(str(out)))
    else:
        click.echo(render_history(directory, output_format), nl=False)
