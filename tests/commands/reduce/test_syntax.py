"""The PDF syntax parser of `reduce`."""

import pytest

from pdfprobe.commands.reduce.syntax import (
    decode_name,
    decode_string,
    parse_object,
    serialize_object,
    split_operations,
)


def test_operators_in_strings_comments_and_images_are_ignored():
    source = b"(a \\) (Q) Q) Tj % Q\n BI /W 1 /IM true ID \x00 EI \xff Q\n EI Q /Q <</Q true>> DP"
    operators = [operation.operator for operation in split_operations(source)]
    assert operators == [b"Tj", b"ID", b"Q", b"DP"]


def test_trailing_operands_have_an_empty_operator():
    assert split_operations(b"q 1 2") == [(b"q", b"q"), (b"", b" 1 2")]


def test_object_round_trip_preserves_the_source():
    source = b"<</A#20b [1 0 R 1.50 -.5 (x\\)) <0a>] /C <</D null>>>>"
    assert serialize_object(parse_object(source)) == source


@pytest.mark.parametrize(
    ("token", "expected"),
    [(b"(a\\n\\051)", b"a\n)"), (b"<41 4>", b"A@"), (b"<<", None), (b"/Name", None)],
)
def test_decode_string(token, expected):
    assert decode_string(token) == expected


@pytest.mark.parametrize(("name", "expected"), [(b"/A#20b", b"/A b"), (b"/A#2", b"/A#2")])
def test_decode_name(name, expected):
    assert decode_name(name) == expected
