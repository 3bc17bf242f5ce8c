"""Escaping, quoting and truncation of untrusted text."""

import json
import re
import shlex
import unicodedata
from collections.abc import Iterable

# The spelling that `escape_filename` gives to a byte of a file name that is not UTF-8.
_ESCAPED_BYTE = re.compile(r"(\\x[89a-f][0-9a-f])")


def escape_control_characters(text: str) -> str:
    """Return `text` as one line, with control, bidi and other invisible characters escaped."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def escape_json_for_terminal(json_text: str) -> str:
    """Return equivalent JSON with the control and bidi characters that JSON permits escaped."""
    return "".join(
        char if char.isprintable() or char == "\n" else json.dumps(char)[1:-1] for char in json_text
    )


def format_shell_command(arguments: Iterable[str]) -> str:
    """Return a printable command line that a shell splits into exactly `arguments`."""
    return " ".join(map(_quote_shell_argument, arguments))


def get_display_width(text: str) -> int:
    """Return the number of terminal columns that `text` occupies."""
    return len(text) if text.isascii() else sum(map(_get_character_width, text))


def truncate_line(text: str, width: int) -> str:
    """Return `text` shortened to at most `width` columns, with an ellipsis if it was longer."""
    if get_display_width(text) <= width:
        return text
    used_width = 0
    for index, character in enumerate(text):
        used_width += _get_character_width(character)
        if used_width >= width:
            return text[:index] + "…"
    return text


def _get_character_width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def _quote_shell_argument(argument: str) -> str:
    if argument.isprintable() and not _ESCAPED_BYTE.search(argument):
        return shlex.quote(argument)
    # The odd-numbered parts are escaped bytes, which are already valid inside $'...'.
    parts = _ESCAPED_BYTE.split(argument)
    parts[::2] = ["".join(map(_escape_shell_character, part)) for part in parts[::2]]
    return f"$'{''.join(parts)}'"


def _escape_shell_character(character: str) -> str:
    # A quote is written in octal, so that a shell without $'...' finds the same closing quote.
    if character.isprintable() and character not in "\\'!":
        return character
    # Python represents the bytes of a path that are not UTF-8 as these surrogates.
    errors = "surrogateescape" if "\udc80" <= character <= "\udcff" else "surrogatepass"
    return "".join(f"\\{byte:03o}" for byte in character.encode(errors=errors))
