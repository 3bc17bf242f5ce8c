"""The `query` command: the findings of an archive that match some filters."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct

from pdfprobe.core.config.rules import CORE_KINDS
from pdfprobe.core.errors import UsageError, find_similar_name, suggest_name
from pdfprobe.core.model.cluster_key import DOCUMENT_DOMAIN
from pdfprobe.core.model.findings import COMMAND_KINDS, FAILURE_KINDS
from pdfprobe.core.model.report import Report
from pdfprobe.reports.formatting import find_domain_spec
from pdfprobe.results.archive.reader import Archive
from pdfprobe.results.finding_rows import FindingRow


class FindingFilter(Struct, frozen=True, kw_only=True):
    """A row must match one value of each attribute that is not empty."""

    domains: Collection[str] = ()
    engines: Collection[str] = ()
    kinds: Collection[str] = ()
    documents: Collection[str] = ()
    """Names, or patterns with shell wildcards."""
    only_new: bool = False

    def matches_row(self, row: FindingRow) -> bool:
        return (
            (row.new or not self.only_new)
            and (not self.domains or row.domain in self.domains)
            and (not self.kinds or row.kind in self.kinds)
            and (
                not self.engines
                or any(name in self.engines for name in row.outliers or row.engines)
            )
            and (not self.documents or self._matches_document(row.document))
        )

    def _matches_document(self, name: str) -> bool:
        return any(_matches_pattern(name, pattern) for pattern in self.documents)


def query_findings(path: Path, finding_filter: FindingFilter) -> Iterator[FindingRow]:
    """Stream the matching findings. An invalid archive or filter raises before the first row."""
    archive = Archive(path)
    first_report = next(archive.reports(), None)
    if first_report is not None:
        _validate_filter(finding_filter, first_report)
        if finding_filter.kinds:
            _validate_kinds(finding_filter.kinds, archive, first_report)
    for pattern in finding_filter.documents:
        _validate_document_pattern(pattern, archive)
    return filter(finding_filter.matches_row, archive.findings())


def _validate_filter(finding_filter: FindingFilter, report: Report) -> None:
    """Reject a misspelled name, whose empty result would look like an absence of findings."""
    domains = [*(result.domain for result in report.domains), DOCUMENT_DOMAIN]
    engines = [engine.name for engine in report.engines]
    for noun, names, known_names in (
        ("domain", finding_filter.domains, domains),
        ("engine", finding_filter.engines, engines),
    ):
        for name in names:
            # `expected` is a side of a run with --expected, but not one of its engines.
            if name not in known_names and (noun, name) != ("engine", "expected"):
                hint = suggest_name(name, known_names)
                raise UsageError(f"--{noun}: the archive has no {noun} {name!r}; {hint}")


def _validate_kinds(kinds: Collection[str], archive: Archive, report: Report) -> None:
    """Reject a kind that no domain of `report` declares, and that no finding of `archive` has."""
    known_kinds = {*CORE_KINDS, *FAILURE_KINDS, *COMMAND_KINDS}
    for result in report.domains:
        spec = find_domain_spec(result.domain)
        if spec is None or spec.kinds is None:
            return  # The domain may have any kind.
        known_kinds.update(spec.kinds)
    if not known_kinds.issuperset(kinds):
        known_kinds.update(row.kind for row in archive.findings())
    for kind in kinds:
        if kind not in known_kinds:
            hint = suggest_name(kind, sorted(known_kinds))
            raise UsageError(f"--kind: the archive's domains have no kind {kind!r}; {hint}")


def _validate_document_pattern(pattern: str, archive: Archive) -> None:
    if any(_matches_pattern(report.input.name, pattern) for report in archive.reports()):
        return
    similar_name = find_similar_name(pattern, [report.input.name for report in archive.reports()])
    hint = f"; did you mean {similar_name!r}?" if similar_name else ""
    raise UsageError(f"--document: no document of the archive matches {pattern!r}{hint}")


def _matches_pattern(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)
