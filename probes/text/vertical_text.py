"""Detection of vertical Chinese or Japanese prose that one side reads across its columns."""

import re
from collections.abc import Sequence
from itertools import pairwise

from pdfprobe.probes.text.change import LEFT, RIGHT, SIDES, Change, Splice
from pdfprobe.probes.text.positions import TokenPositions
from pdfprobe.probes.text.tokens import Tokens, TokensPair

_NGRAM_LENGTH = 4
_MIN_CHARACTER_COUNT = 8
_MAX_COLUMN_COUNT = 64
_CJK_NGRAM = re.compile(f"[\u3001-\u30ff\u3400-\u9fff]{{{_NGRAM_LENGTH}}}")
# A table with a character per cell has no punctuation, and does not mix kanji with hiragana.
_PROSE = re.compile("[、。]|[\u3400-\u9fff][\u3041-\u3096]")


def find_transposed_text(sides: TokensPair, positions: Sequence[TokenPositions]) -> Splice | None:
    """Return a change if adjacent characters of a side are at a fixed stride on the other."""
    texts = ["".join(tokens.words) for tokens in sides]
    if not all(map(_CJK_NGRAM.search, texts)):
        return None
    indices_by_side = [_find_strided_tokens(sides[side], texts[1 - side]) for side in SIDES]
    prose_sides = [
        side
        for side, indices in enumerate(indices_by_side)
        if len(indices) >= _MIN_CHARACTER_COUNT
        and _PROSE.search("".join(sides[side].words[index] for index in indices))
    ]
    if not prose_sides:
        return None
    spans = []
    for side in SIDES:
        indices = indices_by_side[side] or indices_by_side[1 - side]
        spans.append(range(len(sides[side].words))[indices[0] : indices[-1] + 1])
    size = max(map(len, indices_by_side))
    vertical_sides = [
        side for side in prose_sides if _is_vertical(indices_by_side[side], positions[side])
    ]
    splicing_side = 1 - vertical_sides[0] if len(vertical_sides) == 1 else None
    return Splice([Change("interleaved", size, spans[LEFT], spans[RIGHT])], splicing_side)


def _find_strided_tokens(tokens: Tokens, opposite_text: str) -> list[int]:
    """Return the tokens of each n-gram that `opposite_text` has only with a stride."""
    opposite_pairs = set(pairwise(opposite_text))
    adjacent_ngrams = _collect_ngrams(opposite_text) | _collect_ngrams(opposite_text[::-1])
    starts_by_ngram: dict[str, list[int]] = {}
    for start in range(len(tokens.words)):
        ngram = "".join(tokens.words[start : start + _NGRAM_LENGTH])
        if (
            ngram not in adjacent_ngrams
            and _CJK_NGRAM.fullmatch(ngram)
            and len(set(ngram)) >= _NGRAM_LENGTH - 1
            and sum(pair in opposite_pairs for pair in pairwise(ngram)) <= 1
        ):
            starts_by_ngram.setdefault(ngram, []).append(start)
    if not starts_by_ngram:
        return []
    indices: set[int] = set()
    for stride in range(2, _MAX_COLUMN_COUNT + 1):
        columns = " ".join(opposite_text[offset::stride] for offset in range(stride))
        for ngram in starts_by_ngram.keys() & _collect_ngrams(columns):
            for start in starts_by_ngram[ngram]:
                indices.update(range(start, min(start + _NGRAM_LENGTH, len(tokens.words))))
    return sorted(indices)


def _collect_ngrams(text: str) -> set[str]:
    return {text[start : start + _NGRAM_LENGTH] for start in range(len(text))}


def _is_vertical(indices: list[int], positions: TokenPositions) -> bool:
    """Return whether most consecutive tokens at `indices` are in the same column."""
    boxes = [positions.find_box(range(index, index + 1)) for index in indices]
    are_stacked = [
        first.is_in_column_of(second) for first, second in pairwise(boxes) if first and second
    ]
    return 2 * sum(are_stacked) > len(are_stacked)
