import pytest

from pdfprobe.corpus.generate.objects import (
    Indirect,
    Stream,
    encode_text_string,
    list_reachable_objects,
    serialize_value,
)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (None, "null"),
        (True, "true"),
        (100, "100"),
        (1 / 3, "0.3333"),
        (-1e-9, "0"),
        ("A b#", "/A#20b#23"),
        (b"text", "(text)"),
        (b"(", "<28>"),
        ({"Kids": [1, "Name"]}, "<< /Kids [1 /Name] >>"),
    ],
)
def test_values_are_serialized_in_pdf_syntax(value, expected):
    assert serialize_value(value, object_numbers={}, encrypt_string=bytes) == expected


@pytest.mark.parametrize(("text", "expected"), [("a", b"a"), ("é", b"\xfe\xff\x00\xe9")])
def test_only_non_ascii_text_is_encoded_as_utf16(text, expected):
    assert encode_text_string(text) == expected


def test_reachable_objects_are_listed_once_in_breadth_first_order():
    parent, sibling = Indirect(), Indirect()
    child = Stream(b"", {"Parent": parent})
    parent.value = [child, child]
    assert list_reachable_objects([parent, sibling]) == [parent, sibling, child]
