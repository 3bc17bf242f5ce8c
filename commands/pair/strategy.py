"""Compares two files with one engine: their pages are aligned and masked, and then judged."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from pdfprobe.commands.pair.alignment import (
    SIDE_NAMES,
    Alignment,
    AnswersByDomain,
    align_answers,
    list_changed_pages,
)
from pdfprobe.commands.pair.damage import find_render_damage
from pdfprobe.commands.pair.findings import (
    add_mask_regions,
    add_source_page,
    find_broken_signatures,
    find_encryption_changes,
    use_regions_as_masks,
)
from pdfprobe.commands.pair.graph_context import add_graph_context
from pdfprobe.commands.pair.graph_masks import build_mask_context, count_masked_changes
from pdfprobe.commands.pair.incidental_fields import are_equal_summaries
from pdfprobe.commands.pair.validators import VALIDATION_DOMAINS
from pdfprobe.commands.rules import get_top_level_rules
from pdfprobe.core.comparison.engine_failures import find_engine_failures
from pdfprobe.core.concurrency import map_concurrently
from pdfprobe.core.config.run_config import AdapterSpec
from pdfprobe.core.model.documents import Document
from pdfprobe.core.model.findings import make_failure_finding, make_finding
from pdfprobe.core.model.report import Failure, Finding, Observation
from pdfprobe.core.pipeline.judging import Judgement
from pdfprobe.core.pipeline.observation import ObservationHandle
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.pipeline.sides import AliasSide, Side
from pdfprobe.core.pipeline.strategy import DomainComparison


class PairStrategy(Struct, frozen=True):
    repeats_every_answer: bool = False
    """If False, each side runs once, and only a domain with a finding gets the other repeats."""

    def find_rejection(self, documents: Sequence[Document]) -> Failure | None:
        return _label_first_failure([document.rejection for document in documents])

    def select_sides(self, scope: JobScope) -> Sequence[Side]:
        return self._make_sides(scope, scope.config.engines)

    def _make_sides(
        self, scope: JobScope, adapters: Sequence[AdapterSpec], domains: Sequence[str] | None = None
    ) -> Sequence[Side]:
        side_a, side_b = (
            replace(
                scope.make_engine_side(adapter, document_index),
                domains=domains,
                repeat_count=None if self.repeats_every_answer else 1,
            )
            for document_index, adapter in enumerate(adapters)
        )
        if side_a.input_file != side_b.input_file:
            return side_a, side_b
        # Equal bytes are still read once, because they may be unreadable.
        has_masks = bool(get_top_level_rules(scope.config).masks)
        side_a = replace(side_a, needs_content=has_masks)
        return side_a, AliasSide(side_b.name, side_a)

    def compare_observations(
        self, scope: JobScope, sides: Sequence[Side], domain: str
    ) -> DomainComparison:
        for validator in scope.config.peers:
            if domain in VALIDATION_DOMAINS and not sides[0].has_domain(domain):
                adapters = [replace(validator, name=name) for name in SIDE_NAMES]
                sides = self._make_sides(scope, adapters, [domain])
        handles = scope.collect_observations(sides, domain)
        if not handles:
            return DomainComparison(domain=domain, handles=handles)
        comparison = _compare_answers(scope, sides, domain, handles)
        run_count = scope.config.repeats
        if not self.repeats_every_answer:
            if any(not entry.finding.mask for entry in comparison.list_all_findings()):
                page_indices = list_changed_pages([handles])
                map_concurrently(
                    lambda request: scope.collector.add_repeats(request, run_count, page_indices),
                    {handle.request for handle in handles if handle.request},
                )
            else:
                run_count = 1
        counted_handles = [
            _set_run_count(handle, 0 if isinstance(side, AliasSide) else run_count)
            for side, handle in zip(sides, handles, strict=True)
        ]
        return replace(comparison, handles=counted_handles)


def _set_run_count(handle: ObservationHandle, run_count: int) -> ObservationHandle:
    return replace(handle, observation=replace(handle.observation, runs=run_count))


def _compare_answers(
    scope: JobScope, sides: Sequence[Side], domain: str, handles: Sequence[ObservationHandle]
) -> DomainComparison:
    observations = [handle.observation for handle in handles]
    findings = find_engine_failures(observations, dict.fromkeys(SIDE_NAMES, ""))
    findings += _find_unreadable_inputs(scope.job.documents, domain, observations)
    if not all(handle.is_ok for handle in handles):
        return DomainComparison(domain=domain, handles=handles, findings=findings)
    if domain == "parser":
        findings += find_broken_signatures(scope, observations)
        findings += find_encryption_changes(scope, sides, observations)
    alignment = _get_alignment(scope, sides)
    judgement = _judge_aligned_answers(scope, alignment, domain)
    masks = alignment.mask_usage.get(domain, ())
    if domain == "graph":
        masks = count_masked_changes(scope.config, judgement.list_findings())
    return DomainComparison(
        domain=domain, handles=handles, findings=findings, judgement=judgement, masks=masks
    )


def _get_alignment(scope: JobScope, sides: Sequence[Side]) -> Alignment:
    answers_by_domain: AnswersByDomain = {}
    for name in scope.domains:
        handles = scope.collect_observations(sides, name)
        if handles and all(handle.is_ok for handle in handles):
            answers_by_domain[name] = handles
    # All domains share one alignment. It is computed again if an answer is unstable or replaced.
    key = tuple(
        (name, handle.signature)
        for name, handles in answers_by_domain.items()
        for handle in handles
    )
    alignment: Alignment = scope.shared_values.get_or_compute(
        key,
        lambda: add_graph_context(
            scope.config, answers_by_domain, align_answers(scope, sides, answers_by_domain)
        ),
    )
    return alignment


def _judge_aligned_answers(scope: JobScope, alignment: Alignment, domain: str) -> Judgement:
    answers = alignment.answers.get(domain, ())
    if domain == "parser" and answers and not scope.config.rules.top_level.fields:
        # Most snapshots differ only in their dates, which is not worth a judge's process.
        left, right = (handle.observation.summary or {} for handle in answers)
        if are_equal_summaries(left, right):
            answers = ()
    context = None
    if domain == "graph":
        context = {**build_mask_context(scope.config, alignment), **alignment.graph_context}
    judgement = scope.judge_answers(
        domain,
        answers,
        exact=scope.config.is_exact(domain),
        # A reference run reads B, and its exhibits carry the name of the adapter.
        preferred_references=scope.config.engines[-1:],
        context=context,
        # The image from a reference run would show the masked areas.
        with_reference_evidence=not get_top_level_rules(scope.config).masks,
    )
    entries = list(judgement.findings)
    if answers and answers[0].observation.pages:
        entries = [add_source_page(entry, alignment.source_indexes) for entry in entries]
    if domain in ("renderer", "text"):
        entries = list(add_mask_regions(entries, alignment.changed_regions))
    elif domain == "graph":
        entries = list(map(use_regions_as_masks, entries))
    return replace(judgement, findings=(*alignment.findings.get(domain, ()), *entries))


def _find_unreadable_inputs(
    documents: Sequence[Document], domain: str, observations: Sequence[Observation]
) -> list[Finding]:
    """Return findings for what must not pass even though no run failed."""
    findings = []
    defects = [document.defect for document in documents]
    if domain == "renderer":
        defects = [
            defect or find_render_damage(observation)
            for defect, observation in zip(defects, observations, strict=True)
        ]
    if defect := _label_first_failure(defects):
        findings.append(make_failure_finding("bad_document", SIDE_NAMES, defect))
    declined_sides = [observation.engine for observation in observations if observation.is_declined]
    if len(declined_sides) == 1:
        findings.append(
            make_finding("declined", declined_sides, "the engine declines only one of the files")
        )
    return findings


def _label_first_failure(failures: Sequence[Failure | None]) -> Failure | None:
    """Return the first of the two sides' `failures`, prefixed with the sides that have it."""
    first_failure = next(filter(None, failures), None)
    if not first_failure:
        return None
    names = [
        name for name, failure in zip(SIDE_NAMES, failures, strict=True) if failure == first_failure
    ]
    return Failure(first_failure.type, f"{' and '.join(names)}: {first_failure.message}")
