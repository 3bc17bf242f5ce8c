"""Findings for the changes that a save makes to the text and the pixels of pages."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import chain
from typing import NamedTuple

import msgspec

from pdfprobe.core.comparison.pages import Page, PageComparator, judge_page
from pdfprobe.core.plugins.case import (
    Answer,
    Case,
    Judged,
)
from pdfprobe.probes.renderer.signature import Settings as RendererSettings
from pdfprobe.probes.save.findings import apply_tolerance
from pdfprobe.probes.save.summary_changes import (
    SummaryChange,
    build_count_change,
)
from pdfprobe.probes.text.signature import Settings as TextSettings

KIND_BY_PAGED_DOMAIN = {"text": "text", "renderer": "pixels"}


class AnswerPair(NamedTuple):
    """A reference engine's answers, in a single domain, for the input and for the saved output."""

    input: Answer
    output: Answer


def find_page_count_change(answer_pairs: Iterable[AnswerPair]) -> SummaryChange | None:
    """Describe the first of `answer_pairs` whose page counts differ, or return None."""
    for answers in answer_pairs:
        input_count, output_count = len(answers.input.pages), len(answers.output.pages)
        if input_count != output_count:
            return build_count_change("pages", input_count, output_count)
    return None


def find_first_differing_page_number(answer_pairs: Iterable[AnswerPair]) -> int | None:
    """Return the lowest number of a page that differs or exists on only one side."""
    page_numbers = [
        index + 1
        for input_answer, output_answer in answer_pairs
        for index in range(max(len(input_answer.pages), len(output_answer.pages)))
        if input_answer.pages[index : index + 1] != output_answer.pages[index : index + 1]
    ]
    return min(page_numbers, default=None)


def iter_changed_pages(answers: AnswerPair, *, realign: bool) -> Iterator[tuple[Page, Page]]:
    """Yield the corresponding input and output pages whose records differ.

    With `realign`, pages are paired by a diff of their hashes instead of by index, so that a lost
    page does not make every later page appear changed.
    """
    input_answer = replace(answers.input, engine="input")
    output_answer = replace(answers.output, engine="output")
    index_pairs: list[tuple[int, int]] = []
    if realign:
        input_hashes = [record["sha256"] for record in input_answer.pages]
        output_hashes = [record["sha256"] for record in output_answer.pages]
        opcodes = SequenceMatcher(None, input_hashes, output_hashes).get_opcodes()
        for tag, input_start, input_stop, output_start, output_stop in opcodes:
            if tag == "replace":
                index_pairs += zip(
                    range(input_start, input_stop), range(output_start, output_stop), strict=False
                )
    else:
        index_pairs = [(index, index) for index in range(len(input_answer.pages))]
    for input_index, output_index in index_pairs:
        if input_answer.pages[input_index] != output_answer.pages[output_index]:
            yield Page(input_answer, input_index), Page(output_answer, output_index)


def judge_changed_page(
    case: Case, engine: str, domain: str, input_page: Page, output_page: Page
) -> Judged:
    """Build the finding for a changed page.

    Any change is a finding. The judge of `domain` only classifies and locates it.
    """
    kind = KIND_BY_PAGED_DOMAIN[domain]
    settings, comparator = _load_page_comparator(domain)
    exact_case = Case(
        answers=(input_page.answer, output_page.answer),
        settings=settings,
        options=case.options,
        exact=True,
    )
    results = list(judge_page(exact_case, (input_page, output_page), comparator))
    most_severe = max(
        results, key=lambda judged: (not judged.finding.suspect_rounding, judged.finding.size)
    )
    finding = msgspec.structs.replace(
        most_severe.finding,
        kind=kind,
        engines=(engine,),
        page=input_page.index + 1,
        detail=f"after saving: {most_severe.finding.detail}",
        pairs=(),
        change_sets=tuple(chain.from_iterable(judged.finding.change_sets for judged in results)),
    )
    is_invisible = domain == "renderer" and finding.suspect_rounding
    return Judged(apply_tolerance(case, finding, is_invisible=is_invisible), most_severe.evidence)


def _load_page_comparator(domain: str) -> tuple[object, PageComparator]:
    """Return the default settings and the page comparator of `domain`, `text` or `renderer`."""
    # Imported lazily: nearly every round trip has equal pages, and needs neither judge.
    if domain == "text":
        from pdfprobe.probes.text.page_comparison import compare_pages as compare_text_pages

        return TextSettings(), compare_text_pages

    from pdfprobe.probes.renderer.judge import compare_pages as compare_rendered_pages

    return RendererSettings(), compare_rendered_pages
