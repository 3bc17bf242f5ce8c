"""One process of a program that implements the JSON Lines protocol. Standard library only.

The text of each exception here is part of a failure's signature.
"""

import contextlib
import io
import signal
import subprocess
from collections.abc import Iterator, Sequence
from typing import IO

from pdfprobe.engines.external.memory import ProgramMemoryLimit
from pdfprobe.engines.external.protocol import Hello, read_hello
from pdfprobe.engines.external.stdout_reader import StdoutReader

_MAX_HELLO_BYTES = 1 << 16
_PIPE_BUFFER_BYTES = 1 << 20


class ProgramError(Exception):
    """The program could not be started, or reported an error."""


class ProgramProcess:
    """A running program. Its owner calls `stop_process`, unless it keeps a resident one."""

    def __init__(
        self,
        command: Sequence[str],
        working_directory: str | None,
        *,
        stdin: int,
        stderr: IO[bytes] | None,
    ):
        self.hello: Hello | None = None
        self._memory_limit = ProgramMemoryLimit()
        try:
            with self._memory_limit.suspend_rlimit():
                self._process = subprocess.Popen(
                    command,
                    cwd=working_directory,
                    stdin=stdin,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                )
        except OSError as error:
            raise ProgramError(f"cannot start {command[0]!r}: {error.strerror}") from None
        self._stdout = io.BufferedReader(StdoutReader(self._process), _PIPE_BUFFER_BYTES)

    @property
    def exit_code(self) -> int | None:
        """None while the program runs."""
        return self._process.poll()

    def monitor_memory(self) -> contextlib.AbstractContextManager[None]:
        """Return a context that kills the program at the memory limit, and raises MemoryError."""
        return self._memory_limit.monitor_usage(self._process.pid)

    def receive_hello(self) -> None:
        """Set `hello`, unless the program exits without writing a line."""
        line = next(self.iter_lines(max_bytes=_MAX_HELLO_BYTES), None)
        self._memory_limit.restore_rlimit(self._process.pid)
        self.hello = read_hello(line) if line else None

    def send_request(self, line: bytes, *, is_last: bool) -> None:
        """Write `line` to the program's stdin, and close that if `is_last`."""
        stdin = self._process.stdin
        assert stdin
        # A program may decline, or die, without reading the request.
        with contextlib.suppress(BrokenPipeError), stdin if is_last else contextlib.nullcontext():
            stdin.write(line)
            stdin.flush()

    def iter_lines(self, max_bytes: int = -1) -> Iterator[bytes]:
        """Yield the non-blank lines of stdout, except a last line that a crash has truncated."""
        while line := self._stdout.readline(max_bytes):
            is_complete = (
                line.endswith(b"\n") or len(line) == max_bytes or self._process.wait() == 0
            )
            if is_complete and not line.isspace():
                yield line

    def wait_and_describe_exit(self) -> str:
        exit_code = self._process.wait()
        if exit_code >= 0:
            return f"exited with code {exit_code}"
        return f"was killed by signal {-exit_code} ({signal.strsignal(-exit_code)})"

    def stop_process(self) -> None:
        """Kill the program, close its pipes, and wait for its exit."""
        with contextlib.suppress(BrokenPipeError), self._process, self._stdout:
            self._process.kill()
