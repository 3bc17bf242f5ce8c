"""The `replay` command."""

from pathlib import Path
from typing import Any

import click

from pdfprobe.cli.shared.exit_codes import ExitCode
from pdfprobe.cli.shared.help import SectionedCommand, format_examples
from pdfprobe.cli.shared.options import PATH, reporting_options, scheduler_option
from pdfprobe.cli.shared.output import finish_run
from pdfprobe.cli.shared.session import open_session


@click.command(
    "replay",
    cls=SectionedCommand,
    epilog=format_examples("pdfprobe replay archives/2027-03-01 pdfs"),
)
@click.argument("archive", type=PATH)
@click.argument("paths", nargs=-1)
@reporting_options
@scheduler_option
@click.option(
    "--defaults", type=PATH, metavar="FILE", help="Values for fields that an archived record lacks."
)
@click.option(
    "--recheck",
    type=float,
    metavar="PERCENT",
    help="Use the cache, and run only this share of the documents again.",
)
def run_replay(
    archive: Path,
    paths: tuple[str, ...],
    defaults: Path | None,
    out: Path | None,
    output_format: str,
    terse: bool,
    **options: Any,
) -> ExitCode:
    """Compare the current engines with their answers in an archive.

    PATHS hold the documents, which are matched by hash. The default is the built-in corpus.
    Engines, domains and options come from the archive; -e NAME=SPEC substitutes another engine.
    """
    from pdfprobe.commands.replay.command import run_replay

    with open_session(options) as session:
        results = run_replay(session, archive, paths or None, out=out, defaults=defaults)
    return finish_run(results, output_format, terse=terse)
