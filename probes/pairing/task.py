"""The worker task that turns two files' answers into answers that can be compared page by page."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, TypedDict

import msgspec

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.isolation.worker.judge_task import collect_findings, restore_answer
from pdfprobe.core.plugins.spool import Spool
from pdfprobe.probes.pairing.alignment import align_pages
from pdfprobe.probes.pairing.changed_regions import find_changed_regions
from pdfprobe.probes.pairing.mask_usage import (
    iter_text_areas,
    measure_page_usage,
    measure_summary_usage,
)
from pdfprobe.probes.pairing.masks import Mask
from pdfprobe.probes.pairing.page_order import judge_page_order
from pdfprobe.probes.pairing.pages import Document, DocumentPage, PagePair, PageRecord
from pdfprobe.probes.pairing.text_masking import mask_string

type ProgressCallback = Callable[[], None]


class PairingRequest(TypedDict):
    """The task's input. A list of two items has A's first, then B's."""

    names: list[str]
    compared: list[str]
    """The domains whose pages are aligned and masked."""
    answers: list[dict[str, Any]]
    """Each file's serialized answers, by domain."""
    evidence_answers: list[dict[str, Any]]
    """Further answers, which only evidence may use."""
    summaries: dict[str, list[Any]]
    """By domain, the two summaries to mask."""
    masks: list[dict[str, Any]]
    dpi: int
    max_pages: int | None
    spools: dict[str, list[str]]
    """By domain, the two paths to which the aligned and masked pages are written."""
    evidence: str | None
    """The directory for evidence files, if any are to be written."""


class Task:
    def warm_up(self) -> None:
        """Do nothing: importing this module loads all that the task needs."""

    def run_task(self, request: PairingRequest, progress: ProgressCallback) -> object:
        """Return the masked `summaries`, and with compared domains the result of aligning them."""
        masks = msgspec.convert(request["masks"], tuple[Mask, ...])
        # A summary belongs to no page, so masks for certain pages do not apply.
        patterns = [mask.text for mask in masks if mask.text and not mask.pages]
        response = {
            "summaries": _mask_json_value(request["summaries"], patterns),
            "summary_usage": {
                domain: measure_summary_usage(masks, summaries)
                for domain, summaries in request["summaries"].items()
            },
        }
        if request["compared"]:
            response |= _align_and_mask_pages(request, masks, progress)
        return msgspec.to_builtins(response)


def _align_and_mask_pages(
    request: PairingRequest, masks: Sequence[Mask], progress: ProgressCallback
) -> dict[str, object]:
    """Return the part of the response that concerns the pages."""
    pages_a, pages_b = (
        _load_pages(stored_answers, request, masks, progress)
        for stored_answers in request["answers"]
    )

    @cache
    def is_equal_in_domain(domain: str, index_a: int, index_b: int) -> bool:
        return PagePair(pages_a[index_a], pages_b[index_b]).is_equal(domain)

    def is_equal(index_a: int, index_b: int) -> bool:
        return all(is_equal_in_domain(domain, index_a, index_b) for domain in request["compared"])

    alignment = align_pages(pages_a, pages_b, is_equal)
    records_by_domain = {}
    for domain, paths in request["spools"].items():
        differing_pairs = {
            index_b: PagePair(pages_a[index_a], pages_b[index_b])
            for index_a, index_b in alignment.matches
            if not is_equal_in_domain(domain, index_a, index_b)
        }
        records_by_domain[domain] = _write_spools(domain, pages_b, differing_pairs, paths, progress)

    origins = {index_b: index_a for index_a, index_b in alignment.matches}
    name_a, name_b = request["names"]
    evidence_pages_a, evidence_pages_b = (
        _load_pages(answers | extra_answers, request, masks, progress) if extra_answers else pages
        for pages, answers, extra_answers in zip(
            (pages_a, pages_b), request["answers"], request["evidence_answers"], strict=True
        )
    )
    findings = judge_page_order(alignment, evidence_pages_a, evidence_pages_b, (name_a, name_b))
    pairs = {
        index_b: PagePair(pages_a[index_a], pages_b[index_b])
        for index_b, index_a in origins.items()
    }
    paired_indexes_a = set(origins.values())
    unpaired_pages = [
        [page for page in pages_a if page.index not in paired_indexes_a],
        [page for page in pages_b if page.index not in origins],
    ]
    return {
        "page_usage": measure_page_usage(masks, pairs.values(), unpaired_pages),
        "changed_regions": [
            (index_b + 1, find_changed_regions(pair))
            for index_b, pair in pairs.items()
            if not is_equal(origins[index_b], index_b)
        ],
        "text_areas": [area for pair in pairs.values() for area in iter_text_areas(masks, pair)],
        "pages_with_only_masked_changes": [
            index_b + 1
            for index_b, pair in pairs.items()
            if "renderer" in request["compared"]
            and pair.page_a.get_record("renderer") != pair.page_b.get_record("renderer")
            and is_equal_in_domain("renderer", origins[index_b], index_b)
        ],
        "pages": records_by_domain,
        "origins": [origins.get(page.index) for page in pages_b],
        "findings": collect_findings(findings, request["evidence"]),
    }


def _load_pages(
    stored_answers: Mapping[str, Any],
    request: PairingRequest,
    masks: Sequence[Mask],
    progress: ProgressCallback,
) -> list[DocumentPage]:
    answers = {
        domain: restore_answer(stored, progress) for domain, stored in stored_answers.items()
    }
    document = Document(
        answers=answers,
        compared_domains=request["compared"],
        masks=masks,
        dpi=request["dpi"],
        max_pages=request["max_pages"],
    )
    return [DocumentPage(document, index) for index in range(document.page_count)]


def _write_spools(
    domain: str,
    pages_b: Sequence[DocumentPage],
    differing_pairs: Mapping[int, PagePair],
    paths: Sequence[str],
    progress: ProgressCallback,
) -> list[list[PageRecord]]:
    """Write both sides' pages to `paths`, numbered as in B, and return both sides' records."""
    records_by_side: list[list[PageRecord]] = [[], []]
    with open(paths[0], "wb") as file_a, open(paths[1], "wb") as file_b:
        spools = [Spool(file, 0, progress) for file in (file_a, file_b)]
        for page in pages_b:
            if pair := differing_pairs.get(page.index):
                entries = _make_spool_entries(pair, domain)
            else:
                # A judge never reads the content of pages with equal records.
                entries = [(page.get_record(domain), b"")] * len(spools)
            for side, (record, content) in enumerate(entries):
                spools[side].add_page(content, is_output=False)
                records_by_side[side].append(record)
        for spool in spools:
            spool.close()
    return records_by_side


def _make_spool_entries(pair: PagePair, domain: str) -> list[tuple[PageRecord, bytes]]:
    """Return the record and the content of each page of `pair`, after masking."""
    entries = []
    for page, content in zip(pair.pages, pair.read_masked_contents(domain), strict=True):
        record = page.get_record(domain)
        if pair.masks:
            record = {**record, "sha256": compute_sha256(content)}
        entries.append((record, content))
    return entries


def _mask_json_value(value: Any, patterns: Sequence[str]) -> Any:
    """Apply `patterns` to every string in `value` other than the keys."""
    match value:
        case dict():
            return {key: _mask_json_value(item, patterns) for key, item in value.items()}
        case list():
            return [_mask_json_value(item, patterns) for item in value]
        case str():
            return mask_string(value, patterns)
    return value
