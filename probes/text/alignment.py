"""The correspondence between the tokens of two pages, which `matching.align_tokens` computes."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from pdfprobe.probes.text.change import LEFT, RIGHT, SIDES, Change
from pdfprobe.probes.text.tokens import Tokens

UNMATCHED = b"\1"
"""The byte of an unmatched token in a mask. That of a matched token is 0."""
_UNMATCHED_SEQUENCE = re.compile(UNMATCHED + b"+")


class Block(NamedTuple):
    """A span of tokens on the left side, and the corresponding span on the right side."""

    left: range
    right: range


class BoundaryMap(NamedTuple):
    """A mapping from the block boundaries of a side to token indices on the opposite side.

    The counterpart of a `span` between two blocks is `range(stops[span.start], starts[span.stop])`.
    """

    stops: dict[int, int]
    """The stop index of each block. The start of the page is included."""
    starts: dict[int, int]
    """The start index of each block. The end of the page is included."""


class Alignment:
    """The blocks of equal text on two pages. Cached properties are valid once matching is done."""

    def __init__(self, left: Tokens, right: Tokens):
        self.left, self.right = self.sides = left, right
        self.unmatched_masks = (
            bytearray(UNMATCHED * len(left.words)),
            bytearray(UNMATCHED * len(right.words)),
        )
        """Per side, a byte for each token, which is nonzero while the token is unmatched."""
        self.blocks: list[Block] = []
        self.resegmented_blocks: set[Block] = set()
        """The blocks whose text is split into different tokens on the two sides."""
        self.changes: list[Change] = []
        """The differences within `resegmented_blocks`."""

    def add_block(self, left_span: range, right_span: range) -> None:
        """Record that two spans match. Empty spans are ignored."""
        if left_span:
            left_mask, right_mask = self.unmatched_masks
            left_mask[left_span.start : left_span.stop] = bytes(len(left_span))
            right_mask[right_span.start : right_span.stop] = bytes(len(right_span))
            self.blocks.append(Block(left_span, right_span))

    def add_resegmented_block(self, block: Block, changes: Iterable[Change]) -> None:
        """Record that the spans of `block` match apart from `changes`."""
        self.add_block(block.left, block.right)
        self.resegmented_blocks.add(block)
        self.changes += changes

    def find_unmatched_spans(self, side: int) -> list[range]:
        """Return the maximal spans of unmatched tokens on `side`."""
        matches = _UNMATCHED_SEQUENCE.finditer(self.unmatched_masks[side])
        return [range(*match.span()) for match in matches]

    def find_unmatched_indices(self, side: int) -> list[int]:
        return list(chain.from_iterable(self.find_unmatched_spans(side)))

    @cached_property
    def merged_blocks(self) -> list[Block]:
        return merge_adjacent_blocks(self.blocks)

    @cached_property
    def boundary_maps(self) -> list[BoundaryMap]:
        """The boundaries of `merged_blocks`, per side."""
        token_counts = len(self.sides[LEFT].words), len(self.sides[RIGHT].words)
        boundary_maps = []
        for side in SIDES:
            stops = {0: 0}
            starts = {token_counts[side]: token_counts[1 - side]}
            for block in self.merged_blocks:
                span, opposite_span = block[side], block[1 - side]
                stops[span.stop] = opposite_span.stop
                starts[span.start] = opposite_span.start
            boundary_maps.append(BoundaryMap(stops, starts))
        return boundary_maps


def merge_adjacent_blocks(blocks: Iterable[Block]) -> list[Block]:
    """Sort `blocks` by their left span, and merge those that are adjacent on both sides."""
    merged_blocks: list[Block] = []
    for block in sorted(blocks, key=lambda block: block.left.start):
        if merged_blocks:
            previous_left, previous_right = merged_blocks[-1]
            if previous_left.stop == block.left.start and previous_right.stop == block.right.start:
                merged_blocks[-1] = Block(
                    range(previous_left.start, block.left.stop),
                    range(previous_right.start, block.right.stop),
                )
                continue
        merged_blocks.append(block)
    return merged_blocks
