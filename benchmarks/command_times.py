"""Time each command, domain and API call on a small and a large input, and check the growth.

    python benchmarks/command_times.py [--only commands|growth]

Run it on an idle machine. It installs two releases of pypdf. The domains `signature` and
`conformance` are timed if an engine for them is installed.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from documents import generate_images, generate_letter, generate_tables, write_corpus
from large_archives import store_nights
from timing import PDFPROBE_COMMAND, Command, Measurement, measure_command, measure_pdfprobe

from pdfprobe.core.plugins.registry import Registry
from pdfprobe.results.archive.load import open_archive

# Pages per file and documents per corpus, and then the number of records.
INPUT_SIZES = {"small": (1, 10), "large": (20, 95_010)}
COMMAND_LINES = (
    "engines list",
    "engines new example",
    "engines check pypdf",
    "schema differential",
    "selftest",
    "cache info",
    "generate agree-plain-text.pdf",
    "show a.pdf -e pdfium -d text",
    "compare a.pdf --no-cache",
    "compare a.pdf --no-cache -d graph",
    "compare a.pdf --no-cache -d visibility",
    "compare tables.pdf --no-cache -d tables",
    "compare images.pdf --no-cache -d images",
    "pair a.pdf b.pdf --no-cache",
    "extract corpus -e pdfium --out expected",
    "sweep corpus --no-cache -d text --expected expected",
    "sweep corpus --no-cache --out nights/1 --sign-key key",
    "report nights/1",
    "report nights/1 --format junit",
    "query nights/1",
    "history nights",
    "audit nights/1 --corpus corpus",
    "accept nights/1 --baseline baseline.json",
    "replay nights/1 corpus",
    "diff pypdf==6.15.0 pypdf corpus --no-cache",
    "diff pypdf==6.15.0 pypdf corpus --no-cache --fail-on regression",
    "bisect pypdf==6.15.0 pypdf==6.16.0 corpus --no-cache",
    "reduce a.pdf -o reduced.pdf -e pdfium -e pymupdf -d text --exact",
    "records a.ndjson a.ndjson",
)
ENGINE_BY_VALIDATOR_DOMAIN = {"signature": "pyhanko", "conformance": "verapdf"}
API_CALLS = (
    "probe('pdfium', 'text', 'a.pdf')",
    "compare('a.pdf', cache=False)",
    "compare('tables.pdf', domains=['tables'], cache=False)",
    "pair('a.pdf', 'b.pdf', cache=False)",
    "sweep('corpus', cache=False)",
    "sweep('corpus', domains=['text'], expected='expected', cache=False)",
    "load_archive('nights/1')",
    "replay('nights/1', 'corpus')",
    "diff('pypdf==6.15.0', 'pypdf', 'corpus', cache=False)",
    "records('a.ndjson', 'a.ndjson')",
    "compare_probes('a.pdf', ['text'], *[lambda *_: 'same'] * 2)",
    "compare_once('a.pdf', ['text'], *[lambda *_: 'same'] * 2)",
)
GROWTH_COUNTS = 10, 100

type Row = tuple[str, str]


def write_command_inputs(directory: Path, size: int, record_count: int) -> None:
    """Write the files that `COMMAND_LINES` and `API_CALLS` name."""
    write_corpus(directory / "corpus", document_count=size)
    (directory / "a.pdf").write_bytes(generate_letter(1, size))
    (directory / "b.pdf").write_bytes(generate_letter(2, size))
    (directory / "tables.pdf").write_bytes(generate_tables(1, size))
    (directory / "images.pdf").write_bytes(generate_images(1, size))
    subprocess.run(
        ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", directory / "key"], check=True
    )
    with (directory / "a.ndjson").open("w") as file:
        for index in range(record_count):
            record = {"topic": "row", "log_time": str(index), "data": {"total": index}}
            print(json.dumps(record), file=file)


def benchmark_commands() -> Iterator[Row]:
    for name, (size, record_count) in INPUT_SIZES.items():
        write_command_inputs(Path(name), size, record_count)
    # This run installs both releases, which must not count as part of `diff` or `bisect`.
    measure_pdfprobe("diff", "pypdf==6.15.0", "pypdf==6.16.0", "small/a.pdf")

    lines = list(COMMAND_LINES)
    for domain, engine in ENGINE_BY_VALIDATOR_DOMAIN.items():
        if engine in Registry().engines:
            lines.append(f"sweep corpus --no-cache -d {domain} -e {engine}")
    commands: dict[str, Command] = {line: [*PDFPROBE_COMMAND, *line.split()] for line in lines}
    for call in API_CALLS:
        commands[call] = [sys.executable, "-c", f"import pdfprobe; pdfprobe.{call}"]
    for title, command in commands.items():
        measurements = (measure_command(command, cwd=Path(name)) for name in INPUT_SIZES)
        yield title, "  ".join(f"{item.wall_seconds:6.2f} s" for item in measurements)


def benchmark_growth() -> Iterator[Row]:
    corpora = [
        write_corpus(Path(f"{count}-documents"), document_count=count) for count in GROWTH_COUNTS
    ]
    measurements = [
        measure_pdfprobe("sweep", corpus, "--no-cache", "--out", f"{corpus}-archive")
        for corpus in corpora
    ]
    yield "10x the documents", format_growth(*measurements)

    for unit, generate_document, domains in (
        ("pages", generate_letter, ()),
        ("pages, for hidden text", generate_letter, ("-d", "visibility")),
        ("tables", generate_tables, ("-d", "tables")),
        ("images", generate_images, ("-d", "images")),
    ):
        measurements = []
        for count in GROWTH_COUNTS:
            directory = Path(f"{count} {unit}")
            write_corpus(directory, page_count=count, generate_document=generate_document)
            measurements.append(measure_pdfprobe("sweep", directory, "--no-cache", *domains))
        yield f"10x the {unit}", format_growth(*measurements)

    results = open_archive(Path(f"{corpora[0]}-archive"))
    measurements = []
    for night_count in 36, 360:
        directory = Path(f"{night_count}-nights")
        store_nights(directory, results, night_count)
        measurements.append(measure_pdfprobe("history", directory, "--format", "html"))
    yield "10x the nights", format_growth(*measurements)


def format_growth(small: Measurement, large: Measurement) -> str:
    time_ratio = large.wall_seconds / small.wall_seconds
    memory_ratio = large.peak_memory_mib / small.peak_memory_mib
    return f"{time_ratio:.1f}x the time, {memory_ratio:.2f}x the memory"


SUITES = {"commands": benchmark_commands, "growth": benchmark_growth}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=SUITES)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        os.environ["PDFPROBE_CACHE_DIR"] = str(Path(directory, "cache"))
        for name in arguments.only or SUITES:
            for title, result in SUITES[name]():
                print(f"{title:72}{result}", flush=True)


if __name__ == "__main__":
    main()
