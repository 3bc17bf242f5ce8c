"""Removal of the text that a single side has, and that the rendered page does not show."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from pdfprobe.probes.text.alignment import Alignment
from pdfprobe.probes.text.change import SIDES, Change, build_change
from pdfprobe.probes.text.tokens import Tokens, TokensPair, tokenize_text
from pdfprobe.probes.visibility.runs import Run

_REMOVED = "\0"


class _SideText:
    """The characters of a side without white space, from which substrings can be removed."""

    def __init__(self, tokens: Tokens, unmatched_mask: bytearray):
        self._tokens = tokens
        self.text = "".join(tokens.words)
        self._token_indices = [index for index, word in enumerate(tokens.words) for _ in word]
        self._unmatched_mask = unmatched_mask
        self._removed_offsets: set[int] = set()

    def remove_occurrences(self, substring: str, max_count: int) -> Iterator[range]:
        """Remove the occurrences that are the least matched, and yield their token spans."""
        starts, start = [], self.text.find(substring)
        while start >= 0:
            starts.append(start)
            start = self.text.find(substring, start + len(substring))
        ranks = {start: self._rank_occurrence(start, start + len(substring)) for start in starts}
        for start in sorted(starts, key=ranks.__getitem__, reverse=True)[:max_count]:
            stop = start + len(substring)
            self.text = self.text[:start] + _REMOVED * len(substring) + self.text[stop:]
            self._removed_offsets.update(range(start, stop))
            yield range(self._token_indices[start], self._token_indices[stop - 1] + 1)

    def build_remaining_tokens(self) -> Tokens:
        tokens = self._tokens
        if not self._removed_offsets:
            return tokens
        parts = []
        starts = accumulate(map(len, tokens.words), initial=0)
        for index, (word, start) in enumerate(zip(tokens.words, starts, strict=False)):
            parts.append(tokens.get_gap(index))
            parts += (
                character
                for offset, character in enumerate(word, start)
                if offset not in self._removed_offsets
            )
        return tokenize_text("".join(parts))

    def _rank_occurrence(self, start: int, stop: int) -> tuple[int, int]:
        """Return the count of unmatched characters, and the negated length of their tokens."""
        indices = self._token_indices[start:stop]
        unmatched_count = sum(self._unmatched_mask[index] for index in indices)
        return unmatched_count, -self._tokens.count_characters(range(indices[0], indices[-1] + 1))


def has_one_sided_text(changes: Sequence[Change]) -> bool:
    """Return whether invisible text could explain any of `changes`."""
    return any(change.kind in ("no_text", "missing", "doubled") for change in changes) or any(
        change.kind == "changed" and abs(len(change.left) - len(change.right)) > 1
        for change in changes
    )


def remove_invisible_text(
    alignment: Alignment, runs: Sequence[Run]
) -> tuple[TokensPair, list[Change]]:
    """Return both sides without the hidden `runs` that the other lacks, and a change for each."""
    hidden_texts = [run.text for run in runs if run.state == "hidden"]
    if not hidden_texts:
        return alignment.sides, []
    visible_text = _remove_white_space(" ".join(run.text for run in runs if run.state != "hidden"))
    all_text = _remove_white_space(" ".join(run.text for run in runs))
    sides = [_SideText(alignment.sides[side], alignment.unmatched_masks[side]) for side in SIDES]
    changes = []
    for substring in _list_substrings(hidden_texts):
        counts = [side_text.text.count(substring) for side_text in sides]
        side = counts.index(max(counts))
        # Too few occurrences are lost text, and more than the page has are doubled text.
        min_count, max_count = visible_text.count(substring), all_text.count(substring)
        excess_count = min(counts[side], max_count) - max(counts[1 - side], min_count)
        if excess_count > 0:
            changes += [
                build_change("invisible_text", size=len(substring), side=side, span=span)
                for span in sides[side].remove_occurrences(substring, excess_count)
            ]
    left, right = (side_text.build_remaining_tokens() for side_text in sides)
    return (left, right), changes


def _list_substrings(texts: Sequence[str]) -> list[str]:
    """Return each of `texts`, then each of their words, longest first and without white space."""
    substrings = []
    for parts in texts, " ".join(texts).split():
        distinct_parts = dict.fromkeys(map(_remove_white_space, dict.fromkeys(parts)))
        substrings += sorted(distinct_parts, key=len, reverse=True)
    return [
        substring
        for substring in substrings
        if any(map(str.isprintable, substring)) and _REMOVED not in substring
    ]


def _remove_white_space(text: str) -> str:
    return "".join(tokenize_text(text).words)
