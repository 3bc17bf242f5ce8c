"""The `report --format html` command: a self-contained copy of an archive's HTML report."""

from pathlib import Path

from pdfprobe.reports.html.evidence import read_evidence
from pdfprobe.reports.html.site import iter_site_files
from pdfprobe.results.archive.layout import EVIDENCE_DIRECTORY, REPORT_DIRECTORY, REPORT_PAGE_FILE
from pdfprobe.results.archive.staging import StagingDirectory, stage_directory
from pdfprobe.results.archive.write import require_outside_archive
from pdfprobe.results.run_results import RunResults


def copy_report(results: RunResults, output_directory: Path, *, terse: bool) -> Path:
    """Write the page, its shards and, unless `terse`, its evidence. Return the page's path."""
    archive = results.archive
    assert archive, "results must be loaded from an archive"
    require_outside_archive(output_directory, "--out")
    with stage_directory(
        output_directory, (REPORT_PAGE_FILE, REPORT_DIRECTORY, EVIDENCE_DIRECTORY)
    ) as staging:
        if not terse:
            _copy_evidence(results, archive, staging)
        for name, content in iter_site_files(results, archive, terse=terse):
            staging.write(name, content, durable=False)
    return output_directory / REPORT_PAGE_FILE


def _copy_evidence(results: RunResults, archive: Path, staging: StagingDirectory) -> None:
    for line in results.iter_evidence():
        for file in line.files:
            # Several findings can refer to the same file.
            if file.path not in staging.hashes:
                staging.write(file.path, read_evidence(archive, file), durable=False)
