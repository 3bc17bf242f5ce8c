"""Compares a PDF with a test's stored snapshot, as `pair` does."""

import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from pdfprobe.commands.options import ProbeOptions
from pdfprobe.commands.pair.command import run_pair
from pdfprobe.commands.session import Session
from pdfprobe.core.model.report import Report
from pdfprobe.core.serialization import hash_json
from pdfprobe.reports.views import write_view
from pdfprobe.results.archive.staging import replace_file
from pdfprobe.results.run_results import RunResults

SNAPSHOT_DIRECTORY = "__pdf_snapshots__"
_PORTABLE_NAME = re.compile(r"[a-z0-9_][a-z0-9_-]*")
_MAX_STEM_LENGTH = 100


class SnapshotResult(Struct, frozen=True):
    report: Report | None = None
    """The report of a pass. None for a failure."""
    failure_message: str = ""
    was_written: bool = False


def get_snapshot_path(test_file: Path, names: Sequence[str]) -> Path:
    """Return a path inside the snapshot directory that is unique even if case is ignored."""
    stem = ".".join(names)
    if len(stem) > _MAX_STEM_LENGTH or not all(map(_PORTABLE_NAME.fullmatch, names)):
        stem = f"{get_readable_stem(names)}+{hash_json(list(map(ascii, names)))[:10]}"
    return test_file.parent / SNAPSHOT_DIRECTORY / test_file.stem / f"{stem}.pdf"


def get_readable_stem(names: Sequence[str]) -> str:
    """Join `names`, reduced to characters and a length that every file system accepts."""
    stem = ".".join(re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-") for name in names)
    return stem[:_MAX_STEM_LENGTH]


def check_snapshot(
    path: Path, pdf: bytes, options: ProbeOptions, create_directory: Callable[[], Path]
) -> SnapshotResult:
    """Compare `pdf` with the snapshot at `path`. Only a failure calls `create_directory`."""
    results = run_pair(Session(options), path, pdf) if path.exists() else None
    if results and results.sweep.passed:
        return SnapshotResult(next(results.iter_reports()))
    actual_path = create_directory() / path.name
    actual_path.write_bytes(pdf)
    if not results:
        return SnapshotResult(
            failure_message=f"there is no snapshot {path}\nThe new PDF: {actual_path}"
        )
    # This second comparison only adds evidence. The test fails even if it passes.
    results_with_evidence = run_pair(
        Session(options), path, actual_path, out=actual_path.with_name("evidence")
    )
    text = _format_results(results if results_with_evidence.sweep.passed else results_with_evidence)
    message = f"the PDF differs from its snapshot\n{text}\nA: {path}\nB: {actual_path}"
    return SnapshotResult(failure_message=message)


def update_snapshot(path: Path, pdf: bytes, options: ProbeOptions) -> SnapshotResult:
    """Store `pdf` at `path`. A snapshot that still matches is kept, so new dates cause no diff."""
    if path.exists():
        results = run_pair(Session(options), path, pdf)
        if results.sweep.passed:
            return SnapshotResult(next(results.iter_reports()))
    results = run_pair(Session(options), pdf, pdf)
    report = next(results.iter_reports())
    if not report.equal:
        message = f"the PDF is not stored, since it cannot be read\n{_format_results(results)}"
        return SnapshotResult(failure_message=message)
    replace_file(path, pdf)
    return SnapshotResult(report, was_written=True)


def _format_results(results: RunResults) -> str:
    text = io.StringIO()
    write_view(results, text, form="text", single=True, terse=False)
    return text.getvalue()
