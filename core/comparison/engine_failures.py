"""Findings for the engines that failed or were unstable."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from msgspec.structs import replace

from pdfprobe.core.comparison.votes import find_outliers
from pdfprobe.core.model.findings import make_failure_finding
from pdfprobe.core.model.report import Failure, Finding, Observation

_LOCKED = Failure("Locked", "the file is locked, and no given password opens it (--password)")


def find_engine_failures(
    observations: Sequence[Observation],
    library_by_engine: Mapping[str, str],
    judged_findings: Iterable[Finding] = (),
    *,
    has_expected: bool = False,
) -> list[Finding]:
    """Return a finding for each failed observation, and one for each unstable observation.

    A failed engine is an outlier only if a majority agrees, which `judged_findings` decide, or
    if there is an expected answer.
    """
    attempts = [observation for observation in observations if not observation.is_declined]
    if attempts and all(map(_needs_password, attempts)):
        engines = [observation.engine for observation in attempts]
        return [make_failure_finding("bad_document", engines, _LOCKED)]

    findings = []
    for observation in attempts:
        engines = [observation.engine]
        if observation.has_failed:
            finding = make_failure_finding(observation.status, engines, observation.error)
            findings.append(replace(finding, completed_pages=observation.completed_pages))
        if observation.is_unstable:
            findings.append(make_failure_finding("unstable", engines, None))

    if has_expected:
        return [replace(finding, outliers=finding.engines) for finding in findings]
    outliers = _find_failed_outliers(attempts, library_by_engine, judged_findings)
    return [
        replace(finding, outliers=finding.engines) if finding.engines[0] in outliers else finding
        for finding in findings
    ]


def _needs_password(observation: Observation) -> bool:
    if observation.error is None or observation.is_unstable:
        return False
    return observation.error.type == "PasswordError"


def _find_failed_outliers(
    attempts: Sequence[Observation],
    library_by_engine: Mapping[str, str],
    judged_findings: Iterable[Finding],
) -> list[str]:
    failed_engines = {attempt.engine for attempt in attempts if attempt.status != "ok"}
    if not failed_engines:
        return []
    voters = {attempt.engine: library_by_engine[attempt.engine] for attempt in attempts}
    differing_pairs = [pair for pair in combinations(voters, 2) if failed_engines & set(pair)]
    for finding in judged_findings:
        if not finding.passes:
            differing_pairs += finding.pairs
    return find_outliers(voters, differing_pairs)
