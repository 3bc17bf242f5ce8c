"""Make 1,000 API calls in one process, and print its memory, descriptors and processes.

    python benchmarks/call_soak.py [CALL_COUNT]

At the end, the last calls are repeated in new processes, whose reports must be the same.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from documents import generate_invoice
from timing import PDFPROBE_COMMAND

import pdfprobe

_SAMPLE_COUNT = 5
_CALLS_PER_COMPARE = 10
_MIB = 1 << 20


def describe_process_tree() -> str:
    process = psutil.Process()
    children = process.children(recursive=True)
    child_descriptor_count = sum(child.num_fds() for child in children)
    child_memory = sum(child.memory_info().rss for child in children)
    return (
        f"{process.memory_info().rss / _MIB:.1f} MiB, {process.num_fds()} descriptors, "
        f"{process.num_threads()} threads; {len(children)} processes with "
        f"{child_memory / _MIB:.0f} MiB and {child_descriptor_count} descriptors"
    )


def check_cold_report(warm_report: pdfprobe.Report | pdfprobe.Sweep, *arguments: object) -> None:
    command = [*PDFPROBE_COMMAND, *map(str, arguments), "--no-cache", "--format", "json"]
    cold_json = subprocess.run(command, capture_output=True, check=False, text=True).stdout
    is_same = json.loads(cold_json) == json.loads(warm_report.to_json())
    print(f"{arguments[0]}: a cold call gives {'the same' if is_same else 'ANOTHER'} report")


def main() -> None:
    call_count = int(sys.argv[1]) if sys.argv[1:] else 1000
    with tempfile.TemporaryDirectory() as directory:
        os.environ["PDFPROBE_CACHE_DIR"] = str(Path(directory, "cache"))
        path_a, path_b = Path(directory, "a.pdf"), Path(directory, "b.pdf")
        for index in range(1, call_count + 1):
            path_a.write_bytes(generate_invoice(index))
            # Every other pair differs.
            path_b.write_bytes(generate_invoice(index + index % 2))
            if index % _CALLS_PER_COMPARE == 0:
                pdfprobe.compare(path_a)
            else:
                pdfprobe.pair(path_a, path_b)
            if index % (call_count // _SAMPLE_COUNT) == 0:
                print(f"after {index} calls: {describe_process_tree()}", flush=True)
        path_b.write_bytes(generate_invoice(0))
        check_cold_report(pdfprobe.pair(path_a, path_b, cache=False), "pair", path_a, path_b)
        check_cold_report(pdfprobe.compare(path_a, cache=False), "compare", path_a)


if __name__ == "__main__":
    main()
