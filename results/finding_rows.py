"""The findings of a report as flat records, for `query` and `Archive.findings`."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from pdfprobe.core.model.fingerprints import get_finding_page
from pdfprobe.core.model.report import Record, Report, Unlisted
from pdfprobe.results.clusters import iter_finding_groups, make_cluster_key_resolver


class FindingRow(Record, frozen=True, kw_only=True):
    """One finding, with its document and cluster."""

    document: str
    domain: str
    kind: str
    page: int | None
    outliers: tuple[str, ...]
    """The outlier engines, or the single engine that failed or saved with a loss."""
    cluster: str | None
    """Null for a finding that passes."""
    new: bool
    """Whether it fails, and no baseline accepts it."""
    passes: bool
    engines: tuple[str, ...]
    field: str | None
    size: int
    count: int
    """1, unless this row stands for several findings past the `details` limit."""
    direction: str | None
    detail: str
    excerpt: str | None
    error: str | None
    sha256: str | None


def iter_finding_rows(report: Report, is_new: Callable[[str, str], bool]) -> Iterator[FindingRow]:
    """Yield the findings of `report`. `is_new` takes a cluster id and a document name."""
    resolve_cluster_key = make_cluster_key_resolver(report.domains)
    has_bad_document_row = False
    for result in report.domains:
        for group in iter_finding_groups(result):
            finding = group.largest
            key = resolve_cluster_key(result.domain, finding)
            is_bad_document = finding.kind == "bad_document"
            # Every domain repeats a `bad_document` finding.
            if is_bad_document and has_bad_document_row:
                continue
            has_bad_document_row |= is_bad_document
            cluster_id = None if finding.passes else key.id
            row = FindingRow(
                document=report.input.name,
                domain=key.domain if is_bad_document else result.domain,
                kind=finding.kind,
                page=get_finding_page(finding),
                outliers=key.suspects,
                cluster=cluster_id,
                new=cluster_id is not None and is_new(cluster_id, report.input.name),
                passes=finding.passes,
                engines=finding.engines,
                field=finding.field,
                size=finding.size,
                count=group.count,
                direction=finding.direction,
                detail=finding.detail,
                excerpt=finding.excerpt,
                error=f"{finding.error.type}: {finding.error.message}" if finding.error else None,
                sha256=report.input.sha256,
            )
            yield from _expand_group(row, group)


def _expand_group(row: FindingRow, group: Unlisted) -> Iterator[FindingRow]:
    """Yield a row for each fingerprint of `group`, or else `row`, which is its largest finding."""
    if len(group.fingerprints) != group.count:
        yield row
        return
    for fingerprint in group.fingerprints:
        if (fingerprint.page, fingerprint.size) == (row.page, row.size):
            yield replace(row, count=1)
        else:
            page, size = fingerprint.page, fingerprint.size
            yield replace(row, count=1, page=page, size=size, detail="", excerpt=None)
