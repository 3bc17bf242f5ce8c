"""`ComparisonStrategy`: what distinguishes one comparing command from another."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct, field

from pdfprobe.core.comparison.engine_failures import find_engine_failures
from pdfprobe.core.model.documents import Document
from pdfprobe.core.model.evidence import FindingWithEvidence
from pdfprobe.core.model.findings import make_failure_finding
from pdfprobe.core.model.report import Failure, Finding, MaskUsage, Observation
from pdfprobe.core.model.scores import Scores
from pdfprobe.core.pipeline.expected import collect_expected, judge_against_expected
from pdfprobe.core.pipeline.judging import Judgement
from pdfprobe.core.pipeline.observation import ObservationHandle
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.pipeline.scoring import score_answers
from pdfprobe.core.pipeline.sides import Side


class DomainComparison(Struct, frozen=True, kw_only=True):
    """The observations and the findings of one domain."""

    domain: str
    handles: Sequence[ObservationHandle]
    findings: Sequence[Finding] = ()
    """The findings that needed no judge."""
    judgement: Judgement = field(default_factory=Judgement)
    compared_pairs: Sequence[tuple[str, str]] = ()
    """The pairs of sides that were compared. Empty means every side with every other."""
    correct_sides: tuple[str, ...] | None = None
    """The sides that gave the right answer, if the strategy knows that answer."""
    masks: tuple[MaskUsage, ...] = ()
    scores: Scores | None = None

    @property
    def observations(self) -> list[Observation]:
        return [handle.observation for handle in self.handles]

    def list_all_findings(self) -> list[FindingWithEvidence]:
        return [*map(FindingWithEvidence, self.findings), *self.judgement.findings]


class ComparisonStrategy(Protocol):
    """An immutable value. It is pickled for Dask, and its `repr` is part of the cache key."""

    def find_rejection(self, documents: Sequence[Document]) -> Failure | None:
        """Return the reason to run no engine on the `documents` of a job, if there is one."""

    def select_sides(self, scope: JobScope) -> Sequence[Side]:
        """Return the sides of the job, in the order of the report."""

    def compare_observations(
        self, scope: JobScope, sides: Sequence[Side], domain: str
    ) -> DomainComparison:
        """Compare `sides` in `domain`. The domains of a job are compared in parallel threads."""


class CrossEngineStrategy(Struct, frozen=True):
    """Compares all selected engines with each other, or with the document's expected file."""

    with_scores: bool = False

    def find_rejection(self, documents: Sequence[Document]) -> Failure | None:
        return documents[0].rejection

    def select_sides(self, scope: JobScope) -> Sequence[Side]:
        return [scope.make_engine_side(adapter) for adapter in scope.config.engines]

    def compare_observations(
        self, scope: JobScope, sides: Sequence[Side], domain: str
    ) -> DomainComparison:
        handles = scope.collect_observations(sides, domain)
        answers = [handle for handle in handles if handle.is_ok]
        if expected := collect_expected(scope, domain, answers):
            judgement = judge_against_expected(scope, domain, expected, answers)
        else:
            judgement = scope.judge_answers(
                domain,
                [handle for handle in handles if handle.observation.status in ("ok", "unstable")],
                exact=scope.config.is_exact(domain),
                preferred_references=scope.config.engines,
            )
        observations = [handle.observation for handle in handles]
        library_by_engine = {handle.name: handle.library for handle in handles}
        findings = find_engine_failures(
            observations, library_by_engine, judgement.list_findings(), has_expected=bool(expected)
        )
        defect = scope.job.documents[0].defect
        if defect and handles:
            findings.append(make_failure_finding("bad_document", library_by_engine, defect))
        scores = None
        if self.with_scores:
            scores, scoring_failures = score_answers(scope, domain, handles, expected)
            findings += scoring_failures
        if expected and handles:
            handles.insert(0, expected)
        return DomainComparison(
            domain=domain, handles=handles, findings=findings, judgement=judgement, scores=scores
        )
