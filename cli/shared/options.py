"""The options that several commands have.

Each option is named after its key in `ProbeOptions` and defaults to None. The session applies the
real defaults, after the config file's values, so the help text has to state them.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from pdfprobe.reports.formats import FORMAT_WRITERS

type CommandFunction = Callable[..., Any]
type Decorator = Callable[[CommandFunction], CommandFunction]

# The commands check that a path is readable, and report it in their own words.
PATH = click.Path(path_type=Path, readable=False)


def combine_options(*decorators: Decorator) -> Decorator:
    """Return one decorator that adds the options of `decorators`, in that order in the help."""

    def add_options(function: CommandFunction) -> CommandFunction:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return add_options


def make_format_option(*formats: str) -> Decorator:
    """Return a `--format` option that accepts `formats` and defaults to text."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats),
        default="text",
        help="Output format.  [default: text]",
    )


config_option = click.option(
    "--config", type=PATH, metavar="FILE", help="Read option defaults from this file."
)
dpi_option = click.option("--dpi", type=int, help="Resolution of rendered pages.  [default: 96]")
expected_option = click.option(
    "--expected",
    type=PATH,
    metavar="DIR",
    help="Judge against the right answers in this directory.",
)
rules_option = click.option(
    "--rules", type=PATH, metavar="FILE", help="Tolerances and thresholds, as TOML or JSON."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run the engines on this Dask cluster."
)
terse_option = click.option(
    "--terse", is_flag=True, help="Omit everything that comes from the documents."
)
timeout_option = click.option(
    "--timeout", type=float, metavar="SECONDS", help="Time limit for one page.  [default: 60]"
)
text_or_json_option = make_format_option("text", "json")
output_options = combine_options(make_format_option(*FORMAT_WRITERS), terse_option)

# For every command that runs an engine on the user's documents.
engine_options = combine_options(
    click.option(
        "-e",
        "--engine",
        "engines",
        multiple=True,
        metavar="SPEC",
        help="NAME, NAME==VERSION, NAME[key=value], FILE.py or exec:COMMAND; repeatable. "
        "`pdfprobe engines` lists the names.",
    ),
    click.option(
        "-d",
        "--domain",
        "domains",
        multiple=True,
        metavar="NAME",
        help="parser, renderer, text, save, graph, images, layout, tables, visibility, signature, "
        "conformance or a plugin's domain; repeatable.",
    ),
    dpi_option,
    click.option(
        "--max-pages", type=int, help="Render and extract only this many pages.  [default: all]"
    ),
    click.option(
        "--password", help="Tried after the empty password. PDFPROBE_PASSWORD is safer to use."
    ),
    timeout_option,
    click.option("--max-memory", metavar="SIZE", help="Memory limit of one run.  [default: 2GiB]"),
    click.option(
        "--max-input", metavar="SIZE", help="Size limit of one document.  [default: 256MiB]"
    ),
    click.option(
        "--max-output",
        metavar="SIZE",
        help="Limit on one run's saved bytes or text.  [default: 1GiB]",
    ),
    config_option,
    click.option(
        "--no-cache",
        "cache",
        flag_value=False,
        default=None,
        help="Neither read nor write the result cache.",
    ),
)

# For those that also compare the answers.
comparison_options = combine_options(
    engine_options,
    click.option(
        "--repeats", type=int, help="Runs of each engine in each domain, 2 to 64.  [default: 3]"
    ),
    click.option("--jobs", type=int, help="Parallel runs.  [default: all usable cores]"),
    rules_option,
    click.option(
        "--exact/--tolerant",
        default=None,
        help="Fail on any difference, or apply the tolerances.  [default: per command]",
    ),
    click.option("--cache-size", metavar="SIZE", help="Size limit of the cache.  [default: 8GiB]"),
)

# For those that also print a report and can write an archive.
reporting_options = combine_options(
    comparison_options,
    click.option("--out", type=PATH, metavar="DIR", help="Write an archive to this new directory."),
    click.option(
        "--sign-key", type=PATH, metavar="FILE", help="Sign the archive with this OpenSSH key."
    ),
    click.option(
        "--max-evidence",
        metavar="SIZE",
        help="Size limit of the archive's evidence.  [default: 1GiB]",
    ),
    click.option(
        "--locked-evidence",
        is_flag=True,
        default=None,
        help="Also keep evidence, values and messages from documents that needed the password.",
    ),
    output_options,
)

# For those that also take a whole corpus and use the cache by default.
corpus_options = combine_options(
    reporting_options,
    scheduler_option,
    click.option(
        "--recheck",
        type=float,
        metavar="PERCENT",
        help="Share of cached documents to run again.  [default: 1]",
    ),
)
