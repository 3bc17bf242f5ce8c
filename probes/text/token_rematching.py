"""Matching of pending tokens to pending tokens of the opposite side that have the same letters.

Each function removes the tokens that it accounts for from `UnmatchedTokens`, so the order of the
calls matters.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from pdfprobe.probes.text.change import LEFT, RIGHT, SIDES, Change, build_change
from pdfprobe.probes.text.normalization import UNMAPPED_GLYPH
from pdfprobe.probes.text.segmentation import classify_lost_space
from pdfprobe.probes.text.tokens import has_right_to_left_script
from pdfprobe.probes.text.unmatched_tokens import UnmatchedTokens

MIN_REVERSED_TEXT_LENGTH = 3
"""The shortest text that counts as reversed. Two swapped characters are `scrambled`."""

_WORD_LENGTH_LIMIT = 60
_MAX_SEARCH_STEPS = 4 * _WORD_LENGTH_LIMIT
_MAX_OVERPRINT_COUNT = 5
_MIN_DUPLICATED_WORD_COUNT = 3


def rematch_hyphenated_words(unmatched: UnmatchedTokens) -> Iterator[Change]:
    """Yield changes for soft hyphens, and for hyphenated words that another column interrupts."""
    for side, tokens in enumerate(unmatched.sides):
        if not unmatched.has_pending(side, "-"):
            continue
        unmatched_indices = unmatched.alignment.find_unmatched_indices(side)
        hyphen_indices = list(filter(tokens.is_hyphen_after_letter, unmatched_indices))
        yield from _rematch_word_halves(unmatched, side, hyphen_indices)
        for index in unmatched_indices:
            if tokens.is_ignorable_soft_hyphen(index) and unmatched.has_pending(side, "-"):
                span = unmatched.pop_pending(side, "-")
                yield build_change("hyphenation", size=1, side=side, span=span)


def _rematch_word_halves(
    unmatched: UnmatchedTokens, side: int, hyphen_indices: list[int]
) -> Iterator[Change]:
    """Match a head, a hyphen and a tail on `side` to a whole word on the opposite side."""
    tokens = unmatched.sides[side]
    heads = {tokens.words[index - 1] for index in hyphen_indices if tokens.gaps[index + 1]}
    hyphenated_within_line = {
        tokens.words[index - 1] + tokens.words[index + 1]
        for index in hyphen_indices
        if not tokens.is_line_boundary(index + 1)
    }
    for word in _get_splittable_words(unmatched, 1 - side):
        if word in hyphenated_within_line:
            continue
        for offset in range(1, len(word)):
            head, tail = word[:offset], word[offset:]
            if head not in heads or not tail[0].isalpha():
                continue
            parts = head, "-", tail
            while unmatched.has_pending(1 - side, word) and unmatched.has_pending(side, *parts):
                head_span, _, _ = (unmatched.pop_pending(side, part) for part in parts)
                word_span = unmatched.pop_pending(1 - side, word)
                yield build_change(
                    "hyphenation", size=1, side=side, span=head_span, opposite_span=word_span
                )


def rematch_doubled_words(unmatched: UnmatchedTokens) -> Iterator[Change]:
    """Yield changes for overprinted text: repeated characters (`TToottaall`) or repeated words."""
    for side, tokens in enumerate(unmatched.sides):
        words = tokens.words
        indices_by_word = unmatched.pending_indices_by_word[side]
        original_by_word = {}
        for word, indices in indices_by_word.items():
            original = _collapse_repeated_characters(word) if indices else None
            if original and unmatched.has_pending(1 - side, original):
                original_by_word[word] = original
        duplicate_indices = [
            index for index in unmatched.excess_indices[side] if _equals_adjacent_word(words, index)
        ]
        # `1100` for `10`, or an additional comma, is not sufficient evidence of overprinting.
        has_doubled_word = any(
            len(original) > 1 and not original.isdecimal() for original in original_by_word.values()
        )
        duplicated_words = {words[index] for index in duplicate_indices if words[index].isalpha()}
        if not has_doubled_word and len(duplicated_words) < _MIN_DUPLICATED_WORD_COUNT:
            continue
        for word, original in original_by_word.items():
            while indices_by_word[word] and unmatched.has_pending(1 - side, original):
                yield build_change(
                    "doubled",
                    size=len(word) - len(original),
                    side=side,
                    span=unmatched.pop_pending(side, word),
                    opposite_span=unmatched.pop_pending(1 - side, original),
                )
        for index in sorted(duplicate_indices):
            word = words[index]
            if indices_by_word[word]:
                unmatched.pop_pending(side, word)
                span = range(index, index + 1)
                yield build_change("doubled", size=len(word), side=side, span=span)


def _collapse_repeated_characters(word: str) -> str | None:
    """Return the word that gives `word` if each character is repeated equally often, or None."""
    for repeat_count in range(2, min(len(word), _MAX_OVERPRINT_COUNT) + 1):
        if word[0] != word[repeat_count - 1]:
            continue
        copies = {word[offset::repeat_count] for offset in range(repeat_count)}
        if len(copies) == 1:
            return copies.pop()
    return None


def _equals_adjacent_word(words: list[str], index: int) -> bool:
    return words[index] in words[max(0, index - 1) : index] + words[index + 1 : index + 2]


def rematch_anagrams(unmatched: UnmatchedTokens) -> list[Change]:
    """Return changes for words whose characters the opposite side has in a different order."""
    right_words_by_key: dict[str, list[str]] = defaultdict(list)
    for word, indices in unmatched.pending_indices_by_word[RIGHT].items():
        right_words_by_key[_compute_anagram_key(word)] += [word] * len(indices)
    matches = []
    has_reversed_word = False
    for word, indices in unmatched.pending_indices_by_word[LEFT].items():
        candidates = right_words_by_key[_compute_anagram_key(word)]
        while indices and candidates:
            anagram = candidates.pop()
            is_reversal = (
                word == anagram[::-1] and len(word) >= MIN_REVERSED_TEXT_LENGTH and word.isalpha()
            )
            if is_reversal or has_right_to_left_script(word):
                has_reversed_word = True
            left_span = unmatched.pop_pending(LEFT, word)
            right_span = unmatched.pop_pending(RIGHT, anagram)
            matches.append((len(word), left_span, right_span))
    # If any word is reversed, so are the numbers and the words that are too short to classify.
    kind = "reversed" if has_reversed_word else "scrambled"
    return [Change(kind, size, left_span, right_span) for size, left_span, right_span in matches]


def _compute_anagram_key(word: str) -> str:
    if UNMAPPED_GLYPH.search(word):
        return word
    return "".join(sorted(unicodedata.normalize("NFD", word)))


def rematch_concatenated_words(unmatched: UnmatchedTokens) -> Iterator[Change]:
    """Yield changes for words that the opposite side has as fragments, adjacent or not."""
    for side in SIDES:
        opposite_side = 1 - side
        # `resign` for `re-sign` has lost a hyphen, not a space.
        excluded_words = _get_regions_without_punctuation(unmatched, opposite_side)
        for word in sorted(_get_splittable_words(unmatched, side), key=len, reverse=True):
            if word in excluded_words:
                continue
            fragments = _split_into_pending_words(word, unmatched, opposite_side)
            if not fragments:
                continue
            size_by_kind = Counter(
                classify_lost_space(*pair) or "glued_words" for pair in pairwise(fragments)
            )
            while unmatched.has_pending(side, word) and unmatched.has_pending(
                opposite_side, *fragments
            ):
                word_span = unmatched.pop_pending(side, word)
                fragment_span = _pop_fragments(unmatched, opposite_side, fragments)
                for kind, size in size_by_kind.items():
                    yield build_change(
                        kind, size=size, side=side, span=word_span, opposite_span=fragment_span
                    )


def _get_regions_without_punctuation(unmatched: UnmatchedTokens, side: int) -> set[str]:
    """Return the joined alphanumeric tokens of each region of `side` that has other tokens too."""
    stripped_texts = set()
    for region in unmatched.regions:
        words = unmatched.sides[side].get_words(region.left if side == LEFT else region.right)
        if not "".join(words).isalnum():
            stripped_texts.add("".join(filter(str.isalnum, words)))
    return stripped_texts


def _get_splittable_words(unmatched: UnmatchedTokens, side: int) -> list[str]:
    """Return the pending words of `side` that have 2 or more characters, up to a limit."""
    return [
        word
        for word, indices in unmatched.pending_indices_by_word[side].items()
        if indices and 1 < len(word) < _WORD_LENGTH_LIMIT
    ]


def _split_into_pending_words(word: str, unmatched: UnmatchedTokens, side: int) -> list[str]:
    """Split `word` into pending words of `side` by a depth-first search, longest prefix first.

    Return [] if there is no solution within _MAX_SEARCH_STEPS.
    """
    indices_by_word = unmatched.pending_indices_by_word[side]
    stack: list[tuple[str, list[str]]] = [(word, [])]
    for _ in range(_MAX_SEARCH_STEPS):
        if not stack:
            break
        remainder, fragments = stack.pop()
        if not remainder:
            return fragments
        for length in range(1, len(remainder) + 1):
            prefix = remainder[:length]
            indices = indices_by_word.get(prefix)
            if indices and len(indices) > fragments.count(prefix):
                stack.append((remainder[length:], [*fragments, prefix]))
    return []


def _pop_fragments(unmatched: UnmatchedTokens, side: int, fragments: list[str]) -> range:
    """Remove `fragments` from the pending tokens of `side`, and return the span to display.

    That is all fragments if they are consecutive, and otherwise the longest with its neighbors.
    """
    words = unmatched.sides[side].words
    indices = [unmatched.pop_pending(side, fragment).start for fragment in fragments]
    for offset, index in enumerate(indices):
        start = index - offset
        if words[start : start + len(fragments)] == fragments:
            return range(start, start + len(fragments))
    longest_index = max(indices, key=lambda index: len(words[index]))
    return range(max(0, longest_index - 1), min(len(words), longest_index + 2))
