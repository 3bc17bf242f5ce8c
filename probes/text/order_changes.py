"""Differences in token order. Reordered lines are tolerated; reordered words and values are not."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from pdfprobe.probes.text.alignment import Block
from pdfprobe.probes.text.change import LEFT, RIGHT, SIDES, Change
from pdfprobe.probes.text.moved_cells import find_moved_cells
from pdfprobe.probes.text.moved_values import MAX_VALUE_TOKENS, find_moved_values, is_value_span
from pdfprobe.probes.text.positions import TokenPositions
from pdfprobe.probes.text.tokens import (
    Line,
    Tokens,
    TokensPair,
    get_common_prefix_length,
    get_common_suffix_length,
    has_right_to_left_script,
)
from pdfprobe.probes.text.unmatched_tokens import UnmatchedTokens

_MAX_CANDIDATE_COUNT = 4
_MIN_REVERSED_LINE_TOKENS = 4

type _LinesPerSide = list[dict[range, Line]]


def find_order_changes(unmatched: UnmatchedTokens, positions: TokenPositions) -> list[Change]:
    """Return the changes in token order. A line gets those of the most specific detector only.

    `positions` locates the tokens of the left side.
    """
    line_moves = list(_find_line_moves(unmatched))
    if not line_moves:
        return []
    sides = unmatched.sides
    differing_lines = _find_differing_lines(sides)
    changes = _find_exchanges_between_lines(sides, differing_lines)
    changes += find_moved_cells(sides, positions)
    line_numbers = sides[LEFT].line_numbers
    for candidates in (
        _find_permuted_lines(sides[LEFT], differing_lines),
        find_moved_values(unmatched),
        line_moves,
    ):
        reported_lines = {line_numbers[change.left.start] for change in changes}
        changes += [
            change for change in candidates if line_numbers[change.left.start] not in reported_lines
        ]
    return changes


def _find_line_moves(unmatched: UnmatchedTokens) -> Iterator[Change]:
    """Yield a `line_order` change for the shorter of each two consecutive, inverted blocks."""
    alignment = unmatched.alignment
    left, right = alignment.sides
    moved_blocks = dict.fromkeys(
        min(first, second, key=lambda block: len(block.left))
        for first, second in pairwise(alignment.merged_blocks)
        if first.right.start > second.right.start
    )
    for block in moved_blocks:
        yield Change("line_order", left.count_characters(block.left), *block)
    if moved_blocks:
        return

    # Repeated tokens can move without being part of any block.
    left_indices, right_indices = (
        [
            index
            for index in alignment.find_unmatched_indices(side)
            if index not in unmatched.excess_indices[side]
        ]
        for side in SIDES
    )
    has_excess = any(unmatched.excess_indices)
    for left_index, right_index in zip(left_indices, right_indices, strict=True):
        word = left.words[left_index]
        if word != right.words[right_index] or not has_excess:
            spans = range(left_index, left_index + 1), range(right_index, right_index + 1)
            yield Change("line_order", len(word), *spans)


def _find_differing_lines(sides: TokensPair) -> _LinesPerSide:
    """Return, per side, the lines of two or more tokens that the opposite side does not have."""
    line_counts = [Counter(tokens.line_by_span.values()) for tokens in sides]
    differing_lines: _LinesPerSide = [{}, {}]
    for side in SIDES:
        excess_counts = line_counts[side] - line_counts[1 - side]
        for span, line in sides[side].line_by_span.items():
            if len(line) > 1 and excess_counts.get(line):
                excess_counts[line] -= 1
                differing_lines[side][span] = line
    return differing_lines


def _find_permuted_lines(left: Tokens, differing_lines: _LinesPerSide) -> Iterator[Change]:
    """Yield a change for each left line that is a permutation of the tokens of a right line."""
    if not differing_lines[RIGHT]:
        return
    right_spans_by_words: dict[Line, list[range]] = defaultdict(list)
    for right_span, right_line in reversed(differing_lines[RIGHT].items()):
        right_spans_by_words[tuple(sorted(right_line))].append(right_span)
    for left_span, left_line in differing_lines[LEFT].items():
        right_spans = right_spans_by_words.get(tuple(sorted(left_line)))
        if not right_spans:
            continue
        right_span = right_spans.pop()
        right_line = differing_lines[RIGHT][right_span]
        start = get_common_prefix_length(left_line, right_line)
        stop = len(left_line) - get_common_suffix_length(left_line, right_line)
        is_reversed = has_right_to_left_script("".join(left_line)) or (
            len(left_line) >= _MIN_REVERSED_LINE_TOKENS and left_line == right_line[::-1]
        )
        yield Change(
            kind="reversed" if is_reversed else "word_order",
            size=left.count_characters(left_span[start:stop]),
            left=left_span[start:stop],
            right=right_span[start:stop],
        )


def _iter_substitutions(differing_lines: _LinesPerSide) -> Iterator[Block]:
    """Yield the value spans in which two otherwise equal lines differ, shortest first per line."""
    right_spans_by_word: dict[str, list[range]] = defaultdict(list)
    for right_span, right_line in differing_lines[RIGHT].items():
        for word in set(right_line):
            right_spans_by_word[word].append(right_span)
    for left_span, left_line in differing_lines[LEFT].items():
        shared_words_by_frequency = sorted(
            (len(right_spans_by_word[word]), word)
            for word in set(left_line)
            if word in right_spans_by_word
        )
        # Of more than MAX_VALUE_TOKENS words, at least one is outside the substituted value.
        candidate_spans = dict.fromkeys(
            right_span
            for _, word in shared_words_by_frequency[: MAX_VALUE_TOKENS + 1]
            for right_span in right_spans_by_word[word][:_MAX_CANDIDATE_COUNT]
        )
        substitutions = []
        for right_span in candidate_spans:
            right_line = differing_lines[RIGHT][right_span]
            if abs(len(left_line) - len(right_line)) >= MAX_VALUE_TOKENS:
                continue
            prefix_length = get_common_prefix_length(left_line, right_line)
            suffix_length = get_common_suffix_length(
                left_line[prefix_length:], right_line[prefix_length:]
            )
            if not prefix_length and not suffix_length:
                continue
            left_value = left_span[prefix_length : len(left_line) - suffix_length]
            right_value = right_span[prefix_length : len(right_line) - suffix_length]
            if is_value_span(left_value) and is_value_span(right_value):
                substitutions.append(Block(left_value, right_value))
        yield from sorted(substitutions, key=lambda block: len(block.left) + len(block.right))


def _find_exchanges_between_lines(
    sides: TokensPair, differing_lines: _LinesPerSide
) -> list[Change]:
    """Return changes for inverse substitutions: a line has 5 for 7, and another has 7 for 5."""
    left, right = sides
    blocks_by_substitution: dict[tuple[Line, Line], list[Block]] = defaultdict(list)
    reported_lines: set[int] = set()
    changes = []
    for block in _iter_substitutions(differing_lines):
        left_value = tuple(left.get_words(block.left))
        right_value = tuple(right.get_words(block.right))
        for inverse in blocks_by_substitution[right_value, left_value][-_MAX_CANDIDATE_COUNT:]:
            left_lines = {
                left.line_numbers[block.left.start],
                left.line_numbers[inverse.left.start],
            }
            are_distinct_and_unreported = len(left_lines - reported_lines) == 2
            if are_distinct_and_unreported and not right.start_on_same_line(
                block.right, inverse.right
            ):
                reported_lines |= left_lines
                changes += _build_exchange_changes(left, inverse, block)
        blocks_by_substitution[left_value, right_value].append(block)
    return changes


def _build_exchange_changes(left: Tokens, *blocks: Block) -> list[Change]:
    return [Change("exchanged", left.count_characters(block.left), *block) for block in blocks]
