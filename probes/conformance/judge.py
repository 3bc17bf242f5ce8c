"""The judge of the `conformance` domain: the failed rules, and the engines' differences."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pdfprobe.core.plugins.case import Case, Judged
from pdfprobe.probes.conformance.signature import (
    BROKEN_CLAIM,
    FAILED_PROFILE,
    FORMAT,
    LOST_CLAIM,
    list_valid_claims,
)
from pdfprobe.probes.mapping.validation import (
    Fault,
    compare_fields,
    exclude_faults,
    get_summary_in_format,
    index_summaries_by_engine,
    report_faults,
)

type Summary = Mapping[str, Any]


def judge(case: Case) -> Iterator[Judged]:
    """Yield each failed rule. In `pair`, yield those that only B fails, and the claims it lost."""
    summary_by_engine = index_summaries_by_engine(case, FORMAT)
    faults_by_engine = {
        engine: list(_iter_failed_rules(summary)) for engine, summary in summary_by_engine.items()
    }
    if case.options.for_pair and len(summary_by_engine) == 2:
        (side_a, summary_a), (side_b, summary_b) = summary_by_engine.items()
        new_faults = exclude_faults(faults_by_engine[side_b], faults_by_engine[side_a])
        faults_by_engine = {side_b: [*_iter_lost_claims(summary_a, summary_b), *new_faults]}
    findings = list(report_faults(case, faults_by_engine))
    yield from findings
    if not (case.options.for_pair and findings):
        yield from compare_fields(case, FORMAT, _select_fields)


def judge_saved_claims(case: Case) -> Iterator[Judged]:
    """For the `save` domain, yield the valid claims that each engine's output breaks or loses."""
    for result in case.references:
        if result.request.domain != "conformance" or not (result.input and result.output):
            continue
        before, after = result.input.summary, get_summary_in_format(result.output, FORMAT)
        assert before
        after = after or {"claims": [], "profiles": {}}
        profiles = {claim: after["profiles"].get(claim, {}) for claim in list_valid_claims(before)}
        failed_rules = _iter_failed_rules({**after, "profiles": profiles})
        faults = [*_iter_lost_claims(before, after), *failed_rules]
        yield from report_faults(
            case, {result.request.output_of or "": faults}, are_in_outputs=True
        )


def _iter_failed_rules(summary: Summary) -> Iterator[Fault]:
    for profile, rules in summary["profiles"].items():
        is_claimed = profile in summary["claims"]
        subject = "claim" if is_claimed else "selected profile"
        for rule, failure in rules.items():
            count = failure["count"]
            checks = "1 check fails" if count == 1 else f"{count} checks fail"
            yield Fault(
                kind=BROKEN_CLAIM if is_claimed else FAILED_PROFILE,
                field=rule,
                size=count,
                detail=f"the {subject} is not met: {checks}",
                excerpt=f"{profile}: {failure['description']}",
            )


def _iter_lost_claims(before: Summary, after: Summary) -> Iterator[Fault]:
    for claim in list_valid_claims(before):
        if claim not in after["claims"]:
            yield Fault(kind=LOST_CLAIM, field=claim, detail="the file no longer makes the claim")


def _select_fields(summary: Summary, summaries: Sequence[Summary]) -> Summary:
    """Return `summary` with the counts of the profiles that every engine has validated."""
    profiles = {
        profile: {rule: failure["count"] for rule, failure in rules.items()}
        for profile, rules in summary["profiles"].items()
        if all(profile in other["profiles"] for other in summaries)
    }
    return {**summary, "profiles": profiles}
