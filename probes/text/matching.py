"""Matching of the tokens of two pages, regardless of their position, in about linear time.

As in Heckel's diff algorithm, an n-gram that is unique on both sides anchors a block, which is
extended while the sides are equal. The more reliable passes run first, so that the tokens that
remain unmatched are at the location of the actual change.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from itertools import islice

from pdfprobe.probes.text.alignment import UNMATCHED, Alignment, Block, merge_adjacent_blocks
from pdfprobe.probes.text.block_extension import BlockExtender
from pdfprobe.probes.text.change import LEFT, RIGHT, SIDES, build_change
from pdfprobe.probes.text.normalization import (
    SPACING_ACCENTS,
    are_equal_with_accents_combined,
    split_accents,
)
from pdfprobe.probes.text.segmentation import classify_boundary
from pdfprobe.probes.text.tokens import Tokens

_UNIQUE_NGRAM_LENGTHS = 1, 2, 4
_REPEATED_NGRAM_LENGTHS = 4, 2
_MAX_CANDIDATE_COUNT = 8
_MAX_PREFIX_LENGTH = 40
_MAX_TOKENS_BEFORE_ACCENT = 2
_MAX_TOKENS_AFTER_ACCENT = 3
_RESYNC_TOKEN_COUNT = 3
_RESYNC_SKIP_COUNTS = (1, 1), (1, 0), (0, 1)
"""The left and right token counts of a substitution, a deletion and an insertion."""
_SPACING_ACCENT = re.compile(f"[{SPACING_ACCENTS}]")

type _Ngram = tuple[str, ...]


def align_tokens(left: Tokens, right: Tokens) -> Alignment:
    """Match as many tokens of `left` and `right` as possible."""
    alignment = Alignment(left, right)
    extender = BlockExtender(alignment)
    left_mask, right_mask = alignment.unmatched_masks
    for run_pass in (
        _match_page_ends,
        _match_unique_ngrams,
        _extend_all_blocks,
        _match_split_words,
        _match_spacing_accents,
        _match_unique_ngrams,
        _extend_all_blocks,
        _resync_after_single_edits,
        _match_repeated_ngrams,
    ):
        if UNMATCHED not in left_mask or UNMATCHED not in right_mask:
            break
        run_pass(extender)
    return alignment


def _match_page_ends(extender: BlockExtender) -> None:
    """Match the common prefix and the common suffix of the pages."""
    left, right = extender.alignment.sides
    extender.match_around_anchor(0, 0)
    extender.match_around_anchor(len(left.words), len(right.words))


def _match_unique_ngrams(extender: BlockExtender) -> None:
    """Match around each unmatched n-gram that occurs exactly once on each side."""
    alignment = extender.alignment
    left_mask, right_mask = alignment.unmatched_masks
    for length in _UNIQUE_NGRAM_LENGTHS:
        right_index_by_ngram = _index_unique_ngrams(alignment, RIGHT, length)
        if not right_index_by_ngram:
            continue
        for ngram, left_index in _index_unique_ngrams(alignment, LEFT, length).items():
            if left_mask[left_index]:
                right_index = right_index_by_ngram.get(ngram)
                if right_index is not None and right_mask[right_index]:
                    extender.match_around_anchor(left_index, right_index)


def _extend_all_blocks(extender: BlockExtender) -> None:
    """Extend every block in both directions, and the two ends of the page inward."""
    left, right = extender.alignment.sides
    blocks = merge_adjacent_blocks(extender.alignment.blocks)
    for left_span, right_span in blocks:
        extender.extend_forward(left_span.stop, right_span.stop)
    extender.extend_forward(0, 0)
    for left_span, right_span in blocks:
        extender.extend_backward(left_span.start, right_span.start)
    extender.extend_backward(len(left.words), len(right.words))


def _match_split_words(extender: BlockExtender) -> None:
    """Match words that the opposite side splits into fragments, where no block leads up to them."""
    alignment = extender.alignment
    for side in SIDES:
        tokens, opposite_tokens = alignment.sides[side], alignment.sides[1 - side]
        mask, opposite_mask = alignment.unmatched_masks[side], alignment.unmatched_masks[1 - side]
        words, counts = tokens.words, tokens.word_counts
        word_indices = [
            index
            for index in alignment.find_unmatched_indices(side)
            if counts[words[index]] > opposite_tokens.word_counts[words[index]]
        ]
        if not word_indices:
            continue
        indices_by_prefix = _index_fragment_prefixes(alignment, 1 - side)
        if not indices_by_prefix:
            continue
        for index in word_indices:
            for candidate in _iter_fragment_starts(words[index], indices_by_prefix, opposite_mask):
                if not mask[index] or extender.is_scan_budget_exhausted:
                    break
                start_indices = (index, candidate) if side == LEFT else (candidate, index)
                if block := extender.match_resegmented_tokens(*start_indices):
                    extender.extend_forward(block.left.stop, block.right.stop)


def _index_fragment_prefixes(alignment: Alignment, side: int) -> dict[str, deque[int]]:
    """Index each unmatched token by its text plus the next unmatched token's first character."""
    tokens, mask = alignment.sides[side], alignment.unmatched_masks[side]
    indices_by_prefix: dict[str, deque[int]] = defaultdict(deque)
    for index in alignment.find_unmatched_indices(side):
        next_index = index + 2 if tokens.is_line_break_hyphen(index + 1) else index + 1
        if next_index < len(mask) and mask[next_index]:
            indices_by_prefix[tokens.words[index] + tokens.words[next_index][0]].append(index)
    return indices_by_prefix


def _iter_fragment_starts(
    word: str, indices_by_prefix: dict[str, deque[int]], mask: bytearray
) -> Iterator[int]:
    """Yield the indices at which the fragments of `word` may start, longest prefix first."""
    for length in range(min(len(word), _MAX_PREFIX_LENGTH), 1, -1):
        if indices := indices_by_prefix.get(word[:length]):
            yield from _peek_unmatched_indices(indices, mask)


def _peek_unmatched_indices(indices: deque[int], mask: bytearray) -> list[int]:
    """Drop the matched head of `indices`, and return the unmatched ones among the next few."""
    while indices and not mask[indices[0]]:
        indices.popleft()
    return [index for index in islice(indices, _MAX_CANDIDATE_COUNT) if mask[index]]


def _match_spacing_accents(extender: BlockExtender) -> None:
    """Match words that have a spacing accent, such as U+00B4, to their composed form."""
    alignment = extender.alignment
    for side in SIDES:
        tokens, opposite_words = alignment.sides[side], alignment.sides[1 - side].words
        mask, opposite_mask = alignment.unmatched_masks[side], alignment.unmatched_masks[1 - side]
        accent_indices = [
            index
            for index in alignment.find_unmatched_indices(side)
            if _SPACING_ACCENT.search(tokens.words[index])
        ]
        if not accent_indices:
            continue
        indices_by_letters: dict[str, deque[int]] = defaultdict(deque)
        for index in alignment.find_unmatched_indices(1 - side):
            letters, _ = split_accents(opposite_words[index])
            indices_by_letters[letters].append(index)
        for index in accent_indices:
            for span in _iter_spans_around_accent(tokens, mask, index):
                word = "".join(tokens.get_words(span))
                letters, _ = split_accents(word)
                for candidate in _peek_unmatched_indices(
                    indices_by_letters[letters], opposite_mask
                ):
                    composed_word = opposite_words[candidate]
                    if mask[index] and are_equal_with_accents_combined(word, composed_word):
                        _add_spelling_block(alignment, side, span, opposite_index=candidate)


def _add_spelling_block(alignment: Alignment, side: int, span: range, opposite_index: int) -> None:
    opposite_span = range(opposite_index, opposite_index + 1)
    change = build_change("spelling", size=1, side=side, span=span, opposite_span=opposite_span)
    alignment.add_resegmented_block(Block(change.left, change.right), [change])


def _iter_spans_around_accent(tokens: Tokens, mask: bytearray, index: int) -> Iterator[range]:
    """Yield the unmatched spans around `index` that may form a single word, longest first."""
    min_start = max(0, index - _MAX_TOKENS_BEFORE_ACCENT)
    max_stop = min(len(mask), index + 1 + _MAX_TOKENS_AFTER_ACCENT)
    start, stop = index, index + 1
    while start > min_start and mask[start - 1] and not classify_boundary(tokens, start):
        start -= 1
    while stop < max_stop and mask[stop] and not classify_boundary(tokens, stop):
        stop += 1
    for span_start in range(start, index + 1):
        for span_stop in range(stop, index, -1):
            yield range(span_start, span_stop)


def _resync_after_single_edits(extender: BlockExtender) -> None:
    """Continue each block past a substituted, deleted or inserted token.

    This matches text that has no unique n-gram.
    """
    alignment = extender.alignment
    left_mask, right_mask = alignment.unmatched_masks
    block_stops = [
        (left.stop, right.stop) for left, right in merge_adjacent_blocks(alignment.blocks)
    ]
    for left_index, right_index in [(0, 0), *block_stops]:
        while resync_indices := _find_resync_indices(alignment, left_index, right_index):
            if not left_mask[left_index] or not right_mask[right_index]:
                break
            extender.extend_forward(*resync_indices)
            last_block = alignment.blocks[-1]
            left_index, right_index = last_block.left.stop, last_block.right.stop


def _find_resync_indices(
    alignment: Alignment, left_index: int, right_index: int
) -> tuple[int, int] | None:
    """Return the indices at which equal unmatched tokens resume after a single edit, or None."""
    left_mask, right_mask = alignment.unmatched_masks
    required_mask = UNMATCHED * _RESYNC_TOKEN_COUNT
    for left_skip_count, right_skip_count in _RESYNC_SKIP_COUNTS:
        left_start, right_start = left_index + left_skip_count, right_index + right_skip_count
        if (
            left_mask.startswith(required_mask, left_start)
            and right_mask.startswith(required_mask, right_start)
            and alignment.left.words[left_start : left_start + _RESYNC_TOKEN_COUNT]
            == alignment.right.words[right_start : right_start + _RESYNC_TOKEN_COUNT]
        ):
            return left_start, right_start
    return None


def _match_repeated_ngrams(extender: BlockExtender) -> None:
    """Match the occurrences of each repeated n-gram in order: the first with the first."""
    alignment = extender.alignment
    left_mask, right_mask = alignment.unmatched_masks
    for length in _REPEATED_NGRAM_LENGTHS:
        right_indices_by_ngram: dict[_Ngram, deque[int]] = defaultdict(deque)
        for right_index, ngram in zip(*_list_ngrams(alignment, RIGHT, length), strict=True):
            right_indices_by_ngram[ngram].append(right_index)
        for left_index, ngram in zip(*_list_ngrams(alignment, LEFT, length), strict=True):
            right_indices = right_indices_by_ngram[ngram]
            while left_mask[left_index] and right_indices:
                right_index = right_indices.popleft()
                if right_mask[right_index]:
                    extender.match_around_anchor(left_index, right_index)


def _list_ngrams(alignment: Alignment, side: int, length: int) -> tuple[list[int], list[_Ngram]]:
    """Return the start indices of the unmatched n-grams of `length` tokens, and the n-grams."""
    words = alignment.sides[side].words
    start_indices: list[int] = []
    ngrams: list[_Ngram] = []
    for span in alignment.find_unmatched_spans(side):
        if len(span) >= length:
            start_indices += span[: len(span) - length + 1]
            shifted_words = [words[start : span.stop] for start in span[:length]]
            ngrams += zip(*shifted_words, strict=False)
    return start_indices, ngrams


def _index_unique_ngrams(alignment: Alignment, side: int, length: int) -> dict[_Ngram, int]:
    """Return the start index of each unmatched n-gram that occurs exactly once on `side`."""
    start_indices, ngrams = _list_ngrams(alignment, side, length)
    counts = Counter(ngrams)
    return {
        ngram: index
        for index, ngram in zip(start_indices, ngrams, strict=True)
        if counts[ngram] == 1
    }
