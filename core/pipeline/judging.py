"""Runs a domain's judge in a worker, unless the cache has the judgement."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from pdfprobe.core.cache.dependencies import NO_DEPENDENCIES, UNCACHEABLE, Dependencies
from pdfprobe.core.cache.keys import get_evidence_key
from pdfprobe.core.cache.store import Cache
from pdfprobe.core.concurrency import map_concurrently
from pdfprobe.core.config.run_config import RunConfig
from pdfprobe.core.isolation.judge_messages import JudgeRequest, JudgeResponse
from pdfprobe.core.model.evidence import FindingWithEvidence, list_evidence_names
from pdfprobe.core.model.findings import make_failure_finding
from pdfprobe.core.model.report import Failure, Finding, Record, RoundTrip
from pdfprobe.core.pipeline.collector import ObservationCollector
from pdfprobe.core.pipeline.observation import ObservationHandle
from pdfprobe.core.pipeline.references import ReferenceRun
from pdfprobe.core.pipeline.workspace import Workspace
from pdfprobe.core.plugins.case import ReferenceRequest


class Judgement(Struct, frozen=True):
    """The findings of a judge, with the content of their evidence files."""

    findings: tuple[FindingWithEvidence, ...] = ()
    evidence_files: Mapping[str, bytes] = field(default_factory=dict)
    dependencies: Dependencies = NO_DEPENDENCIES
    round_trips: tuple[RoundTrip, ...] = ()
    reference_requests: tuple[ReferenceRequest, ...] = ()
    """The reference runs with which the judge asks to be run again."""
    rule_paths: tuple[tuple[str, bool], ...] = ()
    """The arguments of each call of `Case.record_rule_path`."""

    def list_findings(self) -> list[Finding]:
        """Return the findings without their evidence."""
        return [entry.finding for entry in self.findings]


class _CacheEntry(Record, frozen=True):
    findings: tuple[FindingWithEvidence, ...]
    dependencies: Dependencies
    reference_requests: tuple[ReferenceRequest, ...]
    rule_paths: tuple[tuple[str, bool], ...]


class JudgeInput(Struct, frozen=True, kw_only=True):
    """The answers of one domain, and the reference runs that its judge requested."""

    domain: str
    answers: Sequence[ObservationHandle]
    references: Sequence[ReferenceRun]
    compares_answers: bool
    """False if the judge runs only because of the `references`."""
    exact: bool
    with_evidence: bool
    context: Mapping[str, Any] = field(default_factory=dict)

    def build_request(
        self, config: RunConfig, content_paths: Mapping[ObservationHandle, Path]
    ) -> JudgeRequest:
        return JudgeRequest(
            domain=config.catalog.registrations[self.domain],
            answers=tuple(
                answer.build_message(content_paths.get(answer)) for answer in self.answers
            ),
            references=tuple(run.build_message(content_paths) for run in self.references),
            rules_table=config.rules.get_table(self.domain),
            field_rules=config.rules.top_level.fields,
            dpi=config.options.dpi,
            max_pages=config.options.max_pages,
            for_pair=config.options.for_pair,
            exact=self.exact,
            tolerant_requested=config.tolerant_requested,
            context=self.context,
        )

    def list_compared_handles(self) -> list[ObservationHandle]:
        """Return the observations whose content the judge will read."""
        handles = [handle for run in self.references for handle in run.list_compared_handles()]
        # A reference engine reads a side's output in place of the judge.
        compares_outputs = any(run.request.output_of for run in self.references)
        has_content = all(answer.has_content for answer in self.answers)
        if has_content and self.compares_answers and not compares_outputs:
            handles += self.answers
        return [handle for handle in handles if handle.observation.summary is None]


def has_different_signatures(answers: Iterable[ObservationHandle]) -> bool:
    return len({answer.signature for answer in answers}) > 1


def get_judgement(collector: ObservationCollector, judge_input: JudgeInput) -> Judgement:
    """Return the judgement of `judge_input`, from the cache or from a worker."""
    workspace, context = collector.workspace, collector.workspace.context
    request = judge_input.build_request(context.config, {})
    cache_key = context.cache_keys.get_judgement_key(request, judge_input.with_evidence)
    judgement = _load_cached(workspace, cache_key)
    if not judgement:
        judgement = _run_judge(collector, judge_input)
        if judgement.dependencies.is_cacheable:
            entry = _CacheEntry(
                judgement.findings,
                judgement.dependencies,
                judgement.reference_requests,
                judgement.rule_paths,
            )
            workspace.put_cache_entry(cache_key, entry)

    if list_round_trips := context.config.catalog[judge_input.domain].list_round_trips:
        results = [message.load_result() for message in request.references]
        judgement = replace(judgement, round_trips=tuple(list_round_trips(results)))
    return judgement


def read_evidence_files(
    workspace: Workspace, findings: Iterable[FindingWithEvidence], directory: Path | None
) -> dict[str, bytes]:
    """Read and cache the files that a worker wrote to `directory` for `findings`."""
    files = {}
    for name in list_evidence_names(findings):
        assert directory
        files[name] = (directory / name).read_bytes()
        workspace.put_cache_entry(get_evidence_key(name), files[name])
    return files


def load_cached_evidence(cache: Cache, names: Iterable[str]) -> dict[str, bytes] | None:
    """Return the evidence files with `names`, or None if one of them has been evicted."""
    files = {}
    for name in names:
        data = cache.get_entry(get_evidence_key(name), bytes)
        if data is None:
            return None
        files[name] = data
    return files


def _load_cached(workspace: Workspace, cache_key: str) -> Judgement | None:
    context = workspace.context
    entry = context.cache.get_entry(cache_key, _CacheEntry)
    if not entry or not context.tracker.is_current(entry.dependencies):
        return None
    files = load_cached_evidence(context.cache, list_evidence_names(entry.findings))
    if files is None:
        return None
    return Judgement(
        entry.findings,
        files,
        entry.dependencies,
        reference_requests=entry.reference_requests,
        rule_paths=entry.rule_paths,
    )


def _run_judge(collector: ObservationCollector, judge_input: JudgeInput) -> Judgement:
    workspace, context = collector.workspace, collector.workspace.context
    handles = judge_input.list_compared_handles()
    paths = map_concurrently(collector.get_content_path, handles)
    request = judge_input.build_request(context.config, dict(zip(handles, paths, strict=True)))
    directory = workspace.create_directory() if judge_input.with_evidence else None
    request = replace(request, evidence_directory=str(directory) if directory else None)

    result = context.submit_judge_run(request, workspace.rank).result()
    if result.failure:
        failure = Failure(result.failure.type, f"the judge failed: {result.failure.message}")
        engines = [answer.name for answer in judge_input.answers]
        engines += [name for run in judge_input.references if (name := run.request.output_of)]
        finding = make_failure_finding("unjudged", dict.fromkeys(engines), failure)
        return Judgement((FindingWithEvidence(finding),), dependencies=UNCACHEABLE)
    response = msgspec.convert(result.value, JudgeResponse)
    return Judgement(
        findings=response.findings,
        evidence_files=read_evidence_files(workspace, response.findings, directory),
        dependencies=context.tracker.record_accesses(result.accesses),
        reference_requests=response.reference_requests,
        rule_paths=response.rule_paths,
    )
