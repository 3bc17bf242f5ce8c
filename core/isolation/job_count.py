"""Chooses the default number of concurrent runs."""

import math
import os
from pathlib import Path


def get_default_job_count(max_memory: int) -> int:
    """Return the number of usable cores, or fewer if memory holds fewer runs of `max_memory`."""
    limits = [os.process_cpu_count() or 1]
    cpu_quota = _read_tokens("/sys/fs/cgroup/cpu.max")
    if cpu_quota and cpu_quota[0].isdigit():
        limits.append(math.ceil(int(cpu_quota[0]) / int(cpu_quota[1])))
    memory_quota = _read_tokens("/sys/fs/cgroup/memory.max")
    if memory_quota and memory_quota[0].isdigit():
        limits.append(int(memory_quota[0]) // max_memory)
    memory_info = _read_tokens("/proc/meminfo")
    if "MemAvailable:" in memory_info:
        available_kib = int(memory_info[memory_info.index("MemAvailable:") + 1])
        limits.append(available_kib * 1024 // max_memory)
    return max(1, min(limits))


def _read_tokens(path: str) -> list[str]:
    try:
        return Path(path).read_text().split()
    except OSError:
        return []
