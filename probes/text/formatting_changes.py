"""Differences within matched text: line breaks, white space, hyphenation and Unicode spelling."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from pdfprobe.probes.text.alignment import Alignment
from pdfprobe.probes.text.change import EMPTY_SPAN, LEFT, RIGHT, SIDES, Change, build_change
from pdfprobe.probes.text.tokens import Tokens, TokensPair, normalize_word


def find_line_break_changes(alignment: Alignment) -> Iterator[Change]:
    """Yield a change for each line break that only one side has, unless hyphenation causes it."""
    left, right = alignment.sides
    left_mask, right_mask = alignment.unmatched_masks
    for block in alignment.blocks:
        left_start, right_start = block.left.start, block.right.start
        # Deleted or inserted tokens move the start of a line without being a different line break.
        follows_unmatched_token = (left_start > 0 and left_mask[left_start - 1]) or (
            right_start > 0 and right_mask[right_start - 1]
        )
        start_offset = 1 if follows_unmatched_token else 0
        # Within a resegmented block, only the first tokens of the two sides correspond.
        stop_offset = 1 if block in alignment.resegmented_blocks else len(block.left)
        left_offsets = _get_line_break_offsets(left, left_start, start_offset, stop_offset)
        right_offsets = _get_line_break_offsets(right, right_start, start_offset, stop_offset)
        for offset in sorted(left_offsets ^ right_offsets):
            left_index, right_index = left_start + offset, right_start + offset
            if not (_is_near_hyphen(left, left_index) or _is_near_hyphen(right, right_index)):
                yield _build_gap_change("line_breaks", alignment.sides, left_index, right_index)


def find_decimal_point_changes(alignment: Alignment) -> Iterator[Change]:
    """Yield a change for each matched point that starts a number on a single side."""
    left, right = alignment.sides
    for block in alignment.blocks:
        if block in alignment.resegmented_blocks:
            continue
        for left_index, right_index in zip(*block, strict=True):
            if left.words[left_index] not in (".", ","):
                continue
            spans = range(left_index, left_index + 2), range(right_index, right_index + 2)
            is_left_number = left.is_leading_decimal_point(left_index)
            if is_left_number != right.is_leading_decimal_point(right_index) and (
                left.get_words(spans[LEFT]) == right.get_words(spans[RIGHT])
            ):
                yield Change("glued_numbers", 1, *spans)


def find_white_space_changes(alignment: Alignment) -> Iterator[Change]:
    """Yield a change for each differing gap between matched tokens.

    The line breaks that `find_line_break_changes` skips are reported as `hyphenation`.
    """
    left, right = alignment.sides
    index_pairs = {(0, 0), (len(left.words), len(right.words))}
    for block in alignment.blocks:
        if block in alignment.resegmented_blocks:
            index_pairs.add((block.left.start, block.right.start))
        else:
            index_pairs.update(zip(block.left, block.right, strict=True))
    differing_pairs = sorted(
        (left_index, right_index)
        for left_index, right_index in index_pairs
        if left.get_gap(left_index) != right.get_gap(right_index)
    )
    for left_index, right_index in differing_pairs:
        if left.is_line_boundary(left_index) != right.is_line_boundary(right_index):
            if _is_near_hyphen(left, left_index) or _is_near_hyphen(right, right_index):
                yield _build_gap_change("hyphenation", alignment.sides, left_index, right_index)
        elif _get_previous_word(left, left_index) == _get_previous_word(right, right_index):
            yield _build_gap_change("white_space", alignment.sides, left_index, right_index)


def find_spelling_changes(verbatim_sides: TokensPair) -> Iterator[Change]:
    """Yield a change for each word in a variant form that the opposite side has less often."""
    normalized_words = [list(map(normalize_word, tokens.words)) for tokens in verbatim_sides]
    variants_by_index = [
        _find_unnormalized_variants(verbatim_sides[side].words, normalized_words[side])
        for side in SIDES
    ]
    variant_counts = [
        Counter(chain.from_iterable(variants_by_index[side].values())) for side in SIDES
    ]
    for side in SIDES:
        excess_counts = variant_counts[side] - variant_counts[1 - side]
        opposite_span_by_word = {
            word: range(index, index + 1) for index, word in enumerate(normalized_words[1 - side])
        }
        for index, variants in variants_by_index[side].items():
            if any(excess_counts[variant] > 0 for variant in variants):
                excess_counts.subtract(variants)
                word = normalized_words[side][index]
                yield build_change(
                    "spelling",
                    size=1,
                    side=side,
                    span=range(index, index + 1),
                    opposite_span=opposite_span_by_word.get(word, EMPTY_SPAN),
                )


def find_first_verbatim_change(verbatim_sides: TokensPair) -> Change:
    """Return the first difference between two unequal pages for which no other change exists."""
    left_items, right_items = (
        zip(tokens.gaps, [*tokens.words, ""], strict=True) for tokens in verbatim_sides
    )
    index = next(
        index
        for index, (left_item, right_item) in enumerate(zip(left_items, right_items, strict=False))
        if left_item != right_item
    )
    left, right = verbatim_sides
    kind = "white_space" if "".join(left.words) == "".join(right.words) else "spelling"
    return _build_gap_change(kind, verbatim_sides, index, index)


def _find_unnormalized_variants(
    words: list[str], normalized_words: list[str]
) -> dict[int, set[str]]:
    """Map the index of each word that normalization changes to the characters that it removes.

    If it removes no character, the whole word is used instead.
    """
    return {
        index: set(word) - set(normalized_word) or {word}
        for index, (word, normalized_word) in enumerate(zip(words, normalized_words, strict=True))
        if word != normalized_word
    }


def _get_line_break_offsets(
    tokens: Tokens, origin: int, start_offset: int, stop_offset: int
) -> set[int]:
    """Return the line boundaries between two offsets from `origin`, relative to `origin`."""
    boundaries = tokens.get_line_boundaries(origin + start_offset, origin + stop_offset)
    return {index - origin for index in boundaries}


def _get_previous_word(tokens: Tokens, index: int) -> str | None:
    return tokens.words[index - 1] if index > 0 else None


def _build_gap_change(kind: str, sides: TokensPair, left_index: int, right_index: int) -> Change:
    """Build a change that covers, on each side, the two tokens around the gap at its index."""
    return Change(
        kind,
        size=1,
        left=_get_span_around_gap(sides[LEFT], left_index),
        right=_get_span_around_gap(sides[RIGHT], right_index),
    )


def _get_span_around_gap(tokens: Tokens, index: int) -> range:
    return range(max(0, index - 1), min(len(tokens.words), index + 1))


def _is_near_hyphen(tokens: Tokens, index: int) -> bool:
    """Return whether the gap at `index` is in or next to a hyphenated word."""
    # An engine that rejoins a hyphenated word may put it on either of its two lines.
    if "-" not in tokens.words[max(0, index - 3) : index + 2]:
        return False
    if tokens.is_hyphen_after_letter(index - 1):
        return True
    return any(map(tokens.is_line_break_hyphen, (index - 3, index - 2, index + 1)))
