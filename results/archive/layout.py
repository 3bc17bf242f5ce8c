"""The file names in an archive."""

from pathlib import Path

from pdfprobe.core.errors import UsageError

CHECKSUMS_FILE = "SHA256SUMS"
SIGNATURE_FILE = f"{CHECKSUMS_FILE}.sig"
DOCUMENTS_FILE = "documents.ndjson"
SWEEP_FILE = "sweep.json"
RUN_FILE = "run.json"
BASELINE_FILE = "baseline.json"
REPORT_PAGE_FILE = "report.html"
REPORT_DIRECTORY = "report"
EVIDENCE_DIRECTORY = "evidence"
EVIDENCE_INDEX_FILE = f"{EVIDENCE_DIRECTORY}/index.ndjson"

# A stale staging directory is cleared in this order. The checksums file is removed first, so that
# an interrupted cleanup leaves nothing that looks complete.
TOP_LEVEL_NAMES = (
    CHECKSUMS_FILE,
    SIGNATURE_FILE,
    DOCUMENTS_FILE,
    SWEEP_FILE,
    RUN_FILE,
    BASELINE_FILE,
    EVIDENCE_DIRECTORY,
    REPORT_PAGE_FILE,
    REPORT_DIRECTORY,
)


def require_archive_directory(archive: Path) -> None:
    """Raise UsageError unless `archive` is a directory."""
    if not archive.is_dir():
        raise UsageError(f"{archive}: no such archive")


def require_complete_archive(archive: Path) -> None:
    """Raise UsageError unless `archive` has the checksums file, which is written last."""
    require_archive_directory(archive)
    if (archive / CHECKSUMS_FILE).is_file():
        return
    message = f"{archive}: not a complete archive: it has no {CHECKSUMS_FILE}"
    if checksums_path := max(archive.glob(f"*/{CHECKSUMS_FILE}"), default=None):
        message += f"; pass one of the archives in it, such as {checksums_path.parent}"
    raise UsageError(message)
