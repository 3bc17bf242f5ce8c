"""Helpers for a domain's `score`: the references of an answer, and counts against them."""

from collections import Counter
from collections.abc import Hashable, Sequence

from pdfprobe.core.model.scores import EXPECTED_LIBRARY
from pdfprobe.core.plugins.case import Answer, Case


def list_scored_answers(case: Case) -> list[tuple[Answer, list[Answer]]]:
    """Return each engine's answer with its references.

    These are the expected answer, or else the first answer of each other library.
    """
    answer_by_library: dict[str, Answer] = {}
    for answer in case.answers:
        answer_by_library.setdefault(answer.library, answer)
    if expected := answer_by_library.get(EXPECTED_LIBRARY):
        return [(answer, [expected]) for answer in case.answers if answer is not expected]
    return [
        (answer, [other for other in answer_by_library.values() if other.library != answer.library])
        for answer in case.answers
    ]


def count_matches[T: Hashable](
    items: Counter[T], references: Sequence[Counter[T]]
) -> tuple[tuple[int, int], tuple[int, int]]:
    """Return the counts of recall and of precision for `items`.

    Recall requires what more than half of `references` have. Precision allows what half have.
    """
    if all(items == reference for reference in references):
        return (items.total(), items.total()), (items.total(), items.total())
    lower_index, upper_index = (len(references) - 1) // 2, len(references) // 2
    keys = list(set(items).union(*references))
    columns = [[reference.get(key, 0) for key in keys] for reference in references]
    sorted_rows = list(map(sorted, zip(*columns, strict=True)))
    own_counts = [items.get(key, 0) for key in keys]
    required_counts = [row[lower_index] for row in sorted_rows]
    allowed_counts = [row[upper_index] for row in sorted_rows]
    return (
        (sum(map(min, own_counts, required_counts, strict=True)), sum(required_counts)),
        (sum(map(min, own_counts, allowed_counts, strict=True)), items.total()),
    )
