"""The positions of a page's tokens, from a reference run in the `layout` domain."""

import json
from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from pdfprobe.core.boxes import merge_boxes
from pdfprobe.probes.text.matching import align_tokens
from pdfprobe.probes.text.tokens import Tokens, tokenize_text

_MAX_LINE_PITCH = 1.6
"""The largest distance between two lines of a paragraph, in line heights."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def is_beside(self, other: Box) -> bool:
        """Return whether both boxes are in the same row."""
        overlap = min(self.bottom, other.bottom) - max(self.top, other.top)
        return 2 * overlap > min(self.height, other.height)

    def is_in_column_of(self, other: Box) -> bool:
        overlap = min(self.right, other.right) - max(self.left, other.left)
        return 2 * overlap > min(self.right - self.left, other.right - other.left)

    def is_line_above(self, other: Box) -> bool:
        """Return whether `other` can be the next line of the same paragraph."""
        pitch = other.top - self.top
        return (
            self.is_in_column_of(other) and self.height / 2 < pitch <= _MAX_LINE_PITCH * self.height
        )


class TokenPositions:
    """Locates spans of `tokens`. It calls `load_layout` only when a span is first located."""

    def __init__(self, tokens: Tokens, load_layout: Callable[[], bytes | None]):
        self._tokens = tokens
        self._load_layout = load_layout

    def list_boxes(self, span: range) -> list[Box]:
        """Return the box of each token of `span` whose position is known."""
        return [self._box_by_index[index] for index in span if index in self._box_by_index]

    def find_box(self, span: range) -> Box | None:
        """Return the bounding box of `span`, or None if most of it has no known position."""
        boxes = self.list_boxes(span)
        if 2 * len(boxes) <= len(span):
            return None
        return Box(*merge_boxes(boxes))

    @cached_property
    def _box_by_index(self) -> dict[int, Box]:
        content = self._load_layout()
        if not content:
            return {}
        entries = json.loads(content.decode("utf-8", "surrogatepass"))
        words_by_entry = [tokenize_text(text).words for text, *_ in entries]
        boxes = [
            Box(*entry[1:])
            for entry, words in zip(entries, words_by_entry, strict=True)
            for _ in words
        ]
        words = list(chain.from_iterable(words_by_entry))
        alignment = align_tokens(self._tokens, Tokens(words, [" "] * (len(words) + 1)))
        return {
            index: boxes[layout_index]
            for block in alignment.blocks
            for index, layout_index in zip(*block, strict=False)
        }
