"""Finds the documents on which the new side is much slower, and confirms that by timing again."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pdfprobe.commands.rules import SlowdownRules, get_top_level_rules
from pdfprobe.core.cache.dependencies import UNCACHEABLE
from pdfprobe.core.model.findings import make_finding
from pdfprobe.core.model.report import Finding
from pdfprobe.core.pipeline.collector import ObservationCollector
from pdfprobe.core.pipeline.job import Cost
from pdfprobe.core.pipeline.judging import Judgement
from pdfprobe.core.pipeline.observation import ObservationHandle
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.pipeline.sides import Side
from pdfprobe.core.pipeline.strategy import DomainComparison

SLOWDOWN_KIND = "slowdown"
_TIME_DETAIL = "the new side takes much longer"
_MEMORY_DETAIL = "the new side needs much more memory"
_CONFIRMATION_REPEATS = 2

type _CostsByDomain = Mapping[str, Sequence[Cost]]
"""The old side's and the new side's cost."""


class _Confirmation(Struct, frozen=True):
    costs: _CostsByDomain
    findings_by_domain: Mapping[str, Sequence[Finding]]


def add_slowdowns(
    scope: JobScope, sides: Sequence[Side], comparison: DomainComparison
) -> DomainComparison:
    """Add the document's slowdown to `comparison`, if its domain contributes the most to it."""
    confirmation = scope.shared_values.get_or_compute(
        SLOWDOWN_KIND, lambda: _confirm_slowdown(scope, sides)
    )
    if not confirmation or comparison.domain not in confirmation.costs:
        return comparison
    handles = [
        replace(handle, cost=cost)
        for handle, cost in zip(
            comparison.handles, confirmation.costs[comparison.domain], strict=True
        )
    ]
    findings = [*comparison.findings, *confirmation.findings_by_domain.get(comparison.domain, ())]
    return replace(comparison, handles=handles, findings=findings)


def _confirm_slowdown(scope: JobScope, sides: Sequence[Side]) -> _Confirmation | None:
    rules = get_top_level_rules(scope.config).slowdown
    costs = _get_comparable_costs(
        {domain: scope.collect_observations(sides, domain) for domain in scope.domains}
    )
    if not _find_violations(costs, rules):
        return None
    # The first times may come from the cache, or from a moment when the machine was busy.
    collector = ObservationCollector(scope.workspace, recheck_signatures={})
    pending = {
        domain: [
            side.start_observation(collector, domain, _CONFIRMATION_REPEATS, keep_content=False)
            for side in sides
        ]
        for domain in costs
    }
    costs = _get_comparable_costs(
        {domain: [wait() for wait in waits] for domain, waits in pending.items()}
    )
    scope.collector.usage.run_count += collector.usage.run_count
    findings_by_domain: dict[str, list[Finding]] = {}
    for detail, domain in _find_violations(costs, rules).items():
        finding = make_finding(SLOWDOWN_KIND, [sides[1].name], detail)
        findings_by_domain.setdefault(domain, []).append(finding)
        scope.add_judgement(Judgement(dependencies=UNCACHEABLE))
    return _Confirmation(costs, findings_by_domain)


def _get_comparable_costs(
    handles_by_domain: Mapping[str, Sequence[ObservationHandle]],
) -> _CostsByDomain:
    """Return the costs in the domains that both sides answered: a failure is not a faster run."""
    return {
        domain: [handle.cost for handle in handles]
        for domain, handles in handles_by_domain.items()
        if len(handles) == 2 and all(handle.is_ok for handle in handles)
    }


def _find_violations(costs: _CostsByDomain, rules: SlowdownRules) -> dict[str, str]:
    """Map the detail of each exceeded limit to the domain with the largest increase."""
    old = sum((old_cost for old_cost, _ in costs.values()), Cost())
    new = sum((new_cost for _, new_cost in costs.values()), Cost())
    violations = {}
    time_limit = max(old.elapsed_seconds * rules.factor, old.elapsed_seconds + rules.seconds)
    if costs and new.elapsed_seconds >= time_limit:
        violations[_TIME_DETAIL] = max(
            costs,
            key=lambda domain: costs[domain][1].elapsed_seconds - costs[domain][0].elapsed_seconds,
        )
    if costs and rules.memory_factor and new.memory > old.memory * rules.memory_factor:
        violations[_MEMORY_DETAIL] = max(costs, key=lambda domain: costs[domain][1].memory)
    return violations
