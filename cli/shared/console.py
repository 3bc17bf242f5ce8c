"""Messages on stderr, and the handling of standard streams that are closed or full."""

import contextlib
import os
import sys
from typing import TextIO


def print_notice(message: str) -> None:
    """Print `message` on stderr, as one line with the program's name."""
    try:
        print(f"pdfprobe: {escape_line(message)}", file=sys.stderr)
    except OSError:
        # A full or closed log must neither stop a run nor change its exit code.
        discard_output(sys.stderr)


def escape_line(message: str) -> str:
    """Return `message` as one line in which a file name cannot send terminal control codes."""
    from pdfprobe.reports.escaping import escape_control_characters

    return escape_control_characters(" ".join(message.splitlines()))


def discard_output(stream: TextIO) -> None:
    """Redirect the file descriptor of `stream` to the null device."""
    # Python would otherwise flush a full or closed stream again at exit, and fail again.
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def redirect_stdout_to_stderr() -> contextlib.AbstractContextManager[object]:
    """Keep what plugins print out of the result: they are imported into this process."""
    return contextlib.redirect_stdout(sys.stderr)


def configure_standard_streams() -> None:
    """Make stdout and stderr write UTF-8 in every locale, and escape invalid Unicode."""
    for name in "stdout", "stderr":
        # Python sets a stream to None if its descriptor was closed at startup.
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115 - open until exit
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        os.set_inheritable(stream.fileno(), True)
        setattr(sys, name, stream)
