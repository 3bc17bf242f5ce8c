"""The accumulators from which `aggregate_reports` fills in the counts of `sweep.v1`."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import get_args

from msgspec import UNSET
from msgspec.structs import replace

from pdfprobe.core.model.cluster_key import get_cluster_key
from pdfprobe.core.model.findings import CHANGE_KINDS
from pdfprobe.core.model.outcome import (
    find_input_error,
    is_report_answered,
    is_report_compared,
    list_report_findings,
)
from pdfprobe.core.model.report import FAILED_STATUSES, DomainResult, Finding, Report, Verdict
from pdfprobe.results.archived_sides import ARCHIVED_SUFFIX
from pdfprobe.results.formats.sweep import Agreement, EngineCounts, Sweep
from pdfprobe.results.modes import TRAITS_BY_MODE


class DocumentCounter:
    """The number of compared, unanswered and excluded documents. Each is in exactly one count."""

    def __init__(self, header: Sweep):
        self.compared = 0
        self.matched = 0
        self.unanswered = 0
        self.excluded = Counter({reason: len(names) for reason, names in header.unprobed.items()})
        self.filled_compared = 0
        self.filled_matched = 0
        self._answered = 0
        self._filled_names = set(header.filled.documents) if header.filled else set()
        compares_engines = TRAITS_BY_MODE[header.mode].compares_engines
        self._has_single_engine = compares_engines and len(header.engines) == 1

    @property
    def total(self) -> int:
        """The number of all documents, including those that have no report."""
        return self.compared + self.unanswered + self.excluded.total()

    @property
    def checked(self) -> int:
        """The number of documents that count towards `thresholds.minimum_compared`."""
        # A single engine has nothing to be compared with, so its answers count instead.
        if self._has_single_engine:
            return self._answered
        return self.compared + self.filled_compared

    def add_report(self, report: Report) -> None:
        """Classify and count one document."""
        findings = list_report_findings(report)
        input_error = find_input_error(findings)
        is_compared = is_report_compared(report, findings)
        is_matched = is_compared and all(finding.passes for finding in findings)
        self._answered += is_report_answered(report, findings)
        if report.input.name in self._filled_names:
            self.excluded["filled"] += 1
            self.filled_compared += is_compared
            self.filled_matched += is_matched
        elif input_error:
            self.excluded[input_error.type] += 1
        elif any(finding.kind == "lacks_field" for finding in findings):
            self.excluded["lacks_field"] += 1
        elif is_compared:
            self.compared += 1
            self.matched += is_matched
        elif report.compared:
            self.excluded["standing_error"] += 1
        elif any(result.verdict == "recorded" for result in report.domains):
            self.excluded["recorded"] += 1
        else:
            self.unanswered += 1


class DomainCounter:
    """The verdicts and tolerated findings of each domain, and the documents of each change kind."""

    def __init__(self, domains: Sequence[str]):
        self.verdicts = {domain: dict.fromkeys(get_args(Verdict), 0) for domain in domains}
        self._tolerated: dict[str, Counter[str]] = defaultdict(Counter)
        # By kind and error template. The innermost dict is an ordered set of document names.
        self._changes: dict[str, dict[str, dict[str, None]]] = defaultdict(dict)

    def add_result(self, document: str, result: DomainResult, findings: Sequence[Finding]) -> None:
        """Count one domain result of `document`, given its representative `findings`."""
        self.verdicts[result.domain][result.verdict] += 1
        tolerated_kinds = set()
        for finding in findings:
            if finding.kind in CHANGE_KINDS:
                error_template = get_cluster_key(result.domain, finding).error or ""
                self._changes[finding.kind].setdefault(error_template, {})[document] = None
            elif finding.passes:
                tolerated_kinds.add(finding.kind)
        if tolerated_kinds:
            self._tolerated[result.domain].update(tolerated_kinds)

    def build_tolerated_counts(self) -> dict[str, dict[str, int]]:
        """Return the number of documents with a passing finding, by domain and kind."""
        return {
            domain: dict(sorted(kind_counts.items()))
            for domain, kind_counts in sorted(self._tolerated.items())
        }

    def group_documents_by_error(self, kind: str) -> dict[str, tuple[str, ...]]:
        """Return the documents with a finding of the change kind `kind`, by error template."""
        return {error: tuple(names) for error, names in sorted(self._changes[kind].items())}

    def list_documents(self, kind: str) -> tuple[str, ...]:
        """Return the documents with a finding of the change kind `kind` that has no error."""
        return tuple(self._changes[kind].get("", ()))


class _DistinctCounter:
    """The number of distinct units for each engine. Equal units must be consecutive."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._last_unit_by_engine: dict[str, Hashable] = {}

    def add_unit(self, engine: str, unit: Hashable) -> None:
        self.counts[engine] += self._last_unit_by_engine.get(engine) != unit
        self._last_unit_by_engine[engine] = unit


class EngineCounter:
    """The failures of each engine, and the agreement of each pair of engines."""

    def __init__(self, header: Sweep):
        self._engines = header.engines
        self._compares_archive = TRAITS_BY_MODE[header.mode].compares_archive
        # An archive from before the scorecard counts a document once in each domain.
        self._counts_each_domain = header.scorecard is UNSET
        self._failures = _DistinctCounter()
        self._unstable = _DistinctCounter()
        self._declined = _DistinctCounter()
        self._outliers = _DistinctCounter()
        self._compared: Counter[tuple[str, tuple[str, str]]] = Counter()
        self._agreed: Counter[tuple[str, tuple[str, str]]] = Counter()

    def add_result(self, document: str, result: DomainResult, findings: Sequence[Finding]) -> None:
        """Count one domain result of `document`, given its representative `findings`."""
        unit = (document, result.domain) if self._counts_each_domain else document
        # A failure on an invalid input is not the fault of an engine.
        if all(finding.kind != "bad_document" for finding in findings):
            self._count_statuses(result, unit)
        failing_findings = [finding for finding in findings if not finding.passes]
        for finding in failing_findings:
            for engine in finding.outliers:
                self._outliers.add_unit(engine, unit)
        self._count_agreement(result, failing_findings)

    def build_engine_counts(self) -> tuple[EngineCounts, ...]:
        """Return the counts of each engine, in the order of the header."""
        return tuple(
            replace(
                engine,
                failures=self._failures.counts[engine.name],
                unstable=self._unstable.counts[engine.name],
                declined=self._declined.counts[engine.name],
                outlier=self._outliers.counts[engine.name],
            )
            for engine in self._engines
        )

    def build_agreement(self) -> tuple[Agreement, ...]:
        """Return the agreement of each pair of engines, sorted by domain and pair."""
        return tuple(
            Agreement(domain, pair, compared=count, agreed=self._agreed[domain, pair])
            for (domain, pair), count in sorted(self._compared.items())
        )

    def _count_statuses(self, result: DomainResult, unit: Hashable) -> None:
        for observation in result.observations:
            if observation.status == "ok":
                continue
            if observation.status in FAILED_STATUSES:
                self._failures.add_unit(observation.engine, unit)
            if observation.status == "unsupported":
                self._declined.add_unit(observation.engine, unit)
            if observation.signatures:
                self._unstable.add_unit(observation.engine, unit)

    def _count_agreement(self, result: DomainResult, failing_findings: Sequence[Finding]) -> None:
        differing_pairs: set[tuple[str, str]] = set()
        faulty_engines: set[str] = set()
        for finding in failing_findings:
            if finding.pairs:
                differing_pairs.update(finding.pairs)
            elif not finding.is_document_fault:
                faulty_engines.update(finding.engines)
        answering_engines = [
            observation.engine for observation in result.observations if observation.status == "ok"
        ]
        for pair in combinations(answering_engines, 2):
            # `replay` compares an engine only with its own archived side.
            if self._compares_archive and pair[0] != pair[1] + ARCHIVED_SUFFIX:
                continue
            self._compared[result.domain, pair] += 1
            if pair not in differing_pairs and faulty_engines.isdisjoint(pair):
                self._agreed[result.domain, pair] += 1
