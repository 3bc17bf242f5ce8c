"""Pairs the items of two lists in linear time, so that one insertion is one change."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from pdfprobe.probes.graph.filters import DecodeError
from pdfprobe.probes.graph.model import Content, Entries, Graph
from pdfprobe.probes.graph.scanner import read_content_data
from pdfprobe.probes.pairing.alignment import find_longest_increasing_subsequence

type KeyFunction = Callable[[int], Hashable]
"""Maps an index to a key. Items with equal keys match, unless the key is None."""


def match_indexes(
    left_indexes: Iterable[int],
    right_indexes: Iterable[int],
    key_functions: Iterable[tuple[KeyFunction, KeyFunction]],
) -> dict[int, int]:
    """Return the left index by right index. Each pair of `key_functions` matches what is left."""
    left_by_right: dict[int, int] = {}
    unmatched_left, unmatched_right = list(left_indexes), list(right_indexes)
    for get_left_key, get_right_key in key_functions:
        if not unmatched_left or not unmatched_right:
            break
        candidates_by_key: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for index in unmatched_left:
            candidates_by_key[get_left_key(index)].append(index)
        candidates_by_key.pop(None, None)
        for index in unmatched_right:
            if candidates := candidates_by_key.get(get_right_key(index)):
                left_by_right[index] = candidates.popleft()
        matched_left = set(left_by_right.values())
        unmatched_left = [index for index in unmatched_left if index not in matched_left]
        unmatched_right = [index for index in unmatched_right if index not in left_by_right]
    return left_by_right


def match_lists(
    left_count: int, right_count: int, key_functions: Sequence[tuple[KeyFunction, KeyFunction]]
) -> dict[int, int]:
    """Like `match_indexes`, but a common prefix and suffix under the first keys match in place."""
    get_left_key, get_right_key = key_functions[0]
    start, left_stop, right_stop = 0, left_count, right_count
    while start < min(left_stop, right_stop) and get_left_key(start) == get_right_key(start):
        start += 1
    while start < min(left_stop, right_stop):
        if get_left_key(left_stop - 1) != get_right_key(right_stop - 1):
            break
        left_stop, right_stop = left_stop - 1, right_stop - 1
    matches = match_indexes(range(start, left_stop), range(start, right_stop), key_functions)
    matches.update((index, index) for index in range(start))
    matches.update(zip(range(right_stop, right_count), range(left_stop, left_count), strict=True))
    return dict(sorted(matches.items()))


def count_moved_items(left_by_right: dict[int, int]) -> int:
    """Return the smallest number of matched items whose move explains their new order."""
    in_order = find_longest_increasing_subsequence(sorted(left_by_right.items()))
    return len(left_by_right) - len(in_order)


def align_pages(left: Graph, right: Graph, source_indexes: Sequence[int | None]) -> dict[int, int]:
    """Return the index in `left` of each matched page of `right`, and number the pages of both.

    `source_indexes` is a known alignment of the first pages. The others are aligned by content.
    """
    known_indexes = dict(enumerate(source_indexes[: len(right.pages)]))
    matches = {
        right_index: left_index
        for right_index, left_index in known_indexes.items()
        if left_index is not None and left_index < len(left.pages)
    }
    left_rest = sorted(set(range(len(left.pages))) - set(matches.values()))
    right_rest = range(len(known_indexes), len(right.pages))
    if len(left_rest) == len(right_rest):
        matches.update(zip(right_rest, left_rest, strict=True))
    else:
        by_content = (
            lambda index: _hash_content(left.pages[index]),
            lambda index: _hash_content(right.pages[index]),
        )
        in_order = (lambda _: 0, lambda _: 0)
        matches |= match_indexes(left_rest, right_rest, [by_content, in_order])
    for right_index, left_index in matches.items():
        left.page_number_by_id[id(left.pages[left_index])] = right_index + 1
        right.page_number_by_id[id(right.pages[right_index])] = right_index + 1
    return dict(sorted(matches.items()))


def _hash_content(page: Entries) -> Hashable:
    content: Any = page.get("Contents")
    try:
        return hash(read_content_data(content.streams)) if isinstance(content, Content) else None
    except DecodeError:
        return None
