"""Conversion of each document's report into the entry that the page displays."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from pdfprobe.core.model.cluster_key import ClusterKey
from pdfprobe.core.model.report import DomainResult, Finding, Observation, Report, Unlisted
from pdfprobe.core.model.scores import Scores
from pdfprobe.reports.escaping import format_shell_command
from pdfprobe.reports.formatting import (
    describe_split,
    format_score,
    get_finding_labels,
    get_finding_title,
)
from pdfprobe.reports.html.cluster_examples import ClusterExamples
from pdfprobe.reports.html.exhibits import read_exhibit_texts, read_graph_changes
from pdfprobe.reports.html.model import (
    VERDICT_NAMES,
    DocumentEntry,
    DomainEntry,
    EvidenceLink,
    FindingEntry,
    IndexRow,
    ObservationEntry,
)
from pdfprobe.reports.html.value_table import build_value_table
from pdfprobe.reports.pair_sections import format_region
from pdfprobe.reports.redaction import redact_results
from pdfprobe.results.clusters import iter_finding_groups, make_cluster_key_resolver
from pdfprobe.results.formats.evidence import EvidenceFile
from pdfprobe.results.reproduction import build_reproduction_command
from pdfprobe.results.run_results import RunResults

_SIGNATURE_PREFIX_LENGTH = 12

type _EvidenceByFinding = dict[tuple[str, int], tuple[EvidenceFile, ...]]
"""The evidence files of one document, by domain and finding index."""


class DocumentEntryBuilder:
    """A single pass over the reports of a run.

    A cluster id depends on data that redaction removes. So clusters are looked up in the
    *original* reports, and all content is taken from the *visible* ones, which are redacted if
    `terse` is set.

    Attributes:
        visible_results: The results that the page may display.
        cluster_examples: The example of each cluster. Complete once `iter_entries` ends.
        worst_document_numbers: The number of each document that the scorecard names. Likewise.
    """

    def __init__(self, results: RunResults, archive_directory: Path, *, terse: bool):
        self.visible_results = redact_results(results) if terse else results
        self.cluster_examples = ClusterExamples(results.sweep.clusters)
        self.worst_document_numbers: dict[str, int] = {}
        self._worst_names = {
            entry.document for row in results.sweep.scorecard or () for entry in row.worst
        }
        self._original_results = results
        self._archive_directory = archive_directory
        self._terse = terse
        clusters = results.sweep.clusters
        self._new_names = [frozenset(cluster.new or ()) for cluster in clusters]
        index_by_id = {cluster.id: index for index, cluster in enumerate(clusters)}
        # Cached, because `ClusterKey.id` computes a hash.
        self._get_cluster_index: Callable[[ClusterKey], int | None] = functools.cache(
            lambda cluster_key: index_by_id.get(cluster_key.id)
        )

    def iter_entries(self) -> Iterator[DocumentEntry]:
        """Yield an entry for each document, in the order of `documents.ndjson`."""
        redacted_reports = self.visible_results.iter_reports() if self._terse else None
        # The evidence index has the order of the reports, but omits documents without evidence.
        evidence_groups = groupby(self.visible_results.iter_evidence(), lambda line: line.document)
        next_group = next(evidence_groups, None)
        for number, original in enumerate(self._original_results.iter_reports(), start=1):
            evidence: _EvidenceByFinding = {}
            if next_group and next_group[0] == original.input.name:
                evidence = {(line.domain, line.finding): line.files for line in next_group[1]}
                next_group = next(evidence_groups, None)
            visible = next(redacted_reports) if redacted_reports else original
            entry = self._build_document_entry(original, visible, evidence)
            self.cluster_examples.add_document(entry, number, original.input.name)
            if original.input.name in self._worst_names:
                self.worst_document_numbers[entry.name] = number
            yield entry

    def _build_document_entry(
        self, original: Report, visible: Report, evidence: _EvidenceByFinding
    ) -> DocumentEntry:
        find_cluster_key = make_cluster_key_resolver(original.domains)
        domain_entries = []
        for original_result, result in zip(original.domains, visible.domains, strict=True):
            domain = result.domain
            group_pairs = zip(
                iter_finding_groups(original_result), iter_finding_groups(result), strict=True
            )
            findings = []
            key_counts: Counter[str] = Counter()
            for finding_index, (original_group, group) in enumerate(group_pairs):
                cluster_index = None
                if not group.largest.passes:
                    cluster_key = find_cluster_key(domain, original_group.largest)
                    cluster_index = self._get_cluster_index(cluster_key)
                finding = self._build_finding_entry(
                    group,
                    key=_allocate_finding_key(group.largest, key_counts),
                    original=original,
                    domain=domain,
                    cluster_index=cluster_index,
                    evidence_files=evidence.get((domain, finding_index), ()),
                )
                findings.append(finding)
            domain_entries.append(self._build_domain_entry(original, result, findings))
        return DocumentEntry(
            name=visible.input.name,
            bytes=visible.input.bytes,
            sha256=visible.input.sha256,
            domains=tuple(domain_entries),
        )

    def _build_domain_entry(
        self, original: Report, result: DomainResult, findings: Sequence[FindingEntry]
    ) -> DomainEntry:
        command = None
        if not self._terse and not all(finding.passes for finding in findings):
            sweep, run = self._original_results.sweep, self._original_results.run
            arguments = build_reproduction_command(sweep, original.input.name, result.domain, run)
            command = format_shell_command(arguments)
        return DomainEntry(
            name=result.domain,
            verdict=result.verdict,
            observations=tuple(
                _build_observation_entry(observation, result.scores)
                for observation in result.observations
            ),
            findings=tuple(findings),
            command=command,
        )

    def _build_finding_entry(
        self,
        group: Unlisted,
        *,
        key: str,
        original: Report,
        domain: str,
        cluster_index: int | None,
        evidence_files: Sequence[EvidenceFile],
    ) -> FindingEntry:
        finding = group.largest
        is_new = cluster_index is not None and original.input.name in self._new_names[cluster_index]
        regions = finding.regions if evidence_files else ()
        return FindingEntry(
            key=key,
            title=get_finding_title(domain, finding),
            detail=finding.detail,
            size=finding.size,
            engines=finding.engines,
            passes=finding.passes,
            outliers=finding.outliers,
            page=finding.page,
            labels=(
                *get_finding_labels(finding),
                *filter(None, [describe_split(finding)]),
                *map(format_region, finding.mask_regions),
            ),
            cluster_index=cluster_index,
            is_new=is_new,
            count=group.count,
            error=(finding.error.type, finding.error.message) if finding.error else None,
            excerpt=finding.excerpt,
            table=build_value_table(finding.values) if finding.values else None,
            regions=regions,
            files=tuple(EvidenceLink(file.role, file.engine, file.path) for file in evidence_files),
            page_widths=_get_page_widths(original, finding) if regions else None,
            exhibit_texts=read_exhibit_texts(self._archive_directory, evidence_files),
            graph_changes=read_graph_changes(self._archive_directory, evidence_files),
        )


def _allocate_finding_key(finding: Finding, key_counts: Counter[str]) -> str:
    """Return a key such as `missing-pypdf-p3`, with a suffix if `key_counts` already has it."""
    page = f"p{finding.page}" if finding.page else None
    key = "-".join(filter(None, [finding.kind, finding.field, *finding.outliers, page]))
    key_counts[key] += 1
    return key if key_counts[key] == 1 else f"{key}~{key_counts[key]}"


def build_index_row(entry: DocumentEntry) -> IndexRow:
    """Return the data of `entry` that searching and filtering need."""
    cluster_indexes, new_cluster_indexes = set(), set()
    for domain in entry.domains:
        for finding in domain.findings:
            if finding.cluster_index is not None:
                cluster_indexes.add(finding.cluster_index)
                if finding.is_new:
                    new_cluster_indexes.add(finding.cluster_index)
    digits = [str(VERDICT_NAMES.index(domain.verdict)) for domain in entry.domains]
    return IndexRow(
        name=entry.name,
        verdict_digits="".join(digits),
        cluster_indexes=sorted(cluster_indexes),
        new_cluster_indexes=sorted(new_cluster_indexes),
    )


def _describe_scores(engine: str, scores: Scores | None) -> str | None:
    if scores is None:
        return None
    parts = [
        f"{name} {format_score(numerator / denominator)}"
        for name, (numerator, denominator) in scores.counts.get(engine, {}).items()
        if denominator
    ]
    return f"{', '.join(parts)} ({scores.reference})" if parts else None


def _build_observation_entry(observation: Observation, scores: Scores | None) -> ObservationEntry:
    error_text = None
    if error := observation.error:
        error_text = f"{error.type}: {error.message}" if error.message else error.type
    return ObservationEntry(
        engine=observation.engine,
        status=observation.status,
        signature="" if error else observation.signature[:_SIGNATURE_PREFIX_LENGTH],
        page_count=len(observation.pages) if observation.pages else None,
        error=error_text,
        warnings=observation.warnings,
        scores=_describe_scores(observation.engine, scores),
    )


def _get_page_widths(report: Report, finding: Finding) -> dict[str, int | str]:
    """Return each engine's rendered width of the page of `finding`."""
    # The viewer needs these because the image of a very large page is stored downscaled.
    page_index = (finding.page or 1) - 1
    widths = {}
    for result in report.domains:
        for observation in result.observations:
            pages = observation.pages
            if pages and page_index < len(pages) and "width" in pages[page_index]:
                widths[observation.engine] = pages[page_index]["width"]
    return widths
