"""The data of the first screen. It is embedded in the page, and does not grow with the corpus."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pdfprobe.core.model.report import ReportOptions, Verdict
from pdfprobe.reports.cluster_sections import get_cluster_labels
from pdfprobe.reports.document_view import build_document_view
from pdfprobe.reports.escaping import format_shell_command
from pdfprobe.reports.formatting import get_cluster_title
from pdfprobe.reports.html.model import VERDICT_NAMES, ClusterExample
from pdfprobe.reports.next_steps import build_accept_command
from pdfprobe.reports.run_changes import describe_cluster_causes
from pdfprobe.reports.summary_view import build_summary_view
from pdfprobe.reports.view_model import Section, Severity, Table
from pdfprobe.results.formats.run import RunInfo
from pdfprobe.results.formats.sweep import (
    Agreement,
    BaselineOutcome,
    Cluster,
    EngineCounts,
    SizeStatistics,
)
from pdfprobe.results.modes import TRAITS_BY_MODE
from pdfprobe.results.run_results import RunResults

_MAX_SECTION_ROWS = 200
_MAX_INPUT_PATHS = 200


class _PageRecord(Struct, frozen=True, rename="camel"):
    """A record whose keys follow the JavaScript naming convention."""


class ShardLayout(_PageRecord, frozen=True):
    """The data from which the page computes the shard of a document."""

    document_count: int
    documents_per_shard: int
    rows_per_index_shard: int
    first_names: list[str]
    """The name of the first document of each index shard."""


class RowEntry(_PageRecord, frozen=True):
    """A `Row`, with its command as a shell line."""

    label: str
    text: str
    examples: tuple[str, ...]
    command: str


class SectionEntry(_PageRecord, frozen=True):
    """The first rows of a `Section`."""

    title: str
    severity: Severity
    is_table: bool
    rows: list[RowEntry]
    omitted_count: int


class DocumentLink(_PageRecord, frozen=True):
    """One of an engine's worst documents."""

    number: int
    name: str
    score: str


class TableRowEntry(_PageRecord, frozen=True):
    """A `TableRow`, with links in place of its document names."""

    cells: tuple[str, ...]
    worst_documents: list[DocumentLink]


class TableEntry(_PageRecord, frozen=True):
    """A `Table` of the scorecard."""

    title: str
    headings: tuple[str, ...]
    rows: list[TableRowEntry]
    conclusion: str


class ClusterEntry(_PageRecord, frozen=True):
    """A `Cluster`, with counts in place of its document lists."""

    id: str
    title: str
    domain: str
    outliers: tuple[str, ...]
    labels: list[str]
    direction: str | None
    suspect_rounding: bool
    finding_count: int
    document_count: int
    new_count: int
    size: SizeStatistics
    common_properties: list[tuple[str, str]]
    example: ClusterExample | None
    accept_command: str | None
    """Without `--reason`, which the page adds once the user has typed one."""


class Overview(_PageRecord, frozen=True):
    """The value of `OVERVIEW` in `assets/data.js`."""

    mode: str
    passed: bool
    headline: str
    subject: str
    failure_reasons: tuple[str, ...]
    facts: tuple[str, ...]
    warnings: tuple[str, ...]
    sections: list[SectionEntry]
    scorecards: list[TableEntry]
    baseline_counts: dict[str, int] | None
    verdict_names: tuple[Verdict, ...]
    domains: tuple[str, ...]
    verdicts: dict[str, dict[str, int]]
    tolerated: dict[str, dict[str, int]]
    agreement: tuple[Agreement, ...]
    engines: tuple[EngineCounts, ...]
    options: ReportOptions
    exact: bool
    version: str
    terse: bool
    run: RunInfo
    clusters: list[ClusterEntry]
    shards: ShardLayout


def build_overview(
    results: RunResults,
    *,
    cluster_examples: Mapping[int, ClusterExample],
    document_numbers: Mapping[str, int],
    shard_layout: ShardLayout,
    terse: bool,
) -> Overview:
    """Return the overview of `results`, which must already be redacted if `terse` is set."""
    sweep = results.sweep
    run = replace(
        results.run,
        locations={},
        expected_directories={},
        skipped={},
        slowed=(),
        changes=None,
        paths=results.run.paths[:_MAX_INPUT_PATHS],
    )
    summary_view = build_summary_view(results, include_breakdown=False)
    # The names in redacted results are aliases, so a terse page keeps its links.
    scorecards = [_build_table_entry(table, document_numbers) for table in summary_view.tables]
    if terse:
        summary_view = summary_view.redact_inputs()
        run = replace(run, baseline_file=None)
    header_view = summary_view
    if (
        sweep.documents == 1
        and not sweep.baseline
        and (report := next(results.iter_reports(), None))
    ):
        header_view = build_document_view(results, report)
    causes_by_cluster = describe_cluster_causes(results.run.changes)
    return Overview(
        mode=sweep.mode,
        passed=sweep.passed,
        headline=header_view.headline,
        subject=header_view.subject,
        failure_reasons=header_view.failure_reasons,
        facts=header_view.facts,
        warnings=summary_view.warnings,
        sections=[_build_section_entry(section) for section in summary_view.sections],
        scorecards=scorecards if header_view.tables else [],
        baseline_counts=_count_baseline_outcome(sweep.baseline) if sweep.baseline else None,
        verdict_names=VERDICT_NAMES,
        domains=sweep.domains,
        verdicts=sweep.verdicts,
        tolerated=sweep.tolerated,
        agreement=sweep.agreement,
        engines=sweep.engines,
        options=sweep.options,
        exact=sweep.rules.exact,
        version=sweep.pdfprobe,
        terse=terse,
        run=run,
        clusters=[
            _build_cluster_entry(
                results,
                cluster,
                causes=causes_by_cluster.get(cluster.id, ()),
                example=cluster_examples.get(index),
                terse=terse,
            )
            for index, cluster in enumerate(sweep.clusters)
        ],
        shards=shard_layout,
    )


def _count_baseline_outcome(outcome: BaselineOutcome) -> dict[str, int]:
    return {
        "new": outcome.new,
        "known": outcome.known,
        "fixed": len(outcome.fixed),
        "missing": len(outcome.missing),
    }


def _build_section_entry(section: Section) -> SectionEntry:
    rows = [
        RowEntry(
            label=row.label,
            text=row.text,
            examples=row.examples,
            command=format_shell_command(row.command),
        )
        for row in section.rows[:_MAX_SECTION_ROWS]
    ]
    return SectionEntry(
        title=section.title,
        severity=section.severity,
        is_table=section.is_table,
        rows=rows,
        omitted_count=len(section.rows) - len(rows),
    )


def _build_table_entry(table: Table, document_numbers: Mapping[str, int]) -> TableEntry:
    rows = []
    for row in table.rows:
        links = [
            DocumentLink(number=document_numbers[name], name=name, score=score)
            for name, score in row.worst_documents
            if name in document_numbers
        ]
        rows.append(TableRowEntry(cells=row.cells, worst_documents=links))
    return TableEntry(
        title=table.title, headings=table.headings, rows=rows, conclusion=table.conclusion
    )


def _build_cluster_entry(
    results: RunResults,
    cluster: Cluster,
    *,
    causes: Sequence[str],
    example: ClusterExample | None,
    terse: bool,
) -> ClusterEntry:
    accept_command = None
    if TRAITS_BY_MODE[results.sweep.mode].supports_baseline and not terse:
        arguments = build_accept_command(results, cluster.id)
        accept_command = format_shell_command(arguments[: arguments.index("--reason")])
    return ClusterEntry(
        id=cluster.id,
        title=get_cluster_title(cluster.domain, cluster.example),
        domain=cluster.domain,
        outliers=cluster.outliers,
        labels=[*get_cluster_labels(cluster), *causes],
        direction=cluster.direction,
        suspect_rounding=cluster.suspect_rounding,
        finding_count=cluster.count,
        document_count=len(cluster.documents),
        new_count=len(cluster.new or ()),
        size=cluster.size,
        common_properties=list(cluster.common.items()),
        example=example,
        accept_command=accept_command,
    )
