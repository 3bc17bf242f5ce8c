"""Tests of JSON Pointers."""

import pytest

from pdfprobe.core.comparison.json_pointer import (
    MAX_LENGTH,
    MISSING,
    JsonPointer,
    is_in_subtree,
    parse_key_paths,
)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/a~1b", 1),
        ("/m~0n", 2),
        ("/~01", 3),
        ("/", 4),
        ("/0", 5),
        ("/list/1", None),
        ("/list/0/0", MISSING),
        ("/list/01", MISSING),
        ("/list/-", MISSING),
        ("/list/-1", MISSING),
        ("/list/2", MISSING),
        ("/list/١", MISSING),
        ("/list/" + "9" * 500, MISSING),
        ("/absent/deeper", MISSING),
    ],
)
def test_pointers_follow_rfc_6901(path, expected):
    document = {"a/b": 1, "m~n": 2, "~1": 3, "": 4, "0": 5, "list": ["text", None]}
    assert JsonPointer.from_string(path).get_value(document) is expected
    assert str(JsonPointer.from_string(path)) == path


def test_path_longer_than_max_length_is_rejected():
    assert JsonPointer.from_string("/" * MAX_LENGTH).keys
    with pytest.raises(ValueError, match=f"at most {MAX_LENGTH} characters, got {MAX_LENGTH + 1}"):
        JsonPointer.from_string("/" * (MAX_LENGTH + 1))


@pytest.mark.parametrize(
    ("keys", "root_paths", "expected"),
    [
        (("a",), ["/a"], True),
        (("a", "b"), ["/c", "/a"], True),
        (("a",), [""], True),
        (("a",), ["/a/b"], False),
        (("ab",), ["/a"], False),
        ((), [], False),
    ],
)
def test_is_in_subtree(keys, root_paths, expected):
    assert is_in_subtree(keys, parse_key_paths(root_paths)) is expected
