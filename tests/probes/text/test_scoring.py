"""The scores of the `text` domain, and the pagination of expected text."""

import random

import pytest

from pdfprobe.core.model.scores import EXPECTED_LIBRARY
from pdfprobe.core.plugins.case import Answer, Case
from pdfprobe.probes.text import scoring
from pdfprobe.probes.text.pagination import split_into_pages


def score_texts(*sides):
    """Score one page for each (engine, library, text)."""
    answers = [
        Answer(engine, library, "", ({},), content=[text.encode()])
        for engine, library, text in sides
    ]
    return scoring.score(Case(tuple(answers)))


@pytest.mark.parametrize(
    ("text", "recall", "precision", "order"),
    [
        ("north of-\nfice, south ﬁeld", (4, 4), (4, 4), (4, 4)),
        ("north office", (2, 4), (2, 2), (2, 2)),
        ("north office south field extra", (4, 4), (4, 5), (4, 4)),
        ("south field north office", (4, 4), (4, 4), (2, 4)),
        ("", (0, 4), (0, 0), (0, 0)),
    ],
)
def test_each_fault_lowers_only_its_own_score(text, recall, precision, order):
    counts = score_texts(
        ("expected", EXPECTED_LIBRARY, "north office south field"), ("a", "a", text)
    )
    assert counts == {"a": {"recall": recall, "precision": precision, "order": order}}


def test_variants_of_a_library_neither_confirm_each_other_nor_outvote_others():
    variants = [(f"a{number}", "a", "one two junk") for number in range(3)]
    counts = score_texts(*variants, *((name, name, "one two six") for name in "bcd"))
    assert counts["a0"] == {"recall": (2, 3), "precision": (2, 3), "order": (2, 2)}
    assert counts["b"] == {"recall": (3, 3), "precision": (3, 3), "order": (3, 3)}


def test_common_subsequence_equals_the_textbook_algorithm(monkeypatch):
    monkeypatch.setattr(scoring, "_BLOCK_LENGTH", 7)
    generator = random.Random(1)
    for _ in range(200):
        left, right = (generator.choices("abcd", k=generator.randrange(30)) for _ in range(2))
        row = [0] * (len(right) + 1)
        for left_word in left:
            previous_row, row = row, [0]
            for index, right_word in enumerate(right):
                diagonal = previous_row[index] + (left_word == right_word)
                row.append(max(diagonal, previous_row[index + 1], row[-1]))
        assert scoring.measure_common_subsequence(left, right) == row[-1]


@pytest.mark.parametrize(
    "engine_pages",
    [
        ["Head\none two\nthree four", "Head\nfive six", "Head\nseven eight"],
        ["three four\none two\nHead", "five six\nHead", "seven eight\nHead"],
        ["Head\none two\nthree", "Head\nfive six", "Head\nseven"],
        ["Head\none two\nthree four", "", "Head\nseven eight"],
    ],
    ids=["equal", "reordered", "lost_words", "lost_page"],
)
def test_text_without_form_feeds_is_split_at_its_page_breaks(engine_pages):
    pages = ["Head\none two\nthree four\n", "Head\nfive six\n", "Head\nseven eight\n"]
    assert split_into_pages("".join(pages), engine_pages, is_truncated=False) == pages
