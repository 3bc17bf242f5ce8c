"""The judge and the score of the `tables` domain."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from pdfprobe.core.comparison.consensus import count_matches, list_scored_answers
from pdfprobe.core.comparison.pages import Page, judge_pages
from pdfprobe.core.comparison.votes import MIN_ENGINE_COUNT
from pdfprobe.core.model.change_sets import describe_change
from pdfprobe.core.model.scores import EXPECTED_LIBRARY
from pdfprobe.core.plugins.case import Answer, Case, Difference, Judged
from pdfprobe.probes.tables.changes import Change, iter_changes
from pdfprobe.probes.tables.evidence import format_excerpt, make_exhibit
from pdfprobe.probes.tables.grid import AdjacentPair, count_adjacent_pairs, parse_grids
from pdfprobe.probes.tables.signature import KINDS

_ORIGIN_BY_LIBRARY = {"mupdf": "pdfminer"}
"""PyMuPDF's table finder is a port of pdfplumber's, so the two share one vote."""


def judge(case: Case) -> Iterator[Judged]:
    return judge_pages(_merge_related_libraries(case), compare_pages)


def score(case: Case) -> dict[str, dict[str, tuple[int, int]]]:
    """Return each engine's F1 over the pairs of adjacent cells in the whole document."""
    case = _merge_related_libraries(case)
    libraries = {answer.library for answer in case.answers}
    if EXPECTED_LIBRARY not in libraries and len(libraries) < MIN_ENGINE_COUNT:
        return {}
    pairs_by_engine = {answer.engine: _count_document_pairs(answer) for answer in case.answers}
    scores = {}
    for answer, references in list_scored_answers(case):
        reference_pairs = [pairs_by_engine[reference.engine] for reference in references]
        recall, precision = count_matches(pairs_by_engine[answer.engine], reference_pairs)
        scores[answer.engine] = {"f1": (recall[0] + precision[0], recall[1] + precision[1])}
    return scores


def compare_pages(left: Page, right: Page, case: Case) -> Iterator[Difference]:
    """Yield each kind of difference between two pages once."""
    base, other = sorted((left, right), key=lambda page: _rank_page(page, case))
    changes_by_kind: dict[str, list[Change]] = defaultdict(list)
    for change in iter_changes(parse_grids(base.content()), parse_grids(other.content())):
        changes_by_kind[change.kind].append(change)
    for kind, changes in changes_by_kind.items():
        yield _make_difference(kind, (base.engine, other.engine), changes)
    if not changes_by_kind:
        detail = KINDS["formatting"]
        yield Difference(kind="formatting", size=1, detail=detail, passes=True, rounding=False)


def _merge_related_libraries(case: Case) -> Case:
    answers = tuple(
        replace(answer, library=_ORIGIN_BY_LIBRARY.get(answer.library, answer.library))
        for answer in case.answers
    )
    return replace(case, answers=answers)


def _count_document_pairs(answer: Answer) -> Counter[tuple[int, AdjacentPair]]:
    return Counter(
        {
            (index, pair): count
            for index in range(len(answer.pages))
            for pair, count in _count_page_pairs(Page(answer, index)).items()
        }
    )


def _count_page_pairs(page: Page) -> Counter[AdjacentPair]:
    return count_adjacent_pairs(parse_grids(page.content()))


def _rank_page(page: Page, case: Case) -> tuple[Fraction, int]:
    """Rank by the distance to all votes, then by the order of the sides, which `expected` leads."""
    pages = [
        Page(answer, page.index)
        for answer in case.answers
        if page.index < len(answer.pages) and answer.content is not None
    ]
    side_index = [peer.content() for peer in pages].index(page.content())
    distance = Fraction(0)
    if len(pages) >= MIN_ENGINE_COUNT:
        side_count_by_library = Counter(peer.answer.library for peer in pages)
        own_pairs = _count_page_pairs(page)
        for peer in pages:
            peer_pairs = _count_page_pairs(peer)
            unshared_count = (own_pairs - peer_pairs).total() + (peer_pairs - own_pairs).total()
            distance += Fraction(unshared_count, side_count_by_library[peer.answer.library])
    return distance, side_index


def _make_difference(kind: str, engines: tuple[str, str], changes: Sequence[Change]) -> Difference:
    return Difference(
        kind=kind,
        size=len(changes),
        detail=KINDS[kind],
        rounding=False,
        excerpt=format_excerpt(engines, changes[0]),
        evidence=lambda: [make_exhibit(engines, kind, changes)],
        changes=list(map(_describe_cells, changes)),
    )


def _describe_cells(change: Change) -> str:
    texts_by_side = (
        [" ".join(cell.text.split()) for cells in selection.values() for cell in cells]
        for selection in (change.base, change.other)
    )
    return describe_change(change.unit, texts_by_side)
