"""Measure how much smaller `pdfprobe reduce` makes real files, and how long it takes.

    python benchmarks/reduce_ratio.py CORPUS [--files 10] [-- OPTIONS FOR REDUCE]

The files over 100 KB are taken in the order of their SHA-256, which avoids selection bias, until
enough have had a finding. A file that has a finding and cannot be reduced counts as 1x.
"""

import argparse
import hashlib
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from inputs import find_pdfs
from timing import PDFPROBE_COMMAND

MIN_FILE_BYTES = 100_000
USAGE_ERROR_CODE = 2
NO_FINDING_MESSAGE = "has a failing finding"


class Reduction(NamedTuple):
    ratio: float
    description: str


def find_large_pdfs(corpus: Path) -> list[Path]:
    """Return the distinct files over `MIN_FILE_BYTES`, in the order of their hashes."""
    path_by_hash = {
        hashlib.sha256(path.read_bytes()).digest(): path
        for path in find_pdfs([corpus])
        if path.stat().st_size > MIN_FILE_BYTES
    }
    return [path for _, path in sorted(path_by_hash.items())]


def reduce_file(path: Path, options: list[str]) -> Reduction | None:
    """Run `reduce` on `path`. Return None if the file has no finding."""
    with tempfile.TemporaryDirectory() as directory:
        command = *PDFPROBE_COMMAND, "reduce", path, "-o", Path(directory, "small.pdf")
        process = subprocess.run(
            [*command, "--no-cache", "--format", "json", *options], capture_output=True, text=True
        )
    if NO_FINDING_MESSAGE in process.stderr:
        return None
    if process.returncode == USAGE_ERROR_CODE:
        sys.exit(process.stderr)
    if process.returncode:
        return Reduction(1, process.stderr.strip())
    result = json.loads(process.stdout)
    return Reduction(result["input"]["bytes"] / result["output"]["bytes"], describe_result(result))


def describe_result(result: dict[str, Any]) -> str:
    notes = [
        f"{result['domain']} {result['after']['kind']}",
        f"{result['output']['bytes']} bytes",
        f"{result['trials']} trials",
    ]
    if not result["finished"]:
        notes.append("timed out")
    if not result["script"]["checked"]:
        notes.append("script unchecked")
    if not result["script"]["standalone"]:
        notes.append("script needs pdfprobe")
    return ", ".join(notes)


def get_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--files", type=int, default=10)
    parser.add_argument("options", nargs="*")
    arguments = parser.parse_intermixed_args()
    ratios, durations = [], []
    for path in find_large_pdfs(arguments.corpus):
        cpu_start, wall_start = get_child_cpu_seconds(), time.perf_counter()
        reduction = reduce_file(path, arguments.options)
        if reduction is None:
            continue
        wall_seconds = time.perf_counter() - wall_start
        cpu_seconds = get_child_cpu_seconds() - cpu_start
        ratios.append(reduction.ratio)
        durations.append(wall_seconds)
        print(
            f"{reduction.ratio:7.1f}x {wall_seconds:5.1f} s {cpu_seconds:5.1f} CPU s  "
            f"{path.name}: {reduction.description}"
        )
        if len(ratios) == arguments.files:
            break
    print(
        f"median of {len(ratios)}: {statistics.median(ratios):.1f}x smaller; "
        f"the slowest took {max(durations):.1f} s"
    )


if __name__ == "__main__":
    main()
