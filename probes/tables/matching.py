"""Matches the tables of two pages, and the rows or columns of two tables, by their words."""

from bisect import insort
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from pdfprobe.probes.tables.grid import (
    Cell,
    Grid,
    Words,
    count_characters,
    count_words,
    sum_lengths,
)

_MAX_ALIGNED_PAIRS = 250_000
"""Above this product of two line counts, lines are paired by index."""
_MIN_CHARACTER_SIMILARITY = 0.9
_SIMILARITY_SCALE = 1000


@dataclass
class Group:
    """The indices of items with the same content. One list is empty for an unmatched item."""

    base: list[int]
    other: list[int]

    @property
    def is_matched(self) -> bool:
        return bool(self.base and self.other)


def match_tables(base: Sequence[Grid], other: Sequence[Grid]) -> list[Group]:
    """Group the tables that share at least half of the text of the smaller one."""
    base_words = [count_words(grid.cells) for grid in base]
    other_words = [count_words(grid.cells) for grid in other]
    base_sizes = list(map(sum_lengths, base_words))
    other_sizes = list(map(sum_lengths, other_words))

    def rank_pair(pair: tuple[int, int]) -> tuple[bool, float]:
        i, j = pair
        shared_size = sum_lengths(base_words[i] & other_words[j])
        return base[i].key != other[j].key, -shared_size / (base_sizes[i] + other_sizes[j])

    groups = [Group([i], []) for i in range(len(base))]
    groups += [Group([], [j]) for j in range(len(other))]
    for i, j in sorted(product(range(len(base)), range(len(other))), key=rank_pair):
        if not base_words[i] or not other_words[j]:
            continue
        shared_words = base_words[i] & other_words[j]
        # Each word is matched once, so that a header that two tables repeat does not join them.
        if base[i].key == other[j].key:
            base_words[i], other_words[j] = Counter(), Counter()
        elif 2 * sum_lengths(shared_words) >= min(base_sizes[i], other_sizes[j]):
            base_words[i] -= shared_words
            other_words[j] -= shared_words
        else:
            continue
        _join_groups(groups, i, j)
    _match_by_characters(groups, base, other)
    return groups


def match_lines(base: Sequence[Sequence[Cell]], other: Sequence[Sequence[Cell]]) -> list[Group]:
    """Group the rows, or the columns, of two tables in their order."""
    base_words, other_words = list(map(count_words, base)), list(map(count_words, other))
    pairs = _align_lines(list(map(_count_tokens, base)), list(map(_count_tokens, other)))
    groups = [Group([i], [j]) for i, j in pairs]
    base_lists = [group.base for group in groups]
    other_lists = [group.other for group in groups]
    only_base = _attach_lines(base_lists, other_lists, base_words, other_words)
    only_other = _attach_lines(other_lists, base_lists, other_words, base_words)
    return groups + [Group([i], []) for i in only_base] + [Group([], [j]) for j in only_other]


def _match_by_characters(groups: list[Group], base: Sequence[Grid], other: Sequence[Grid]) -> None:
    """Join the unmatched tables that share few words only because one engine omits spaces."""
    only_other = {
        j: count_characters(other[j].cells)
        for group in groups
        if not group.base
        for j in group.other
    }
    for i in [i for group in groups if not group.other for i in group.base]:
        characters = count_characters(base[i].cells)
        for j, other_characters in only_other.items():
            if _compute_similarity(characters, other_characters) >= _MIN_CHARACTER_SIMILARITY:
                _join_groups(groups, i, j)
                del only_other[j]
                break


def _compute_similarity(left: Words, right: Words) -> float:
    """Return the share of the text that both sides have, from 0 to 1."""
    return 2 * sum_lengths(left & right) / (sum_lengths(left) + sum_lengths(right))


def _count_tokens(cells: Sequence[Cell]) -> Words:
    """Count words, which survive a split cell, and whole cells, which survive lost spaces."""
    return count_words(cells) + Counter(cell.key for cell in cells)


def _join_groups(groups: list[Group], base_index: int, other_index: int) -> None:
    first = next(group for group in groups if base_index in group.base)
    second = next(group for group in groups if other_index in group.other)
    if first is not second:
        groups.remove(second)
        first.base = sorted(first.base + second.base)
        first.other = sorted(first.other + second.other)


def _align_lines(base: Sequence[Words], other: Sequence[Words]) -> list[tuple[int, int]]:
    """Return the increasing pairs of indices with the highest total similarity."""
    max_pair_count = min(len(base), len(other))
    start = 0
    while start < max_pair_count and base[start] == other[start]:
        start += 1
    suffix_length = 0
    while start + suffix_length < max_pair_count and base[~suffix_length] == other[~suffix_length]:
        suffix_length += 1
    base_end, other_end = len(base) - suffix_length, len(other) - suffix_length
    middle_pairs = _maximize_similarity(base[start:base_end], other[start:other_end])
    return [
        *((index, index) for index in range(start)),
        *((start + i, start + j) for i, j in middle_pairs),
        *((base_end + offset, other_end + offset) for offset in range(suffix_length)),
    ]


def _maximize_similarity(base: Sequence[Words], other: Sequence[Words]) -> list[tuple[int, int]]:
    """Align by dynamic programming. In a tie, the alignment with more pairs wins."""
    max_pair_count = min(len(base), len(other))
    if len(base) * len(other) > _MAX_ALIGNED_PAIRS:
        return [(index, index) for index in range(max_pair_count)]
    scores = [[0] * (len(other) + 1) for _ in range(len(base) + 1)]
    for i, j in product(range(len(base)), range(len(other))):
        similarity = round(_SIMILARITY_SCALE * _compute_similarity(base[i], other[j]))
        pair_score = similarity * (max_pair_count + 1) + 1
        scores[i + 1][j + 1] = max(scores[i][j] + pair_score, scores[i][j + 1], scores[i + 1][j])
    pairs = []
    i, j = len(base), len(other)
    while i and j:
        if scores[i][j] == scores[i - 1][j]:
            i -= 1
        elif scores[i][j] == scores[i][j - 1]:
            j -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]


def _attach_lines(
    own_lists: Sequence[list[int]],
    opposite_lists: Sequence[list[int]],
    own_words: Sequence[Words],
    opposite_words: Sequence[Words],
) -> list[int]:
    """Add each unpaired line to a neighbouring group whose opposite side has most of its text.

    Item n of `own_lists` and of `opposite_lists` are the two sides of group n. Return the indices
    of the lines that remain unmatched.
    """
    paired_indices = {indices[0] for indices in own_lists}
    unmatched_indices = []
    next_group = 0
    # By group, the words of the opposite side that no line of the own side accounts for.
    surpluses: list[Words] = [Counter() for _ in own_lists]
    for surplus, own, opposite in zip(surpluses, own_lists, opposite_lists, strict=True):
        for index in opposite:
            surplus.update(opposite_words[index])
        for index in own:
            surplus.subtract(own_words[index])

    for index, words in enumerate(own_words):
        if index in paired_indices:
            next_group += 1
            continue
        neighbours = range(len(own_lists))[max(next_group - 1, 0) : next_group + 1]
        sizes = {group: sum_lengths(words & surpluses[group]) for group in neighbours}
        if 2 * sum(sizes.values()) > sum_lengths(words):
            group = max(sizes, key=sizes.__getitem__)
            insort(own_lists[group], index)
            surpluses[group].subtract(words)
        else:
            unmatched_indices.append(index)
    return unmatched_indices
