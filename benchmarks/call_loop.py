"""Call `pair` or `compare` on each directory of two PDFs, and print the seconds per call.

    python benchmarks/call_loop.py pair|compare DIRECTORY

It uses only the public API, so that it also runs on an earlier release.
"""

import sys
import time
from pathlib import Path

import pdfprobe


def main() -> None:
    function_name, directory = sys.argv[1:]
    case_directories = sorted(Path(directory).iterdir())
    start_time = time.perf_counter()
    for case_directory in case_directories:
        if function_name == "pair":
            report = pdfprobe.pair(case_directory / "a.pdf", case_directory / "b.pdf")
        else:
            report = pdfprobe.compare(case_directory / "a.pdf")
        assert report.equal, case_directory
    print((time.perf_counter() - start_time) / len(case_directories))


if __name__ == "__main__":
    main()
