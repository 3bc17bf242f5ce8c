"""Helpers that find a command's descendant processes, even detached ones, and wait for them."""

import contextlib
import time
from pathlib import Path

_POLL_INTERVAL_SECONDS = 0.02


def find_marked_processes(marker):
    """Return the PIDs of the live processes whose environment contains `marker`."""
    pids = []
    for process_directory in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if marker.encode() in (process_directory / "environ").read_bytes():
                pids.append(int(process_directory.name))
    return pids


def wait_until(condition, seconds=60):
    """Poll `condition` until it is true, and fail after a timeout of `seconds`."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"the condition was still false after {seconds} s"
        time.sleep(_POLL_INTERVAL_SECONDS)
