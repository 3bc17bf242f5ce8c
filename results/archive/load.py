"""Loading an archive."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec

from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.report import Report
from pdfprobe.results.archive.checksums import describe_alteration
from pdfprobe.results.archive.layout import (
    BASELINE_FILE,
    DOCUMENTS_FILE,
    EVIDENCE_INDEX_FILE,
    RUN_FILE,
    SWEEP_FILE,
    require_complete_archive,
)
from pdfprobe.results.formats.baseline import Baseline
from pdfprobe.results.formats.evidence import EvidenceLine
from pdfprobe.results.formats.run import RunInfo
from pdfprobe.results.formats.sweep import Sweep
from pdfprobe.results.run_results import RunResults

MAX_LINE_BYTES = 256 << 20


def open_archive(archive: Path) -> RunResults:
    """Verify the checksums of `archive` and load it. Raise UsageError if it was altered."""
    if alteration := describe_alteration(archive):
        raise UsageError(alteration)
    return read_unverified_archive(archive)


def read_unverified_archive(archive: Path) -> RunResults:
    """Load an archive's summary. Its reports and evidence index are read on iteration.

    A missing or invalid file raises UsageError, either here or during that iteration.
    """
    require_complete_archive(archive)
    baseline_path = archive / BASELINE_FILE
    return RunResults(
        sweep=read_record(archive / SWEEP_FILE, Sweep),
        run=read_record(archive / RUN_FILE, RunInfo),
        iter_reports=partial(iter_records, archive / DOCUMENTS_FILE, Report),
        iter_evidence=partial(iter_records, archive / EVIDENCE_INDEX_FILE, EvidenceLine),
        archive=archive,
        baseline=read_record(baseline_path, Baseline) if baseline_path.exists() else None,
    )


def read_record[T](path: Path, record_type: type[T]) -> T:
    """Read a JSON file as `record_type`. Raise UsageError if it is unreadable or invalid."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    return _decode_record(content, record_type, location=str(path))


def iter_records[T](path: Path, record_type: type[T]) -> Iterator[T]:
    """Decode each non-blank line of an NDJSON file as `record_type`."""
    try:
        with path.open("rb") as file:
            lines = iter(partial(file.readline, MAX_LINE_BYTES), b"")
            for line_number, line in enumerate(lines, start=1):
                if not line.isspace():
                    yield _decode_record(line, record_type, location=f"{path}, line {line_number}")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None


def _decode_record[T](content: bytes, record_type: type[T], location: str) -> T:
    try:
        return msgspec.json.decode(content, type=record_type)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UsageError(f"{location}: {error}") from None
