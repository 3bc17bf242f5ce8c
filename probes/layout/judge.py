"""The judge of the `layout` domain: which words are missing, extra, shifted or regrouped."""

import math
from collections.abc import Iterator, Sequence

import pdfprobe
from pdfprobe.probes.layout.matching import Word, match_pages
from pdfprobe.probes.layout.signature import KINDS

type WordDifference = tuple[Word | None, Word | None]
"""A word on the reference side and on the other side. None is for a side that lacks it."""

_MAX_REGIONS = 16
_MAX_QUOTED_LENGTH = 40


def judge(case: pdfprobe.Case) -> Iterator[pdfprobe.Judged]:
    return pdfprobe.judge_pages(case, compare_pages)


def compare_pages(
    left: pdfprobe.Page, right: pdfprobe.Page, case: pdfprobe.Case
) -> Iterator[pdfprobe.Difference]:
    """Yield each kind of difference between two pages once."""
    reference, other = _order_by_consensus(left, right, case)
    matching = match_pages(reference.content(), other.content(), case.settings)
    differences_by_kind: dict[str, Sequence[WordDifference]] = {
        "missing": [(word, None) for word in matching.only_first],
        "extra": [(None, word) for word in matching.only_second],
        "shifted": matching.shifted,
        "regrouped": matching.regrouped,
    }
    for kind, word_differences in differences_by_kind.items():
        if word_differences:
            yield _make_difference(kind, (reference.engine, other.engine), word_differences)


def _order_by_consensus(
    left: pdfprobe.Page, right: pdfprobe.Page, case: pdfprobe.Case
) -> list[pdfprobe.Page]:
    """Put first the page that is closer to all answers or, in a tie, that of the earlier engine."""
    all_contents = [
        pdfprobe.Page(answer, left.index).content()
        for answer in case.answers
        if left.index < len(answer.pages)
    ]

    def rank_page(page: pdfprobe.Page) -> tuple[int, int]:
        content = page.content()
        unmatched_count = sum(
            match_pages(content, other_content, case.settings).unmatched_count
            for other_content in all_contents
            if other_content != content
        )
        return unmatched_count, all_contents.index(content)

    return sorted((left, right), key=rank_page)


def _make_difference(
    kind: str, engines: tuple[str, str], word_differences: Sequence[WordDifference]
) -> pdfprobe.Difference:
    def format_line(words: WordDifference) -> str:
        return " ≠ ".join(map(_format_word, engines, words, strict=True))

    def iter_exhibits() -> Iterator[pdfprobe.Exhibit]:
        text = "".join(f"{format_line(words)}\n" for words in word_differences)
        yield pdfprobe.Exhibit("boxes", ".txt", text.encode())

    located_words = (first or second for first, second in word_differences[:_MAX_REGIONS])
    return pdfprobe.Difference(
        kind=kind,
        size=len(word_differences),
        detail=KINDS[kind],
        passes=kind == "regrouped",
        rounding=False,
        regions=tuple(_round_box_outward(word) for word in located_words if word),
        excerpt=format_line(word_differences[0]),
        evidence=iter_exhibits,
        changes=[
            "\n".join(sorted(word.text for word in words if word)) for words in word_differences
        ],
    )


def _format_word(engine: str, word: Word | None) -> str:
    if word is None:
        return f"{engine}: nothing"
    return f"{engine}: {word.text[:_MAX_QUOTED_LENGTH]!r} at {list(word.box)}"


def _round_box_outward(word: Word) -> tuple[int, int, int, int]:
    left, top, right, bottom = word.box
    return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)
