"""Matching of the words of two pages by their text and position."""

import json
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

from pdfprobe.probes.layout.signature import Settings

_INVISIBLE_CHARACTER = re.compile(r"[\s\x00-\x1f\u200b-\u200f\ufeff]")
# Only the box of a word this long and this oblong shows its writing direction.
_MIN_ORIENTED_WORD_LENGTH = 5
_MIN_ORIENTED_ASPECT_RATIO = 1.5
# Overlaps are searched within horizontal bands of this many points.
_BAND_HEIGHT = 32
_MAX_BANDS_PER_WORD = 64


class Word(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def box(self) -> tuple[float, float, float, float]:
        return self[1:]


type WordPair = tuple[Word, Word]
type WordGroup = tuple[list[Word], list[Word]]
"""Words of the first page, and words of the second."""
type PositionTest = Callable[[Word, Word], bool]
type MatchSelector = Callable[[Word, Mapping[int, Word]], int | None]
"""Takes a word and its candidates by index, and returns the index of its match."""


class PageMatching(NamedTuple):
    """The words of two pages that have no equal word at the same position."""

    shifted: list[WordPair]
    regrouped: list[WordPair]
    only_first: list[Word]
    only_second: list[Word]

    @property
    def unmatched_count(self) -> int:
        return len(self.only_first) + len(self.only_second)

    def swap_sides(self) -> PageMatching:
        return PageMatching(
            shifted=[(second, first) for first, second in self.shifted],
            regrouped=[(second, first) for first, second in self.regrouped],
            only_first=self.only_second,
            only_second=self.only_first,
        )


@lru_cache(maxsize=32)
def match_pages(first_content: bytes, second_content: bytes, settings: Settings) -> PageMatching:
    """Match words at the same position, then regrouped words, then equal words anywhere."""
    if first_content > second_content:
        # Matching is greedy. Taking the sides in a fixed order makes it symmetric.
        return match_pages(second_content, first_content, settings).swap_sides()

    first_words, second_words = _parse_words(first_content), _parse_words(second_content)
    page_orientations = _detect_orientations(first_words + second_words)
    is_same_position = partial(_is_same_position, settings, page_orientations)
    _, displaced = _match_equal_words(
        first_words, second_words, partial(_select_at_same_position, is_same_position)
    )

    regrouped: list[WordPair] = []
    first_remaining: list[Word] = []
    second_remaining: list[Word] = []
    for first_group, second_group in _group_overlapping_words(*displaced):
        if pair := _match_concatenations(first_group, second_group, is_same_position):
            regrouped.append(pair)
        else:
            first_remaining += first_group
            second_remaining += second_group

    shifted, unmatched = _match_equal_words(first_remaining, second_remaining, _select_nearest)
    return PageMatching(shifted, regrouped, *unmatched)


def _parse_words(content: bytes) -> list[Word]:
    """Parse a page, normalising ligatures, accents and hyphens. Drop invisible characters."""
    words = []
    for text, *box in json.loads(content.decode("utf-8", "surrogatepass")):
        normalized_text = unicodedata.normalize("NFKC", text.replace("\N{SOFT HYPHEN}", "-"))
        if visible_text := _INVISIBLE_CHARACTER.sub("", normalized_text):
            words.append(Word(visible_text, *box))
    return words


def _match_equal_words(
    first_words: list[Word], second_words: list[Word], select_match: MatchSelector
) -> tuple[list[WordPair], WordGroup]:
    """Pair words of equal text as `select_match` chooses. Return the pairs and the other words."""
    candidates_by_text: dict[str, dict[int, Word]] = defaultdict(dict)
    for index, word in enumerate(second_words):
        candidates_by_text[word.text][index] = word

    pairs, first_unmatched = [], []
    for word in first_words:
        candidates = candidates_by_text[word.text]
        match_index = select_match(word, candidates)
        if match_index is None:
            first_unmatched.append(word)
        else:
            pairs.append((word, candidates.pop(match_index)))
    unmatched_indexes = [index for rest in candidates_by_text.values() for index in rest]
    return pairs, (first_unmatched, [second_words[index] for index in sorted(unmatched_indexes)])


def _select_at_same_position(
    is_same_position: PositionTest, word: Word, candidates: Mapping[int, Word]
) -> int | None:
    # Engines mostly agree on the order of words, so this linear search usually ends early.
    for index, candidate in candidates.items():
        if is_same_position(word, candidate):
            return index
    return None


def _select_nearest(word: Word, candidates: Mapping[int, Word]) -> int | None:
    box = word.box
    return min(candidates, key=lambda index: math.dist(box, candidates[index].box), default=None)


def _detect_orientations(words: Iterable[Word]) -> set[bool]:
    """Return the writing directions that `words` show: True for vertical, False for horizontal."""
    orientations = set()
    for word in words:
        if len(word.text) >= _MIN_ORIENTED_WORD_LENGTH:
            width, height = word.right - word.left, word.bottom - word.top
            if max(width, height) > _MIN_ORIENTED_ASPECT_RATIO * min(width, height):
                orientations.add(height > width)
    return orientations


def _is_same_position(
    settings: Settings, page_orientations: set[bool], first: Word, second: Word
) -> bool:
    """Return whether the words are on the same line, and both of their ends agree."""
    horizontal_offsets = first.left - second.left, first.right - second.right
    vertical_offsets = first.top - second.top, first.bottom - second.bottom
    orientations = _detect_orientations((first, second)) or page_orientations or (False, True)
    for is_vertical in orientations:
        if is_vertical:
            along_line, across_line = vertical_offsets, horizontal_offsets
            line_height = max(first.right - first.left, second.right - second.left)
        else:
            along_line, across_line = horizontal_offsets, vertical_offsets
            line_height = max(first.bottom - first.top, second.bottom - second.top)
        shift_along = max(abs(along_line[0]), abs(along_line[1]))
        # Engines define a line's height differently, so a box inside the other has not moved.
        shift_across = max(min(across_line), -max(across_line), 0)
        relative_tolerance = settings.line_tolerance * line_height
        # It applies along the line too: some engines include ink beyond a large glyph's advance.
        max_shift_along = max(settings.tolerance, relative_tolerance / 2)
        max_shift_across = max(settings.tolerance, relative_tolerance)
        if shift_along <= max_shift_along and shift_across <= max_shift_across:
            return True
    return False


def _group_overlapping_words(
    first_words: list[Word], second_words: list[Word]
) -> Iterable[WordGroup]:
    """Return the connected components of the words that overlap a word of the other page."""
    words = first_words + second_words
    parents = list(range(len(words)))

    def find_root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    first_indexes_by_band: dict[int, list[int]] = defaultdict(list)
    for first_index, word in enumerate(first_words):
        for band in _get_bands(word):
            first_indexes_by_band[band].append(first_index)
    for second_index, word in enumerate(second_words, len(first_words)):
        for band in _get_bands(word):
            for first_index in first_indexes_by_band[band]:
                if _is_overlapping(word, words[first_index]):
                    parents[find_root(second_index)] = find_root(first_index)

    groups: dict[int, WordGroup] = defaultdict(lambda: ([], []))
    for index, word in enumerate(words):
        side = 0 if index < len(first_words) else 1
        groups[find_root(index)][side].append(word)
    return groups.values()


def _get_bands(word: Word) -> range:
    bands = range(int(word.top // _BAND_HEIGHT), int(word.bottom // _BAND_HEIGHT) + 1)
    return bands[:_MAX_BANDS_PER_WORD]


def _is_overlapping(first: Word, second: Word) -> bool:
    """Test for an overlap of half the smaller box on each axis, as adjacent lines' boxes touch."""
    overlap_width = min(first.right, second.right) - max(first.left, second.left)
    if 2 * overlap_width < min(first.right - first.left, second.right - second.left):
        return False
    overlap_height = min(first.bottom, second.bottom) - max(first.top, second.top)
    return 2 * overlap_height >= min(first.bottom - first.top, second.bottom - second.top)


def _match_concatenations(
    first_words: list[Word], second_words: list[Word], is_same_position: PositionTest
) -> WordPair | None:
    """Join each page's words into one, and return the two if their text and position agree."""
    if not first_words or not second_words:
        return None
    # The engines' own order is tried first, then the order from left to right.
    for order_words in list, partial(sorted, key=attrgetter("left")):
        first = _concatenate_words(order_words(first_words))
        second = _concatenate_words(order_words(second_words))
        if first.text == second.text and is_same_position(first, second):
            return first, second
    return None


def _concatenate_words(words: list[Word]) -> Word:
    texts, lefts, tops, rights, bottoms = zip(*words, strict=True)
    return Word("".join(texts), min(lefts), min(tops), max(rights), max(bottoms))
