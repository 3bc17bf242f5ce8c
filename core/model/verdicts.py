"""Computes a domain's verdict from its findings, and a report from its verdicts."""

from collections import defaultdict
from collections.abc import Sequence

from pdfprobe.core.model.cluster_key import ClusterKey, get_cluster_key
from pdfprobe.core.model.fingerprints import compute_fingerprint
from pdfprobe.core.model.report import (
    FAILING_VERDICTS,
    DomainResult,
    EngineInfo,
    Finding,
    Input,
    Observation,
    Report,
    ReportOptions,
    RoundTrip,
    RulesUsed,
    Unlisted,
    Verdict,
)


def compute_verdict(
    observations: Sequence[Observation],
    findings: Sequence[Finding],
    compared_pairs: Sequence[tuple[str, str]] = (),
    *,
    judges_every_answer: bool = False,
) -> Verdict:
    """Return the verdict of one domain. Without `compared_pairs`, all sides were compared.

    With `judges_every_answer`, a single answer has been checked, and is not merely recorded.
    """
    if any(observation.has_failed for observation in observations):
        return "error"
    if any(map(_is_error, findings)):
        return "error"
    if any(observation.status == "unstable" for observation in observations):
        return "unstable"
    if not all(finding.passes for finding in findings):
        return "different"

    signatures = {
        observation.engine: observation.signature
        for observation in observations
        if not observation.is_declined
    }
    if len(signatures) < (1 if judges_every_answer else 2):
        return "recorded" if signatures and len(observations) == 1 else "unanswered"
    pairs = [pair for pair in compared_pairs if signatures.keys() >= set(pair)]
    if pairs:
        is_identical = all(signatures[left] == signatures[right] for left, right in pairs)
    else:
        is_identical = len(set(signatures.values())) == 1
    return "identical" if is_identical else "equivalent"


def build_domain_result(
    domain: str,
    observations: Sequence[Observation],
    findings: Sequence[Finding],
    *,
    max_listed: int,
    round_trips: tuple[RoundTrip, ...] = (),
    compared_pairs: Sequence[tuple[str, str]] = (),
    judges_every_answer: bool = False,
) -> DomainResult:
    """List the first `max_listed` findings, and aggregate the others by cluster key."""
    groups: dict[tuple[ClusterKey, bool], list[Finding]] = defaultdict(list)
    for finding in findings[max_listed:]:
        groups[get_cluster_key(domain, finding), finding.passes].append(finding)
    unlisted = tuple(
        Unlisted(
            largest=max(group, key=lambda finding: finding.size),
            count=len(group),
            smallest_size=min(finding.size for finding in group),
            total_size=sum(finding.size for finding in group),
            fingerprints=() if group[0].passes else tuple(map(compute_fingerprint, group)),
        )
        for group in groups.values()
    )
    return DomainResult(
        domain=domain,
        verdict=compute_verdict(
            observations, findings, compared_pairs, judges_every_answer=judges_every_answer
        ),
        observations=tuple(observations),
        findings=tuple(findings[:max_listed]),
        finding_count=len(findings),
        unlisted=unlisted,
        round_trips=round_trips,
        judges_every_answer=judges_every_answer,
    )


def build_report(
    document: Input,
    options: ReportOptions,
    engines: tuple[EngineInfo, ...],
    domains: tuple[DomainResult, ...],
    rules: RulesUsed,
) -> Report:
    """Return the `differential.v1` report for the results of one document."""
    compared, differing, unstable, errors = [], [], [], []
    for result in domains:
        if result.verdict not in ("unanswered", "recorded"):
            compared.append(result.domain)
        if result.verdict in FAILING_VERDICTS:
            differing.append(result.domain)
        if any(observation.is_unstable for observation in result.observations):
            unstable.append(result.domain)
        if result.verdict == "error":
            errors.append(result.domain)
    return Report(
        schema="differential.v1",
        input=document,
        options=options,
        engines=engines,
        equal=bool(compared) and not differing,
        compared=tuple(compared),
        differing=tuple(differing),
        unstable=tuple(unstable),
        errors=tuple(errors),
        domains=domains,
        rules=rules,
    )


def _is_error(finding: Finding) -> bool:
    if finding.error is None:
        return False
    # An engine that newly declines a document is a difference, not an error.
    return finding.passes or finding.error.type != "Unsupported"
