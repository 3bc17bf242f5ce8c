"""Differences in segmentation: the same characters, split into tokens at different boundaries."""

from collections import Counter

from pdfprobe.probes.text.change import LEFT, RIGHT, SIDES
from pdfprobe.probes.text.normalization import SPACING_ACCENTS
from pdfprobe.probes.text.tokens import Tokens, TokensPair, is_letter

_MINUS_SIGNS = "-", "−", "\xad"
_DIGIT_SEPARATORS = ".,"


def scan_to_common_boundary(
    sides: TokensPair, start_indices: tuple[int, int], unmatched_masks: tuple[bytearray, bytearray]
) -> tuple[int, int, bool]:
    """Compare the characters of unmatched tokens until a token ends on both sides at once.

    Line-break hyphens are skipped. Return the left and right token indices at which the scan
    stopped, and whether it reached a common boundary without a differing character.
    """
    left_words, right_words = sides[LEFT].words, sides[RIGHT].words
    left_mask, right_mask = unmatched_masks
    indices = list(start_indices)
    offsets = [0, 0]  # Per side, the number of consumed characters of the current token.
    while (
        indices[LEFT] < len(left_words)
        and indices[RIGHT] < len(right_words)
        and left_mask[indices[LEFT]]
        and right_mask[indices[RIGHT]]
    ):
        words = left_words[indices[LEFT]], right_words[indices[RIGHT]]
        left_offset, right_offset = offsets
        length = min(len(words[LEFT]) - left_offset, len(words[RIGHT]) - right_offset)
        left_chunk = words[LEFT][left_offset : left_offset + length]
        right_chunk = words[RIGHT][right_offset : right_offset + length]
        if left_chunk != right_chunk:
            # A hyphen can be skipped only while the opposite side is in the middle of a token.
            hyphen_side = LEFT if right_offset else RIGHT
            if not (any(offsets) and sides[hyphen_side].is_line_break_hyphen(indices[hyphen_side])):
                break
            indices[hyphen_side] += 1
            continue
        for side in SIDES:
            offsets[side] += length
            if offsets[side] == len(words[side]):
                indices[side] += 1
                offsets[side] = 0
        if not any(offsets):
            return indices[LEFT], indices[RIGHT], True
    return indices[LEFT], indices[RIGHT], False


def classify_resegmentation(sides: TokensPair, spans: tuple[range, range]) -> Counter[str]:
    """Count the token boundaries inside `spans` by kind. Both spans have the same characters."""
    boundary_kinds = [
        classify_boundary(sides[side], index) for side in SIDES for index in spans[side][1:]
    ]
    if count_by_kind := Counter(filter(None, boundary_kinds)):
        return count_by_kind
    for side in SIDES:
        if any(map(sides[side].is_line_break_hyphen, spans[side])):
            return Counter(["hyphenation"])
    return Counter(["white_space"])


def classify_boundary(tokens: Tokens, index: int) -> str | None:
    """Return the kind of a token boundary at `index` that the opposite side does not have.

    Return None if the boundary is insignificant.
    """
    previous_word = tokens.words[index - 1]
    kind = classify_lost_space(previous_word, tokens.words[index])
    if tokens.gaps[index]:
        return kind
    # This side has no space, so the opposite side has a space before the sign: `10-5` for `10 -5`.
    if previous_word in _MINUS_SIGNS and tokens.words[index - 2][-1].isdecimal():
        return kind
    return None


def classify_lost_space(previous_word: str, next_word: str) -> str | None:
    """Return the kind of change that joining two tokens causes, or None if it is insignificant."""
    last_character, first_character = previous_word[-1], next_word[0]
    if last_character.isdecimal() and first_character in _DIGIT_SEPARATORS:
        return "glued_numbers"
    if first_character.isdecimal() and (
        previous_word in _MINUS_SIGNS
        or last_character.isdecimal()
        or last_character in _DIGIT_SEPARATORS
    ):
        return "glued_numbers"
    if _is_word_character(last_character) and _is_word_character(first_character):
        return "glued_words"
    return None


def _is_word_character(character: str) -> bool:
    return (character.isalnum() or is_letter(character)) and character not in SPACING_ACCENTS
