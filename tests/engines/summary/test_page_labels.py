import pytest

from pdfprobe.engines.summary.page_labels import LabelRange, format_labels


@pytest.mark.parametrize(
    ("style", "start", "expected"),
    [
        ("D", 7, "7"),
        ("R", 1994, "MCMXCIV"),
        ("r", 4, "iv"),
        ("r", 0, ""),
        ("A", 26, "Z"),
        ("a", 28, "bb"),
        (None, 1, ""),
    ],
)
def test_each_style_formats_its_number(style, start, expected):
    assert list(format_labels({0: LabelRange(style, "", start)}, page_count=1)) == [expected]


def test_pages_before_the_first_range_are_decimal():
    assert list(format_labels({2: LabelRange("a", "x-", 1)}, page_count=3)) == ["1", "2", "x-a"]


def test_a_very_large_number_falls_back_to_decimal():
    assert list(format_labels({0: LabelRange("R", "", 10**12)}, page_count=1)) == ["1000000000000"]
