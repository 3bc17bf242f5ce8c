"""Makes the answers for two files comparable, by running `probes/pairing` in a worker."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from pdfprobe.commands.rules import get_top_level_rules
from pdfprobe.core.cache.dependencies import UNCACHEABLE
from pdfprobe.core.concurrency import map_concurrently
from pdfprobe.core.model.evidence import FindingWithEvidence
from pdfprobe.core.model.findings import make_failure_finding
from pdfprobe.core.model.report import Failure, MaskUsage, Record, Region
from pdfprobe.core.pipeline.judging import Judgement, has_different_signatures, read_evidence_files
from pdfprobe.core.pipeline.observation import ObservationHandle, PendingObservation
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.pipeline.sides import EngineSide, Side
from pdfprobe.probes.pairing.masks import TextArea

SIDE_NAMES = "A", "B"

_PAIRING_TASK = "pdfprobe.probes.pairing.task"
_TEXT_POSITION_DOMAINS = "text", "layout"

type AnswerPair = Sequence[ObservationHandle]
type AnswersByDomain = dict[str, AnswerPair]


class Alignment(Struct, frozen=True):
    """The answers to judge in each domain. The pages of both sides are numbered as in B."""

    answers: Mapping[str, AnswerPair]
    source_indexes: tuple[int | None, ...] = ()
    """For each page of B, its index in A."""
    findings: Mapping[str, Sequence[FindingWithEvidence]] = field(default_factory=dict)
    """By domain, the inserted, removed and moved pages, or the failure of the alignment."""
    mask_usage: Mapping[str, tuple[MaskUsage, ...]] = field(default_factory=dict)
    changed_regions: Mapping[int, tuple[Region, ...]] = field(default_factory=dict)
    """By page number in B, the boxes in points around its changes."""
    text_areas: tuple[TextArea, ...] = ()
    pages_with_only_masked_changes: tuple[int, ...] = ()
    graph_context: Mapping[str, Any] = field(default_factory=dict)
    """`Case.context` for the `graph` judge."""


class _PairingResponse(Record, frozen=True):
    summaries: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    pages: dict[str, list[tuple[dict[str, int | str], ...]]] = field(default_factory=dict)
    origins: tuple[int | None, ...] = ()
    findings: tuple[FindingWithEvidence, ...] = ()
    summary_usage: dict[str, tuple[MaskUsage, ...]] = field(default_factory=dict)
    page_usage: tuple[MaskUsage, ...] = ()
    text_areas: tuple[TextArea, ...] = ()
    pages_with_only_masked_changes: tuple[int, ...] = ()
    changed_regions: tuple[tuple[int, tuple[Region, ...]], ...] = ()


def align_answers(scope: JobScope, sides: Sequence[Side], answers: AnswersByDomain) -> Alignment:
    """Align the pages of `answers`, and apply the masks to their pages and summaries."""
    masks = get_top_level_rules(scope.config).masks
    paged_answers = _select_paged_answers(answers)
    if not masks and not any(map(has_different_signatures, paged_answers.values())):
        paged_answers = {}
    summaries = {}
    if any(mask.text for mask in masks):
        for domain, pair in answers.items():
            if pair[0].observation.summary:
                summaries[domain] = [handle.observation.summary for handle in pair]
    if not paged_answers and not summaries:
        return Alignment(answers)

    spool_paths = {
        domain: [scope.workspace.allocate_path() for _ in SIDE_NAMES] for domain in paged_answers
    }
    # Without masks, only differing pages get this far, and they will need a judge.
    judge_startup = None if masks else scope.context.start_judge_server(scope.job.rank)
    response = _run_pairing_task(scope, sides, paged_answers, summaries, spool_paths)
    if judge_startup:
        judge_startup.result()
    if isinstance(response, Failure):
        failed_domains = [*paged_answers, *summaries]
        findings = [FindingWithEvidence(make_failure_finding("unjudged", SIDE_NAMES, response))]
        other_answers = {
            domain: pair for domain, pair in answers.items() if domain not in failed_domains
        }
        return Alignment(other_answers, findings=dict.fromkeys(failed_domains, findings))

    aligned_answers = dict(answers)
    for domain, masked_summaries in response.summaries.items():
        aligned_answers[domain] = _replace_summaries(answers[domain], masked_summaries)
    for domain, pages_by_side in response.pages.items():
        aligned_answers[domain] = [
            replace(handle.replace_answer(pages=pages), content_path=path)
            for handle, pages, path in zip(
                answers[domain], pages_by_side, spool_paths[domain], strict=True
            )
        ]
    if not paged_answers:
        return Alignment(aligned_answers, mask_usage=response.summary_usage)
    first_domain, first_pair = next(iter(paged_answers.items()))
    if response.findings and "parser" in aligned_answers:
        aligned_answers["parser"] = _renumber_summaries(
            aligned_answers["parser"], first_pair, response.origins
        )
    return Alignment(
        aligned_answers,
        source_indexes=response.origins,
        findings={first_domain: response.findings},
        mask_usage=response.summary_usage | {first_domain: response.page_usage},
        changed_regions=dict(response.changed_regions),
        text_areas=response.text_areas,
        pages_with_only_masked_changes=response.pages_with_only_masked_changes,
    )


def list_changed_pages(pairs: Iterable[AnswerPair]) -> tuple[int, ...] | None:
    """Return the indices at which the two sides' pages differ in any of `pairs`.

    Return None if no page or every page differs, or if the page counts differ.
    """
    indices: set[int] = set()
    page_count = 0
    for pair in pairs:
        pages_a, pages_b = (handle.observation.pages or () for handle in pair)
        if len(pages_a) != len(pages_b):
            return None
        page_count = len(pages_a)
        indices.update(index for index, page in enumerate(pages_a) if page != pages_b[index])
    return tuple(sorted(indices)) if 0 < len(indices) < page_count else None


def _run_pairing_task(
    scope: JobScope,
    sides: Sequence[Side],
    paged_answers: AnswersByDomain,
    summaries: Mapping[str, Any],
    spool_paths: Mapping[str, Sequence[Path]],
) -> _PairingResponse | Failure:
    masks = get_top_level_rules(scope.config).masks
    input_answers = _add_text_positions(scope, sides, paged_answers) if paged_answers else {}

    def build_messages(answers: AnswersByDomain, side_index: int) -> dict[str, object]:
        handles = {domain: pair[side_index] for domain, pair in answers.items()}
        return {
            domain: handle.build_message(scope.collector.get_content_path(handle))
            for domain, handle in handles.items()
        }

    evidence_answers = _render_for_evidence(scope, sides, input_answers)
    side_indexes = range(len(SIDE_NAMES))
    evidence_directory = scope.workspace.create_directory() if scope.collects_evidence else None
    request = {
        "names": SIDE_NAMES,
        "compared": list(paged_answers),
        "answers": map_concurrently(partial(build_messages, input_answers), side_indexes),
        "evidence_answers": [build_messages(evidence_answers, index) for index in side_indexes],
        "summaries": summaries,
        "masks": masks,
        "dpi": scope.config.options.dpi,
        "max_pages": scope.config.options.max_pages,
        "spools": {domain: list(map(str, paths)) for domain, paths in spool_paths.items()},
        "evidence": str(evidence_directory) if evidence_directory else None,
    }
    pool = scope.context.pool
    supervisor = pool.get_supervisor(_PAIRING_TASK, {}, 1)
    result = pool.submit(supervisor, msgspec.to_builtins(request), scope.job.rank).result()
    if result.failure:
        scope.add_judgement(Judgement(dependencies=UNCACHEABLE))
        return Failure(
            result.failure.type, f"aligning and masking failed: {result.failure.message}"
        )
    response = msgspec.convert(result.value, _PairingResponse)
    files = read_evidence_files(scope.workspace, response.findings, evidence_directory)
    scope.add_judgement(
        Judgement(response.findings, files, scope.context.tracker.record_accesses(result.accesses))
    )
    return response


def _add_text_positions(
    scope: JobScope, sides: Sequence[Side], paged_answers: AnswersByDomain
) -> AnswersByDomain:
    """Add the domains that link text to pixels. Without them a mask covers less, never more."""
    if not get_top_level_rules(scope.config).masks:
        page_indices = list_changed_pages(paged_answers.values())
        sides = [
            replace(side, page_indices=page_indices) if isinstance(side, EngineSide) else side
            for side in sides
        ]
    pending = {
        domain: _start_single_runs(scope, sides, domain)
        for domain in _TEXT_POSITION_DOMAINS
        if sides[0].has_domain(domain) and domain not in paged_answers
    }
    answers = dict(paged_answers)
    for domain, waits in pending.items():
        handles = [wait() for wait in waits]
        if all(handle.is_ok for handle in handles):
            answers[domain] = handles
    return _select_paged_answers(answers)


def _render_for_evidence(
    scope: JobScope, sides: Sequence[Side], answers: AnswersByDomain
) -> AnswersByDomain:
    """Return `renderer` answers if the page counts differ and `answers` has no page images."""
    page_counts = next(map(_count_pages, answers.values()), [])
    needs_images = scope.collects_evidence and len(set(page_counts)) > 1
    if not needs_images or "renderer" in answers or not sides[0].has_domain("renderer"):
        return {}
    handles = [wait() for wait in _start_single_runs(scope, sides, "renderer")]
    is_complete = all(handle.is_ok for handle in handles) and _count_pages(handles) == page_counts
    return {"renderer": handles} if is_complete else {}


def _start_single_runs(
    scope: JobScope, sides: Sequence[Side], domain: str
) -> list[PendingObservation]:
    return [side.start_observation(scope.collector, domain, 1, keep_content=True) for side in sides]


def _count_pages(pair: AnswerPair) -> list[int]:
    return [len(handle.observation.pages or ()) for handle in pair]


def _select_paged_answers(answers: AnswersByDomain) -> AnswersByDomain:
    """Return the domains that answer page by page, with the page counts of the first of them."""
    paged_answers = {domain: pair for domain, pair in answers.items() if all(_count_pages(pair))}
    expected_counts = next(map(_count_pages, paged_answers.values()), None)
    return {
        domain: pair
        for domain, pair in paged_answers.items()
        if _count_pages(pair) == expected_counts
    }


def _replace_summaries(pair: AnswerPair, summaries: Sequence[dict[str, Any]]) -> AnswerPair:
    return [
        handle.replace_answer(summary=summary)
        for handle, summary in zip(pair, summaries, strict=True)
    ]


def _renumber_summaries(
    parser_pair: AnswerPair, paged_pair: AnswerPair, source_indexes: Sequence[int | None]
) -> AnswerPair:
    """Restrict the summaries to the pages of both files. The other pages are reported already."""
    summary_a, summary_b = (dict(handle.observation.summary or {}) for handle in parser_pair)
    if [summary_a.get("pages"), summary_b.get("pages")] != _count_pages(paged_pair):
        return parser_pair
    summary_a["pages"] = summary_b["pages"]
    links_a, links_b = summary_a.get("links"), summary_b.get("links")
    if isinstance(links_a, dict) and isinstance(links_b, dict):
        new_labels = {
            f"page {source_index + 1}": f"page {number}"
            for number, source_index in enumerate(source_indexes, 1)
            if source_index is not None
        }
        summary_a["links"] = {
            new_labels[label]: [new_labels.get(target, target) for target in targets]
            for label, targets in links_a.items()
            if label in new_labels
        }
        summary_b["links"] = {
            label: links_b[label] for label in new_labels.values() if label in links_b
        }
    return _replace_summaries(parser_pair, [summary_a, summary_b])
