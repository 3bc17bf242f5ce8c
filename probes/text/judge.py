"""The judge of the `text` domain: the engines' vote on each page, and each finding's direction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

from pdfprobe.core.comparison.pages import Page, judge_page, judge_page_counts
from pdfprobe.core.comparison.reference_pages import ReferencePages
from pdfprobe.core.model.report import Finding
from pdfprobe.core.plugins.case import Case, Difference, Judged
from pdfprobe.probes.pairing.changed_lines import add_changed_lines
from pdfprobe.probes.text import classification
from pdfprobe.probes.text.directions import (
    PAGE_LEVEL_KINDS,
    PeerVote,
    split_by_direction,
)
from pdfprobe.probes.text.page_comparison import (
    compare_pages,
    find_word_diffs,
    is_tolerated,
    tokenize_content,
)
from pdfprobe.probes.text.page_context import PageContext
from pdfprobe.probes.text.pagination import align_expected
from pdfprobe.probes.text.scoring import score
from pdfprobe.probes.text.signature import KINDS, Settings
from pdfprobe.probes.text.tokens import tokenize_text

__all__ = ["align_expected", "judge", "score", "warm_up"]


def warm_up() -> None:
    """Build the tokenizer's cached patterns and tables."""
    tokenize_text("é")


def judge(case: Case) -> Iterator[Judged]:
    """Yield a finding per page and kind, then request references for the pages in doubt.

    No rule can allow `exchanged`.
    """
    case = replace(case, allow=case.allow - {"exchanged"}, settings=case.settings or Settings())
    results = _judge_text_pages(case)
    for judged in add_changed_lines(case, results) if case.options.for_pair else results:
        yield replace(judged, finding=_reclassify_outlier_text_as_added(judged.finding, case))


def _judge_text_pages(case: Case) -> Iterator[Judged]:
    references = ReferencePages(case)
    yield from judge_page_counts(case)
    for index in range(max(len(answer.pages) for answer in case.answers)):
        pages = [Page(answer, index) for answer in case.answers if index < len(answer.pages)]
        context = PageContext(references, index)
        results = _judge_text_page(case, pages, context)
        if peer_pages := _list_peer_pages(case, index):
            results = _add_directions(results, case, pages, peer_pages, context)
        yield from results
    references.request_missing_pages()


def _judge_text_page(case: Case, pages: Sequence[Page], context: PageContext) -> Iterator[Judged]:
    interleaved_by_contents: dict[frozenset[bytes], Difference] = {}

    def compare_except_interleaving(left: Page, right: Page, case: Case) -> Iterator[Difference]:
        for difference in compare_pages(left, right, case, context):
            if difference.kind == "interleaved":
                interleaved_by_contents[frozenset([left.content(), right.content()])] = difference
            else:
                yield difference

    def compare_interleaving(left: Page, right: Page, case: Case) -> Iterator[Difference]:
        if difference := interleaved_by_contents.get(frozenset([left.content(), right.content()])):
            yield difference

    results = list(judge_page(case, pages, compare_except_interleaving))
    if interleaved_by_contents:
        # It has a vote of its own: an engine that splices columns still votes on the words.
        spliced_results = [
            judged
            for judged in judge_page(case, pages, compare_interleaving)
            if judged.finding.kind == "interleaved"
        ]
        spliced_pairs = {pair for judged in spliced_results for pair in judged.finding.pairs}
        results = spliced_results + [
            judged
            for judged in results
            if not _is_implied_line_order(judged.finding, spliced_pairs)
        ]
    for judged in results:
        yield replace(judged, finding=context.attribute_finding(judged.finding, pages))


def _list_peer_pages(case: Case, index: int) -> list[Page]:
    peers = [result.input for result in case.references if result.request.domain == "text"]
    return [Page(peer, index) for peer in peers if peer and index < len(peer.pages)]


def _add_directions(
    results: Iterator[Judged],
    case: Case,
    pages: Sequence[Page],
    peer_pages: Sequence[Page],
    context: PageContext,
) -> Iterator[Judged]:
    """Split each finding between an old and a new page by the direction of its changes."""
    votes: list[PeerVote] = []
    for judged in results:
        kind = judged.finding.kind
        word_diff = None
        if kind not in PAGE_LEVEL_KINDS and not judged.finding.passes:
            word_diff = find_word_diffs(pages[0], pages[1], case, context).get(kind)
        # The peers' votes refer to the tokens of the whole pages.
        if not word_diff or any(
            tokens.words != tokenize_content(page.content()).words
            for tokens, page in zip(word_diff.sides, pages, strict=True)
        ):
            yield judged
            continue
        peer_case = Case(answers=(), settings=case.settings)
        votes = votes or [
            PeerVote.from_word_diffs(
                find_word_diffs(page, peer_page, peer_case).values() for page in pages
            )
            for peer_page in peer_pages
        ]
        yield from split_by_direction(judged, word_diff, votes)


def _is_implied_line_order(finding: Finding, spliced_pairs: set[tuple[str, str]]) -> bool:
    return finding.kind == "line_order" and finding.passes and spliced_pairs >= set(finding.pairs)


def _reclassify_outlier_text_as_added(finding: Finding, case: Case) -> Finding:
    """Relabel a `missing` or `no_text` finding as `added` if only the outliers have the text."""
    if finding.kind not in ("missing", "no_text") or not finding.outliers or not finding.page:
        return finding
    outlier_lengths, majority_lengths = [], []
    for answer in case.answers:
        if answer.engine in finding.engines and answer.content is not None:
            tokens = tokenize_content(answer.content[finding.page - 1])
            length = classification.measure_text_length(tokens.words)
            if answer.engine in finding.outliers:
                outlier_lengths.append(length)
            else:
                majority_lengths.append(length)
    if not majority_lengths or min(outlier_lengths) <= max(majority_lengths):
        return finding
    is_allowed = case.is_allowed("added", is_tolerated(finding.kind, finding.size, case.settings))
    return msgspec.structs.replace(
        finding,
        kind="added",
        detail=KINDS["added"],
        passes=is_allowed and not case.exact,
        suspect_rounding=is_allowed and case.exact,
    )
