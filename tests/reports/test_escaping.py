"""Escaping, shell quoting and truncation."""

import os
import subprocess

import pytest

from pdfprobe.core.model.documents import escape_filename
from pdfprobe.reports.escaping import (
    escape_control_characters,
    format_shell_command,
    get_display_width,
    truncate_line,
)
from support.hostile import HOSTILE_STRINGS


@pytest.mark.parametrize(
    ("text", "expected"),
    [("café 漢", "café 漢"), ("a\nb", "a\\nb"), ("\x1b[2J", "\\x1b[2J"), ("\u202e", "\\u202e")],
)
def test_escape_control_characters(text, expected):
    assert escape_control_characters(text) == expected


@pytest.mark.parametrize(("text", "expected"), [("", 0), ("abc", 3), ("漢字", 4), ("e\u0301", 1)])
def test_get_display_width(text, expected):
    assert get_display_width(text) == expected


@pytest.mark.parametrize(
    ("text", "width", "expected"),
    [("abcd", 4, "abcd"), ("abcde", 4, "abc…"), ("漢字漢", 5, "漢字…"), ("漢字漢", 4, "漢…")],
)
def test_truncate_line(text, width, expected):
    assert truncate_line(text, width) == expected


def test_shell_command_round_trips_through_bash(working_directory):
    names = [text.replace("\0", "") for text in HOSTILE_STRINGS]
    names += os.fsdecode(b"caf\xe9 'x'.pdf"), "!!"
    command_line = format_shell_command(["printf", "%s\\0", *map(escape_filename, names)])
    assert command_line.isprintable()
    process = subprocess.run(["bash", "-c", command_line], capture_output=True, check=True)
    assert process.stdout.split(b"\0")[:-1] == list(map(os.fsencode, names))
    assert not list(working_directory.iterdir())
