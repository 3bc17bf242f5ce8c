"""Masking of text by pattern and by region."""

import pytest

from pdfprobe.probes.pairing.text_masking import (
    MaskedText,
    Segment,
    is_within_regions,
    mask_string,
    mask_text,
)

DUE_BOX, DAY_BOX, MONTH_BOX = (0, 0, 20, 10), (25, 0, 35, 10), (40, 0, 60, 10)
WORDS = [("Due", DUE_BOX), ("12", DAY_BOX), ("May", MONTH_BOX)]


@pytest.mark.parametrize(
    ("text", "patterns", "expected"),
    [
        ("a1b22", [], "a1b22"),
        ("a1b22", [r"\d+"], "a[masked]b[masked]"),
        ("abcd", ["abc", "bcd"], "[masked]"),
        ("abcd", ["ab", "cd"], "[masked][masked]"),
        ("ab\nab", ["^a"], "[masked]b\n[masked]b"),
        ("ab", ["(?=b)"], "ab"),
    ],
)
def test_pattern_matches_are_replaced(text, patterns, expected):
    assert mask_string(text, patterns) == expected


def test_match_across_words_is_a_single_segment_with_their_boxes():
    masked = mask_text("Invoice\nDue 12 May", WORDS, regions=[], patterns=[r"\d+ May"])
    line = [
        Segment("Due", (DUE_BOX,), is_masked=False),
        Segment("[masked]", (DAY_BOX, MONTH_BOX), is_masked=True),
    ]
    assert masked == MaskedText("Invoice\nDue [masked]", [line])


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Due  12  May", "Due May\n"), ("Due 12 12 May", "Due 12 12 May\n")],
    ids=["located", "ambiguous"],
)
def test_region_removes_only_words_with_a_known_box(text, expected):
    assert mask_text(text, WORDS, regions=[DAY_BOX], patterns=[]).text == expected


@pytest.mark.parametrize(("region", "expected"), [((3, 3, 17, 7), True), ((0, 4, 20, 10), False)])
def test_region_need_not_contain_a_words_padding(region, expected):
    assert is_within_regions(DUE_BOX, [region]) == expected
