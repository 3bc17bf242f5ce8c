"""Timing of whole commands, for the benchmarks in this directory."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import IO, NamedTuple

PDFPROBE_COMMAND = sys.executable, "-P", "-m", "pdfprobe"
_KIB_PER_MIB = 1024

type Command = Sequence[object]


class Measurement(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_memory_mib: float
    """The peak of the largest process."""


def measure_command(
    command: Command,
    *,
    expected_codes: Collection[int] = (0, 1),
    cwd: Path | None = None,
    stdout: IO[bytes] | int = subprocess.DEVNULL,
) -> Measurement:
    """Run and measure `command`. Exit if it fails, since a failure would look like a speed-up."""
    with tempfile.TemporaryFile() as stderr_file:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=stdout, stderr=stderr_file, cwd=cwd
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        stderr_file.seek(0)
        stderr = stderr_file.read().decode(errors="replace")
    if process.returncode not in expected_codes or "Traceback" in stderr:
        raise SystemExit(
            f"{command} exited with code {process.returncode}: "
            f"expected one of {list(expected_codes)} and no traceback\n{stderr}"
        )
    return Measurement(
        wall_seconds=wall_seconds,
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        peak_memory_mib=usage.ru_maxrss / _KIB_PER_MIB,
    )


def measure_pdfprobe(*arguments: object) -> Measurement:
    return measure_command([*PDFPROBE_COMMAND, *arguments])


def get_directory_bytes(directory: Path) -> int:
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())


def measure_interleaved(
    *benchmarks: Callable[[], Measurement], round_count: int
) -> list[Measurement]:
    """Return each benchmark's medians. They alternate, so that load affects all equally."""
    rounds = [[benchmark() for benchmark in benchmarks] for _ in range(round_count)]
    return [Measurement(*compute_column_medians(samples)) for samples in zip(*rounds, strict=True)]


def compute_column_medians(rows: Iterable[Sequence[float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rows, strict=True)]
