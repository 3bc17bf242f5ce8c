"""Page alignment: which page of file A corresponds to which page of file B."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple, Protocol

type Match = tuple[int, int]
"""A page index in A, and a page index in B."""

_MIN_SIMILARITY = 0.5
_IDENTICAL_PAGE_SCORE = 2
_MAX_PAGES_PER_RARE_FEATURE = 16
_MAX_GAP_COMPARISONS = 200_000


class AlignablePage(Protocol):
    @property
    def key(self) -> Hashable:
        """A value that is equal for identical pages."""

    @property
    def features(self) -> frozenset[int]:
        """A set of which similar pages share a large part."""


type Pages = Sequence[AlignablePage]


@dataclass(frozen=True)
class Alignment:
    """The matched pages. A page in neither list was inserted or removed."""

    in_order: list[Match]
    moved: list[Match]

    @property
    def matches(self) -> list[Match]:
        return self.in_order + self.moved


class _Indexes(NamedTuple):
    """A selection of page indexes in each file."""

    in_a: Sequence[int]
    in_b: Sequence[int]

    def exclude_matches(self, matches: Sequence[Match]) -> _Indexes:
        return _Indexes(
            sorted(set(self.in_a) - {index_a for index_a, _ in matches}),
            sorted(set(self.in_b) - {index_b for _, index_b in matches}),
        )


def align_pages(pages_a: Pages, pages_b: Pages, is_equal: Callable[[int, int], bool]) -> Alignment:
    """Match the pages of two files. `is_equal` compares two pages, by index, after masking."""
    count_a, count_b = len(pages_a), len(pages_b)
    start = 0
    while start < min(count_a, count_b) and is_equal(start, start):
        start += 1
    end_a, end_b = count_a, count_b
    while start < min(end_a, end_b) and is_equal(end_a - 1, end_b - 1):
        end_a -= 1
        end_b -= 1
    in_order = [(index, index) for index in range(start)]
    in_order += zip(range(end_a, count_a), range(end_b, count_b), strict=True)
    middle = _Indexes(range(start, end_a), range(start, end_b))

    # Pages that differ from all others fix the order. The rest are matched within the gaps.
    distinctive = _match_unique_pages(pages_a, pages_b, middle)
    distinctive += _match_similar_pages(pages_a, pages_b, middle.exclude_matches(distinctive))
    anchors = find_longest_increasing_subsequence(sorted(distinctive))
    in_order += anchors
    matched_a = {index_a for index_a, _ in distinctive}
    matched_b = {index_b for _, index_b in distinctive}
    boundaries = [(start - 1, start - 1), *anchors, (end_a, end_b)]
    for (previous_a, previous_b), (next_a, next_b) in pairwise(boundaries):
        gap = _Indexes(
            [index for index in range(previous_a + 1, next_a) if index not in matched_a],
            [index for index in range(previous_b + 1, next_b) if index not in matched_b],
        )
        in_order += _match_gap(pages_a, pages_b, gap)

    moved = list(set(distinctive) - set(anchors))
    moved += _match_identical_pages(pages_a, pages_b, middle.exclude_matches(in_order + moved))
    return Alignment(in_order=sorted(in_order), moved=sorted(moved))


def find_longest_increasing_subsequence(matches: Iterable[Match]) -> list[Match]:
    """Return the most `matches`, which are sorted by A, that are also in order in B."""
    tails: list[Match] = []  # tails[n] ends the best subsequence of n + 1 matches.
    predecessors: dict[Match, Match] = {}
    for match in matches:
        length = bisect_left(tails, match[1], key=itemgetter(1))
        if length:
            predecessors[match] = tails[length - 1]
        tails[length : length + 1] = [match]
    subsequence = tails[-1:]
    while subsequence and subsequence[-1] in predecessors:
        subsequence.append(predecessors[subsequence[-1]])
    return subsequence[::-1]


def _match_identical_pages(pages_a: Pages, pages_b: Pages, indexes: _Indexes) -> list[Match]:
    """Match the nth page that has a key in A with the nth that has it in B."""
    queues: dict[Hashable, deque[int]] = defaultdict(deque)
    for index_b in indexes.in_b:
        queues[pages_b[index_b].key].append(index_b)
    matches = []
    for index_a in indexes.in_a:
        if queue := queues[pages_a[index_a].key]:
            matches.append((index_a, queue.popleft()))
    return matches


def _match_unique_pages(pages_a: Pages, pages_b: Pages, indexes: _Indexes) -> list[Match]:
    """Match the identical pages that occur exactly once in each file."""
    key_counts = Counter(pages_a[index].key for index in indexes.in_a)
    key_counts.update(pages_b[index].key for index in indexes.in_b)
    return [
        (index_a, index_b)
        for index_a, index_b in _match_identical_pages(pages_a, pages_b, indexes)
        if key_counts[pages_a[index_a].key] == 2
    ]


def _match_similar_pages(pages_a: Pages, pages_b: Pages, indexes: _Indexes) -> list[Match]:
    """Match pages greedily: the most similar first and, among those, the nearest."""
    if not indexes.in_a or not indexes.in_b:
        return []
    similarities = _find_similar_pairs(pages_a, pages_b, indexes)
    ties_a = Counter((index_a, score) for (index_a, _), score in similarities.items())
    ties_b = Counter((index_b, score) for (_, index_b), score in similarities.items())

    def rank_match(match: Match) -> tuple[float, int, Match]:
        return -similarities[match], abs(match[0] - match[1]), match

    matches = []
    unmatched_a, unmatched_b = set(indexes.in_a), set(indexes.in_b)
    for index_a, index_b in sorted(similarities, key=rank_match):
        if index_a in unmatched_a and index_b in unmatched_b:
            unmatched_a.remove(index_a)
            unmatched_b.remove(index_b)
            # Copies of one page tie, and give no information about the order.
            score = similarities[index_a, index_b]
            if ties_a[index_a, score] == ties_b[index_b, score] == 1:
                matches.append((index_a, index_b))
    return matches


def _find_similar_pairs(pages_a: Pages, pages_b: Pages, indexes: _Indexes) -> dict[Match, float]:
    """Return the similarity of the pairs that reach `_MIN_SIMILARITY` in their rare features."""
    common_features = _find_common_features(pages_a) | _find_common_features(pages_b)
    indexes_b_by_feature: dict[int, list[int]] = defaultdict(list)
    feature_counts_b = {}
    for index_b in indexes.in_b:
        rare_features = pages_b[index_b].features - common_features
        feature_counts_b[index_b] = len(rare_features)
        for feature in rare_features:
            indexes_b_by_feature[feature].append(index_b)

    similarities = {}
    for index_a in indexes.in_a:
        rare_features = pages_a[index_a].features - common_features
        shared_counts = Counter(
            index for feature in rare_features for index in indexes_b_by_feature.get(feature, ())
        )
        for index_b, shared_count in shared_counts.items():
            total_count = len(rare_features) + feature_counts_b[index_b]
            similarity = _compute_dice_similarity(shared_count, total_count)
            if similarity >= _MIN_SIMILARITY:
                similarities[index_a, index_b] = similarity
    return similarities


def _find_common_features(pages: Pages) -> set[int]:
    """Return the features that are on too many pages to identify one, such as a letterhead's."""
    max_page_count = min(max(len(pages) // 2, 1), _MAX_PAGES_PER_RARE_FEATURE)
    page_counts = Counter(feature for page in pages for feature in page.features)
    return {feature for feature, count in page_counts.items() if count > max_page_count}


def _match_gap(pages_a: Pages, pages_b: Pages, gap: _Indexes) -> list[Match]:
    """Match every page of the shorter side in order, skipping the other's least similar pages."""
    if len(gap.in_a) > len(gap.in_b):
        swapped_matches = _match_gap(pages_b, pages_a, _Indexes(gap.in_b, gap.in_a))
        return [(index_a, index_b) for index_b, index_a in swapped_matches]
    skip_count = len(gap.in_b) - len(gap.in_a)
    if not skip_count or len(gap.in_a) * (skip_count + 1) > _MAX_GAP_COMPARISONS:
        return list(zip(gap.in_a, gap.in_b, strict=False))

    # scores[n][s] is the best total for the first n pages of A, skipping at most s pages of B.
    scores = [[0.0] * (skip_count + 1)]
    for position, index_a in enumerate(gap.in_a):
        row: list[float] = []
        best_score = 0.0
        for skipped, previous_score in enumerate(scores[-1]):
            page_b = pages_b[gap.in_b[position + skipped]]
            best_score = max(best_score, previous_score + _score_pages(pages_a[index_a], page_b))
            row.append(best_score)
        scores.append(row)

    matches = []
    skipped = skip_count
    for position in reversed(range(len(gap.in_a))):
        row = scores[position + 1]
        skipped = row.index(row[skipped])
        matches.append((gap.in_a[position], gap.in_b[position + skipped]))
    return matches


def _score_pages(page_a: AlignablePage, page_b: AlignablePage) -> float:
    if page_a.key == page_b.key:
        return _IDENTICAL_PAGE_SCORE
    shared_count = len(page_a.features & page_b.features)
    return _compute_dice_similarity(shared_count, len(page_a.features) + len(page_b.features))


def _compute_dice_similarity(shared_count: int, total_count: int) -> float:
    return 2 * shared_count / total_count if total_count else 0.0
