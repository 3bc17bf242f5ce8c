"""Extension of a match between two pages from a given pair of token indices."""

from bisect import bisect_left, bisect_right

from pdfprobe.probes.text.alignment import Alignment, Block
from pdfprobe.probes.text.change import Change
from pdfprobe.probes.text.segmentation import classify_resegmentation, scan_to_common_boundary

_FORWARD, _BACKWARD = 1, -1
_BASE_SCAN_BUDGET = 1000
_SCAN_BUDGET_PER_TOKEN = 20


class BlockExtender:
    """The operations that add blocks to an `Alignment`. They only ever match unmatched tokens."""

    def __init__(self, alignment: Alignment):
        self.alignment = alignment
        self._left_words, self._right_words = alignment.left.words, alignment.right.words
        token_count = len(self._left_words) + len(self._right_words)
        self._scan_budget = _BASE_SCAN_BUDGET + _SCAN_BUDGET_PER_TOKEN * token_count

    @property
    def is_scan_budget_exhausted(self) -> bool:
        """Whether failed calls of `match_resegmented_tokens` have exceeded a linear budget."""
        return self._scan_budget < 0

    def match_around_anchor(self, left_index: int, right_index: int) -> None:
        """Match the equal tokens before and after an anchor.

        The block is trimmed to line boundaries, so that it does not extend into a line that merely
        starts or ends with equal tokens.
        """
        backward_count = self._count_equal_tokens(left_index, right_index, _BACKWARD)
        forward_count = self._count_equal_tokens(left_index, right_index, _FORWARD)
        # Per side, the distances from the anchor to the outermost line boundaries in the block.
        backward_distances, forward_distances = [], []
        for tokens, index in (self.alignment.left, left_index), (self.alignment.right, right_index):
            boundaries = tokens.line_boundaries
            first_boundary = boundaries[bisect_left(boundaries, index - backward_count)]
            last_boundary = boundaries[bisect_right(boundaries, index + forward_count) - 1]
            backward_distances.append(index - first_boundary)
            forward_distances.append(last_boundary - index)
        if max(backward_distances) >= 0:
            backward_count = max(backward_distances)
        if max(forward_distances) > 0 or left_index == right_index == 0:
            forward_count = max(forward_distances)
        self.alignment.add_block(
            range(left_index - backward_count, left_index + forward_count),
            range(right_index - backward_count, right_index + forward_count),
        )

    def extend_forward(self, left_index: int, right_index: int) -> None:
        """Match from the indices onward, across tokens that differ only in segmentation."""
        while True:
            count = self._count_equal_tokens(left_index, right_index, _FORWARD)
            left_stop, right_stop = left_index + count, right_index + count
            self.alignment.add_block(range(left_index, left_stop), range(right_index, right_stop))
            block = self.match_resegmented_tokens(left_stop, right_stop)
            if block is None:
                return
            left_index, right_index = block.left.stop, block.right.stop

    def extend_backward(self, left_index: int, right_index: int) -> None:
        """Match the equal tokens that precede the indices."""
        count = self._count_equal_tokens(left_index, right_index, _BACKWARD)
        self.alignment.add_block(
            range(left_index - count, left_index), range(right_index - count, right_index)
        )

    def match_resegmented_tokens(self, left_start: int, right_start: int) -> Block | None:
        """Match tokens that have the same characters but different boundaries.

        Return the new block, or None if no such tokens start at these indices.
        """
        alignment = self.alignment
        left_stop, right_stop, is_equal = scan_to_common_boundary(
            alignment.sides, (left_start, right_start), alignment.unmatched_masks
        )
        if is_equal:
            block = Block(range(left_start, left_stop), range(right_start, right_stop))
            left_words = self._left_words[left_start:left_stop]
            right_words = self._right_words[right_start:right_stop]
            # `1 11` for `11 1` is a different order, not a different segmentation.
            if sorted(left_words) != sorted(right_words):
                size_by_kind = classify_resegmentation(alignment.sides, block)
                changes = [Change(kind, size, *block) for kind, size in size_by_kind.items()]
                alignment.add_resegmented_block(block, changes)
                return block
        self._scan_budget -= (left_stop - left_start) + (right_stop - right_start)
        return None

    def _count_equal_tokens(self, left_index: int, right_index: int, direction: int) -> int:
        """Count the equal unmatched tokens that start at (forward) or precede the indices."""
        left_words, right_words = self._left_words, self._right_words
        left_mask, right_mask = self.alignment.unmatched_masks
        shift = right_index - left_index
        if direction == _FORWARD:
            start, stop = left_index, min(len(left_words), len(right_words) - shift)
        else:
            start, stop = left_index - 1, max(0, -shift) - 1
        for index in range(start, stop, direction):
            if left_words[index] != right_words[index + shift] or not (
                left_mask[index] and right_mask[index + shift]
            ):
                return abs(index - start)
        return abs(stop - start)
