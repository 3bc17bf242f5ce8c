"""Detection of columns of prose that one side reads across, line by line.

A table that one side reads by rows and the other by columns has the same order of pieces. It
differs in that no sentence continues from one cell into the next.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from pdfprobe.probes.text.alignment import Alignment
from pdfprobe.probes.text.change import SIDES, Change, Splice, build_change
from pdfprobe.probes.text.matching import align_tokens
from pdfprobe.probes.text.positions import TokenPositions
from pdfprobe.probes.text.tokens import Tokens

_MIN_LINE_COUNT = 3
_MIN_LINE_WORDS = 3
_MAX_COLUMN_COUNT = 6
_MIN_LOCATED_SHARE = 0.7
_MAX_TOKEN_STEP = 3
_MIN_UNPUNCTUATED_LINE_WORDS = 5
_MIN_INTERRUPTION_LENGTH = 8
_MIN_FILLED_SHARE = 0.75
"""A line is wrapped if, with the next word, it has this share of the longest line's length."""
_SENTENCE_END = re.compile(r"[.!?:。؟।]['\"’”)」]*$")
_SENTENCE_BREAK = re.compile(r"[a-z]{3}[.!?] [A-Z][a-z ]")
_FULL_STOP = re.compile(r"[^\W\d]{2}[.!?](?:\s|$)|[。।]")
_WORD = re.compile(r"(?<!\S)\W?[^\W\d]\S*")
_CJK_CHARACTER = re.compile("[\u3001-\u30ff\u3400-\u9fff]")


class _Interruption(NamedTuple):
    """Two consecutive lines of a side, between which the opposite side has other text."""

    upper: range
    lower: range
    opposite_span: range
    """From the last token of `upper` to the first of `lower`, on the opposite side."""


def find_spliced_lines(alignment: Alignment, positions: Sequence[TokenPositions]) -> Splice | None:
    """Return where a side splices the lines of columns. `positions` has an item per side."""
    if _is_in_order(alignment):
        return None
    changes_by_side = [
        list(_iter_spliced_lines(alignment, side, positions[side])) for side in SIDES
    ]
    changes = max(changes_by_side, key=len)
    return Splice(changes, 1 - changes_by_side.index(changes)) if changes else None


def find_spliced_paragraphs(
    alignment: Alignment, positions: Sequence[TokenPositions], side: int
) -> Splice | None:
    """Return where the opposite of `side` splices columns, if `side` has a paragraph per line."""
    if _is_in_order(alignment):
        return None
    sides = list(alignment.sides)
    sides[side] = _wrap_lines(sides[side], positions[side])
    changes = list(_iter_spliced_lines(align_tokens(*sides), side, positions[side]))
    return Splice(changes, 1 - side) if changes else None


def _wrap_lines(tokens: Tokens, positions: TokenPositions) -> Tokens:
    """Return `tokens` with a line break wherever the page starts a new line."""
    gaps = list(tokens.gaps)
    located_tokens = [
        (index, box)
        for index in range(len(tokens.words))
        for box in positions.list_boxes(range(index, index + 1))
    ]
    for (_, previous_box), (index, box) in pairwise(located_tokens):
        if not previous_box.is_beside(box):
            gaps[index] = "\n"
    return Tokens(tokens.words, gaps)


def _is_in_order(alignment: Alignment) -> bool:
    blocks = alignment.merged_blocks
    return all(first.right.start < second.right.start for first, second in pairwise(blocks))


def _iter_spliced_lines(
    alignment: Alignment, side: int, positions: TokenPositions
) -> Iterator[Change]:
    """Yield a change for each line of prose on `side` that the opposite side interrupts."""
    tokens, opposite_tokens = alignment.sides[side], alignment.sides[1 - side]
    for column in _iter_columns(alignment, side):
        spans = [column[0].upper, *(interruption.lower for interruption in column)]
        is_joined = 2 * sum(
            not opposite_tokens.is_line_boundary(span.start + 1)
            or not opposite_tokens.is_line_boundary(span.stop - 1)
            for _, _, span in column
        ) > len(column)
        if _is_prose(tokens, spans, positions, is_joined=is_joined):
            for upper, lower, opposite_span in column:
                yield build_change(
                    "interleaved",
                    size=tokens.count_characters(lower),
                    side=side,
                    span=range(max(upper.start, upper.stop - 2), lower.stop),
                    opposite_span=range(max(0, opposite_span.start - 1), opposite_span.stop),
                )


def _iter_columns(alignment: Alignment, side: int) -> Iterator[list[_Interruption]]:
    """Yield each sequence of lines on `side` that the opposite side interrupts after every line."""
    tokens, opposite_tokens = alignment.sides[side], alignment.sides[1 - side]
    opposite_by_index = _map_indices(alignment, side)
    index_by_opposite = _map_indices(alignment, 1 - side)
    located_lines = {span: _locate_line(span, opposite_by_index) for span in tokens.line_by_span}

    opposite_line_counts = Counter(opposite_tokens.line_by_span.values())

    def find_interruption(upper: range, lower: range) -> _Interruption | None:
        opposite_upper, opposite_lower = located_lines[upper], located_lines[lower]
        if not opposite_upper or not opposite_lower:
            return None
        # A line that the page repeats may have been matched to another of its copies.
        if any(opposite_line_counts[tokens.line_by_span[span]] > 1 for span in (upper, lower)):
            return None
        between = range(opposite_upper.stop, opposite_lower.start)
        line_numbers = opposite_tokens.line_numbers
        if (
            not between
            or line_numbers[between.stop] - line_numbers[between.start] > _MAX_COLUMN_COUNT
        ):
            return None
        # Only text from elsewhere on the page counts, not the unmatched ends of the two lines.
        inserted_length = sum(
            len(opposite_tokens.words[index])
            for index in between
            if not upper.start <= index_by_opposite.get(index, upper.start) < lower.stop
        )
        if inserted_length < _MIN_INTERRUPTION_LENGTH:
            return None
        return _Interruption(upper, lower, range(between.start - 1, between.stop + 1))

    interruptions = (find_interruption(*spans) for spans in pairwise(tokens.line_by_span))
    for _, group in groupby(interruptions, key=bool):
        column = list(filter(None, group))
        if len(column) + 1 >= _MIN_LINE_COUNT:
            yield column


def _map_indices(alignment: Alignment, side: int) -> dict[int, int]:
    """Map each matched token of `side` to the opposite one, proportionally within split words."""
    return {
        index: block[1 - side][offset * len(block[1 - side]) // len(block[side])]
        for block in alignment.blocks
        for offset, index in enumerate(block[side])
    }


def _locate_line(span: range, opposite_by_index: dict[int, int]) -> range | None:
    """Return the span of a line on the opposite side, if most of it is in one piece there."""
    pieces: list[list[int]] = []
    for index in (opposite_by_index[index] for index in span if index in opposite_by_index):
        if not pieces or not 0 <= index - pieces[-1][-1] <= _MAX_TOKEN_STEP:
            pieces.append([])
        pieces[-1].append(index)
    piece = max(pieces, key=len, default=[])
    is_located = len(piece) > _MIN_LOCATED_SHARE * len(span)
    return range(piece[0], piece[-1] + 1) if is_located else None


def _is_prose(
    tokens: Tokens, spans: list[range], positions: TokenPositions, *, is_joined: bool
) -> bool:
    """Return whether the lines at `spans` are wrapped sentences that belong in this order."""
    lines = [tokens.get_text(span) for span in spans]
    word_count = median(map(_count_words, lines))
    if word_count < _MIN_LINE_WORDS:
        return False
    max_length = max(map(len, lines))
    wrapped_indices = [
        index for index, pair in enumerate(pairwise(lines)) if _is_wrapped(*pair, max_length)
    ]
    if len(wrapped_indices) < max(_MIN_LINE_COUNT - 1, (len(lines) - 1) / 3):
        return False
    has_sentences = any(map(_FULL_STOP.search, lines))
    if not has_sentences and word_count < _MIN_UNPUNCTUATED_LINE_WORDS:
        return False
    has_case = any(lines[index + 1][0].islower() for index in wrapped_indices)
    is_likely = has_sentences and has_case and is_joined
    if is_likely and any(map(_SENTENCE_BREAK.search, lines)):
        return True
    # These may be cells with long texts, or it may be this side that reads across the columns.
    boxes = list(map(positions.find_box, spans))
    are_stacked = [
        upper.is_line_above(lower)
        for index in wrapped_indices
        if (upper := boxes[index]) and (lower := boxes[index + 1])
    ]
    return 2 * sum(are_stacked) > len(are_stacked) if are_stacked else is_likely


def _count_words(line: str) -> int:
    """Count the words without digits. Two Chinese or Japanese characters count as one."""
    return max(len(_WORD.findall(line)), len(_CJK_CHARACTER.findall(line)) // 2)


def _is_wrapped(line: str, next_line: str, max_length: int) -> bool:
    """Return whether a sentence continues on `next_line` because `line` is full."""
    first_character = next_line[0]
    if _SENTENCE_END.search(line) or not first_character.isalpha():
        return False
    if first_character.isupper() and not (line.isupper() and next_line.isupper()):
        return False
    next_word = first_character if _CJK_CHARACTER.match(next_line) else next_line.split()[0]
    return len(line) + 1 + len(next_word) >= _MIN_FILLED_SHARE * max_length
