"""A judge for any number of paged answers, built from a function that compares two pages."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from typing import Any, NamedTuple

from pdfprobe.core.comparison.votes import EnginePair, find_outliers
from pdfprobe.core.model.change_sets import build_change_sets
from pdfprobe.core.model.report import Finding
from pdfprobe.core.plugins.case import Answer, Case, Difference, Judged


@dataclass(frozen=True)
class Page:
    """A single page of an answer."""

    answer: Answer
    index: int

    @property
    def engine(self) -> str:
        return self.answer.engine

    def content(self) -> bytes:
        """Return the bytes that the domain's `sign` spooled for this page."""
        assert self.answer.content is not None
        return self.answer.content[self.index]


type PageComparator = Callable[[Page, Page, Case], Iterable[Difference]]
type _DifferenceByPair = dict[EnginePair, Difference]


class _GroupKey(NamedTuple):
    """The attributes that all differences of a finding share."""

    kind: str
    is_tolerated: bool
    """Whether the differences pass in a tolerant judgement."""


def judge_pages(case: Case, compare: PageComparator) -> Iterator[Judged]:
    """Yield a finding per page and kind. Pages with equal records are not passed to `compare`."""
    yield from judge_page_counts(case)
    for index in range(max(len(answer.pages) for answer in case.answers)):
        pages = [Page(answer, index) for answer in case.answers if index < len(answer.pages)]
        yield from judge_page(case, pages, compare)


def judge_page(case: Case, pages: Sequence[Page], compare: PageComparator) -> Iterator[Judged]:
    """Yield a finding per kind for `pages`, which are expected to be equal.

    Each finding has the page number of the last item of `pages`.
    """
    groups = _group_differences(case, pages, compare)
    library_by_engine = {page.engine: page.answer.library for page in pages}
    failing_pairs = [
        pair
        for key, differences in groups.items()
        if case.exact or not key.is_tolerated
        for pair in differences
    ]
    for (kind, is_tolerated), differences in sorted(groups.items()):
        passes = is_tolerated and not case.exact
        differing_pairs = [*failing_pairs, *differences] if passes else failing_pairs
        outliers = find_outliers(library_by_engine, differing_pairs)
        if not outliers:
            outliers = _find_outliers_by_gist(library_by_engine, differences)
        relevant_differences = _drop_pairs_of_outliers(differences, outliers)
        largest = max(relevant_differences.values(), key=lambda difference: difference.size)
        involved_engines = set(chain.from_iterable(differences))
        relevant_engines = set(chain.from_iterable(relevant_differences))
        may_be_rounding = largest.rounding or case.options.for_pair
        finding = Finding(
            kind=kind,
            engines=tuple(engine for engine in library_by_engine if engine in involved_engines),
            outliers=tuple(engine for engine in outliers if engine in relevant_engines),
            page=pages[-1].index + 1,
            field=None,
            size=largest.size,
            passes=passes,
            detail=largest.detail,
            suspect_rounding=case.exact and is_tolerated and may_be_rounding,
            regions=largest.regions,
            excerpt=_format_excerpt(largest, differences),
            pairs=tuple(differences),
            change_sets=build_change_sets(
                {pair: difference.changes for pair, difference in differences.items()}
            ),
        )
        yield Judged(finding, largest.evidence)


def _group_differences(
    case: Case, pages: Sequence[Page], compare: PageComparator
) -> dict[_GroupKey, _DifferenceByPair]:
    """Compare each distinct pair of page records once, and group the differences by finding."""
    cache: dict[Hashable, list[Difference]] = {}
    groups: dict[_GroupKey, _DifferenceByPair] = defaultdict(dict)
    for left, right in combinations(pages, 2):
        left_record, right_record = _get_record(left), _get_record(right)
        if left_record == right_record:
            continue
        cache_key = frozenset([tuple(left_record.items()), tuple(right_record.items())])
        if cache_key not in cache:
            cache[cache_key] = _find_differences(left, right, case, compare)
        for difference in cache[cache_key]:
            key = _GroupKey(difference.kind, is_tolerated=difference.passes)
            groups[key][left.engine, right.engine] = difference
    return groups


def _get_record(page: Page) -> Mapping[str, Any]:
    return page.answer.pages[page.index]


def _find_differences(
    left: Page, right: Page, case: Case, compare: PageComparator
) -> list[Difference]:
    """Compare two pages whose records differ, and apply the `allow` and `fail` rules."""
    if left.answer.content is None or right.answer.content is None:
        detail = "the page's hash differs; its content was not kept"
        return [Difference(kind="changed", size=1, detail=detail)]
    differences = [
        replace(difference, passes=case.is_allowed(difference.kind, difference.passes))
        for difference in compare(left, right, case)
    ]
    if case.exact and not differences:
        detail = "the page differs, within the tolerances"
        return [Difference(kind="changed", size=1, detail=detail, passes=True)]
    return differences


def _find_outliers_by_gist(
    library_by_engine: Mapping[str, str], differences: _DifferenceByPair
) -> list[str]:
    """Return the engines from which a majority differs with the same `Difference.gist`.

    The engines of that majority may disagree with each other elsewhere on the page.
    """
    peers_by_gist: dict[tuple[str, Hashable], set[str]] = defaultdict(set)
    for (left_engine, right_engine), difference in differences.items():
        if difference.gist is not None:
            peers_by_gist[left_engine, difference.gist].add(right_engine)
            peers_by_gist[right_engine, difference.gist].add(left_engine)
    outliers = {
        engine
        for (engine, _), peers in peers_by_gist.items()
        if _is_majority(peers, library_by_engine)
    }
    return [engine for engine in library_by_engine if engine in outliers]


def _format_excerpt(difference: Difference, differences: _DifferenceByPair) -> str | None:
    """Return the excerpt of `difference`, naming all engines that differ with the same gist."""
    if not difference.format_excerpt or difference.gist is None:
        return difference.excerpt
    own_pair = next(pair for pair, other in differences.items() if other is difference)
    similar_pairs = [pair for pair, other in differences.items() if other.gist == difference.gist]
    group_by_engine: dict[str, list[str]] = {}
    for opponent in own_pair:
        pairs = [pair for pair in similar_pairs if opponent in pair]
        group = [engine for pair in pairs for engine in pair if engine != opponent]
        group_by_engine |= dict.fromkeys(group, group)
    return difference.format_excerpt(group_by_engine)


def _is_majority(engines: set[str], library_by_engine: Mapping[str, str]) -> bool:
    """Return whether a vote has outliers when only `engines` agree with each other."""
    differing_pairs = [
        pair for pair in combinations(library_by_engine, 2) if not engines.issuperset(pair)
    ]
    return bool(find_outliers(library_by_engine, differing_pairs))


def _drop_pairs_of_outliers(
    differences: _DifferenceByPair, outliers: list[str]
) -> _DifferenceByPair:
    """Return `differences` without those between two outliers, unless there are no others."""
    # Given a majority, a difference between two outliers adds no information.
    outlier_set = set(outliers)
    remaining_differences = {
        pair: difference
        for pair, difference in differences.items()
        if not outlier_set.issuperset(pair)
    }
    return remaining_differences or differences


def judge_page_counts(case: Case) -> Iterator[Judged]:
    """Yield a `page_count` finding if the answers have different numbers of pages."""
    page_counts = {answer.engine: len(answer.pages) for answer in case.answers}
    differing_pairs = tuple(
        (left, right)
        for left, right in combinations(page_counts, 2)
        if page_counts[left] != page_counts[right]
    )
    if not differing_pairs:
        return
    library_by_engine = {answer.engine: answer.library for answer in case.answers}
    min_count, max_count = min(page_counts.values()), max(page_counts.values())
    finding = Finding(
        kind="page_count",
        engines=tuple(page_counts),
        outliers=tuple(find_outliers(library_by_engine, differing_pairs)),
        page=min_count + 1,
        field=None,
        size=max_count - min_count,
        passes=case.is_allowed_by_rule("page_count"),
        suspect_rounding=case.exact
        and case.options.for_pair
        and case.is_allowed("page_count", False),
        detail=f"between {min_count} and {max_count} pages",
        values=page_counts,
        pairs=differing_pairs,
    )
    yield Judged(finding)
