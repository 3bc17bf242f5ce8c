"""Removal of everything that comes from the documents, for `--terse`.

Hashes, counts, sizes, page numbers and error classes are kept, and the redacted records are still
valid under their schemas.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from pdfprobe.core.comparison.locked_documents import DOMAINS_WITH_FIXED_FIELDS
from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.model.report import DomainResult, Failure, Finding, Observation, Report
from pdfprobe.core.model.stored_text import ERROR_SEPARATOR
from pdfprobe.results.formats.baseline import Baseline
from pdfprobe.results.formats.changes import Attribution, RunChanges
from pdfprobe.results.formats.run import RunInfo
from pdfprobe.results.formats.scorecard import ScorecardRow
from pdfprobe.results.formats.sweep import Cluster, ClusterMember, Sweep
from pdfprobe.results.run_results import RunResults

_HASH_SIGNATURE = re.compile(r"(error:[\w.]+:)?[0-9a-f]{64}(:\d+)?")
_RETAINED_PAGE_KEYS = "width", "height", "sha256"


def redact_results(results: RunResults) -> RunResults:
    """Return a copy of `results` without document names, content, messages or evidence."""
    anonymizer = _NameAnonymizer(report.input.name for report in results.iter_reports())
    return RunResults(
        sweep=_redact_sweep(results.sweep, anonymizer),
        run=_redact_run_info(results.run, anonymizer),
        iter_reports=lambda: (
            _redact_report(report, anonymizer) for report in results.iter_reports()
        ),
        iter_evidence=lambda: iter(()),
        archive=results.archive,
        baseline=results.baseline and _redact_baseline(results.baseline),
    )


class _NameAnonymizer:
    """A mapping from document names to aliases: `document-7` is line 7 of `documents.ndjson`.

    A name that has no report gets the next unused number.
    """

    def __init__(self, reported_names: Iterable[str]):
        self._numbers = {name: number for number, name in enumerate(reported_names, start=1)}
        self._digit_count = len(str(len(self._numbers)))

    def get_alias(self, name: str) -> str:
        number = self._numbers.setdefault(name, len(self._numbers) + 1)
        return f"document-{number:0{self._digit_count}}"

    def get_aliases(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(self.get_alias, names))


def _redact_sweep(sweep: Sweep, anonymizer: _NameAnonymizer) -> Sweep:
    outcome, filled, grid = sweep.baseline, sweep.filled, sweep.grid
    if outcome:
        outcome = replace(
            outcome,
            fixed=_redact_baseline_entries(outcome.fixed, anonymizer),
            missing=_redact_baseline_entries(outcome.missing, anonymizer),
        )
    if grid:
        regions = tuple(
            replace(region, witness=anonymizer.get_alias(region.witness), command="")
            for region in grid.regions
        )
        grid = replace(grid, regions=regions)
    if sweep.replaced:
        sweep = replace(sweep, replaced=anonymizer.get_aliases(sweep.replaced))
    if sweep.lost_expected:
        sweep = replace(sweep, lost_expected=anonymizer.get_aliases(sweep.lost_expected))
    if sweep.scorecard:
        rows = tuple(_redact_scorecard_row(row, anonymizer) for row in sweep.scorecard)
        sweep = replace(sweep, scorecard=rows)
    return replace(
        sweep,
        clusters=tuple(_redact_cluster(cluster, anonymizer) for cluster in sweep.clusters),
        baseline=outcome,
        refused=_redact_reasons(sweep.refused, anonymizer),
        newly_read=_redact_reasons(sweep.newly_read, anonymizer),
        standing_errors=_redact_reasons(sweep.standing_errors, anonymizer),
        moved=anonymizer.get_aliases(sweep.moved),
        unprobed=_redact_reasons(sweep.unprobed, anonymizer),
        filled=filled and replace(filled, documents=anonymizer.get_aliases(filled.documents)),
        grid=grid,
    )


def _redact_scorecard_row(row: ScorecardRow, anonymizer: _NameAnonymizer) -> ScorecardRow:
    worst = (replace(entry, document=anonymizer.get_alias(entry.document)) for entry in row.worst)
    return replace(row, worst=tuple(worst))


def _redact_baseline_entries(
    entries: Iterable[ClusterMember], anonymizer: _NameAnonymizer
) -> tuple[ClusterMember, ...]:
    return tuple(replace(entry, document=anonymizer.get_alias(entry.document)) for entry in entries)


def _redact_reasons(
    documents_by_reason: Mapping[str, Iterable[str]], anonymizer: _NameAnonymizer
) -> dict[str, tuple[str, ...]]:
    """Remove the message from each reason, and merge the reasons that are then equal."""
    aliases_by_type: defaultdict[str, set[str]] = defaultdict(set)
    for reason, names in documents_by_reason.items():
        aliases_by_type[_get_error_type(reason)].update(anonymizer.get_aliases(names))
    return {error_type: tuple(sorted(aliases)) for error_type, aliases in aliases_by_type.items()}


def _redact_cluster(cluster: Cluster, anonymizer: _NameAnonymizer) -> Cluster:
    example = _redact_finding(cluster.example, cluster.domain)
    return replace(
        cluster,
        field=example.field,
        error=cluster.error and _get_error_type(cluster.error),
        common={},
        witness=anonymizer.get_alias(cluster.witness),
        example=example,
        command="",
        documents=anonymizer.get_aliases(cluster.documents),
        new=cluster.new and anonymizer.get_aliases(cluster.new),
    )


def _redact_run_info(run: RunInfo, anonymizer: _NameAnonymizer) -> RunInfo:
    slowdowns = tuple(
        replace(slowdown, document=anonymizer.get_alias(slowdown.document))
        for slowdown in run.slowed
    )
    return replace(
        run,
        # An engine spec can be a path, a command or a private address.
        engines=tuple(replace(engine, spec=engine.name) for engine in run.engines),
        peers=(),
        flags=(),
        replayed=None,
        previous=None,
        changes=run.changes and _redact_changes(run.changes, anonymizer),
        host="",
        folder="",
        paths=(),
        notices=(),
        slowed=slowdowns,
        skipped={reason: ("",) * len(paths) for reason, paths in run.skipped.items()},
        locations={},
        expected_directories={},
        expected_hashes={},
    )


def _redact_changes(changes: RunChanges, anonymizer: _NameAnonymizer) -> RunChanges:
    def redact_attributions(entries: Iterable[Attribution]) -> tuple[Attribution, ...]:
        return tuple(
            replace(entry, documents=anonymizer.get_aliases(entry.documents)) for entry in entries
        )

    get_alias = anonymizer.get_alias
    return replace(
        changes,
        added=anonymizer.get_aliases(changes.added),
        removed=anonymizer.get_aliases(changes.removed),
        replaced=anonymizer.get_aliases(changes.replaced),
        renamed=tuple((get_alias(old), get_alias(new)) for old, new in changes.renamed),
        answers=redact_attributions(changes.answers),
        findings=redact_attributions(changes.findings),
    )


def _redact_baseline(baseline: Baseline) -> Baseline:
    accepted_clusters = tuple(
        replace(accepted, symptom=_get_error_type(accepted.symptom), reason=None, documents=())
        for accepted in baseline.accepted
    )
    return replace(baseline, accepted=accepted_clusters, documents=())


def _redact_report(report: Report, anonymizer: _NameAnonymizer) -> Report:
    alias = anonymizer.get_alias(report.input.name)
    sides = tuple(
        replace(side, input=replace(side.input, name=alias)) if side.input else side
        for side in report.engines
    )
    return replace(
        report,
        input=replace(report.input, name=alias),
        engines=sides,
        domains=tuple(map(_redact_domain_result, report.domains)),
    )


def _redact_domain_result(result: DomainResult) -> DomainResult:
    return replace(
        result,
        observations=tuple(map(_redact_observation, result.observations)),
        findings=tuple(_redact_finding(finding, result.domain) for finding in result.findings),
        masks=tuple(replace(usage, a=(), b=()) for usage in result.masks),
        unlisted=tuple(
            replace(group, largest=_redact_finding(group.largest, result.domain), fingerprints=())
            for group in result.unlisted
        ),
    )


def _redact_observation(observation: Observation) -> Observation:
    return Observation(
        engine=observation.engine,
        status=observation.status,
        signature=_redact_signature(observation.signature),
        pages=observation.pages and tuple(map(_redact_page, observation.pages)),
        error=_redact_failure(observation.error),
        signatures=tuple(map(_redact_signature, observation.signatures)),
        runs=observation.runs,
    )


def _redact_page(page: Mapping[str, int | str]) -> dict[str, int | str]:
    return {key: page[key] for key in _RETAINED_PAGE_KEYS if key in page}


def _redact_finding(finding: Finding, domain: str) -> Finding:
    return replace(
        finding,
        field=finding.field if domain in DOMAINS_WITH_FIXED_FIELDS else None,
        excerpt=None,
        changed_lines=(),
        change_sets=(),
        values=None,
        error=_redact_failure(finding.error),
    )


def _redact_failure(failure: Failure | None) -> Failure | None:
    return failure and Failure(type=failure.type, message="")


def _redact_signature(signature: str) -> str:
    # The signature from a callback can be any string, including document content.
    return signature if _HASH_SIGNATURE.fullmatch(signature) else compute_sha256(signature.encode())


def _get_error_type(error_template: str) -> str:
    return error_template.partition(ERROR_SEPARATOR)[0]
