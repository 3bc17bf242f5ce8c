"""The parts of `--help` that click does not provide: sections and examples."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

# The options that a first run does not need. All others are listed first, under "Options".
_FLAGS_BY_OPTION_SECTION = {
    "Output": ("--out", "--format", "--terse", "--sign-key", "--locked-evidence"),
    "Limits": ("--timeout", "--max-memory", "--max-input", "--max-output", "--max-evidence"),
    "Execution": ("--repeats", "--jobs", "--scheduler", "--no-cache", "--cache-size", "--recheck"),
}


class SectionedCommand(click.Command):
    """A command whose help lists the options for output, limits and execution separately."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write one list of options per section."""
        section_by_flag = {
            flag: title for title, flags in _FLAGS_BY_OPTION_SECTION.items() for flag in flags
        }
        rows_by_section: dict[str, list[tuple[str, str]]] = {
            title: [] for title in ("Options", *_FLAGS_BY_OPTION_SECTION)
        }
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                rows_by_section[section_by_flag.get(parameter.opts[0], "Options")].append(row)
        for title, rows in rows_by_section.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


class SectionedGroup(click.Group):
    """A group whose help lists the commands under section titles, in the order given."""

    def __init__(self, *, sections: Mapping[str, Sequence[click.Command]], **kwargs: Any):
        commands = [command for section in sections.values() for command in section]
        super().__init__(commands=commands, **kwargs)
        self.sections = sections

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write one list of commands per section, all with the same column width."""
        name_width = max(map(len, self.commands))
        for title, commands in self.sections.items():
            rows = [
                (f"{command.name:{name_width}}", command.get_short_help_str(formatter.width))
                for command in commands
            ]
            with formatter.section(title):
                formatter.write_dl(rows)


def format_examples(*command_lines: str) -> str:
    """Return a click epilog that lists `command_lines` as examples."""
    title = "Example:" if len(command_lines) == 1 else "Examples:"
    # A paragraph that starts with \b is not rewrapped by click.
    return "\n".join(["\b", title, *(f"  {command_line}" for command_line in command_lines)])
