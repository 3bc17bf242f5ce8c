"""Word recall, word precision and reading order of each answer, counted page by page."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from pdfprobe.core.comparison.consensus import count_matches, list_scored_answers
from pdfprobe.core.model.scores import ScoreCounts, ScoreName
from pdfprobe.core.plugins.case import Answer, Case
from pdfprobe.probes.text.tokens import tokenize_text

_SCORE_NAMES: tuple[ScoreName, ...] = ("recall", "precision", "order")
# U+FFFE and U+0002 are PDFium's markers for a hyphen at the end of a line.
_HYPHEN_IN_WORD = re.compile(
    r"[-\xad\u2010\ufffe\x02](?<=[^\W\d].)(?:[ \t]*+\n\s*+)?(?=[^\W\d])",
)
_BLOCK_LENGTH = 1 << 13
"""The words whose bit masks are held at once. It bounds the memory that a huge page needs."""


class _PageWords(NamedTuple):
    words: list[str]
    counts: Counter[str]


def score(case: Case) -> dict[str, ScoreCounts]:
    """Return the score counts of each engine, summed over all pages."""
    scored_answers = list_scored_answers(case)
    totals = {answer.engine: dict.fromkeys(_SCORE_NAMES, (0, 0)) for answer, _ in scored_answers}
    for page_index in range(max(len(answer.pages) for answer in case.answers)):
        for engine, page_counts in _score_page(case, scored_answers, page_index).items():
            for name, (numerator, denominator) in page_counts.items():
                total_numerator, total_denominator = totals[engine][name]
                totals[engine][name] = total_numerator + numerator, total_denominator + denominator
    return totals


def split_words(text: str) -> list[str]:
    """Return the normalized words and numbers of `text`, without punctuation or hyphenation."""
    tokens = tokenize_text(_HYPHEN_IN_WORD.sub("", text)).words
    return [token for token in tokens if len(token) > 1 or token.isalnum()]


def measure_common_subsequence(left: Sequence[str], right: Sequence[str]) -> int:
    """Return the length of the longest common subsequence, computed with bit vectors."""
    length = 0
    carries = [0] * len(right)
    for start in range(0, len(left), _BLOCK_LENGTH):
        block = left[start : start + _BLOCK_LENGTH]
        mask_by_word: dict[str, int] = {}
        for index, word in enumerate(block):
            mask_by_word[word] = mask_by_word.get(word, 0) | 1 << index
        width = len(block)
        row = full_mask = (1 << width) - 1
        for index, word in enumerate(right):
            matches = row & mask_by_word.get(word, 0)
            total = row + matches + carries[index]
            carries[index] = total >> width
            row = (total | row - matches) & full_mask
        length += width - row.bit_count()
    return length


def _score_page(
    case: Case, scored_answers: Sequence[tuple[Answer, list[Answer]]], page_index: int
) -> dict[str, ScoreCounts]:
    pages = {answer.engine: _read_page(answer, page_index) for answer in case.answers}

    @cache
    def count_order(left_engine: str, right_engine: str) -> tuple[int, int]:
        left, right = pages[left_engine], pages[right_engine]
        if left.words == right.words:
            return len(left.words), len(left.words)
        shared_count = (left.counts & right.counts).total()
        return measure_common_subsequence(left.words, right.words), shared_count

    counts: dict[str, ScoreCounts] = {}
    for answer, references in scored_answers:
        reference_counts = [pages[reference.engine].counts for reference in references]
        recall, precision = count_matches(pages[answer.engine].counts, reference_counts)
        orders = [count_order(*sorted([answer.engine, other.engine])) for other in references]
        counts[answer.engine] = {
            "recall": recall,
            "precision": precision,
            "order": _select_median_ratio(orders),
        }
    return counts


def _read_page(answer: Answer, page_index: int) -> _PageWords:
    assert answer.content is not None
    content = answer.content[page_index] if page_index < len(answer.pages) else b""
    words = split_words(content.decode("utf-8", "surrogatepass"))
    return _PageWords(words, Counter(words))


def _select_median_ratio(ratios: Sequence[tuple[int, int]]) -> tuple[int, int]:
    """Return the upper median of the defined `ratios`, which half of the references reach."""
    defined_ratios = [ratio for ratio in ratios if ratio[1]]
    defined_ratios.sort(key=lambda ratio: (ratio[0] / ratio[1], ratio[1]))
    return defined_ratios[len(defined_ratios) // 2] if defined_ratios else (0, 0)
