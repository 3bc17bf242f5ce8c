"""Lists and kills descendant processes, so that none outlives its run."""

import contextlib
import os
import signal
import sys
from collections.abc import Collection

_PR_SET_CHILD_SUBREAPER = 36

if sys.platform == "linux":
    import ctypes

    _prctl = ctypes.CDLL(None).prctl


def become_subreaper() -> None:
    """Make orphaned descendants, such as daemons, children of this process. Linux only."""
    if sys.platform == "linux":
        _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def list_child_pids(pid: int | None = None) -> set[int]:
    """Return the children of the main thread of `pid`, by default of this process.

    The set is empty on a system without /proc.
    """
    path = f"/proc/{pid or 'self'}/task/{pid or os.getpid()}/children"
    try:
        with open(path, "rb", buffering=0) as file:
            return set(map(int, file.read().split()))
    except OSError:
        return set()


def kill_process_group(leader_pid: int) -> None:
    """Kill the process group of `leader_pid`, or only that process where there are no groups."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(leader_pid, signal.SIGKILL)
        else:
            os.kill(leader_pid, signal.SIGTERM)


def kill_descendants(excluded_pids: Collection[int] = ()) -> None:
    """Kill and reap every child that is not in `excluded_pids`, and its descendants."""
    # A subreaper inherits the children of each process that it kills.
    while orphan_pids := list_child_pids().difference(excluded_pids):
        for pid in orphan_pids:
            # Another thread may reap it first.
            with contextlib.suppress(ProcessLookupError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def open_signal_pipe(*signal_numbers: int) -> int:
    """Return a file descriptor that becomes readable when one of the signals arrives."""
    read_fd, write_fd = os.pipe()
    os.set_blocking(write_fd, False)
    signal.set_wakeup_fd(write_fd, warn_on_full_buffer=False)
    for signal_number in signal_numbers:
        signal.signal(signal_number, lambda *_: None)
    return read_fd
