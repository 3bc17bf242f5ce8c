"""Divides expected text that has no form feeds into the pages that the engines found."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise

from pdfprobe.core.plugins.case import Answer, Case, ReferenceRequest

# A run of word characters, or one character of punctuation or of a script without spaces.
_TOKEN = re.compile(r"[^\W\u0e00-\u109f\u1780-\u17ff\u3005-\u9fff]+|\S")
_MAX_LOST_TOKENS = 5000
"""How far past the length of two pages a page break is searched for, if the engine lost text."""

type _Feature = str | tuple[str, str]
"""A token, or two adjacent tokens."""


def align_expected(case: Case) -> list[str]:
    """Return the pages of the first answer, which is the expected one, for the other answers."""
    expected_pages, *engine_pages = map(_read_pages, case.answers)
    expected_counts = Counter(_split_tokens("\n".join(expected_pages)))

    def count_differing_tokens(pages: Sequence[str]) -> int:
        counts = Counter(_split_tokens("\n".join(pages)))
        counts.subtract(expected_counts)
        return sum(map(abs, counts.values()))

    closest_pages = min(engine_pages, key=count_differing_tokens)
    if len(expected_pages) > 1:
        # A final form feed may end the last page, or precede a blank one.
        has_blank_page = len(closest_pages) == len(expected_pages) + 1
        return [*expected_pages, ""] if has_blank_page else expected_pages
    is_truncated = len(closest_pages) == case.options.max_pages and _may_have_more_pages(case)
    if is_truncated and (reference_pages := _read_second_library(case)):
        closest_pages = min(closest_pages, reference_pages, key=count_differing_tokens)
    return split_into_pages(expected_pages[0], closest_pages, is_truncated=is_truncated)


def split_into_pages(text: str, engine_pages: Sequence[str], *, is_truncated: bool) -> list[str]:
    """Split `text` so that each part shares the most tokens with its page of `engine_pages`.

    If `is_truncated`, the document may have more pages, and their text is dropped.
    """
    matches = list(_TOKEN.finditer(text))
    tokens = _split_tokens(text)
    offsets = [*(match.start() for match in matches), len(text)]
    gaps = (text[left.end() : right.start()] for left, right in pairwise(matches))
    starts_line = [True, *("\n" in gap for gap in gaps), True]
    page_tokens = list(map(_split_tokens, engine_pages))
    lost_count = min(max(0, len(tokens) - sum(map(len, page_tokens))), _MAX_LOST_TOKENS)

    boundaries = [0]
    for page_index, current_tokens in enumerate(page_tokens):
        start = boundaries[-1]
        if page_index == len(page_tokens) - 1 and not is_truncated:
            boundaries.append(len(tokens))
            break
        later_pages = (page_tokens[index] for index in range(page_index + 1, len(page_tokens)))
        next_tokens = next(filter(None, later_pages), [])
        window = tokens[start : start + len(current_tokens) + len(next_tokens) + lost_count]
        before = _count_prefix_matches(window, current_tokens)
        after = _count_prefix_matches(window[::-1], next_tokens[::-1])[::-1]
        # Text that matches neither page goes to a page on which the engine found nothing.
        direction = 1 if not current_tokens and (next_tokens or not is_truncated) else -1
        ranks = [
            (before[length] + after[length], starts_line[start + length], direction * length)
            for length in range(len(window) + 1)
        ]
        boundaries.append(start + ranks.index(max(ranks)))
    page_offsets = [0, *(offsets[boundary] for boundary in boundaries[1:])]
    return [text[start:stop] for start, stop in pairwise(page_offsets)]


def _may_have_more_pages(case: Case) -> bool:
    """Return False if a reference engine counts at most `max_pages` pages in the document."""
    assert case.options.max_pages
    answer = _get_reference_answer(case, ReferenceRequest("parser"))
    page_count = (answer.summary or {}).get("pages") if answer else None
    return not isinstance(page_count, int) or page_count > case.options.max_pages


def _read_second_library(case: Case) -> list[str] | None:
    """Return a reference engine's pages, if the answers come from only one library.

    Text that this library loses at the end of the last page would seem to be on the next page.
    """
    _, *answers = case.answers
    if len({answer.library for answer in answers}) > 1:
        return None
    request = ReferenceRequest("text", excluded_engine=answers[0].library)
    answer = _get_reference_answer(case, request)
    return _read_pages(answer) if answer and answer.content else None


def _get_reference_answer(case: Case, request: ReferenceRequest) -> Answer | None:
    """Return the answer to `request`. In the judge's first call, only make the request."""
    if not case.references:
        case.request_reference(request)
    return next((item.input for item in case.references if item.request == request), None)


def _read_pages(answer: Answer) -> list[str]:
    content = answer.content
    assert content is not None
    return [content[index].decode("utf-8", "surrogatepass") for index in range(len(content))]


def _split_tokens(text: str) -> list[str]:
    return [unicodedata.normalize("NFKC", token) for token in _TOKEN.findall(text)]


def _count_prefix_matches(tokens: Sequence[str], page_tokens: Sequence[str]) -> list[int]:
    """Return the number of features that each prefix of `tokens` shares with `page_tokens`."""
    remaining: Counter[_Feature] = Counter(chain(page_tokens, pairwise(page_tokens)))

    def consume_features(features: Iterable[_Feature]) -> int:
        available = [feature for feature in features if remaining[feature] > 0]
        remaining.subtract(available)
        return len(available)

    gains = (consume_features([pair[1], pair]) for pair in pairwise(["", *tokens]))
    return list(accumulate(gains, initial=0))
