"""Classification of the tokens that are still pending, by comparing their character counts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from pdfprobe.probes.text.change import EMPTY_SPAN, LEFT, RIGHT, SIDES, Change
from pdfprobe.probes.text.normalization import (
    UNMAPPED_GLYPH,
    decompose_accents,
    normalize_lookalikes,
)
from pdfprobe.probes.text.token_rematching import MIN_REVERSED_TEXT_LENGTH
from pdfprobe.probes.text.tokens import Tokens, TokensPair, has_right_to_left_script
from pdfprobe.probes.text.unmatched_tokens import UnmatchedTokens

# pypdf gives the glyph name where other engines give a marker or a character code.
_UNMAPPED_GLYPH_OR_NAME = re.compile(
    rf"{UNMAPPED_GLYPH.pattern}|/(?:[gGcC]|cid|glyph)\d+|/uni[0-9A-F]{{4}}|/\.notdef"
)
_REPLACEMENT_CHARACTER = "\ufffd"
# Two pages are unrelated if, on each side, the excess text has this length, is more than this share
# of the page, and has more than this share of characters that the opposite side's excess lacks.
_UNRELATED_MIN_LENGTH = 8
_UNRELATED_TEXT_SHARE = 0.5
_UNRELATED_CHARACTER_SHARE = 0.25

type _CharacterCounts = tuple[Counter[str], Counter[str]]
"""Character counts of the left and the right side."""


class _HunkSide(NamedTuple):
    """The left or right half of a hunk."""

    span: range
    text: str
    """The pending tokens of `span`, joined, with U+FFFD for each unmapped glyph."""


class _Hunk(NamedTuple):
    """Pending tokens of the two sides that are compared with each other."""

    left: _HunkSide
    right: _HunkSide


def measure_text_length(words: Sequence[str]) -> int:
    """Return the number of characters in `words`, counting an unmapped glyph as 1."""
    return len(_join_words(words))


def classify_unrelated_pages(unmatched: UnmatchedTokens) -> Change | None:
    """Return a single change if the pages differ so much that any match is coincidental."""
    hunk = _build_hunk(unmatched.sides, [sorted(indices) for indices in unmatched.excess_indices])
    lengths = len(hunk.left.text), len(hunk.right.text)
    for length, tokens in zip(lengths, unmatched.sides, strict=True):
        if length < _UNRELATED_MIN_LENGTH:
            return None
        if length <= _UNRELATED_TEXT_SHARE * measure_text_length(tokens.words):
            return None
    excess_counts = _count_excess_characters(hunk.left.text, hunk.right.text)
    thresholds = [_UNRELATED_CHARACTER_SHARE * length for length in lengths]
    if any(excess_counts[side][_REPLACEMENT_CHARACTER] > thresholds[side] for side in SIDES):
        return Change("unmapped", max(lengths), hunk.left.span, hunk.right.span)
    if all(excess_counts[side].total() > thresholds[side] for side in SIDES):
        return Change("changed", max(lengths), hunk.left.span, hunk.right.span)
    return None


def classify_pending_tokens(unmatched: UnmatchedTokens) -> list[Change]:
    """Return changes for all pending tokens."""
    hunks = sorted(
        _iter_hunks(unmatched), key=lambda hunk: len(hunk.left.text) + len(hunk.right.text)
    )
    # A character that is in excess in a hunk, but not on the page, has moved to another hunk.
    page_excess = _count_excess_characters(
        decompose_accents("".join(hunk.left.text for hunk in hunks)),
        decompose_accents("".join(hunk.right.text for hunk in hunks)),
    )
    unmapped_counts = [counts[_REPLACEMENT_CHARACTER] for counts in page_excess]
    has_glued_text = any(
        change.kind in ("glued_words", "glued_numbers") for change in unmatched.alignment.changes
    )
    changes, reordered_hunks = [], []
    for hunk in hunks:
        hunk_excess = _count_excess_characters(
            decompose_accents(hunk.left.text), decompose_accents(hunk.right.text)
        )
        # Two substitutions can cancel out on the page (1 for 2, and 2 for 1). So a pair of single
        # tokens is judged in isolation, unless glued text explains why characters have moved.
        if not has_glued_text and len(hunk.left.span) == len(hunk.right.span) == 1:
            net_excess = hunk_excess
        else:
            net_excess = (
                hunk_excess[LEFT] & page_excess[LEFT],
                hunk_excess[RIGHT] & page_excess[RIGHT],
            )
        for side in SIDES:
            page_excess[side].subtract(net_excess[side])
        if any(net_excess):
            changes.append(_classify_excess_characters(unmatched.sides, hunk, net_excess))
        is_mostly_moved = 2 * _sum_counts(net_excess) < _sum_counts(hunk_excess)
        if is_mostly_moved or not any(hunk_excess):
            reordered_hunks.append(hunk)
    return [
        *_reclassify_missing_as_unmapped(changes, unmapped_counts),
        *_classify_reordered_hunks(reordered_hunks),
    ]


def reclassify_scrambled_changes(changes: list[Change]) -> list[Change]:
    """Relabel `scrambled` changes as `reversed` or `doubled` if that kind has a larger total size.

    Such changes are side effects of the dominant defect.
    """
    size_by_kind: Counter[str] = Counter()
    for change in changes:
        size_by_kind[change.kind] += change.size
    dominant_kind = max("scrambled", "reversed", "doubled", key=size_by_kind.__getitem__)
    return [
        change._replace(kind=dominant_kind) if change.kind == "scrambled" else change
        for change in changes
    ]


def _join_words(words: Sequence[str]) -> str:
    return _UNMAPPED_GLYPH_OR_NAME.sub(_REPLACEMENT_CHARACTER, "".join(words))


def _count_excess_characters(left_text: str, right_text: str) -> _CharacterCounts:
    """Return, per side, the characters that it has more often than the opposite side."""
    left_counts, right_counts = Counter(left_text), Counter(right_text)
    return left_counts - right_counts, right_counts - left_counts


def _sum_counts(counts: _CharacterCounts) -> int:
    return counts[LEFT].total() + counts[RIGHT].total()


def _build_hunk(sides: TokensPair, indices: Sequence[Sequence[int]]) -> _Hunk:
    """Build a hunk from the ascending token `indices` of each side."""
    return _Hunk(
        _build_hunk_side(sides[LEFT], indices[LEFT]), _build_hunk_side(sides[RIGHT], indices[RIGHT])
    )


def _build_hunk_side(tokens: Tokens, indices: Sequence[int]) -> _HunkSide:
    if not indices:
        return _HunkSide(EMPTY_SPAN, "")
    text = _join_words([tokens.words[index] for index in indices])
    return _HunkSide(range(indices[0], indices[-1] + 1), text)


def _iter_hunks(unmatched: UnmatchedTokens) -> Iterator[_Hunk]:
    """Group the pending tokens by region. Groups with no known counterpart are paired in order."""
    left_pending, right_pending = unmatched.get_pending_indices()
    unpaired_left_groups, unpaired_right_groups = [], []
    for region in unmatched.regions:
        left_indices = [index for index in region.left if index in left_pending]
        right_indices = [index for index in region.right if index in right_pending]
        if not left_indices and not right_indices:
            continue
        is_insertion_or_deletion = region.is_anchored and not region.is_two_sided
        if (left_indices and right_indices) or is_insertion_or_deletion:
            yield _build_hunk(unmatched.sides, (left_indices, right_indices))
        elif left_indices:
            unpaired_left_groups.append(left_indices)
        else:
            unpaired_right_groups.append(right_indices)
    for group_pair in zip_longest(
        sorted(unpaired_left_groups), sorted(unpaired_right_groups), fillvalue=()
    ):
        yield _build_hunk(unmatched.sides, group_pair)


def _classify_excess_characters(
    sides: TokensPair, hunk: _Hunk, excess_counts: _CharacterCounts
) -> Change:
    """Classify a hunk in which a side has characters that the opposite side lacks."""
    side = LEFT if excess_counts[LEFT].total() > excess_counts[RIGHT].total() else RIGHT
    larger, smaller = hunk[side], hunk[1 - side]
    size = min(excess_counts[side].total(), len(larger.text))
    unmapped_count = sum(counts[_REPLACEMENT_CHARACTER] for counts in excess_counts)
    if unmapped_count:
        kind, size = "unmapped", unmapped_count
    elif all(excess_counts):
        left_counts = Counter(normalize_lookalikes(hunk.left.text))
        right_counts = Counter(normalize_lookalikes(hunk.right.text))
        kind = "lookalikes" if left_counts == right_counts else "changed"
    elif len(larger.text) == len(smaller.text):
        kind = "changed"  # Only an accent differs.
    elif len(excess_counts[side]) > 1 and _is_doubled(sides[side], larger, smaller):
        kind = "doubled"
    else:
        kind = "missing"
    return Change(kind, size or 1, hunk.left.span, hunk.right.span)


def _is_doubled(tokens: Tokens, larger: _HunkSide, smaller: _HunkSide) -> bool:
    """Return whether `larger` repeats `smaller` or, if that is empty, its own adjacent tokens."""
    if smaller.text:
        larger_counts, smaller_counts = Counter(larger.text), Counter(smaller.text)
        return all(
            0 < 2 * smaller_counts[character] <= count
            for character, count in larger_counts.items()
            if character.isalnum()
        )
    span = larger.span
    preceding_words = tokens.words[max(0, span.start - len(span)) : span.start]
    following_words = tokens.words[span.stop : span.stop + len(span)]
    return set(tokens.get_words(span)) in (set(preceding_words), set(following_words))


def _reclassify_missing_as_unmapped(
    changes: list[Change], unmapped_counts: list[int]
) -> Iterator[Change]:
    """Attribute one-sided `missing` text to one-sided unmapped glyphs of the opposite side."""
    unmapped_changes = [change for change in changes if change.kind == "unmapped"]
    available_counts = []
    for side in SIDES:
        one_sided_size = sum(
            change.size for change in unmapped_changes if not change.spans[1 - side]
        )
        available_counts.append(min(unmapped_counts[side], one_sided_size))
    for change in changes:
        glyph_side = RIGHT if change.left else LEFT
        is_one_sided = not all(change.spans)
        if (
            change.kind == "missing"
            and is_one_sided
            and change.size <= available_counts[glyph_side]
        ):
            available_counts[glyph_side] -= change.size
            # The size is 0 because the change of the glyphs already counts these characters.
            yield change._replace(kind="unmapped", size=0)
        else:
            yield change


def _classify_reordered_hunks(hunks: list[_Hunk]) -> list[Change]:
    """Classify hunks whose characters both sides have. Pair one-sided hunks by size."""
    paired_hunks = [hunk for hunk in hunks if hunk.left.text and hunk.right.text]
    left_only = [hunk.left for hunk in reversed(hunks) if not hunk.right.text]
    right_only = [hunk.right for hunk in reversed(hunks) if not hunk.left.text]
    paired_hunks += map(_Hunk, left_only, right_only, strict=False)
    return [_classify_reordered_hunk(hunk) for hunk in paired_hunks]


def _classify_reordered_hunk(hunk: _Hunk) -> Change:
    left_text, right_text = hunk.left.text, hunk.right.text
    if left_text != right_text:
        is_reversed = has_right_to_left_script(left_text + right_text) or (
            len(left_text) >= MIN_REVERSED_TEXT_LENGTH and left_text == right_text[::-1]
        )
        kind = "reversed" if is_reversed else "scrambled"
        size = max(len(left_text), len(right_text))
    elif _REPLACEMENT_CHARACTER in left_text:
        kind, size = "unmapped", left_text.count(_REPLACEMENT_CHARACTER)
    else:
        kind, size = "glued_words", 1
    return Change(kind, size, hunk.left.span, hunk.right.span)
