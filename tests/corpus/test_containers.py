import zipfile

import pytest

from pdfprobe import UsageError
from pdfprobe.corpus.containers import find_zip_member, iter_zip_members
from support import write_file

READ_LIMIT = 100


@pytest.fixture
def zip_path(tmp_path):
    path = tmp_path / "corpus.zip"
    with zipfile.ZipFile(path, "w") as zip_file:
        for name in "a.pdf", "../a.pdf", "nested/B.PDF", "__MACOSX/._a.pdf", "notes.txt":
            zip_file.writestr(name, name)
        zip_file.writestr("bzip2.pdf", "data", compress_type=zipfile.ZIP_BZIP2)
    return str(path)


def test_member_names_are_normalized_and_unique(zip_path):
    names = [member.name for member in iter_zip_members(zip_path)]
    assert names == ["a.pdf", "a.pdf (1)", "nested/B.PDF", "bzip2.pdf"]


def test_a_member_is_found_by_its_location(zip_path):
    assert find_zip_member(f"{zip_path}/nested/B.PDF").read(READ_LIMIT) == b"nested/B.PDF"
    assert find_zip_member(f"{zip_path}/notes.txt") is None


def test_members_are_indexed_again_only_after_the_zip_file_changes(zip_path):
    assert find_zip_member(f"{zip_path}/a.pdf") is find_zip_member(f"{zip_path}/a.pdf")
    with zipfile.ZipFile(zip_path, "a") as zip_file:
        zip_file.writestr("new.pdf", "new")
    assert find_zip_member(f"{zip_path}/new.pdf").read(READ_LIMIT) == b"new"


def test_compression_without_a_size_limit_is_rejected(zip_path):
    with pytest.raises(OSError, match="neither stored nor deflated"):
        find_zip_member(f"{zip_path}/bzip2.pdf").read(READ_LIMIT)


def test_a_corrupt_zip_file_is_a_usage_error(tmp_path):
    path = write_file(tmp_path / "corrupt.zip", b"PK")
    with pytest.raises(UsageError, match="not a readable ZIP file"):
        list(iter_zip_members(str(path)))
