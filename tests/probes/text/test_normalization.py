"""Tests of Unicode normalization."""

import pytest

from pdfprobe.probes.text.normalization import are_equal_with_accents_combined, normalize_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufb03", "ffi"),
        ("e\u0301", "é"),
        ("a\u200bb", "ab"),
        ("\uff21", "A"),
        ("\u2ed8", "青"),
        ("²½①", "²½①"),
    ],
)
def test_normalize_text(text, expected):
    assert normalize_text(text) == expected


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("caf´e", "café", True),
        ("cafe´", "café", True),
        ("na¨ıve", "naïve", True),
        ("c´afe", "café", False),
        ("caf`e", "café", False),
        ("caf´e", "cafe", False),
    ],
)
def test_are_equal_with_accents_combined(left, right, expected):
    assert are_equal_with_accents_combined(left, right) is expected
