"""The tokens that remain after alignment, and the regions of the page that contain them."""

from collections import Counter, defaultdict, deque
from typing import NamedTuple

from pdfprobe.probes.text.alignment import Alignment
from pdfprobe.probes.text.change import EMPTY_SPAN, LEFT, RIGHT, SIDES


class UnmatchedRegion(NamedTuple):
    """A span of unmatched tokens with its counterpart on the opposite side. Either may be empty."""

    left: range
    right: range
    is_anchored: bool
    """Whether the adjacent blocks determine the counterpart. If not, either span is empty."""

    @property
    def is_two_sided(self) -> bool:
        return bool(self.left and self.right)


class UnmatchedTokens:
    """The excess tokens of each side: those left after equal unmatched tokens cancel out.

    Equal tokens cancel regardless of position, since they have only moved. An excess token is
    pending until a change accounts for it and calls `pop_pending`.
    """

    def __init__(self, alignment: Alignment):
        self.alignment = alignment
        self.sides = alignment.sides
        self.regions = _find_regions(alignment)
        self.pending_indices_by_word = _index_excess_tokens(alignment, self.regions)
        """Per side, the indices of the pending occurrences of each word."""
        self.excess_indices = self.get_pending_indices()
        """Per side, the indices of all excess tokens, pending or not."""

    def get_pending_indices(self) -> list[set[int]]:
        """Return, per side, the indices of all pending tokens."""
        return [set().union(*by_word.values()) for by_word in self.pending_indices_by_word]

    def has_pending(self, side: int, *words: str) -> bool:
        """Return whether `side` has a distinct pending occurrence for each of `words`."""
        indices_by_word = self.pending_indices_by_word[side]
        return all(
            len(indices_by_word.get(word, ())) >= count for word, count in Counter(words).items()
        )

    def pop_pending(self, side: int, word: str) -> range:
        """Remove the first pending occurrence of `word` on `side`, and return its span."""
        index = self.pending_indices_by_word[side][word].popleft()
        return range(index, index + 1)


def _index_excess_tokens(
    alignment: Alignment, regions: list[UnmatchedRegion]
) -> list[dict[str, deque[int]]]:
    """Return, per side and word, the indices of the occurrences that the opposite side lacks."""
    # Among equal tokens, those in an anchored region are the most likely to be the excess.
    ranked_regions = sorted(
        regions, key=lambda region: (not region.is_anchored, not region.is_two_sided)
    )
    unmatched_indices = (
        [index for region in ranked_regions for index in region.left],
        [index for region in ranked_regions for index in region.right],
    )
    word_counts = [
        Counter(map(alignment.sides[side].words.__getitem__, unmatched_indices[side]))
        for side in SIDES
    ]
    indices_by_word: list[dict[str, deque[int]]] = [defaultdict(deque), defaultdict(deque)]
    for side in SIDES:
        excess_counts = word_counts[side] - word_counts[1 - side]
        if not excess_counts:
            continue
        words = alignment.sides[side].words
        for index in unmatched_indices[side]:
            word = words[index]
            if excess_counts.get(word):
                excess_counts[word] -= 1
                indices_by_word[side][word].append(index)
    return indices_by_word


def _find_regions(alignment: Alignment) -> list[UnmatchedRegion]:
    """Pair the unmatched spans of the two sides by the blocks that are adjacent to them."""
    right_spans = alignment.find_unmatched_spans(RIGHT)
    unpaired_by_start = {span.start: span for span in right_spans}
    right_span_by_stop = {span.stop: span for span in right_spans}
    regions = []

    # First the left spans whose counterpart is bounded by the same two blocks, or is empty.
    stops, starts = alignment.boundary_maps[LEFT]
    remaining_left_spans = []
    for left_span in alignment.find_unmatched_spans(LEFT):
        start, stop = stops[left_span.start], starts[left_span.stop]
        if start == stop:
            regions.append(UnmatchedRegion(left_span, EMPTY_SPAN, is_anchored=True))
        elif unpaired_by_start.get(start) == range(start, stop):
            right_span = unpaired_by_start.pop(start)
            regions.append(UnmatchedRegion(left_span, right_span, is_anchored=True))
        else:
            remaining_left_spans.append(left_span)

    # Then those that share only the preceding or the following block with a right span.
    for left_span in remaining_left_spans:
        candidates = [
            unpaired_by_start.get(stops[left_span.start]),
            right_span_by_stop.get(starts[left_span.stop]),
        ]
        if alignment.left.is_line_boundary(left_span.start):
            candidates.reverse()
        for candidate in candidates:
            if candidate and candidate.start in unpaired_by_start:
                del unpaired_by_start[candidate.start]
                regions.append(UnmatchedRegion(left_span, candidate, is_anchored=True))
                break
        else:
            regions.append(UnmatchedRegion(left_span, EMPTY_SPAN, is_anchored=False))

    stops, starts = alignment.boundary_maps[RIGHT]
    for right_span in unpaired_by_start.values():
        is_anchored = stops[right_span.start] == starts[right_span.stop]
        regions.append(UnmatchedRegion(EMPTY_SPAN, right_span, is_anchored))
    return regions
