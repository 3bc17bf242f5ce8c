"""Tests of tokenization."""

import pytest

from pdfprobe.probes.text.tokens import tokenize_text, tokenize_verbatim


@pytest.mark.parametrize(
    ("text", "expected_words"),
    [
        (" \n", []),
        ("seven crates, shipped", ["seven", "crates", ",", "shipped"]),
        ("1,633.7 -5 10-5", ["1,633.7", "-5", "10", "-", "5"]),
        ("教育 a", ["教", "育", "a"]),
        ("\ufb01rst cafe\u0301", ["first", "café"]),
        ("s(cid:72)ven", ["s(cid:72)ven"]),
        ("ship\xadment", ["ship", "-", "ment"]),
        ("ship\x02ment", ["ship", "-", "ment"]),
        ("ship\x02ment\x01", ["ship\x02ment\x01"]),
    ],
)
def test_tokenize_text(text, expected_words):
    assert tokenize_text(text).words == expected_words


def test_tokenize_verbatim_preserves_every_code_point():
    tokens = tokenize_verbatim(" \ufb01rst,\tnext")
    assert (tokens.words, tokens.gaps) == (["\ufb01rst,", "next"], [" ", "\t", ""])


def test_lines_are_indexed_by_span_and_by_token():
    tokens = tokenize_text("\na b\fc\n")
    assert tokens.line_by_span == {range(2): ("a", "b"), range(2, 3): ("c",)}
    assert tokens.line_numbers == [0, 0, 1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("re-\nsign", True), ("re\xadsign", True), ("re-sign", False), ("10-\n20", False)],
)
def test_is_line_break_hyphen(text, expected):
    assert tokenize_text(text).is_line_break_hyphen(1) is expected
