"""Reads a program's stdout, which its children may keep open. Standard library only."""

import io
import os
import select
import subprocess
import sys
from collections.abc import Buffer

# Also the time that a filter such as `tee` gets to pass on output after the program has exited.
_POLL_INTERVAL_SECONDS = 1


class StdoutReader(io.RawIOBase):
    """The stdout of `process`. It ends when the pipe is closed, or is idle after the exit."""

    def __init__(self, process: subprocess.Popen[bytes]):
        assert process.stdout
        self._process = process
        self._descriptor = process.stdout.fileno()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        return os.readinto(self._descriptor, buffer) if self._wait_for_output() else 0

    def _wait_for_output(self) -> bool:
        if sys.platform == "win32":  # `select` takes only sockets there.
            return True
        while True:
            has_exited = self._process.poll() is not None
            if select.select([self._descriptor], [], [], _POLL_INTERVAL_SECONDS)[0]:
                return True
            if has_exited:
                return False
