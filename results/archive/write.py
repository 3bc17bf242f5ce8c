"""Writing an archive."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pdfprobe.core.errors import UsageError
from pdfprobe.core.serialization import encode_json
from pdfprobe.results.archive.checksums import format_checksums
from pdfprobe.results.archive.layout import (
    BASELINE_FILE,
    CHECKSUMS_FILE,
    DOCUMENTS_FILE,
    EVIDENCE_INDEX_FILE,
    RUN_FILE,
    SIGNATURE_FILE,
    SWEEP_FILE,
)
from pdfprobe.results.archive.signatures import sign_content
from pdfprobe.results.archive.staging import StagingDirectory
from pdfprobe.results.run_results import RunResults

type ViewRenderer = Callable[[RunResults, Path], Iterable[tuple[str, bytes | Iterable[bytes]]]]
"""Takes the results and the directory with their evidence; yields each file's name and content."""


def write_archive(
    staging: StagingDirectory,
    results: RunResults,
    render_views: ViewRenderer,
    sign_key: Path | None,
) -> None:
    """Write the results, their human-readable views, the checksums and their signature.

    The evidence files must already be in `staging`.
    """
    staging.write(DOCUMENTS_FILE, _encode_ndjson(results.iter_reports()))
    staging.write(SWEEP_FILE, encode_json(results.sweep, pretty=True))
    staging.write(RUN_FILE, encode_json(results.run, pretty=True))
    staging.write(EVIDENCE_INDEX_FILE, _encode_ndjson(results.iter_evidence()))
    if results.baseline:
        staging.write(BASELINE_FILE, encode_json(results.baseline, pretty=True))
    for name, content in render_views(results, staging.path):
        staging.write(name, content, durable=False)
    checksums = format_checksums(staging.hashes)
    if sign_key:
        staging.write(SIGNATURE_FILE, sign_content(checksums, sign_key))
    staging.write(CHECKSUMS_FILE, checksums)


def require_outside_archive(path: Path, option: str) -> None:
    """Raise UsageError if `path`, the value of the output option `option`, is in an archive."""
    # A file that is added to an archive, or changed in it, fails every later audit.
    for directory in Path(os.path.realpath(path)).parents:
        if (directory / CHECKSUMS_FILE).is_file() and (directory / SWEEP_FILE).is_file():
            raise UsageError(f"{option} {path} is in an archive, which must not change")


def _encode_ndjson(records: Iterable[object]) -> Iterator[bytes]:
    for record in records:
        yield encode_json(record) + b"\n"
