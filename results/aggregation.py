"""Computation of `sweep.v1` as a pure function of the reports, so that `audit` can repeat it."""

import hashlib
import shlex
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from pdfprobe.core.model.declines import DeclineCounter
from pdfprobe.core.model.outcome import get_failure_category, is_fix
from pdfprobe.core.model.report import Report
from pdfprobe.core.model.thresholds import Thresholds, find_threshold_violations
from pdfprobe.results.alerts import INVARIANTS, find_alerts, iter_invariant_violations
from pdfprobe.results.baseline_coverage import ExpectedFileTracker, iter_coverage_failures
from pdfprobe.results.baseline_matching import BaselineMatcher
from pdfprobe.results.clusters import ClusterBuilder, find_occurrences, list_representative_findings
from pdfprobe.results.counters import DocumentCounter, DomainCounter, EngineCounter
from pdfprobe.results.formats.baseline import Baseline
from pdfprobe.results.formats.sweep import Sweep
from pdfprobe.results.reproduction import build_reproduction_command
from pdfprobe.results.scorecard import ScorecardBuilder

UNPROBED_FAILURES = ("broken_line", "unreadable", "only_in_a", "only_in_b")
"""The keys of `Sweep.unprobed` that count as errors."""


def aggregate_reports(header: Sweep, reports: Iterable[Report], baseline: Baseline | None) -> Sweep:
    """Return `header` with every key filled in that is computed from `reports`.

    `header` has the keys that describe the run, such as `mode`, `engines` and `rules`. `reports`
    must be ordered by document name.
    """
    aggregator = _Aggregator(header, baseline)
    scorecard = ScorecardBuilder(header)
    expected_files = ExpectedFileTracker(header, baseline)
    for report in reports:
        expected_files.add_report(report)
        aggregator.add_report(report)
        scorecard.add_report(report)
    sweep = scorecard.extend_sweep(aggregator.build_sweep())
    sweep = replace(
        sweep,
        alerts=find_alerts(sweep, baseline),
        lost_expected=expected_files.list_documents() or msgspec.UNSET,
    )
    reasons = (*_list_failure_reasons(sweep, aggregator), *iter_coverage_failures(sweep, baseline))
    return replace(sweep, passed=not reasons, reasons=reasons)


def count_missing_documents(sweep: Sweep) -> int:
    """Return the number of documents that count against `thresholds.missing`."""
    if sweep.is_selection is True or sweep.is_first_release:
        return 0
    return len(sweep.unprobed.get("missing", ())) + len(sweep.replaced or ())


def _list_failure_reasons(sweep: Sweep, aggregator: _Aggregator) -> tuple[str, ...]:
    """Return one message for each cause of failure. `audit` relies on their number."""
    reasons = []
    if sweep.declaration:
        reasons.append("the engine's declaration changed")
    thresholds = msgspec.convert(sweep.rules.values["thresholds"], Thresholds)
    counts = {"compared": aggregator.documents.checked, "missing": count_missing_documents(sweep)}
    labels = {"missing": "missing or replaced"} if sweep.replaced else {}
    reasons += find_threshold_violations(thresholds, sweep.failing | counts, labels)
    if not sweep.is_first_release:
        reasons += aggregator.declines.list_violations(sweep.rules)
    if sweep.is_archive_altered is True:
        reasons.append("the replayed archive does not match its checksums")
    if sweep.strict:
        reasons += [f"alert {alert.name}, with --strict" for alert in sweep.alerts]
    return tuple(reasons)


class _Aggregator:
    """The state of one pass over the reports."""

    def __init__(self, header: Sweep, baseline: Baseline | None):
        self._header = header
        self._has_baseline = baseline is not None
        self.documents = DocumentCounter(header)
        self.declines = DeclineCounter()
        self._domains = DomainCounter(header.domains)
        self._engines = EngineCounter(header)
        self._matcher = BaselineMatcher(
            baseline, header.domains, is_first_release=header.is_first_release
        )
        self._clusters = ClusterBuilder()
        self._signature_hash = hashlib.sha256()
        self._residual = dict.fromkeys(INVARIANTS, 0)
        unprobed_errors = sum(len(header.unprobed.get(key, ())) for key in UNPROBED_FAILURES)
        self._failing = {"errors": unprobed_errors, "unstable": 0, "different": 0}

    def add_report(self, report: Report) -> None:
        """Pass one report to every accumulator."""
        self.documents.add_report(report)
        self.declines.add_report(report)
        for invariant in iter_invariant_violations(report):
            self._residual[invariant] += 1
        for result in report.domains:
            findings = list_representative_findings(result)
            self._domains.add_result(report.input.name, result, findings)
            self._engines.add_result(report.input.name, result, findings)
            prefix = f"{report.input.sha256} {result.domain}"
            for observation in result.observations:
                line = f"{prefix} {observation.engine} {observation.signature}\n"
                self._signature_hash.update(line.encode())
        self._add_occurrences(report)

    def build_sweep(self) -> Sweep:
        """Return the header with all computed keys except `alerts`, `passed` and `reasons`."""
        documents = self.documents
        filled = self._header.filled
        if filled:
            filled = replace(
                filled, compared=documents.filled_compared, matched=documents.filled_matched
            )
        return replace(
            self._header,
            engines=self._engines.build_engine_counts(),
            documents=documents.total,
            compared=documents.compared,
            matched=documents.matched,
            rate=documents.matched / documents.compared if documents.compared else None,
            unanswered=documents.unanswered,
            excluded=dict(sorted(documents.excluded.items())),
            failing=self._failing,
            verdicts=self._domains.verdicts,
            tolerated=self._domains.build_tolerated_counts(),
            agreement=self._engines.build_agreement(),
            clusters=self._clusters.build_clusters(
                self._format_command, has_baseline=self._has_baseline
            ),
            digest=self._signature_hash.hexdigest(),
            residual=self._residual,
            baseline=self._matcher.build_outcome() if self._has_baseline else None,
            refused=self._domains.group_documents_by_error("refused"),
            newly_read=self._domains.group_documents_by_error("newly_read"),
            standing_errors=self._domains.group_documents_by_error("standing_error"),
            moved=self._domains.list_documents("moved"),
            out_of_reach=len(self._domains.list_documents("out_of_range")),
            filled=filled,
        )

    def _add_occurrences(self, report: Report) -> None:
        """Cluster the failing findings, and count the document once in each failure category."""
        occurrences = find_occurrences(report.domains)
        known_ids = self._matcher.match_report(report, occurrences)
        categories = set()
        for occurrence in occurrences:
            is_new = occurrence.id not in known_ids
            self._clusters.add_occurrence(report, occurrence, is_new=is_new)
            is_allowed = self._header.fail_on == "regression" and is_fix(occurrence.largest)
            if is_new and not is_allowed:
                categories.add(get_failure_category(occurrence.largest))
        for category in categories:
            self._failing[category] += 1

    def _format_command(self, document: str, domain: str) -> str:
        return shlex.join(build_reproduction_command(self._header, document, domain))
