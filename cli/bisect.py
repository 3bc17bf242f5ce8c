"""The `bisect` command."""

from typing import Any

import click

from pdfprobe.cli.shared.exit_codes import ExitCode, get_exit_code
from pdfprobe.cli.shared.help import SectionedCommand, format_examples
from pdfprobe.cli.shared.options import comparison_options, text_or_json_option
from pdfprobe.cli.shared.output import print_json
from pdfprobe.cli.shared.session import open_session


@click.command(
    "bisect",
    cls=SectionedCommand,
    epilog=format_examples("pdfprobe bisect pypdf==6.15.0 pypdf invoice.pdf -d text"),
)
@click.argument("old")
@click.argument("new")
@click.argument("paths", nargs=-1)
@click.option(
    "--linear", is_flag=True, help="Try every version in order, for a change that came and went."
)
@comparison_options
@text_or_json_option
def run_bisect(
    old: str, new: str, paths: tuple[str, ...], linear: bool, output_format: str, **options: Any
) -> ExitCode:
    """Find the release or commit that changed an answer.

    OLD and NEW are two releases (pypdf==6.15.0, or pypdf as installed) or two git revisions
    (pypdf@git+URL@REV). The default for PATHS is the built-in corpus.

    Exit code 0: each change was traced to one version. 1: a change was not, or nothing changed.
    """
    from pdfprobe.commands.bisect.command import run_bisect
    from pdfprobe.commands.bisect.text import format_bisection

    if options["engines"]:
        raise click.UsageError("`bisect` takes no -e; use `pdfprobe diff` to consult peer engines")
    with open_session(options) as session:
        bisection = run_bisect(session, old, new, paths or None, linear=linear)
    if output_format == "json":
        print_json(bisection)
    else:
        click.echo(format_bisection(bisection))
    return get_exit_code(passed=bisection.is_conclusive)
