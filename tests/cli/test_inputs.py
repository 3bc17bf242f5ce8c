"""Unusual paths, oversized inputs and low limits end in a prompt and accurate message."""

import os
import zipfile

import pytest

from support import get_usage_error, run_cli, write_file
from support.stubs import make_stub_pdf, read_reports

MEBIBYTE = 2**20
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.mark.parametrize(
    ("prefix", "max_bytes"),
    [
        ("--rules=", 4 * MEBIBYTE),
        ("--config=", 4 * MEBIBYTE),
        ("--baseline=", 256 * MEBIBYTE),
        ("@", 256 * MEBIBYTE),
    ],
)
def test_file_over_its_size_limit_is_rejected(sweep_arguments, prefix, max_bytes):
    os.truncate(write_file("huge", ""), max_bytes + 1)
    message = get_usage_error(*sweep_arguments, f"{prefix}huge")
    assert message == f"pdfprobe: error: huge: larger than the limit of {max_bytes} bytes"


def test_unwritable_home_directory_only_disables_the_cache(working_directory):
    home = write_file("home", "a file, since permissions do not stop root")
    env = {"HOME": str(working_directory / home), "XDG_CACHE_HOME": "", "PDFPROBE_CACHE_DIR": ""}
    result = run_cli("compare", "builtin:agree-plain-text.pdf", env=env, expected_code=0)
    [notice] = result.err.splitlines()
    assert "continuing without the cache" in notice


def test_symlink_loop_is_excluded_as_unreadable(sweep_arguments, working_directory):
    (working_directory / "corpus/self.pdf").symlink_to("self.pdf")
    summary = run_cli(*sweep_arguments, "--format", "json", expected_code=1).json
    assert (summary["matched"], summary["excluded"]) == (1, {"Unreadable": 1})


@pytest.mark.slow
def test_infinite_page_generator_stops_at_the_page_limit(corpus_directory):
    adapter = write_file("endless.py", "def text(pdf, options):\n    while True:\n        yield ''")
    result = run_cli("sweep", corpus_directory, "-e", adapter, "--repeats", 2, expected_code=1)
    assert "more than 100000 pages" in result.out


def test_utf8_path_list_with_cr_line_endings_is_read_in_an_ascii_locale(
    corpus_directory, engine_arguments, working_directory
):
    write_file("corpus/é.pdf", make_stub_pdf())
    write_file("list.txt", "corpus/é.pdf\rcorpus/first.pdf\r".encode())
    arguments = ["sweep", "@list.txt", *engine_arguments, "--out", "out"]
    run_cli(*arguments, env=ASCII_LOCALE, expected_code=0)
    assert list(read_reports(working_directory / "out")) == ["corpus/first.pdf", "corpus/é.pdf"]


def test_previous_archive_with_a_non_utf8_path_is_rejected(sweep_arguments):
    first_result = run_cli(*sweep_arguments, "--out", b"n\xff", expected_code=0)
    assert r"$'n\377/report.html'" in first_result.out
    assert "UTF-8" in get_usage_error(*sweep_arguments, "--out", "next", "--previous", b"n\xff")


def test_zip_entry_with_unbounded_decompression_is_excluded_as_unreadable(engine_arguments):
    with zipfile.ZipFile("public.zip", "w") as zip_file:
        zip_file.writestr("a.pdf", make_stub_pdf(), zipfile.ZIP_BZIP2)
        zip_file.writestr("b.pdf", make_stub_pdf(), zipfile.ZIP_LZMA)
    arguments = ["sweep", "public.zip", *engine_arguments, "--format", "json"]
    summary = run_cli(*arguments, expected_code=1).json
    assert summary["excluded"] == {"Unreadable": 2}
    assert "neither stored nor deflated" in summary["clusters"][0]["error"]


def test_memory_limit_too_low_to_load_a_library_is_rejected(sweep_arguments):
    message = get_usage_error(*sweep_arguments, "--max-memory", "512")
    assert "(--max-memory) must be at least 64M" in message


def test_baseline_that_would_corrupt_the_archive_is_rejected_before_the_sweep(
    sweep_arguments, working_directory
):
    archive_arguments = [*sweep_arguments, "--out", "out"]
    assert "inside --out" in get_usage_error(*archive_arguments, "--baseline", "out/known.json")

    run_cli(*sweep_arguments, "--baseline", "known.json", expected_code=0)
    baseline_path = working_directory / "known.json"
    baseline_path.write_text(baseline_path.read_text().replace('"a"', r'"\ud800"'))
    assert "surrogate" in get_usage_error(*archive_arguments, "--baseline", "known.json")
