"""Gives each change between two versions its own direction, by the votes of their peers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec

from pdfprobe.core.comparison.votes import Direction, vote_on_direction
from pdfprobe.core.model.change_sets import build_change_sets
from pdfprobe.core.plugins.case import Judged
from pdfprobe.probes.text.change import SIDES, Change
from pdfprobe.probes.text.word_diff import WordDiff

# These concern the order or the spelling of a whole page, so no single word shows who is right.
PAGE_LEVEL_KINDS = frozenset(
    {"white_space", "hyphenation", "spelling", "line_order", "line_breaks"}
    | {"interleaved", "invisible_text"}
)


@dataclass(frozen=True)
class PeerVote:
    """The tokens of the old page and of the new page that one peer does not have as they are."""

    disputed_indices: tuple[set[int], ...]

    @classmethod
    def from_word_diffs(cls, word_diffs_by_side: Iterable[Iterable[WordDiff]]) -> PeerVote:
        """Build it from the differences of each side, on the left, with the peer."""
        disputed_indices = []
        for word_diffs in word_diffs_by_side:
            indices: set[int] = set()
            for word_diff in word_diffs:
                if word_diff.kind not in PAGE_LEVEL_KINDS:
                    indices.update(*(change.left for change in word_diff.changes))
            disputed_indices.append(indices)
        return cls(tuple(disputed_indices))

    def measure_gain(self, change: Change) -> int:
        """Return 1 if the peer has the new text of `change`, -1 if the old, and otherwise 0."""
        old_is_disputed, new_is_disputed = (
            not self.disputed_indices[side].isdisjoint(change.spans[side]) for side in SIDES
        )
        # A side without the text is right exactly if the side with the text is not.
        if not change.left:
            old_is_disputed = not new_is_disputed
        elif not change.right:
            new_is_disputed = not old_is_disputed
        return old_is_disputed - new_is_disputed


def split_by_direction(
    judged: Judged, word_diff: WordDiff, votes: Sequence[PeerVote]
) -> Iterator[Judged]:
    """Yield `judged` once for each direction among its changes, with their own excerpt."""
    changes_by_direction: dict[Direction | None, list[Change]] = defaultdict(list)
    for change in word_diff.changes:
        gains = [vote.measure_gain(change) for vote in votes]
        changes_by_direction[vote_on_direction(gains)].append(change)
    for direction, changes in sorted(changes_by_direction.items(), key=lambda entry: str(entry[0])):
        part = replace(word_diff, changes=changes)
        finding = msgspec.structs.replace(
            judged.finding,
            size=sum(change.size for change in changes),
            excerpt=part.format_excerpt(),
            direction=direction,
            change_sets=build_change_sets({part.engines: part.list_change_texts()}),
        )
        yield Judged(finding, part.build_exhibits)


def select_matching_changes(word_diff: WordDiff, text: str) -> WordDiff:
    """Return `word_diff` with only the changes that overlap an occurrence of `text`."""
    phrase = " ".join(text.split())
    overlap = len(phrase) - 1

    def has_phrase(change: Change, side: int) -> bool:
        before, changed_text, after = word_diff.get_passage(change, side)
        window = before[max(0, len(before) - overlap) :] + changed_text + after[:overlap]
        return phrase in " ".join(window.split())

    changes = [
        change for change in word_diff.changes if any(has_phrase(change, side) for side in SIDES)
    ]
    return replace(word_diff, changes=changes)
