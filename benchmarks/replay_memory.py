"""Measure the peak memory of `replay` against the size of its archive.

    python benchmarks/replay_memory.py DOCUMENT.pdf [RECORDS]

The document's record is repeated under other names. Half of the copies have a file, which is
probed once for all of them; the other half have unique hashes, and are missing.
"""

import argparse
import hashlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from timing import PDFPROBE_COMMAND, Measurement, measure_command

SCALE_FACTOR = 10
ARCHIVE_DIRECTORY, CORPUS_DIRECTORY = "archive", "corpus"
RECORDS_PATH = Path(ARCHIVE_DIRECTORY, "documents.ndjson")


def write_replicas(directory: Path, record: dict[str, Any], document: Path, count: int) -> None:
    """Replace the archive's records by `count` copies of `record`, and the corpus by links."""
    corpus_directory = directory / CORPUS_DIRECTORY
    shutil.rmtree(corpus_directory, ignore_errors=True)
    corpus_directory.mkdir()
    with (directory / RECORDS_PATH).open("w") as file:
        for index in range(count):
            name = f"{index:07}.pdf"
            input_fields = record["input"] | {"name": name}
            if index % 2:
                input_fields["sha256"] = hashlib.sha256(str(index).encode()).hexdigest()
            else:
                (corpus_directory / name).symlink_to(document)
            print(json.dumps(record | {"input": input_fields}), file=file)


def measure_replay(directory: Path, record_count: int) -> Measurement:
    """Replay the archive, and check that half of its records matched."""
    command = [*PDFPROBE_COMMAND, "replay", ARCHIVE_DIRECTORY, CORPUS_DIRECTORY, "--format", "json"]
    with tempfile.TemporaryFile() as output:
        measurement = measure_command(command, cwd=directory, stdout=output)
        output.seek(0)
        summary = json.load(output)
    assert (summary["documents"], summary["matched"]) == (record_count, record_count // 2)
    return measurement


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("document", type=Path)
    parser.add_argument("records", nargs="?", type=int, default=100_000)
    arguments = parser.parse_args()
    document = arguments.document.resolve()
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        archive_directory = directory / ARCHIVE_DIRECTORY
        measure_command([*PDFPROBE_COMMAND, "sweep", document, "--out", archive_directory])
        record = json.loads((directory / RECORDS_PATH).read_bytes())
        for count in arguments.records // SCALE_FACTOR, arguments.records:
            write_replicas(directory, record, document, count)
            records_mib = (directory / RECORDS_PATH).stat().st_size >> 20
            measurement = measure_replay(directory, count)
            print(
                f"{count:,} records, {records_mib:,} MiB: "
                f"peak {measurement.peak_memory_mib:.0f} MiB, "
                f"{measurement.cpu_seconds:.1f} CPU seconds"
            )


if __name__ == "__main__":
    main()
