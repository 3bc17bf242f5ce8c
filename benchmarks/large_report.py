"""Measure the load time of a report of 100,000 documents, and the memory that writing it takes.

    python benchmarks/large_report.py [PATH...]

Sweeps the PATHs (or the built-in corpus) once, and repeats those real reports, with their evidence,
under new names. Needs Playwright, and `chromium` on PATH. Exits 1 if loading takes two seconds.
"""

import argparse
import resource
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from msgspec.structs import replace
from playwright.sync_api import Browser, CDPSession, sync_playwright
from timing import PDFPROBE_COMMAND, compute_column_medians, measure_command

from pdfprobe.core.model.report import Report
from pdfprobe.reports.views import iter_archive_views
from pdfprobe.results.aggregation import aggregate_reports
from pdfprobe.results.archive.load import open_archive
from pdfprobe.results.archive.staging import StagingDirectory
from pdfprobe.results.formats.evidence import EvidenceLine
from pdfprobe.results.run_results import RunResults

MAX_LOAD_SECONDS = 2
ROUND_COUNT = 3
SCALE_FACTOR = 10
OVERVIEW = "the overview"


class Route(NamedTuple):
    fragment: str
    selector: str
    """An element that exists once the route has been rendered."""


class LoadTime(NamedTuple):
    wall_seconds: float
    browser_cpu_seconds: float


def replicate_results(source: RunResults, document_count: int) -> RunResults:
    """Return results that repeat the reports of `source` under `document_count` new names."""
    source_reports = list(source.iter_reports())
    evidence_by_document = defaultdict(list)
    for line in source.iter_evidence():
        evidence_by_document[line.document].append(line)

    def iter_named_reports() -> Iterator[tuple[str, Report]]:
        for index, report in enumerate(islice(cycle(source_reports), document_count)):
            yield f"{index:07}/{report.input.name}", report

    def iter_reports() -> Iterator[Report]:
        for name, report in iter_named_reports():
            yield replace(report, input=replace(report.input, name=name))

    def iter_evidence() -> Iterator[EvidenceLine]:
        for name, report in iter_named_reports():
            for line in evidence_by_document[report.input.name]:
                yield replace(line, document=name)

    sweep = aggregate_reports(source.sweep, iter_reports(), None)
    return replace(source, sweep=sweep, iter_reports=iter_reports, iter_evidence=iter_evidence)


def write_report(results: RunResults, directory: Path) -> tuple[float, int]:
    """Write the report, and return the CPU seconds and this process's peak memory afterwards."""
    staging_directory = StagingDirectory(directory)
    start = time.process_time()
    for name, content in iter_archive_views(results, directory):
        staging_directory.write(name, content, durable=False)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def get_cpu_seconds_by_pid(session: CDPSession) -> dict[int, float]:
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    return {process["id"]: process["cpuTime"] for process in processes}


def measure_load(
    browser: Browser, session: CDPSession, report_path: Path, route: Route
) -> LoadTime:
    """Open `route` in a new tab, and measure the time until its selector has been painted."""
    page = browser.new_page()
    initial_cpu_seconds = get_cpu_seconds_by_pid(session)
    start = time.perf_counter()
    page.goto(f"{report_path.as_uri()}#/{route.fragment}", wait_until="commit")
    page.wait_for_function("selector => document.querySelector(selector)", arg=route.selector)
    page.evaluate("new Promise(requestAnimationFrame)")
    wall_seconds = time.perf_counter() - start
    cpu_seconds = sum(
        seconds - initial_cpu_seconds.get(pid, 0)
        for pid, seconds in get_cpu_seconds_by_pid(session).items()
    )
    page.close()
    return LoadTime(wall_seconds, cpu_seconds)


def measure_routes(report_path: Path, routes: dict[str, Route]) -> dict[str, LoadTime]:
    """Return each route's median load time."""
    samples: dict[str, list[LoadTime]] = defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        session = browser.new_browser_cdp_session()
        for _ in range(ROUND_COUNT):
            for name, route in routes.items():
                samples[name].append(measure_load(browser, session, report_path, route))
    return {name: LoadTime(*compute_column_medians(samples[name])) for name in routes}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*")
    parser.add_argument("--documents", type=int, default=100_000)
    arguments = parser.parse_args()
    count = arguments.documents
    with tempfile.TemporaryDirectory() as temporary_directory:
        archive_directory = Path(temporary_directory, "archive")
        measure_command([*PDFPROBE_COMMAND, "sweep", *arguments.paths, "--out", archive_directory])
        source = open_archive(archive_directory)
        small_results = replicate_results(source, count // SCALE_FACTOR)
        large_results = replicate_results(source, count)

        _, small_peak = write_report(small_results, archive_directory)
        cpu_seconds, large_peak = write_report(large_results, archive_directory)
        shard_mib = sum(path.stat().st_size for path in archive_directory.glob("report/*")) >> 20
        print(f"writing {count:,} documents: {cpu_seconds:.1f} s of CPU, {shard_mib} MiB of shards")
        print(f"peak memory: {large_peak / small_peak:.2f}x that of writing a tenth of them")

        last_name = max(report.input.name for report in large_results.iter_reports())
        routes = {
            OVERVIEW: Route("", ".hero"),
            "a link to the last document": Route(f"document/{quote(last_name, safe='')}", ".list"),
            "a search of all names": Route(f"documents?q={count - 1:07}", "tbody a"),
        }
        if clusters := large_results.sweep.clusters:
            routes["the largest cluster"] = Route(f"cluster/{clusters[0].id}", ".item")
        load_times = measure_routes(archive_directory / "report.html", routes)
    for name, (wall_seconds, browser_seconds) in load_times.items():
        print(f"{name}: {wall_seconds:.2f} s ({browser_seconds:.2f} s of the browser's CPU)")
    return 0 if load_times[OVERVIEW].wall_seconds < MAX_LOAD_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
