"""Compares the texts of two pages.

A pair of pages goes through these stages:

1. `tokens` normalizes and tokenizes each page.
2. `matching` aligns the tokens, and `unmatched_tokens` collects the remainder.
3. `order_changes` and `formatting_changes` find the differences in the matched text.
4. `token_rematching`, then `classification`, account for the remainder.
5. If a side has more text, `invisible_text` removes what the page does not show, and the stages
   above are repeated.
6. `interleaving` and `vertical_text` find spliced columns.
7. `word_diff` formats the excerpt and the evidence for each kind.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from pdfprobe.core.comparison.pages import Page
from pdfprobe.core.comparison.reference_pages import ReferencePages
from pdfprobe.core.model.scores import EXPECTED_LIBRARY
from pdfprobe.core.plugins.case import Case, Difference
from pdfprobe.probes.text import classification, formatting_changes, token_rematching
from pdfprobe.probes.text.alignment import Alignment
from pdfprobe.probes.text.change import LEFT, RIGHT, Change, Splice
from pdfprobe.probes.text.directions import (
    select_matching_changes,
)
from pdfprobe.probes.text.interleaving import find_spliced_lines, find_spliced_paragraphs
from pdfprobe.probes.text.invisible_text import has_one_sided_text, remove_invisible_text
from pdfprobe.probes.text.matching import align_tokens
from pdfprobe.probes.text.order_changes import find_order_changes
from pdfprobe.probes.text.page_context import PageContext
from pdfprobe.probes.text.signature import KINDS, Settings
from pdfprobe.probes.text.tokens import Tokens, TokensPair, tokenize_text, tokenize_verbatim
from pdfprobe.probes.text.unmatched_tokens import UnmatchedTokens
from pdfprobe.probes.text.vertical_text import find_transposed_text
from pdfprobe.probes.text.word_diff import WordDiff

# Nearly every page has changes of these kinds, so they are reported only if they fail.
_SUPPRESSED_KINDS = frozenset({"white_space", "hyphenation", "spelling"})
_TOLERATED_KINDS = _SUPPRESSED_KINDS | {"line_order", "line_breaks"}
_SIZE_INDEPENDENT_KINDS = ("no_text", "exchanged")
"""The kinds to which `Settings.max_characters` does not apply."""


class _ChangeGroup(NamedTuple):
    """The changes of a single kind, with the tokenization to which their spans refer."""

    sides: TokensPair
    changes: list[Change]

    def swap_sides(self) -> _ChangeGroup:
        left, right = self.sides
        return _ChangeGroup((right, left), [change.swap_sides() for change in self.changes])


def compare_pages(
    left: Page, right: Page, case: Case, context: PageContext | None = None
) -> Iterator[Difference]:
    """Yield a difference for each kind of change between the texts of two pages."""
    for kind, word_diff in find_word_diffs(left, right, case, context).items():
        size = sum(change.size for change in word_diff.changes)
        yield Difference(
            kind=kind,
            size=size,
            detail=KINDS[kind],
            passes=is_tolerated(kind, size, case.settings),
            rounding=kind != "line_order",
            excerpt=word_diff.format_excerpt(),
            evidence=word_diff.build_exhibits,
            gist=word_diff.compute_gist(),
            format_excerpt=word_diff.format_excerpt,
            changes=word_diff.list_change_texts(),
        )


def find_word_diffs(
    left: Page, right: Page, case: Case, context: PageContext | None = None
) -> dict[str, WordDiff]:
    """Return the changes of each kind. `reduce --match` restricts them to those of its text."""
    context = context or PageContext(ReferencePages(Case(answers=())), left.index)
    left_content, right_content = left.content(), right.content()
    # Matching is greedy. Sorting the two contents makes the result independent of their order.
    is_swapped = left_content > right_content
    if is_swapped:
        left_content, right_content = right_content, left_content
    libraries = [page.answer.library for page in ((right, left) if is_swapped else (left, right))]
    expected_side = libraries.index(EXPECTED_LIBRARY) if EXPECTED_LIBRARY in libraries else None
    groups = _group_changes_by_kind(left_content, right_content, case, context, expected_side)
    word_diffs = {}
    for kind, group in sorted(groups.items()):
        sides, changes = group.swap_sides() if is_swapped else group
        word_diff = WordDiff(kind, (left.engine, right.engine), sides, changes, context.marker)
        if text := case.context.get("match"):
            word_diff = select_matching_changes(word_diff, text)
        if word_diff.changes:
            word_diffs[kind] = word_diff
    return word_diffs


def is_tolerated(kind: str, size: int, settings: Settings) -> bool:
    """Return whether a difference passes before the `allow` and `fail` rules are applied."""
    if kind in _TOLERATED_KINDS:
        return True
    return size <= settings.max_characters and kind not in _SIZE_INDEPENDENT_KINDS


def _decode_content(content: bytes) -> str:
    return content.decode("utf-8", "surrogatepass")


@lru_cache(maxsize=8)
def tokenize_content(content: bytes) -> Tokens:
    return tokenize_text(_decode_content(content))


def _group_changes_by_kind(
    left_content: bytes,
    right_content: bytes,
    case: Case,
    context: PageContext,
    expected_side: int | None,
) -> dict[str, _ChangeGroup]:
    """Return the changes between two pages. Suppressed kinds are included only if they fail."""
    alignment = align_tokens(tokenize_content(left_content), tokenize_content(right_content))
    groups: dict[str, _ChangeGroup] = defaultdict(lambda: _ChangeGroup(alignment.sides, []))
    contents = left_content, right_content
    find_changes = partial(
        _find_changes, context=context, report_all_line_breaks="line_breaks" in case.fail
    )
    changes = find_changes(alignment)
    if has_one_sided_text(changes):
        visible_sides, removals = remove_invisible_text(alignment, context.load_runs())
        if removals:
            groups["invisible_text"] = _ChangeGroup(alignment.sides, removals)
            for change in removals:
                context.record_fault("invisible_text", contents[LEFT if change.left else RIGHT])
            alignment = align_tokens(*visible_sides)
            changes = find_changes(alignment)
    if splice := _find_splice(alignment, changes, context, expected_side):
        changes += splice.changes
        if splice.side is not None:
            context.record_fault("interleaved", contents[splice.side])
    unsuppressed_kinds = _SUPPRESSED_KINDS if case.exact else _SUPPRESSED_KINDS & case.fail
    if unsuppressed_kinds:
        changes += formatting_changes.find_white_space_changes(alignment)
    for change in changes:
        groups[change.kind].changes.append(change)
    if unsuppressed_kinds:
        group = _find_verbatim_changes(left_content, right_content, detected_kinds=set(groups))
        if group.changes:
            groups[group.changes[0].kind] = group
    omitted_kinds = _SUPPRESSED_KINDS - unsuppressed_kinds
    return {kind: group for kind, group in groups.items() if kind not in omitted_kinds}


def _find_splice(
    alignment: Alignment, changes: list[Change], context: PageContext, expected_side: int | None
) -> Splice | None:
    if all(change.kind in _SUPPRESSED_KINDS | {"line_breaks"} for change in changes):
        return None
    positions = [context.get_positions(tokens) for tokens in alignment.sides]
    splice = find_transposed_text(alignment.sides, positions) or find_spliced_lines(
        alignment, positions
    )
    if splice or expected_side is None:
        return splice
    return find_spliced_paragraphs(alignment, positions, expected_side)


def _find_changes(
    alignment: Alignment, *, context: PageContext, report_all_line_breaks: bool
) -> list[Change]:
    """Return the changes between the normalized tokens of two aligned pages."""
    left, right = alignment.sides
    if bool(left.words) != bool(right.words):
        size = classification.measure_text_length(left.words or right.words)
        return [Change("no_text", size, range(len(left.words)), range(len(right.words)))]

    unmatched = UnmatchedTokens(alignment)
    changes = alignment.changes + find_order_changes(unmatched, context.get_positions(left))
    changes += formatting_changes.find_decimal_point_changes(alignment)
    # Reordered lines nearly always have different line breaks too, which adds no information.
    if report_all_line_breaks or all(change.kind != "line_order" for change in changes):
        changes += formatting_changes.find_line_break_changes(alignment)
    if not any(unmatched.excess_indices):
        return changes

    if page_change := classification.classify_unrelated_pages(unmatched):
        return [page_change, *(change for change in changes if change.kind == "exchanged")]
    changes += token_rematching.rematch_hyphenated_words(unmatched)
    changes += token_rematching.rematch_doubled_words(unmatched)
    changes += token_rematching.rematch_anagrams(unmatched)
    changes += token_rematching.rematch_concatenated_words(unmatched)
    changes += classification.classify_pending_tokens(unmatched)
    return classification.reclassify_scrambled_changes(changes)


def _find_verbatim_changes(
    left_content: bytes, right_content: bytes, *, detected_kinds: set[str]
) -> _ChangeGroup:
    """Return the changes that normalization hides. `detected_kinds` are those of all others."""
    sides = (
        tokenize_verbatim(_decode_content(left_content)),
        tokenize_verbatim(_decode_content(right_content)),
    )
    changes = list(formatting_changes.find_spelling_changes(sides))
    if not detected_kinds and not changes:
        changes = [formatting_changes.find_first_verbatim_change(sides)]
    elif not detected_kinds <= _TOLERATED_KINDS:
        # A one-sided spelling change belongs to a lost word, which is already reported.
        changes = [change for change in changes if all(change.spans)]
    return _ChangeGroup(sides, changes)
