"""Times a `conformance` sweep with two repeats against one veraPDF batch.

Usage: python benchmarks/conformance_speed.py DIRECTORY

DIRECTORY holds PDF/A or PDF/UA files. They are copied until there are 300 distinct files.
"""

import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from timing import PDFPROBE_COMMAND, measure_command

_DOCUMENT_COUNT = 300
_NON_ASCII_BYTE_COUNT = 128


def write_distinct_copies(sources: list[Path], directory: Path) -> None:
    """Vary one byte of the binary comment after the header, which changes no offset or verdict."""
    for index, source in enumerate(islice(cycle(sources), _DOCUMENT_COUNT)):
        data = bytearray(source.read_bytes())
        copy_index = index // len(sources)
        data[data.index(b"%", 1) + 1] = _NON_ASCII_BYTE_COUNT + copy_index % _NON_ASCII_BYTE_COUNT
        (directory / f"{copy_index}-{source.name}").write_bytes(data)


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        write_distinct_copies(sorted(Path(sys.argv[1]).glob("*.pdf")), Path(directory))
        batch = measure_command(["verapdf", "--format", "text", directory])
        options = "-d", "conformance", "--repeats", 2, "--no-cache"
        sweep = measure_command([*PDFPROBE_COMMAND, "sweep", directory, *options])
    for name, measurement in ("veraPDF batch", batch), ("pdfprobe sweep", sweep):
        print(f"{name}: {measurement.wall_seconds:.1f} s, {measurement.cpu_seconds:.1f} CPU s")
    wall_ratio = sweep.wall_seconds / batch.wall_seconds
    print(
        f"ratio: {wall_ratio:.2f} in wall time, {sweep.cpu_seconds / batch.cpu_seconds:.2f} in CPU"
    )


if __name__ == "__main__":
    main()
