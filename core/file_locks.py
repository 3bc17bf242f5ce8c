"""An advisory lock that keeps two pdfprobe processes from writing one directory."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from pdfprobe.core.errors import UsageError


@contextlib.contextmanager
def lock_directory(directory: Path, *, wait: bool) -> Iterator[None]:
    """Create and lock `directory`. The kernel releases the lock if the process dies."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    directory.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"{directory} is being written by another run") from None
        yield
    finally:
        os.close(descriptor)
