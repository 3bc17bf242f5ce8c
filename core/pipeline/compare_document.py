"""The pipeline for one job: select sides, collect observations, judge, and build the result."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from pdfprobe.core.comparison.locked_documents import redact_observation
from pdfprobe.core.concurrency import map_concurrently
from pdfprobe.core.model.evidence import FindingEvidence, list_evidence_names
from pdfprobe.core.model.findings import make_failure_finding
from pdfprobe.core.model.report import Failure, Observation
from pdfprobe.core.model.sanitization import get_failure_signature
from pdfprobe.core.model.verdicts import build_domain_result
from pdfprobe.core.pipeline.collector import UnstableOutputError
from pdfprobe.core.pipeline.context import ExecutionContext
from pdfprobe.core.pipeline.finding_protection import FindingProtector
from pdfprobe.core.pipeline.job import Cost, DocumentResult, Job, JobResult
from pdfprobe.core.pipeline.judging import has_different_signatures
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.pipeline.sides import Side
from pdfprobe.core.pipeline.strategy import ComparisonStrategy, DomainComparison
from pdfprobe.core.pipeline.tracebacks import add_traceback


def compare_document(
    context: ExecutionContext, strategy: ComparisonStrategy, job: Job
) -> JobResult:
    """Run `job` under `strategy`, and return its result with its cache dependencies."""
    with JobScope(context, job) as scope:
        comparisons = compare_domains(scope, strategy)
        result = _build_document_result(scope, comparisons)
        files = {name: scope.evidence_files[name] for name in list_evidence_names(result.evidence)}
        return JobResult(result, files, scope.collector.usage, scope.dependencies)


def compare_domains(scope: JobScope, strategy: ComparisonStrategy) -> list[DomainComparison]:
    """Return the observations and findings of each domain of the job."""
    sides = strategy.select_sides(scope)
    # All runs are queued before any judge starts, so that a reference request can reuse them.
    for domain in scope.domains:
        scope.start_observations(sides, domain)
    while True:
        try:
            return map_concurrently(partial(_compare_domain, scope, strategy, sides), scope.domains)
        except UnstableOutputError:
            # The collector has replaced the observation, so no judge gets it again.
            continue


def build_rejection_result(
    failure: Failure, sides_by_domain: Mapping[str, Sequence[str]]
) -> DocumentResult:
    """Return the result for a file on which no engine was run."""
    signature = get_failure_signature(failure)
    domain_results = []
    for domain, names in sides_by_domain.items():
        observations = [Observation(name, "error", signature, error=failure) for name in names]
        findings = [make_failure_finding("bad_document", names, failure)]
        domain_results.append(build_domain_result(domain, observations, findings, max_listed=1))
    return DocumentResult(tuple(domain_results))


def _compare_domain(
    scope: JobScope, strategy: ComparisonStrategy, sides: Sequence[Side], domain: str
) -> DomainComparison:
    comparison = strategy.compare_observations(scope, sides, domain)
    if comparison.list_all_findings() and has_different_signatures(comparison.handles):
        scope.collector.confirm_observations(comparison.handles)
    return comparison


def _build_document_result(
    scope: JobScope, comparisons: Sequence[DomainComparison]
) -> DocumentResult:
    max_listed = scope.config.rules.top_level.details
    protector = FindingProtector(scope)
    domain_results, evidence, correct_sides = [], [], {}
    for comparison in comparisons:
        entries = sorted(comparison.list_all_findings(), key=lambda entry: entry.finding.passes)
        entries = [add_traceback(scope, entry, comparison.handles) for entry in entries]
        entries = [protector.protect_finding(comparison.domain, entry) for entry in entries]
        observations, masks = comparison.observations, comparison.masks
        if scope.must_redact:
            masks = tuple(replace(usage, a=(), b=()) for usage in masks)
            domain = comparison.domain
            observations = [redact_observation(domain, observation) for observation in observations]
        domain_result = build_domain_result(
            comparison.domain,
            observations,
            [entry.finding for entry in entries],
            max_listed=max_listed,
            round_trips=comparison.judgement.round_trips,
            compared_pairs=comparison.compared_pairs,
            judges_every_answer=scope.config.catalog[comparison.domain].checks_single_answers(
                comparison.observations
            ),
        )
        # In sorted order, a path's match comes last, and so overrides a mismatch.
        rule_paths = dict(sorted(comparison.judgement.rule_paths))
        domain_results.append(
            replace(domain_result, scores=comparison.scores, masks=masks, rule_paths=rule_paths)
        )
        for index, entry in enumerate(entries[:max_listed]):
            if entry.exhibits:
                evidence.append(FindingEvidence(comparison.domain, index, entry.exhibits))
        if comparison.correct_sides is not None:
            correct_sides[comparison.domain] = comparison.correct_sides
    scored_costs = {
        comparison.domain: {
            handle.name: handle.cost for handle in comparison.handles if handle.is_ok
        }
        for comparison in comparisons
        if comparison.scores
    }
    return DocumentResult(
        tuple(domain_results), tuple(evidence), _sum_costs(comparisons), correct_sides, scored_costs
    )


def _sum_costs(comparisons: Sequence[DomainComparison]) -> dict[str, Cost]:
    costs: dict[str, Cost] = {}
    for comparison in comparisons:
        for handle in comparison.handles:
            if handle.request:
                costs[handle.name] = costs.get(handle.name, Cost()) + handle.cost
    return costs
