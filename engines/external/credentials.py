"""Finds the passwords and tokens in the command of an `exec:` spec, so that no report has them."""

import re
import shlex
from collections.abc import Sequence

from pdfprobe.core.model.sanitization import mask_secrets

# `-upw` and `-opw` are the password options of poppler and xpdf.
_SECRET_NAME = (
    r"(?:[\w.-]*(?:(?<!no-)pass(?:word|wd|phrase)|secret|api[-_]?key)"
    r"|(?:[\w.-]*[-_.])?(?:pass|pwd|[uo]?pw|token))"
)
_SECRET_OPTION = re.compile(rf"(?=-){_SECRET_NAME}", re.IGNORECASE)
_SECRET_ASSIGNMENT = re.compile(rf"{_SECRET_NAME}=(.+)", re.IGNORECASE | re.DOTALL)
_URL_SECRET = re.compile(
    rf"://(?:[^/:@\s]*:)([^/\s]+)@|https?://([^/:@\s]+)@|[?&]{_SECRET_NAME}=([^&#\s]+)",
    re.IGNORECASE,
)


def find_secrets(command: Sequence[str], password: str | None) -> tuple[str, ...]:
    """Return `password` if `command` has it, and the values of options such as `--password`."""
    secrets = set()
    for previous_argument, argument in zip(["", *command], command, strict=False):
        if password and password in argument:
            secrets.add(password)
        if _SECRET_OPTION.fullmatch(previous_argument) and not argument.startswith("--"):
            secrets.add(argument)
        elif match := _SECRET_ASSIGNMENT.fullmatch(argument):
            secrets.add(match[1])
        secrets.update(*_URL_SECRET.findall(argument))
        # The argument of `sh -c` is a command too.
        nested_command = _split_leniently(argument)
        if len(nested_command) > 1:
            secrets.update(find_secrets(nested_command, password))
    return tuple(sorted(secrets - {""}))


def redact_command(text: str, password: str | None) -> str:
    """Return the command line `text` with a placeholder for each secret."""
    command = _split_leniently(text)
    secrets = find_secrets(command, password)
    if not secrets:
        return mask_secrets(text, [password or ""])
    return shlex.join(_redact_argument(argument, secrets) for argument in command)


def _redact_argument(argument: str, secrets: Sequence[str]) -> str:
    # In a nested command, a secret may be spelled with quotes or backslashes.
    argument = mask_secrets(argument, secrets)
    nested_command = _split_leniently(argument)
    if len(nested_command) < 2:
        return argument
    redacted_command = [_redact_argument(nested, secrets) for nested in nested_command]
    return argument if redacted_command == nested_command else shlex.join(redacted_command)


def _split_leniently(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()
