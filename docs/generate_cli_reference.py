"""Write docs/cli.md from the click commands. `make docs` runs this."""

import inspect
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import click

from pdfprobe.cli.main import COMMANDS_BY_SECTION, run_pdfprobe

OUTPUT_PATH = Path(__file__).with_name("cli.md")
# An option that this many commands have is described once, under "Shared options".
MIN_SHARED_OPTION_COUNT = 3

type OptionHelp = tuple[str, str]
"""An option's flags and its description, as `--help` prints them."""


def render_reference() -> str:
    """Return the content of cli.md."""
    root_context = click.Context(run_pdfprobe, info_name="pdfprobe")
    contexts_by_section = {
        title: list(iter_contexts(commands, root_context))
        for title, commands in COMMANDS_BY_SECTION.items()
    }
    shared_options = find_shared_options(chain.from_iterable(contexts_by_section.values()))

    blocks = [
        "# Command line",
        "<!-- Generated from cli/ by `make docs`. Do not edit. -->",
        get_description(run_pdfprobe),
        "`pdfprobe COMMAND --help` prints a command's help, and `pdfprobe --version` the version.",
    ]
    for title, contexts in contexts_by_section.items():
        blocks.append(f"## {title}")
        for context in contexts:
            blocks.extend(render_command(context, shared_options))
    blocks.extend(["## Shared options", render_option_table(shared_options)])
    return "\n\n".join(blocks) + "\n"


def iter_contexts(
    commands: Iterable[click.Command], parent: click.Context
) -> Iterator[click.Context]:
    """Yield a context for each of `commands`, followed by those of its subcommands."""
    for command in commands:
        context = click.Context(command, parent=parent, info_name=command.name)
        yield context
        if isinstance(command, click.Group):
            yield from iter_contexts(command.commands.values(), context)


def list_options(context: click.Context) -> list[OptionHelp]:
    """Return the options of the command in `context`, without `--help`."""
    help_records = (
        parameter.get_help_record(context)
        for parameter in context.command.params
        if isinstance(parameter, click.Option)
    )
    return [help_record for help_record in help_records if help_record]


def find_shared_options(contexts: Iterable[click.Context]) -> list[OptionHelp]:
    """Return the options that several commands have, and that their flag alone identifies."""
    option_counts = Counter(option for context in contexts for option in list_options(context))
    frequent_options = [
        option for option, count in option_counts.items() if count >= MIN_SHARED_OPTION_COUNT
    ]
    # --format has different choices in different commands.
    flag_counts = Counter(map(get_first_flag, frequent_options))
    return [option for option in frequent_options if flag_counts[get_first_flag(option)] == 1]


def get_description(command: click.Command) -> str:
    """Return the help text of `command` without its indentation."""
    return inspect.cleandoc(command.help or "")


def render_command(context: click.Context, shared_options: list[OptionHelp]) -> Iterator[str]:
    """Yield the Markdown blocks that describe the command in `context`."""
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    yield f"### `{context.command_path}`"
    yield f"`{usage}`"
    yield get_description(command)

    epilog_lines = (line.strip() for line in (command.epilog or "").splitlines())
    examples = [line for line in epilog_lines if line.startswith("pdfprobe")]
    yield "\n".join(["```text", *examples, "```"])

    options = list_options(context)
    if own_options := [option for option in options if option not in shared_options]:
        yield render_option_table(own_options)
    shared_flags = [get_first_flag(option) for option in options if option in shared_options]
    if shared_flags:
        yield f"[Shared options](#shared-options): {', '.join(shared_flags)}."


def get_first_flag(option: OptionHelp) -> str:
    """Return the first flag of `option` as inline code."""
    flags, _ = option
    return f"`{flags.split()[0].removesuffix(',')}`"


def render_option_table(options: Iterable[OptionHelp]) -> str:
    """Return a Markdown table with one row per option."""
    rows = ["| Option | Meaning |", "|---|---|"]
    for flags, description in options:
        cells = [f"`{flags}`", " ".join(description.split())]
        rows.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(rows)


if __name__ == "__main__":
    OUTPUT_PATH.write_text(render_reference(), encoding="utf-8")
