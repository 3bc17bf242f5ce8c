"""The entry points that commands call to print or archive a report."""

from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from msgspec import Struct

from pdfprobe.core.model.report import Report
from pdfprobe.reports.document_view import build_document_view
from pdfprobe.reports.formats import FORMAT_WRITERS
from pdfprobe.reports.redaction import redact_results
from pdfprobe.reports.summary_view import build_summary_view
from pdfprobe.reports.view_model import JUnitCase, ReportView
from pdfprobe.results.run_results import RunResults


def write_view(
    results: RunResults, output: TextIO, *, form: str, single: bool, terse: bool
) -> None:
    """Write the report of a run to `output`.

    Args:
        form: A key of `FORMAT_WRITERS`.
        single: Report the run's only document instead of the summary, as `compare` and `pair` of
            two files do. The JSON is then `differential.v1`.
        terse: Omit everything that comes from the documents.
    """
    if terse:
        results = redact_results(results)
    single_report = next(results.iter_reports()) if single else None
    source = _RunSource(results=results, single_report=single_report, terse=terse)
    FORMAT_WRITERS[form](source, output)


def iter_archive_views(results: RunResults, archive_directory: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each HTML report file of an archive.

    The evidence files must already be in `archive_directory`.
    """
    from pdfprobe.reports.html.site import iter_site_files

    return iter_site_files(results, archive_directory, terse=False)


class _RunSource(Struct, frozen=True, kw_only=True):
    """The `ReportSource` of a run over PDF documents."""

    results: RunResults
    single_report: Report | None
    terse: bool

    def encode_json(self) -> str:
        if self.single_report is not None:
            return self.single_report.to_json() + "\n"
        return self.results.sweep.to_json()

    def build_view(self) -> ReportView:
        if self.single_report is not None:
            view = build_document_view(self.results, self.single_report)
        else:
            view = build_summary_view(self.results)
        return view.redact_inputs() if self.terse else view

    def iter_junit_cases(self) -> Iterator[JUnitCase]:
        from pdfprobe.reports.junit_cases import iter_document_cases

        return iter_document_cases(self.results, terse=self.terse)
