"""Print the speed ratios of the manual, each measured side by side with its baseline.

    python benchmarks/speed.py DIRECTORY... [--only SUITE] [--release PYTHON] [--peer PROGRAM]

PYTHON has an earlier release of pdfprobe, and the same engines. Run it on an idle machine, from an
install that is not editable and has the `dev` extra. It installs another release of pypdfium2.
"""

import argparse
import contextlib
import itertools
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from documents import write_corpus
from inputs import find_pdfs
from pair_speed import PAIR_DOCUMENT_NAME, measure_pair_and_peer
from timing import (
    Measurement,
    get_directory_bytes,
    measure_command,
    measure_interleaved,
    measure_pdfprobe,
)
from warm_calls import measure_call_seconds, measure_snapshot_and_plain_seconds

type Row = tuple[str, str]
"""A title, and the result to print beside it."""


def measure_successful(*command: object) -> Measurement:
    return measure_command(command, expected_codes=[0])


def format_speedup(candidate: Measurement, baseline: Measurement) -> str:
    speedup = baseline.wall_seconds / candidate.wall_seconds
    return f"{speedup:.2f}x  ({candidate.wall_seconds:.2f} s against {baseline.wall_seconds:.2f} s)"


def benchmark_sweep(arguments: argparse.Namespace) -> Iterator[Row]:
    corpus_arguments = *arguments.directories, "--max-pages", 5
    measure_sweep = partial(measure_pdfprobe, "sweep", *corpus_arguments)
    plain = measure_successful(sys.executable, arguments.plain, *corpus_arguments)
    first = measure_sweep("--out", "first")
    yield "first sweep, against the plain loop", format_speedup(first, plain)

    engine_seconds = json.loads(Path("first/run.json").read_bytes())["work"]["engine_seconds"]
    overhead = 1 - engine_seconds / first.cpu_seconds
    yield "CPU time outside the adapters", f"{overhead:.0%} of {first.cpu_seconds:.0f} s"

    document_count = json.loads(Path("first/sweep.json").read_bytes())["documents"]
    cost_per_document = (
        f"{first.cpu_seconds / document_count:.2f} s of CPU, "
        f"{get_directory_bytes(Path('first')) / 1000 / document_count:.0f} kB of archive, "
        f"{get_directory_bytes(Path('cache')) / 1000 / document_count:.0f} kB of cache"
    )
    yield f"each of the {document_count} documents", cost_per_document

    archive_names = (f"cached-{index}" for index in itertools.count())
    [cached] = measure_interleaved(
        lambda: measure_sweep("--recheck", 0, "--out", next(archive_names)), round_count=5
    )
    yield "unchanged sweep, against the first", format_speedup(cached, first)

    pdfium_spec = f"pdfium=pdfium=={arguments.pdfium}"
    # This run installs the release, which must not count as part of the sweep.
    measure_pdfprobe("compare", "builtin:agree-plain-text.pdf", "-e", pdfium_spec)
    engine_options = "-e", pdfium_spec, "-e", "pdfplumber", "-e", "pymupdf", "-e", "pypdf"
    upgraded = measure_sweep(*engine_options, "--recheck", 0, "--out", "upgraded")
    yield f"with pypdfium2 {arguments.pdfium}, against the first", format_speedup(upgraded, first)


def benchmark_startup(arguments: argparse.Namespace) -> Iterator[Row]:
    directory = write_corpus(Path("single-page"))
    comparison, plain = measure_interleaved(
        partial(measure_pdfprobe, "compare", directory / "0.pdf", "--no-cache"),
        partial(measure_successful, sys.executable, arguments.plain, directory),
        round_count=7,
    )
    yield "compare of one page, against the plain loop", format_speedup(comparison, plain)

    help_command, click_import = measure_interleaved(
        partial(measure_successful, Path(sys.executable).with_name("pdfprobe"), "--help"),
        partial(measure_successful, sys.executable, "-c", "import click"),
        round_count=21,
    )
    ratio = help_command.wall_seconds / click_import.wall_seconds
    yield "--help, in multiples of `import click`", f"{ratio:.2f}"


def benchmark_pair(arguments: argparse.Namespace) -> Iterator[Row]:
    paths = [path for path in find_pdfs(arguments.directories) if path.name == PAIR_DOCUMENT_NAME]
    if not paths or not shutil.which(arguments.peer):
        yield "pair", f"not measured: it needs {PAIR_DOCUMENT_NAME} and {arguments.peer}"
        return
    pair, peer = measure_pair_and_peer(paths[0], arguments.peer, round_count=5)
    yield "pair, against diff-pdf-visually", format_speedup(pair, peer)


def benchmark_warm_calls(arguments: argparse.Namespace) -> Iterator[Row]:
    snapshot_seconds, plain_seconds = measure_snapshot_and_plain_seconds(round_count=5)
    ratio = snapshot_seconds / plain_seconds
    yield (
        "30 snapshot tests, in multiples of 30 PyMuPDF tests",
        f"{ratio:.1f}  ({snapshot_seconds:.2f} s against {plain_seconds:.2f} s)",
    )
    if not arguments.release:
        yield "calls in a loop", "not measured: it needs --release"
        return
    for function_name in "pair", "compare":
        seconds = measure_call_seconds(sys.executable, function_name)
        release_seconds = measure_call_seconds(arguments.release, function_name)
        yield (
            f"{function_name} in a loop, against the release",
            f"{release_seconds / seconds:.2f}x  ({seconds:.3f} s against {release_seconds:.3f} s)",
        )


def benchmark_renderer(arguments: argparse.Namespace) -> Iterator[Row]:
    if not arguments.release:
        yield "renderer sweep", "not measured: it needs --release"
        return
    options = ["-d", "renderer", "-e", "pdfium", "-e", "pymupdf", "--max-pages", "5", "--no-cache"]
    sweep_arguments = "sweep", *arguments.directories, *options
    current, release = measure_interleaved(
        partial(measure_pdfprobe, *sweep_arguments),
        partial(measure_command, [arguments.release, "-P", "-m", "pdfprobe", *sweep_arguments]),
        round_count=1,
    )
    yield "renderer sweep, against the release", format_speedup(current, release)


SUITES = {
    "sweep": benchmark_sweep,
    "startup": benchmark_startup,
    "pair": benchmark_pair,
    "warm": benchmark_warm_calls,
    "renderer": benchmark_renderer,
}


def parse_absolute_path(text: str) -> Path:
    return Path(text).absolute()


def main() -> None:
    plain_loop = Path(__file__).with_name("plain_loop.py")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="+", type=parse_absolute_path)
    parser.add_argument("--only", action="append", choices=SUITES)
    parser.add_argument("--plain", type=parse_absolute_path, default=plain_loop)
    parser.add_argument("--release", type=parse_absolute_path)
    parser.add_argument("--peer", default="diff-pdf-visually")
    parser.add_argument("--pdfium", default="5.14.0", help="a release other than the installed one")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        os.environ["PDFPROBE_CACHE_DIR"] = str(Path(directory, "cache"))
        for name in arguments.only or SUITES:
            for title, result in SUITES[name](arguments):
                print(f"{title:66}{result}", flush=True)


if __name__ == "__main__":
    main()
