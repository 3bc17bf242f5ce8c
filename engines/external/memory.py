"""Applies a worker's memory limit to what a program uses, not to what its runtime reserves.

The limit is RLIMIT_DATA, which also counts writable memory that is never touched. Node reserves
more than 512 MiB of that at startup. So a program starts without the limit. After its hello the
limit is restored, raised by what the program has reserved, and a thread polls its resident memory
from start to end. Standard library only; the limit is enforced only on Linux.
"""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass

from pdfprobe.core.isolation.worker.process_tree import list_child_pids

_POLL_INTERVAL_SECONDS = 0.02
# Every process has some untouched memory. Below this size, the limit is not raised for it.
_MIN_RESERVATION_BYTES = 32 << 20
_BYTES_PER_KIB = 1024


@dataclass(frozen=True, kw_only=True)
class _MemoryUsage:
    mapped: int
    """The bytes that RLIMIT_DATA counts."""
    resident: int
    """The anonymous bytes that are in RAM."""


class ProgramMemoryLimit:
    """The memory limit of one run of a program: the RLIMIT_DATA of this process, if it has one."""

    def __init__(self) -> None:
        self._max_memory: int | None = None
        self._is_exceeded = False
        if sys.platform == "linux":
            import resource

            soft_limit, _ = resource.getrlimit(resource.RLIMIT_DATA)
            if soft_limit != resource.RLIM_INFINITY:
                self._max_memory = soft_limit

    @contextlib.contextmanager
    def suspend_rlimit(self) -> Iterator[None]:
        """Raise RLIMIT_DATA to the hard limit, which a child started in the block inherits."""
        if self._max_memory is None:
            yield
            return
        _set_soft_limit(os.getpid(), None)
        try:
            yield
        finally:
            _set_soft_limit(os.getpid(), self._max_memory)

    def restore_rlimit(self, root_pid: int) -> None:
        """Give `root_pid` and its descendants the limit, plus what each has reserved so far."""
        if self._max_memory is None:
            return
        for pid, usage in _iter_memory_usage(root_pid):
            reserved_bytes = usage.mapped - usage.resident
            allowance = reserved_bytes if reserved_bytes >= _MIN_RESERVATION_BYTES else 0
            _set_soft_limit(pid, self._max_memory + allowance)
            self._kill_if_over_limit(pid, usage)

    @contextlib.contextmanager
    def monitor_usage(self, root_pid: int) -> Iterator[None]:
        """Kill `root_pid` or a descendant if it exceeds the limit, and then raise MemoryError."""
        if self._max_memory is None:
            yield
            return
        stop_event = threading.Event()

        def poll_usage() -> None:
            while not stop_event.wait(_POLL_INTERVAL_SECONDS):
                for pid, usage in _iter_memory_usage(root_pid):
                    self._kill_if_over_limit(pid, usage)

        thread = threading.Thread(target=poll_usage, daemon=True)
        with self.suspend_rlimit():  # The thread's stack is a reservation too.
            thread.start()
        try:
            yield
        finally:
            stop_event.set()
            thread.join()
            # This replaces the error that reports the kill as a crash.
            if self._is_exceeded:
                raise MemoryError

    def _kill_if_over_limit(self, pid: int, usage: _MemoryUsage) -> None:
        if self._max_memory is not None and usage.resident > self._max_memory:
            self._is_exceeded = True
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)


def _set_soft_limit(pid: int, max_memory: int | None) -> None:
    """Set the RLIMIT_DATA of `pid` to `max_memory`, or to the hard limit if that is lower."""
    assert sys.platform == "linux"
    import resource

    with contextlib.suppress(ProcessLookupError, PermissionError):
        _, hard_limit = resource.prlimit(pid, resource.RLIMIT_DATA)
        soft_limit = hard_limit
        if max_memory is not None and (
            hard_limit == resource.RLIM_INFINITY or max_memory < hard_limit
        ):
            soft_limit = max_memory
        resource.prlimit(pid, resource.RLIMIT_DATA, (soft_limit, hard_limit))


def _iter_memory_usage(root_pid: int) -> Iterator[tuple[int, _MemoryUsage]]:
    """Yield the pid and the usage of `root_pid` and of each descendant that is still running."""
    if usage := _read_memory_usage(root_pid):
        yield root_pid, usage
    for child_pid in list_child_pids(root_pid):
        yield from _iter_memory_usage(child_pid)


def _read_memory_usage(pid: int) -> _MemoryUsage | None:
    try:
        with open(f"/proc/{pid}/status", "rb") as file:
            lines = file.readlines()
    except OSError:
        return None
    sizes = {}
    for line in lines:
        if line.startswith((b"VmData:", b"RssAnon:")):
            key, kibibytes, _ = line.split()
            sizes[key] = int(kibibytes) * _BYTES_PER_KIB
    if len(sizes) < 2:
        return None  # A zombie has no memory.
    return _MemoryUsage(mapped=sizes[b"VmData:"], resident=sizes[b"RssAnon:"])
