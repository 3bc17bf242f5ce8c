"""The finding to preserve: how it is selected, and whether a candidate file still has it."""

import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from pdfprobe.commands.diff.strategy import VersionStrategy
from pdfprobe.core.config.run_config import AdapterSpec
from pdfprobe.core.model.cluster_key import get_cluster_key
from pdfprobe.core.model.documents import Document
from pdfprobe.core.model.report import Finding, Observation, Region
from pdfprobe.core.pipeline.compare_document import compare_domains
from pdfprobe.core.pipeline.context import ExecutionContext
from pdfprobe.core.pipeline.job import Job
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.pipeline.strategy import CrossEngineStrategy
from pdfprobe.core.plugins.spool import SpooledPages

# These are about the file or about pdfprobe, so no engine's maintainer could act on them.
_NON_ENGINE_KINDS = "bad_document", "unjudged"
_NUMBER_OR_DUMP = re.compile(r"\d+|(?<=[\s(:=])(?:[{\[]|<<).*")


@dataclass(frozen=True)
class FindingFilter:
    """The options that select a finding. None matches any value."""

    kind: str | None = None
    page: int | None = None
    field: str | None = None
    outlier: str | None = None
    match: str | None = None
    """Text that the finding must concern. `run_trial` applies it."""

    def matches_finding(self, domain: str, finding: Finding) -> bool:
        return (
            self.kind in (None, finding.kind)
            and self.page in (None, finding.page)
            and self.field in (None, finding.field)
            and self.outlier in (None, *get_cluster_key(domain, finding).suspects)
        )


@dataclass(frozen=True, kw_only=True)
class TrialResult:
    """The observations and the failing findings for one file in one domain."""

    domain: str
    observations: dict[str, Observation]
    findings: list[Finding]
    words_by_engine: dict[str, set[bytes]]
    """The extracted words. Empty outside the `text` domain."""
    reference_names: dict[tuple[str, str], str | None]
    """Maps (engine, domain) to the reference engine that read that engine's output."""
    used_password: bool


def are_two_versions(adapters: tuple[AdapterSpec, ...]) -> bool:
    """Return whether `adapters` are two versions of one engine, to be compared as in `diff`."""
    return (
        len(adapters) == 2
        and len({adapter.module or adapter.file for adapter in adapters}) == 1
        and not any(adapter.arguments for adapter in adapters)
    )


def run_trial(
    context: ExecutionContext, document: Document, domain: str, match: str | None
) -> TrialResult:
    """Compare the engines on `document` in `domain`, keeping the findings that concern `match`."""
    strategy = (
        VersionStrategy() if are_two_versions(context.config.engines) else CrossEngineStrategy()
    )
    job = Job((document,), domains=(domain,), judge_context={"match": match} if match else {})
    with JobScope(context, job) as scope:
        [comparison] = compare_domains(scope, strategy)
        findings = [entry.finding for entry in comparison.list_all_findings()]
        if match:
            findings = [finding for finding in findings if concerns_text(domain, finding, match)]
        return TrialResult(
            domain=domain,
            observations={handle.name: handle.observation for handle in comparison.handles},
            findings=[
                finding
                for finding in findings
                if not finding.passes and finding.kind not in _NON_ENGINE_KINDS
            ],
            words_by_engine={
                handle.name: _read_words(handle.content_path)
                for handle in comparison.handles
                if domain == "text" and handle.is_ok and handle.content_path
            },
            reference_names={
                (trip.engine, trip.domain): trip.referee
                for trip in comparison.judgement.round_trips
            },
            used_password=scope.collector.used_password,
        )


@dataclass(frozen=True)
class Target:
    finding: Finding
    original: TrialResult
    """The trial of the input file."""
    match: str | None = None

    def find_in_trial(self, trial: TrialResult) -> Finding | None:
        """Return the finding of `trial` that has the target's cause, if there is one."""
        # A file that breaks an engine which read the input has a new fault, not the original one.
        for engine, observation in self.original.observations.items():
            if observation.status == "ok" and trial.observations[engine].status != "ok":
                return None
        return next(filter(self._is_same_finding, trial.findings), None)

    def is_pure_deletion(
        self, before: TrialResult, after: TrialResult, *, is_invisible: bool
    ) -> bool:
        """Return whether a cut only removed content. An invisible cut must change no answer."""
        if self.finding.error or self.finding.kind == "unstable":
            return True
        if is_invisible and self.original.domain in ("text", "renderer"):
            return all(
                observation.signature == after.observations[engine].signature
                for engine, observation in before.observations.items()
                if observation.status == "ok"
            )
        return all(
            after.words_by_engine.get(engine, set()) <= words
            for engine, words in before.words_by_engine.items()
        )

    def _is_same_finding(self, other: Finding) -> bool:
        key = get_cluster_key(self.original.domain, self.finding)
        if get_cluster_key(self.original.domain, other) != key:
            return False
        if _normalize_error(other) != _normalize_error(self.finding):
            return False
        if not key.suspects and not set(other.pairs) <= set(self.finding.pairs):
            return False
        region_pairs = product(self.finding.regions, other.regions)
        return not self.finding.regions or any(_do_regions_overlap(*pair) for pair in region_pairs)


def concerns_text(domain: str, finding: Finding, text: str) -> bool:
    """Return whether `text` is in the excerpt, the values or the error message of `finding`."""
    # The text judge has reported only the changes that overlap the text.
    if domain == "text" and finding.pairs:
        return finding.excerpt is not None
    side_values = list((finding.values or {}).values())
    parts = [finding.excerpt, side_values, finding.error and finding.error.message]
    return _contains_text(parts, text)


def _contains_text(value: object, text: str) -> bool:
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return any(_contains_text(item, text) for item in value)
    return value is not None and text in str(value)


def _read_words(spool_path: Path) -> set[bytes]:
    return {word for page in SpooledPages(spool_path) for word in page.split()}


def _normalize_error(finding: Finding) -> str | None:
    # A cluster key ignores quoted text, but a KeyError for another key is another fault.
    return _NUMBER_OR_DUMP.sub("", finding.error.message) if finding.error else None


def _do_regions_overlap(first: Region, second: Region) -> bool:
    return (
        first[0] < second[2]
        and second[0] < first[2]
        and first[1] < second[3]
        and second[1] < first[3]
    )
