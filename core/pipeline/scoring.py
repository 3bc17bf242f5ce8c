"""Runs a domain's `score` and `align_expected` in a judge worker, and caches the result."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from pdfprobe.core.cache.dependencies import UNCACHEABLE, Dependencies
from pdfprobe.core.concurrency import map_concurrently
from pdfprobe.core.isolation.judge_messages import JudgeFunction
from pdfprobe.core.model.findings import make_failure_finding
from pdfprobe.core.model.report import Failure, Finding, Record
from pdfprobe.core.model.scores import ScoreCounts, ScoreReference, Scores
from pdfprobe.core.pipeline.judging import JudgeInput, Judgement
from pdfprobe.core.pipeline.observation import ObservationHandle
from pdfprobe.core.pipeline.references import ReferenceRun
from pdfprobe.core.pipeline.scope import JobScope

MIN_CONSENSUS_LIBRARIES = 3
"""With two, each would only be scored against the other."""


class _CacheEntry(Record, frozen=True):
    value: Any
    dependencies: Dependencies


def score_answers(
    scope: JobScope,
    domain: str,
    handles: Sequence[ObservationHandle],
    expected: ObservationHandle | None,
) -> tuple[Scores | None, list[Finding]]:
    """Score the answers among `handles` against `expected`, or else against their consensus.

    If the domain's `score` fails, the list holds an `unjudged` finding.
    """
    reference: ScoreReference = "expected" if expected else "consensus"
    answers = [handle for handle in handles if handle.is_ok]
    if not scope.config.catalog[domain].has_scores or not answers:
        return (Scores(reference, {}) if expected else None), []
    if not expected and len({handle.library for handle in handles}) < MIN_CONSENSUS_LIBRARIES:
        return None, []
    if not expected and len({answer.library for answer in answers}) == 1:
        # There is nothing to score against, but the errors of the others must count.
        return Scores(reference, {answer.name: {} for answer in answers}), []
    value = run_scoring_step(scope, domain, "score", [expected, *answers] if expected else answers)
    if isinstance(value, Failure):
        failure = Failure(value.type, f"the scoring failed: {value.message}")
        names = [answer.name for answer in answers]
        return None, [make_failure_finding("unjudged", names, failure)]
    counts = msgspec.convert(value, dict[str, ScoreCounts])
    return Scores(reference, counts), []


def run_scoring_step(
    scope: JobScope,
    domain: str,
    function: JudgeFunction,
    answers: Sequence[ObservationHandle],
    references: Sequence[ReferenceRun] = (),
) -> Any:
    """Return what `function` of the judge module returns for `answers`, or else its `Failure`."""
    context = scope.context
    judge_input = JudgeInput(
        domain=domain,
        answers=answers,
        references=references,
        compares_answers=True,
        exact=False,
        with_evidence=False,
    )
    request = replace(judge_input.build_request(scope.config, {}), function=function)
    cache_key = context.cache_keys.get_judgement_key(request, with_evidence=False)
    entry = context.cache.get_entry(cache_key, _CacheEntry)
    if not entry or not context.tracker.is_current(entry.dependencies):
        handles = judge_input.list_compared_handles()
        paths = map_concurrently(scope.collector.get_content_path, handles)
        request = judge_input.build_request(scope.config, dict(zip(handles, paths, strict=True)))
        request = replace(request, function=function)
        result = context.submit_judge_run(request, scope.job.rank).result()
        if result.failure:
            entry = _CacheEntry(result.failure, UNCACHEABLE)
        else:
            entry = _CacheEntry(result.value, context.tracker.record_accesses(result.accesses))
        if entry.dependencies.is_cacheable:
            scope.workspace.put_cache_entry(cache_key, entry)
    scope.add_judgement(Judgement(dependencies=entry.dependencies))
    return entry.value
