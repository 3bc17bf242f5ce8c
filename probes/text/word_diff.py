"""Formatting of changes: a one-line excerpt for the finding, and a word diff as its evidence."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

from pdfprobe.core.plugins.case import Exhibit
from pdfprobe.probes.text.change import EMPTY_SPAN, LEFT, RIGHT, Change
from pdfprobe.probes.text.page_marks import PageMarker
from pdfprobe.probes.text.tokens import Tokens, TokensPair, get_common_prefix_length

MAX_HUNK_COUNT = 40
_MAX_HUNK_LENGTH = 400
_MAX_CONTEXT_LENGTH = 60
_MAX_CONTEXT_TOKENS = 8
_MAX_QUOTE_LENGTH = 36
_MAX_EXCERPT_CONTEXT_LENGTH = 16
_SHORT_TEXT_LENGTH = 12
"""An excerpt adds context from the same line to texts that are shorter than this."""
_SMALL_CHANGE_SIZE = 20
"""An excerpt gives the position of one-sided changes that are smaller than this."""
_ANCHOR_TOKEN_COUNTS = 3, 1
_WHITE_SPACE = re.compile(r"[^\S\x1c-\x1f\x85]+")


class Passage(NamedTuple):
    """The text of a change on a single side, with its context on that side."""

    before: str
    text: str
    after: str


@dataclass(frozen=True)
class WordDiff:
    """The changes of a single kind between the pages of two engines."""

    kind: str
    engines: tuple[str, str]
    sides: TokensPair
    changes: Sequence[Change]
    marker: PageMarker | None = None

    def format_excerpt(self, group_by_engine: Mapping[str, Sequence[str]] | None = None) -> str:
        """Describe the largest change on one line. A group is the engines that share a side."""
        change = self._largest_change
        left_group, right_group = (
            (group_by_engine or {}).get(engine, [engine]) for engine in self.engines
        )
        left_engine, right_engine = self.engines
        # Beside a lone outlier, one engine of the majority is example enough.
        if len(left_group) > 1 and len(right_group) > 1:
            left_engine, right_engine = ", ".join(left_group), ", ".join(right_group)
        left, right = self._get_passages(change)
        if self._is_move(change):
            return (
                f"{self._quote_text(left.text)} is {self._format_position(left)} in {left_engine}, "
                f"{self._format_position(right)} in {right_engine}"
            )
        if not (left.text and right.text) and self.kind not in ("white_space", "spelling"):
            if left.text:
                return self._format_one_sided_change(change, left_group, left)
            return self._format_one_sided_change(change, right_group, right)

        left_text, right_text = left.text, right.text
        is_short = max(len(left_text), len(right_text)) < _SHORT_TEXT_LENGTH
        if (is_short and self.kind != "white_space") or self.kind == "exchanged":
            left_text = _get_text_with_line_context(self.sides[LEFT], change.left)
            right_text = _get_text_with_line_context(self.sides[RIGHT], change.right)
        left_quote, right_quote = self._quote_pair(left_text, right_text)
        return f"{left_engine}: {left_quote} / {right_engine}: {right_quote}"

    def compute_gist(self) -> frozenset[str]:
        """Identify the largest change, independent of white space and of the order of the sides."""
        if self.kind == "no_text":
            return frozenset()
        return frozenset(self._join_words(self._largest_change))

    def list_change_texts(self) -> list[str]:
        """Return the words of each change, independent of white space and of the sides' order."""
        return ["\n".join(sorted(self._join_words(change))) for change in self.changes]

    def build_exhibits(self) -> list[Exhibit]:
        """Build the JSON word diff of the largest changes, in page order, and the marked page."""
        changes = nlargest(MAX_HUNK_COUNT, self.changes, key=lambda change: change.size)
        changes.sort(key=lambda change: (change.left or change.right).start)
        word_diff = {
            "left": self.engines[LEFT],
            "right": self.engines[RIGHT],
            "hunks": [self._build_hunk(change) for change in changes],
            "omitted": len(self.changes) - len(changes),
        }
        content = json.dumps(word_diff, indent=2, ensure_ascii=False) + "\n"
        page_exhibits = self.marker.iter_exhibits(self.sides, changes) if self.marker else ()
        return [Exhibit("words", ".json", content.encode()), *page_exhibits]

    @cached_property
    def _largest_change(self) -> Change:
        # A two-sided change is more informative, so it takes precedence over size.
        ranks = [
            (all(change.spans) or self.kind == "missing", change.size) for change in self.changes
        ]
        max_rank = max(ranks)
        tied_changes = [
            change for change, rank in zip(self.changes, ranks, strict=True) if rank == max_rank
        ]
        # Ties are broken by text, so that all pairs of engines select the same change.
        return max(
            tied_changes[:MAX_HUNK_COUNT], key=lambda change: sorted(self._join_words(change))
        )

    def _join_words(self, change: Change) -> tuple[str, str]:
        """Return the left and the right tokens of `change`, separated by single spaces."""
        left, right = self.sides
        return " ".join(left.get_words(change.left)), " ".join(right.get_words(change.right))

    def _is_move(self, change: Change) -> bool:
        if self.kind == "word_order":
            left_text, right_text = self._join_words(change)
            return left_text == right_text
        return self.kind == "line_order"

    def _get_passages(self, change: Change) -> tuple[Passage, Passage]:
        return self.get_passage(change, LEFT), self.get_passage(change, RIGHT)

    def get_passage(self, change: Change, side: int) -> Passage:
        tokens, span = self.sides[side], change.spans[side]
        if not span:
            insertion_span = _find_insertion_span(
                tokens, self.sides[1 - side], change.spans[1 - side]
            )
            if insertion_span is None:
                return Passage(before="", text="", after="")
            span = insertion_span
        before, after = _get_context(tokens, span)
        text = tokens.get_padded_text(span) if self.kind == "white_space" else tokens.get_text(span)
        return Passage(before, text, after)

    def _build_hunk(self, change: Change) -> dict[str, dict[str, str]]:
        left, right = self._get_passages(change)
        left_text, right_text = _truncate_pair(left.text, right.text, _MAX_HUNK_LENGTH)
        return {
            "left": self._escape_passage(left._replace(text=left_text)),
            "right": self._escape_passage(right._replace(text=right_text)),
        }

    def _escape_passage(self, passage: Passage) -> dict[str, str]:
        return {name: self._escape_text(text) for name, text in passage._asdict().items()}

    def _format_one_sided_change(
        self, change: Change, engines: Sequence[str], passage: Passage
    ) -> str:
        """Describe `passage`, which only `engines` have."""
        names, is_plural = ", ".join(engines), len(engines) > 1
        quote = self._quote_text(passage.text)
        if self.kind == "doubled":
            return f"{names} {'repeat' if is_plural else 'repeats'} {quote}"
        statement = f"only {names} {'have' if is_plural else 'has'} {quote}"
        if self.kind == "invisible_text":
            return f"{statement}, which the page does not show"
        if passage.before and change.size < _SMALL_CHANGE_SIZE:
            return f"{statement} {self._format_position(passage)}"
        return statement

    def _format_position(self, passage: Passage) -> str:
        if not passage.before:
            return "first"
        preceding_text = " ".join(self._escape_text(passage.before).split())
        return f'after "{_keep_last_words(preceding_text)}"'

    def _quote_text(self, text: str) -> str:
        return self._quote_pair(text, text)[LEFT]

    def _quote_pair(self, left: str, right: str) -> list[str]:
        texts = _truncate_pair(left, right, _MAX_QUOTE_LENGTH, escape=self._escape_text)
        return ['"' + text.replace("\n", "\\n") + '"' for text in texts]

    def _escape_text(self, text: str) -> str:
        """Escape unprintable characters, and collapse white space unless it is the difference."""
        if self.kind != "white_space":
            text = _WHITE_SPACE.sub(lambda match: "\n" if "\n" in match[0] else " ", text)
        # Different spellings are visually identical, so they are displayed as code points.
        allow_non_ascii = self.kind != "spelling"
        characters = []
        for character in text:
            is_displayable = character.isprintable() and (allow_non_ascii or character.isascii())
            if is_displayable or character == "\n":
                characters.append(character)
            else:
                characters.append(ascii(character)[1:-1])
        return "".join(characters)


def _find_insertion_span(
    tokens: Tokens, opposite_tokens: Tokens, opposite_span: range
) -> range | None:
    """Return the empty span of `tokens` at which the neighbors of `opposite_span` are adjacent."""
    if not tokens.words:
        return EMPTY_SPAN
    start, stop = opposite_span.start, opposite_span.stop
    for token_count in _ANCHOR_TOKEN_COUNTS:
        preceding_words = opposite_tokens.words[max(0, start - token_count) : start]
        anchor = preceding_words + opposite_tokens.words[stop : stop + token_count]
        if not anchor:
            continue
        for index, word in enumerate(tokens.words):
            if word == anchor[0] and tokens.words[index : index + len(anchor)] == anchor:
                insertion_index = index + len(preceding_words)
                return range(insertion_index, insertion_index)
    return None


def _get_context(tokens: Tokens, span: range) -> tuple[str, str]:
    """Return the text before and after `span`, including the adjacent white space."""
    start = max(0, span.start - _MAX_CONTEXT_TOKENS)
    stop = min(len(tokens.words), span.stop + _MAX_CONTEXT_TOKENS)
    before = tokens.get_text(range(start, span.start))
    after = tokens.get_text(range(span.stop, stop))
    if before:
        before += tokens.get_gap(span.start)
    if after:
        after = tokens.get_gap(span.stop) + after
    return before[-_MAX_CONTEXT_LENGTH:], after[:_MAX_CONTEXT_LENGTH]


def _get_text_with_line_context(tokens: Tokens, span: range) -> str:
    """Return the text of `span` with a few adjacent words from the same line."""
    before, after = _get_context(tokens, span)
    before = _keep_last_words(before.rpartition("\n")[2])
    after = _keep_first_words(after.partition("\n")[0])
    return (before + tokens.get_text(span) + after).strip(" ")


def _keep_last_words(text: str) -> str:
    """Return a short suffix of `text` that starts at a word boundary, if there is any."""
    if len(text) <= _MAX_EXCERPT_CONTEXT_LENGTH:
        return text
    # The additional character shows whether the suffix itself starts at a word boundary.
    _, _, whole_words = text[-_MAX_EXCERPT_CONTEXT_LENGTH - 1 :].partition(" ")
    return whole_words.lstrip() or "…" + text[-_MAX_EXCERPT_CONTEXT_LENGTH + 1 :]


def _keep_first_words(text: str) -> str:
    return _keep_last_words(text[::-1])[::-1]


def _truncate_pair(
    left: str, right: str, max_length: int, escape: Callable[[str], str] = str
) -> list[str]:
    """Escape both texts and truncate them to `max_length`, from shortly before they diverge."""
    start = 0
    if left != right and max(len(left), len(right)) > max_length:
        start = max(0, get_common_prefix_length(left, right) - max_length // 3)
    prefix = "…" if start else ""
    truncated_texts = []
    for text in (left, right):
        escaped_text = escape(text[start : start + max_length + 1])
        suffix = "…" if len(escaped_text) > max_length else ""
        truncated_texts.append(prefix + escaped_text[:max_length] + suffix)
    return truncated_texts
