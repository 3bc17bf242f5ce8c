"""Errors that end a command with one line and exit code 2. An engine's failure is a value."""

from collections.abc import Collection

_MAX_NAME_LENGTH = 100


class ProbeError(Exception):
    """pdfprobe could not run the command; the message names the cause."""


class UsageError(ProbeError, ValueError):
    """An invalid path, option, engine spec or rules file."""


def find_similar_name(
    name: str, known_names: Collection[str], min_similarity: float = 0.6
) -> str | None:
    """Return the closest of `known_names`, if its similarity to `name` is high enough."""
    import difflib

    return next(iter(difflib.get_close_matches(name, known_names, 1, min_similarity)), None)


def suggest_name(name: str, known_names: Collection[str]) -> str:
    """Return the hint for an unknown `name`: the closest of `known_names`, or else all of them."""
    if match := find_similar_name(name[:_MAX_NAME_LENGTH].lower(), known_names):
        return f"did you mean {match!r}?"
    return f"expected one of {', '.join(known_names)}"
