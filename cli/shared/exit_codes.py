"""The exit codes of the `pdfprobe` command."""

from enum import IntEnum


class ExitCode(IntEnum):
    """How a command ended. The last two follow the shell's convention of 128 + signal number."""

    PASSED = 0
    FAILED = 1
    ERROR = 2
    INTERRUPTED = 130
    BROKEN_PIPE = 141


def get_exit_code(*, passed: bool) -> ExitCode:
    """Return the exit code of a command that ran to completion."""
    return ExitCode.PASSED if passed else ExitCode.FAILED
