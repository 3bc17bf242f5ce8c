"""Masking of a page's text, which also locates the masked text on the page."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pdfprobe.probes.pairing.masks import Box

type Word = tuple[str, Box]
type Span = tuple[int, int]

PLACEHOLDER = "[masked]"
_TOKEN = re.compile(r"\S+")
_MASKED_BYTE = b"\1"
_MASKED_RUN = re.compile(_MASKED_BYTE + b"+")
# A word's box extends above and below its ink by about this fraction of the line's height.
_BOX_PADDING_RATIO = 0.3


@dataclass(frozen=True)
class Segment:
    """A word, or all the words that one pattern match touches."""

    text: str
    boxes: tuple[Box | None, ...]
    """One per word. None if the engine gave no box for it."""
    is_masked: bool


type Line = list[Segment]


@dataclass(frozen=True)
class MaskedText:
    text: str
    lines: list[Line]
    """Only the lines in which a pattern matched."""


@dataclass(slots=True)
class _TokenGroup:
    """A segment under construction: its span in the text, and its words' boxes."""

    start: int
    end: int
    boxes: list[Box | None]


def mask_text(
    text: str, words: Sequence[Word], regions: Sequence[Box], patterns: Sequence[str]
) -> MaskedText:
    """Remove the words within `regions`, then replace what `patterns` match by `PLACEHOLDER`."""
    boxes = _find_token_boxes(text.split(), words)
    if regions:
        text, boxes = _remove_tokens_in_regions(text, boxes, regions)
    spans = _find_match_spans(text, patterns)
    if not spans:
        return MaskedText(text, [])
    lines = _split_into_lines(text, boxes, spans)
    masked_lines = [line for line in lines if any(segment.is_masked for segment in line)]
    return MaskedText(_replace_spans(text, spans), masked_lines)


def mask_string(text: str, patterns: Sequence[str]) -> str:
    """Replace what `patterns` match by `PLACEHOLDER`."""
    return _replace_spans(text, _find_match_spans(text, patterns))


def is_within_regions(box: Box, regions: Iterable[Box]) -> bool:
    """Return whether one of `regions` contains a word's `box`, without the box's padding."""
    left, top, right, bottom = box
    padding = _BOX_PADDING_RATIO * min(right - left, bottom - top)
    left, top, right, bottom = left + padding, top + padding, right - padding, bottom - padding
    return any(
        x0 <= left and y0 <= top and right <= x1 and bottom <= y1 for x0, y0, x1, y1 in regions
    )


def _find_token_boxes(tokens: list[str], words: Sequence[Word]) -> list[Box | None]:
    """Give a token's nth occurrence the box of its nth in `words`, if the two counts are equal."""
    boxes_by_token: dict[str, deque[Box]] = defaultdict(deque)
    for word, box in words:
        for token in word.split():
            boxes_by_token[token].append(box)
    located_tokens = {
        token for token, count in Counter(tokens).items() if len(boxes_by_token[token]) == count
    }
    return [
        boxes_by_token[token].popleft() if token in located_tokens else None for token in tokens
    ]


def _remove_tokens_in_regions(
    text: str, boxes: list[Box | None], regions: Sequence[Box]
) -> tuple[str, list[Box | None]]:
    """Return the remaining text and its boxes."""
    remaining_lines, remaining_boxes = [], []
    box_iterator = iter(boxes)
    for line in text.split("\n"):
        remaining_tokens = []
        for token in line.split():
            box = next(box_iterator)
            if box is None or not is_within_regions(box, regions):
                remaining_tokens.append(token)
                remaining_boxes.append(box)
        # Whitespace is normalised, or removed words would leave theirs behind.
        if remaining_tokens:
            remaining_lines.append(" ".join(remaining_tokens) + "\n")
    return "".join(remaining_lines), remaining_boxes


def _find_match_spans(text: str, patterns: Sequence[str]) -> list[Span]:
    """Return the non-empty matches of `patterns` in order, with overlapping ones merged."""
    match_spans = sorted(
        match.span()
        for pattern in patterns
        for match in re.finditer(pattern, text, re.MULTILINE)
        if match[0]
    )
    spans: list[Span] = []
    for start, end in match_spans:
        if spans and start < spans[-1][1]:
            previous_start, previous_end = spans[-1]
            spans[-1] = previous_start, max(end, previous_end)
        else:
            spans.append((start, end))
    return spans


def _replace_spans(text: str, spans: Sequence[Span]) -> str:
    unmasked_parts = []
    position = 0
    for start, end in spans:
        unmasked_parts.append(text[position:start])
        position = end
    unmasked_parts.append(text[position:])
    return PLACEHOLDER.join(unmasked_parts)


def _split_into_lines(text: str, boxes: list[Box | None], spans: list[Span]) -> Iterator[Line]:
    character_mask = bytearray(len(text))
    for start, end in spans:
        character_mask[start:end] = _MASKED_BYTE * (end - start)

    line: Line = []
    previous_end = 0
    for group in _group_tokens(text, boxes, character_mask):
        if "\n" in text[previous_end : group.start]:
            yield line
            line = []
        masked_runs = _MASKED_RUN.finditer(character_mask[group.start : group.end])
        masked_spans = [run.span() for run in masked_runs]
        segment_text = _replace_spans(text[group.start : group.end], masked_spans)
        line.append(Segment(segment_text, tuple(group.boxes), is_masked=bool(masked_spans)))
        previous_end = group.end
    yield line


def _group_tokens(
    text: str, boxes: list[Box | None], character_mask: bytearray
) -> list[_TokenGroup]:
    """Join the adjacent tokens between which all whitespace is masked."""
    groups: list[_TokenGroup] = []
    for token, box in zip(_TOKEN.finditer(text), boxes, strict=True):
        if groups and all(character_mask[groups[-1].end : token.start()]):
            groups[-1].end = token.end()
            groups[-1].boxes.append(box)
        else:
            groups.append(_TokenGroup(token.start(), token.end(), [box]))
    return groups
