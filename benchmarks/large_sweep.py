"""Sweep many distinct documents locally and on two Dask workers, and print what that costs.

    python benchmarks/large_sweep.py CORPUS OUTPUT_DIRECTORY [--count 20000] [-- SWEEP_OPTION...]

Each document is one page of a PDF in CORPUS, with a line of its own stamped on it.
"""

import argparse
import json
import os
from itertools import cycle, islice
from pathlib import Path

import pymupdf
from distributed import LocalCluster
from inputs import find_pdfs
from timing import Measurement, get_directory_bytes, measure_pdfprobe

_MAX_PAGES_PER_SOURCE = 5
_MAX_PAGE_BYTES = 100_000
_DOCUMENTS_PER_DIRECTORY = 1000


def extract_pages(corpus: Path) -> list[bytes]:
    """Return the first pages of each unencrypted PDF, as files of limited size."""
    pages = []
    for path in find_pdfs([corpus]):
        try:
            with pymupdf.open(path) as source:
                for index in range(min(len(source), _MAX_PAGES_PER_SOURCE)):
                    with pymupdf.open() as document:
                        document.insert_pdf(source, from_page=index, to_page=index)
                        pages.append(document.tobytes(garbage=3, deflate=True))
        except RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase:
            continue
    return [page for page in pages if len(page) <= _MAX_PAGE_BYTES]


def write_documents(directory: Path, pages: list[bytes], count: int) -> None:
    for index, page in enumerate(islice(cycle(pages), count)):
        path = directory / str(index // _DOCUMENTS_PER_DIRECTORY) / f"{index}.pdf"
        path.parent.mkdir(parents=True, exist_ok=True)
        with pymupdf.open(stream=page) as document:
            document[0].insert_text((10, 12), f"Copy {index}", fontsize=8)
            document.save(path)


def print_costs(title: str, measurement: Measurement, archive: Path) -> None:
    summary = json.loads((archive / "sweep.json").read_bytes())
    print(
        f"{title}: {summary['documents']} documents in {measurement.wall_seconds:.1f} s, "
        f"{measurement.cpu_seconds:.0f} CPU s, peak {measurement.peak_memory_mib:.0f} MiB, "
        f"archive {get_directory_bytes(archive) / 1e6:.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("sweep_options", nargs="*")
    arguments = parser.parse_args()
    directory = arguments.output_directory
    if not (directory / "pdfs").exists():
        pages = extract_pages(arguments.corpus)
        print(f"{len(pages)} source pages", flush=True)
        write_documents(directory / "pdfs", pages, arguments.count)

    def run_sweep(name: str, *options: object) -> None:
        command = "sweep", directory / "pdfs", *arguments.sweep_options, *options
        print_costs(name, measure_pdfprobe(*command, "--out", directory / name), directory / name)

    os.environ["PDFPROBE_CACHE_DIR"] = str(directory / "cache")
    run_sweep("local")
    print(f"cache: {get_directory_bytes(directory / 'cache') / 1e6:.0f} MB", flush=True)
    run_sweep("unchanged", "--recheck", 0)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:  # type: ignore[no-untyped-call]
        run_sweep("dask", "--scheduler", cluster.scheduler_address, "--no-cache")
    reports = [(directory / name / "documents.ndjson").read_bytes() for name in ("local", "dask")]
    print(
        "the two first sweeps wrote", "the same" if len(set(reports)) == 1 else "OTHER", "reports"
    )


if __name__ == "__main__":
    main()
