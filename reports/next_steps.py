"""The commands that a report suggests running next."""

import sys
from collections.abc import Iterator
from pathlib import Path

from pdfprobe.core.model.outcome import is_fix
from pdfprobe.core.model.report import Report
from pdfprobe.reports.cluster_sections import choose_example_document
from pdfprobe.reports.formatting import SUSPECT_ROUNDING_LABEL
from pdfprobe.reports.view_model import NextStep
from pdfprobe.results.archive.layout import REPORT_PAGE_FILE
from pdfprobe.results.reproduction import build_reproduction_command
from pdfprobe.results.run_results import RunResults

TOLERANT_STEP = NextStep(
    text=f'--tolerant (exact=False in Python) passes what is marked "{SUSPECT_ROUNDING_LABEL}"'
)

_DEFAULT_BASELINE_FILE = "baseline.json"
_EVIDENCE_OUTPUT_OPTION = "--out", "finding"
_OPEN_PROGRAM = {"darwin": "open", "win32": "start"}.get(sys.platform, "xdg-open")


def iter_summary_steps(results: RunResults) -> Iterator[NextStep]:
    """Yield the next steps after a run over many documents."""
    sweep = results.sweep
    new_clusters = [cluster for cluster in sweep.clusters if cluster.new is None or cluster.new]
    if sweep.grid and sweep.grid.regions:
        yield NextStep(
            text="Get a witness as a file",
            command=("pdfprobe", "generate", sweep.grid.regions[0].witness),
            contains_input=True,
        )
    if results.archive:
        if sweep.baseline and new_clusters:
            yield NextStep(text="Accept what is new", command=build_accept_command(results))
        yield build_open_report_step(results.archive)
    elif new_clusters:
        # The summary lists the probable fixes after all other clusters.
        worst = min(new_clusters, key=lambda cluster: is_fix(cluster.example))
        document_name = choose_example_document(worst)
        command = build_reproduction_command(sweep, document_name, worst.domain, results.run)
        yield NextStep(
            text="Add --out DIR for all the evidence, or see the first cluster alone",
            command=(*command, *_EVIDENCE_OUTPUT_OPTION),
            contains_input=True,
        )


def build_evidence_step(results: RunResults, report: Report) -> NextStep:
    """Return the step that reruns the differing domains of `report` and stores the evidence."""
    command = build_reproduction_command(results.sweep, report.input.name, "", results.run)
    for domain in report.differing:
        command += "-d", domain
    return NextStep(
        text="See the evidence", command=(*command, *_EVIDENCE_OUTPUT_OPTION), contains_input=True
    )


def build_open_report_step(archive_directory: Path) -> NextStep:
    """Return the step that opens the HTML report of an archive."""
    page_path = _format_path_argument(archive_directory / REPORT_PAGE_FILE)
    return NextStep(text="Open the report", command=(_OPEN_PROGRAM, page_path))


def build_accept_command(results: RunResults, cluster_id: str | None = None) -> tuple[str, ...]:
    """Return the `accept` command for one cluster, or for all if `cluster_id` is None."""
    archive = _format_path_argument(results.archive) if results.archive else "ARCHIVE"
    baseline_file = results.run.baseline_file or _DEFAULT_BASELINE_FILE
    command = ["pdfprobe", "accept", archive, "--baseline", baseline_file]
    if cluster_id:
        command += "--cluster", cluster_id
    return (*command, "--reason", "WHY")


def _format_path_argument(path: Path) -> str:
    """Return `path` in a form that cannot be parsed as an option."""
    return f"./{path}" if str(path).startswith("-") else str(path)
