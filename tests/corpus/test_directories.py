"""Directories as people have them: other names, ZIP files, side files and broken entries."""

import io
import os
import tarfile
import zipfile

import pytest

import pdfprobe
from pdfprobe.core.model.documents import load_document
from pdfprobe.corpus.discovery import find_document, find_documents
from pdfprobe.corpus.generate.document import simple_pdf
from support import read_json, run_cli, write_file

PDF = simple_pdf("Seven crates")
MAX_INPUT = 1 << 20

pytestmark = pytest.mark.usefixtures("working_directory")


def find_names(*inputs):
    return sorted(source.name for source in find_documents(inputs))


def map_rejections(directory):
    documents = (load_document(source, MAX_INPUT) for source in find_documents([directory]))
    return {
        document.input.name: document.rejection and document.rejection.type
        for document in documents
    }


def make_zip(content_by_name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zip_file:
        for name, content in content_by_name.items():
            zip_file.writestr(name, content)
    return buffer.getvalue()


def make_tar(mode):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as tar_file:
        tar_file.add(write_file("member.pdf", PDF))
    return buffer.getvalue()


CONTENT_BY_NAME = {
    "a.pdf": PDF,
    "scan0001": PDF,
    "letter.pdf.bak": b"\xef\xbb\xbf\r\n" + PDF,
    "notes.txt": b"A header is %PDF-1.7",
    "._a.pdf": b"\0\5\26\7",
    "__MACOSX/b.pdf": b"\0\5\26\7",
    ".git/lfs/objects/0a": PDF,
    "night/documents.ndjson": b"",
    "night/run.json": b"",
    "night/sweep.json": b"",
    "night/evidence/saved.pdf": PDF,
    "data/run.json": b"",
    "data/c.pdf": PDF,
}
EXPECTED_NAMES = ["a.pdf", "data/c.pdf", "letter.pdf.bak", "scan0001"]


def test_directory_has_the_files_that_start_as_a_pdf():
    for name, content in CONTENT_BY_NAME.items():
        write_file(f"corpus/{name}", content)
    os.mkfifo("corpus/pipe")
    assert find_names("corpus") == EXPECTED_NAMES


def test_zip_file_is_read_by_the_same_rules_also_in_a_directory():
    write_file("corpus/batch.ZIP", make_zip(CONTENT_BY_NAME))
    assert find_names("corpus/batch.ZIP") == EXPECTED_NAMES
    assert find_names("corpus") == [f"batch.ZIP/{name}" for name in EXPECTED_NAMES]
    for source in find_documents(["corpus"]):
        assert find_document(source.location).read(MAX_INPUT).endswith(PDF)


@pytest.mark.parametrize(("encoding", "placeholder"), [("utf-8", "XX"), ("cp437", "X")])
def test_zip_name_without_the_utf8_flag_is_decoded(encoding, placeholder):
    name = f"Rechnung_{placeholder}.pdf"
    content = make_zip({name: PDF}).replace(name.encode(), "Rechnung_ü.pdf".encode(encoding))
    assert find_names(write_file("corpus.zip", content)) == ["Rechnung_ü.pdf"]


def test_dangling_link_and_damaged_zip_file_are_errors():
    write_file("corpus/a.pdf", PDF)
    write_file("corpus/cut.zip", make_zip({"b.pdf": PDF})[:-30])
    os.symlink("unmounted", "corpus/share")
    assert map_rejections("corpus") == {
        "a.pdf": None,
        "cut.zip": "Unreadable",
        "share": "Unreadable",
    }


def test_unreadable_subdirectory_is_an_error_that_does_not_stop_the_rest(monkeypatch):
    def scan_directory(path, original=os.scandir):
        if path.endswith("private"):
            raise PermissionError(13, "Permission denied")
        return original(path)

    write_file("corpus/a.pdf", PDF)
    write_file("corpus/private/b.pdf", PDF)
    # File permissions do not bind root, as which CI runs.
    monkeypatch.setattr(os, "scandir", scan_directory)
    assert map_rejections("corpus") == {"a.pdf": None, "private": "Unreadable"}


def test_equal_inode_numbers_are_no_loop(monkeypatch):
    def get_status(*arguments, original=os.stat, **keywords):
        mode, _, *other_fields = original(*arguments, **keywords)
        return os.stat_result((mode, 0, *other_fields))

    write_file("corpus/first/a.pdf", PDF)
    write_file("corpus/second/b.pdf", PDF)
    os.symlink("..", "corpus/first/loop")
    monkeypatch.setattr(os, "stat", get_status)
    assert find_names("corpus") == ["first/a.pdf", "second/b.pdf"]


@pytest.mark.parametrize(("name", "mode"), [("a.tar", "w"), ("a.tgz", "w:gz"), ("backup", "w")])
def test_tar_file_as_an_argument_is_refused(name, mode):
    with pytest.raises(pdfprobe.UsageError, match="is a tar file: unpack it"):
        find_documents([write_file(name, make_tar(mode))])
    assert find_names(write_file(name, PDF)) == [name]


def test_other_files_are_counted_and_listed_and_do_not_fail():
    write_file("corpus/scan0001", PDF)
    write_file("corpus/salaries.txt", "")
    write_file("corpus/old.tar", make_tar("w"))
    options = "-e", "pdfium", "-d", "text", "--repeats", 2, "--out", "out"
    result = run_cli("sweep", "corpus", *options, "--terse", expected_code=0)
    assert "other files skipped: 1 needs unpacking, 1 not pdf" in result.out
    assert "unpack them" in result.err
    assert "salaries" not in result.out + result.err
    assert read_json("out/run.json")["skipped"] == {
        "needs_unpacking": ["corpus/old.tar"],
        "not_pdf": ["corpus/salaries.txt"],
    }
