"""Removes this machine's paths from a view that is going to be posted."""

import os
import re
from functools import partial

from msgspec.structs import replace

from pdfprobe.reports.view_model import ReportView

# An absolute path at the start of an argument, or in a spec such as `pypdf@/src/pypdf`.
_ABSOLUTE_PATH_PREFIX = re.compile(r"(?:^|(?<=[@=\s])|(?<=file://))/(?:[^/\s@]+/)+")
_ARGUMENT_PATH_PREFIX = re.compile(r"^/.*/")


def remove_local_paths(view: ReportView, working_directory: str) -> ReportView:
    """Make each path in a command relative to `working_directory`, or else cut it to its name."""
    shorten_command = partial(_shorten_command, working_directory=working_directory)
    sections = [
        replace(
            section,
            rows=tuple(replace(row, command=shorten_command(row.command)) for row in section.rows),
        )
        for section in view.sections
    ]
    next_steps = [
        replace(
            step,
            text=_ABSOLUTE_PATH_PREFIX.sub("", step.text),
            command=shorten_command(step.command),
        )
        for step in view.next_steps
    ]
    return replace(view, sections=tuple(sections), next_steps=tuple(next_steps))


def _shorten_command(command: tuple[str, ...], working_directory: str) -> tuple[str, ...]:
    own_directory = re.compile(
        rf"(?<![\w.]){re.escape(working_directory.rstrip(os.sep))}(?![^/@\s])"
    )
    arguments = []
    for argument in command:
        if working_directory.strip(os.sep):
            argument = own_directory.sub(".", argument)
        arguments.append(_ABSOLUTE_PATH_PREFIX.sub("", _ARGUMENT_PATH_PREFIX.sub("", argument)))
    return tuple(arguments)
