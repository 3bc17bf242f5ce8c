"""The state of a resident worker: one that serves further runs, to keep a program running.

A worker exits after its run unless the task calls `retain_worker` during that run.
"""

import os
from dataclasses import dataclass

from pdfprobe.core.isolation.worker.process_tree import list_child_pids

# Indices in /proc/PID/stat after the command name: utime, stime, cutime and cstime.
_CPU_TIME_FIELDS = slice(11, 15)
_BYTES_PER_KIB = 1024


@dataclass
class Residency:
    is_worker: bool = False
    """Whether this process is a worker, whose stderr is the log file of its run."""
    is_allowed: bool = False
    """Whether the fork server would send this worker another run."""
    is_requested: bool = False


RESIDENCY = Residency()


def retain_worker() -> None:
    """Keep this worker and its descendants for later runs. Requires `RESIDENCY.is_allowed`."""
    RESIDENCY.is_requested = True


def measure_program_cpu_seconds() -> float:
    """Return the CPU time of a resident worker's running children, which `os.times` omits."""
    if not RESIDENCY.is_requested:
        return 0
    tick_count = sum(
        int(field)
        for status in _read_child_files("stat")
        for field in status.rpartition(b")")[2].split()[_CPU_TIME_FIELDS]
    )
    return tick_count / os.sysconf("SC_CLK_TCK")


def measure_program_peak_memory() -> int:
    """Return the largest peak resident memory among the running children, in bytes."""
    sizes = [
        int(line.split()[1]) * _BYTES_PER_KIB
        for status in _read_child_files("status")
        for line in status.splitlines()
        if line.startswith(b"VmHWM:")
    ]
    return max(sizes, default=0)


def _read_child_files(name: str) -> list[bytes]:
    contents = []
    for pid in list_child_pids():
        try:
            with open(f"/proc/{pid}/{name}", "rb") as file:
                contents.append(file.read())
        except OSError:
            continue
    return contents
