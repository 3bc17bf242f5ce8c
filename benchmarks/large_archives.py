"""Measures `history` on a year of archives, and `query` on 10,000 and 100,000 documents.

Usage: python benchmarks/large_archives.py ARCHIVE OUTPUT_DIRECTORY

The inputs are copies of the records in ARCHIVE, which should be a sweep with a baseline.
"""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from copy import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pdfprobe.core.model.report import Report
from pdfprobe.results.archive.chain import make_archive_link
from pdfprobe.results.archive.load import open_archive
from pdfprobe.results.archive.staging import stage_directory
from pdfprobe.results.archive.write import write_archive
from pdfprobe.results.run_results import RunResults

# A child inherits the peak memory of its parent, so a small process starts the command.
MEASURE_SCRIPT = """
import resource, subprocess, sys
command = [sys.executable, "-m", "pdfprobe", *sys.argv[1:]]
subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(*sys.argv[1:], f": {usage.ru_utime + usage.ru_stime:.1f} CPU s, {usage.ru_maxrss >> 10} MiB")
"""


def store_results(path: Path, results: RunResults) -> None:
    results = replace(results, iter_evidence=lambda: iter(()))
    with stage_directory(path, ()) as staging:
        write_archive(staging, results, lambda *_: (), None)


def store_nights(directory: Path, results: RunResults, night_count: int) -> None:
    previous = None
    for day in range(night_count):
        started = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(days=day)
        path = directory / str(started.date())
        link = previous and make_archive_link(previous, path)
        run = replace(results.run, started=started.isoformat(), previous=link)
        store_results(path, replace(results, run=run, iter_reports=lambda: iter(())))
        previous = path


def store_copies(path: Path, results: RunResults, document_count: int) -> None:
    reports = list(results.iter_reports())
    copies = range(document_count // len(reports))

    def multiply_names(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(f"{index:06}/{name}" for index in copies for name in names)

    def iter_reports() -> Iterator[Report]:
        for index in copies:
            for report in reports:
                name = f"{index:06}/{report.input.name}"
                yield replace(report, input=replace(report.input, name=name))

    clusters = tuple(
        replace(
            cluster,
            documents=multiply_names(cluster.documents),
            new=cluster.new and multiply_names(cluster.new),
        )
        for cluster in results.sweep.clusters
    )
    sweep = replace(results.sweep, clusters=clusters)
    store_results(path, replace(results, sweep=sweep, iter_reports=iter_reports))


def measure_command(*arguments: str | os.PathLike[str]) -> None:
    subprocess.run([sys.executable, "-c", MEASURE_SCRIPT, *arguments], check=True)


def main() -> None:
    archive, directory = map(Path, sys.argv[1:])
    results = open_archive(archive)
    store_nights(directory / "year", results, 365)
    measure_command("history", directory / "year", "--format", "html")
    for document_count in 10_000, 100_000:
        store_copies(directory / str(document_count), results, document_count)
        measure_command("query", directory / str(document_count), "--new")


if __name__ == "__main__":
    main()
