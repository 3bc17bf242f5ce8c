import os
import sys

import pytest

from pdfprobe import UsageError
from pdfprobe.corpus.discovery import find_documents
from support import write_file


def find_names(*inputs):
    return sorted(source.name for source in find_documents(inputs))


@pytest.fixture(autouse=True)
def create_input_files(working_directory):
    for name in (
        "first/a.pdf",
        "first/nested/B.PDF",
        "first/notes.txt",
        "second/a.pdf",
        "second/é ü.pdf",
    ):
        write_file(name, b"%PDF")


def test_names_are_relative_to_the_argument():
    assert find_names("first") == ["a.pdf", "nested/B.PDF"]
    assert find_names("first/nested/B.PDF") == ["B.PDF"]


def test_names_are_unique_in_any_argument_order():
    expected = ["first/a.pdf", "nested/B.PDF", "second/a.pdf", "é ü.pdf"]
    assert find_names("first", "second") == find_names("second", "first") == expected


def test_a_file_that_is_given_twice_is_one_document():
    assert find_names("first", "first/a.pdf", "./first/") == ["a.pdf", "nested/B.PDF"]


def test_a_list_file_may_have_a_bom_crlf_comments_and_quotes():
    write_file(
        "list.txt",
        '\ufeff# Comment\r\n\r\n first/a.pdf \r\n"second/é ü.pdf"\r\nfirst/nested'.encode(),
    )
    assert find_names("@list.txt") == ["first/a.pdf", "first/nested/B.PDF", "second/é ü.pdf"]


def test_a_missing_list_entry_is_reported_with_its_line_number():
    write_file("list.txt", "first/a.pdf\nmissing.pdf")
    with pytest.raises(UsageError, match=r"list\.txt, line 2: missing\.pdf: no such file"):
        find_names("@list.txt")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems reject such names")
def test_a_name_that_is_not_utf8_is_escaped_and_still_unique():
    write_file(os.fsdecode(b"encoded/caf\xe9.pdf"), b"%PDF")
    write_file("encoded/caf\\xe9.pdf", b"%PDF")
    names = find_names("encoded")
    assert len(set(names)) == 2
    assert all("caf\\xe9.pdf" in name for name in names)
