"""The layout judge, on constructed pages."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pdfprobe
from pdfprobe.core.plugins.case import Answer
from pdfprobe.probes.layout.judge import judge
from pdfprobe.probes.layout.signature import Settings

SEVEN, CRATES = ["Seven", 20, 20, 50, 32], ["crates", 54, 20, 84, 32]
LINE = [SEVEN, CRATES]
VERTICAL_SEVEN = ["Seven", 20, 20, 32, 80]


def judge_words(*pages, exact=False, **tolerances):
    """Return the findings for `pages`, which are the answers of the engines a, b and c."""
    answers = []
    for name, words in zip("abc", pages, strict=False):
        content = json.dumps(words)
        answers.append(Answer(name, name, "", ({"sha256": content},), content=[content.encode()]))
    case = pdfprobe.Case(tuple(answers), Settings(**tolerances), exact=exact)
    return [judged.finding for judged in judge(case)]


def count_by_kind(*pages, **tolerances):
    return {finding.kind: finding.size for finding in judge_words(*pages, **tolerances)}


def shift_word(word, right=0, down=0):
    text, x0, y0, x1, y1 = word
    return [text, x0 + right, y0 + down, x1 + right, y1 + down]


@pytest.mark.parametrize(
    ("words", "expected_counts"),
    [
        ([CRATES, SEVEN], {}),
        ([shift_word(SEVEN, right=2), shift_word(CRATES, down=3)], {}),
        ([["Seven", 20, 14, 50, 36], ["crates", 54, 23, 84, 30]], {}),
        ([*LINE, [" ", 0, 0, 5, 5]], {}),
        ([shift_word(SEVEN, right=2.1), CRATES], {"shifted": 1}),
        ([shift_word(SEVEN, down=4), shift_word(CRATES, down=-90)], {"shifted": 2}),
        ([SEVEN, ["crates", 54, 20, 120, 32]], {"shifted": 1}),
        ([["crates", *SEVEN[1:]], ["Seven", *CRATES[1:]]], {"shifted": 2}),
        ([SEVEN], {"missing": 1}),
        ([*LINE, CRATES], {"extra": 1}),
        ([SEVEN, ["crater", *CRATES[1:]]], {"missing": 1, "extra": 1}),
        ([["Sevencrates", 20, 20, 84, 32]], {"regrouped": 1}),
        ([["Sevencrates", 20, 50, 84, 62]], {"missing": 2, "extra": 1}),
    ],
)
def test_differences_are_classified(words, expected_counts):
    assert count_by_kind(LINE, words) == expected_counts
    for finding in judge_words(LINE, words):
        assert finding.passes == (finding.kind == "regrouped")


def test_line_height_of_vertical_text_is_not_a_shift():
    with_larger_line_height = ["Seven", 14, 20, 36, 80]
    assert count_by_kind([with_larger_line_height], [VERTICAL_SEVEN]) == {}
    shifted = shift_word(VERTICAL_SEVEN, down=4)
    assert count_by_kind([with_larger_line_height], [shifted]) == {"shifted": 1}


def test_short_word_takes_the_orientation_of_the_long_words():
    short_word = ["the", 90, 20, 108, 32]
    shifted = shift_word(short_word, right=4)
    assert count_by_kind([SEVEN, short_word], [SEVEN, shifted]) == {"shifted": 1}
    assert count_by_kind([VERTICAL_SEVEN, short_word], [VERTICAL_SEVEN, shifted]) == {}


def test_ligature_equals_its_letters():
    assert count_by_kind([["ﬁne", 0, 0, 20, 10]], [["fine", 0, 0, 20, 10]]) == {}


def test_missing_word_is_located_among_equal_words():
    column = [shift_word(SEVEN, down=15 * row) for row in range(5)]
    [finding] = judge_words(column, column[:2] + column[3:])
    assert (finding.kind, finding.regions) == ("missing", ((20, 50, 50, 62),))


@pytest.mark.parametrize(
    ("outlier_words", "expected_kind"),
    [([SEVEN], "missing"), ([*LINE, shift_word(SEVEN, down=40)], "extra")],
)
def test_missing_and_extra_are_relative_to_the_majority(outlier_words, expected_kind):
    [finding] = judge_words(outlier_words, LINE, [shift_word(SEVEN, right=1), CRATES])
    assert (finding.kind, finding.outliers) == (expected_kind, ("a",))


def test_tolerances_come_from_the_settings():
    assert count_by_kind(LINE, [shift_word(SEVEN, right=5), CRATES], tolerance=5) == {}
    shifted_down = [shift_word(SEVEN, down=3), CRATES]
    assert count_by_kind(LINE, shifted_down, line_tolerance=0) == {"shifted": 1}


def test_exact_comparison_fails_the_smallest_shift():
    [finding] = judge_words(LINE, [shift_word(SEVEN, right=0.01), CRATES], exact=True)
    assert (finding.passes, finding.suspect_rounding) == (False, True)


COORDINATES = st.integers(0, 40)
WORDS = st.builds(
    lambda text, x, y: [text, x, y, x + 5 * len(text), y + 10],
    st.text("ab", max_size=3),
    COORDINATES,
    COORDINATES,
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(WORDS, max_size=8), st.lists(WORDS, max_size=8))
def test_judge_is_symmetric_and_ignores_word_order(left, right):
    opposite_kinds = {"missing": "extra", "extra": "missing"}
    swapped_counts = count_by_kind(right, left)
    expected = {opposite_kinds.get(kind, kind): count for kind, count in swapped_counts.items()}
    assert count_by_kind(left, right) == expected
    assert count_by_kind(left, left[::-1]) == {}
