"""Detection of moved values in pages whose lines cannot be compared one to one."""

from collections.abc import Iterator

from pdfprobe.probes.text.alignment import Alignment, Block
from pdfprobe.probes.text.change import LEFT, RIGHT, SIDES, Change
from pdfprobe.probes.text.unmatched_tokens import UnmatchedTokens

MAX_VALUE_TOKENS = 8
"""The length of the longest span that counts as a single value."""


def is_value_span(span: range) -> bool:
    """Return whether `span` is nonempty and short enough to be a single value."""
    return 0 < len(span) <= MAX_VALUE_TOKENS


def find_moved_values(unmatched: UnmatchedTokens) -> list[Change]:
    """Return the `word_order` and `exchanged` changes that the block boundaries indicate."""
    candidates = [*_find_swapped_values(unmatched), *_find_relocated_values(unmatched.alignment)]
    if not candidates:
        return []
    return list(_filter_reliable_changes(candidates, unmatched))


def _find_swapped_values(unmatched: UnmatchedTokens) -> Iterator[Change]:
    """Yield changes for values that take each other's position within otherwise equal text."""
    left, right = unmatched.sides
    substitutions = _find_substitutions(unmatched)
    block_by_left_text = {left_text: block for block, (left_text, _) in substitutions.items()}
    text_pairs = set(substitutions.values())
    right_texts = {right_text for _, right_text in text_pairs}
    for (left_span, right_span), (left_text, right_text) in substitutions.items():
        is_swap = (right_text, left_text) in text_pairs
        # Cells on separate lines are excluded: they also rotate when only the line order differs.
        is_rotation = (
            left_text in right_texts
            and right_text in block_by_left_text
            and not (left.covers_whole_lines(left_span) or right.covers_whole_lines(right_span))
        )
        if sorted(left.get_words(left_span)) == sorted(right.get_words(right_span)):
            kind = "word_order"
        elif is_swap or is_rotation:
            partner = block_by_left_text[right_text]
            is_on_left_line = left.start_on_same_line(left_span, partner.left)
            is_on_right_line = right.start_on_same_line(right_span, partner.right)
            kind = "word_order" if is_on_left_line or is_on_right_line else "exchanged"
        elif (
            left.is_inside_line(left_span)
            and right.is_inside_line(right_span)
            and (left.word_counts[left_text] == 1 or right.word_counts[right_text] == 1)
        ):
            kind = "word_order"
        else:
            continue
        yield Change(kind, len(left_text), left_span, right_span)


def _find_substitutions(unmatched: UnmatchedTokens) -> dict[Block, tuple[str, str]]:
    """Find value spans that lie between the same two blocks on both sides but differ in text.

    Return the left and the right text of each, without white space.
    """
    alignment = unmatched.alignment
    left, right = alignment.sides
    stops, starts = alignment.boundary_maps[LEFT]
    left_spans = [block.left for block in alignment.merged_blocks]
    left_spans += [region.left for region in unmatched.regions]
    substitutions = {}
    for left_span in left_spans:
        if not (is_value_span(left_span) and left_span.start in stops and left_span.stop in starts):
            continue
        right_span = range(stops[left_span.start], starts[left_span.stop])
        if not is_value_span(right_span):
            continue
        if left.covers_whole_lines(left_span) and right.covers_whole_lines(right_span):
            continue
        left_text = "".join(left.get_words(left_span))
        right_text = "".join(right.get_words(right_span))
        if left_text != right_text:
            substitutions[Block(left_span, right_span)] = left_text, right_text
    return substitutions


def _find_relocated_values(alignment: Alignment) -> Iterator[Change]:
    """Yield changes for short blocks that moved into a line while their neighbors did not move."""
    left, right = alignment.sides
    for block in alignment.merged_blocks:
        if not is_value_span(block.left):
            continue
        if left.covers_whole_lines(block.left) or right.covers_whole_lines(block.right):
            continue
        original_index = _find_insertion_index(alignment, LEFT, block.left)
        if original_index is None or _find_insertion_index(alignment, RIGHT, block.right) is None:
            continue
        # A word that the page repeats may have been matched to a distant occurrence by mistake.
        is_short_move = abs(original_index - block.right.start) <= MAX_VALUE_TOKENS
        if is_short_move or any(
            word[-1].isdecimal() or left.word_counts[word] == 1
            for word in left.get_words(block.left)
        ):
            yield Change("word_order", left.count_characters(block.left), *block)


def _find_insertion_index(alignment: Alignment, side: int, span: range) -> int | None:
    """Return the index on the opposite side at which the blocks around `span` adjoin, or None."""
    stops, starts = alignment.boundary_maps[side]
    index = stops.get(span.start)
    return index if index == starts.get(span.stop) else None


def _filter_reliable_changes(
    candidates: list[Change], unmatched: UnmatchedTokens
) -> Iterator[Change]:
    """Drop the `candidates` that may be artifacts of the matching.

    Matches are unreliable near other differences, and within lines that both sides have.
    """
    sides = left, right = unmatched.sides
    left_lines, right_lines = (list(map("".join, tokens.line_by_span.values())) for tokens in sides)
    common_lines = set(left_lines).intersection(right_lines)
    lines_with_excess = [
        {sides[side].line_numbers[index] for index in unmatched.excess_indices[side]}
        for side in SIDES
    ]
    excess_words = {
        sides[side].words[index] for side in SIDES for index in unmatched.excess_indices[side]
    }
    for change in candidates:
        left_number = left.line_numbers[change.left.start]
        right_number = right.line_numbers[change.right.start]
        if left_number in lines_with_excess[LEFT] or right_number in lines_with_excess[RIGHT]:
            continue
        if left_lines[left_number] in common_lines and right_lines[right_number] in common_lines:
            continue
        if not excess_words.issuperset(left.get_words(change.left)):
            yield change
