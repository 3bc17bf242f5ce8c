"""Page alignment, on documents that are strings with one character per page."""

import random
from dataclasses import dataclass

import pytest

from pdfprobe.probes.pairing.alignment import align_pages, find_longest_increasing_subsequence

LETTERHEAD_FEATURES = frozenset(range(100))
WORDS_PER_PAGE = 8
RANDOM_CASE_COUNT = 1000
NO_EDITS = "", "", "", ""


@dataclass(frozen=True)
class StubPage:
    key: str

    @property
    def features(self):
        """A letterhead and the page's words. An upper-case key adds one word to its lower case."""
        words = {(self.key.lower(), index) for index in range(WORDS_PER_PAGE)} | {self.key}
        return frozenset(map(hash, words | LETTERHEAD_FEATURES))


def align_strings(left, right):
    return align_pages(
        list(map(StubPage, left)),
        list(map(StubPage, right)),
        lambda left_index, right_index: left[left_index] == right[right_index],
    )


def summarize_edits(left, right):
    """Return the pages that were removed, inserted, moved and changed."""
    alignment = align_strings(left, right)
    targets = dict(sorted(alignment.matches))
    removed = (page for index, page in enumerate(left) if index not in targets)
    inserted = (page for index, page in enumerate(right) if index not in targets.values())
    moved = (right[target] for _, target in alignment.moved)
    changed = (right[target] for source, target in targets.items() if left[source] != right[target])
    return tuple(map("".join, (removed, inserted, moved, changed)))


@pytest.mark.parametrize(
    ("left", "right", "removed", "inserted", "moved", "changed"),
    [
        ("abcd", "abxcd", "", "x", "", ""),
        ("abcd", "axBcd", "", "x", "", "B"),
        ("abcd", "aBxcd", "", "x", "", "B"),
        ("abcd", "xABCD", "", "x", "", "ABCD"),
        ("abcd", "aCd", "b", "", "", "C"),
        ("abcd", "axcd", "", "", "", "x"),
        ("abcd", "bcda", "", "", "a", ""),
        ("abcd", "Dabc", "", "", "D", "D"),
        ("abcde", "xabce", "d", "x", "", ""),
        ("abcdef", "cdefab", "", "", "ab", ""),
        ("aaaaa", "axaya", "", "", "", "xy"),
        ("aaaaa", "aAaAa", "", "", "", "AA"),
        ("aaaa", "axaaya", "", "xy", "", ""),
        ("a_b_c_", "a_xb_C_", "", "x", "", "C"),
        ("ab_cd_", "abcd__", "", "", "_", ""),
        ("a", "x", "", "", "", "x"),
    ],
)
def test_each_edit_is_reported_once(left, right, removed, inserted, moved, changed):
    assert summarize_edits(left, right) == (removed, inserted, moved, changed)


def test_matches_are_unique_and_unmoved_pages_keep_their_order():
    for seed in range(RANDOM_CASE_COUNT):
        rng = random.Random(seed)
        left, right = ("".join(rng.choices("aabBcdeEf", k=rng.randint(1, 9))) for _ in range(2))
        alignment = align_strings(left, right)
        for indexes in zip(*alignment.matches, strict=True):
            assert len(set(indexes)) == len(indexes)
        assert alignment.in_order == sorted(alignment.in_order, key=lambda match: match[1])
        assert (summarize_edits(left, right) == NO_EDITS) == (left == right)


@pytest.mark.parametrize(
    ("targets", "expected"),
    [
        ([], []),
        ([0, 1, 2], [0, 1, 2]),
        ([3, 0, 1, 2], [0, 1, 2]),
        ([0, 4, 1, 5, 2, 3], [0, 1, 2, 3]),
    ],
)
def test_longest_increasing_subsequence(targets, expected):
    subsequence = find_longest_increasing_subsequence(enumerate(targets))
    assert [target for _, target in subsequence] == expected
