"""`pdfprobe report`, which renders an existing archive."""

import json
import shutil

import pytest

from support import get_usage_error, run_cli, write_file
from support.archives import update_checksums
from support.manual import run_doc_examples

HTML_OUTPUT_OPTIONS = "--format", "html", "--out"


def read_directory_tree(directory):
    """Return the content of each file under `directory`, by relative path."""
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory): path.read_bytes() for path in paths}


def test_report_imports_no_engine_and_does_not_modify_the_archive(
    builtin_archive, working_directory
):
    for library in "pypdf", "pymupdf", "fitz", "pdfplumber", "pypdfium2":
        write_file(f"blocked/{library}.py", "raise SystemExit('an engine was imported')")

    def run_report(*arguments):
        environment = {"PYTHONPATH": str(working_directory / "blocked")}
        return run_cli("report", builtin_archive, *arguments, env=environment, expected_code=1).out

    original_files = read_directory_tree(builtin_archive)
    assert run_report("--format", "json") == (builtin_archive / "sweep.json").read_text()
    assert "new since the baseline" in run_report()
    assert "words are glued" in run_report("--format", "markdown")
    assert run_report(*HTML_OUTPUT_OPTIONS, "copy") == "copy/report.html\n"
    assert read_directory_tree(builtin_archive) == original_files

    copied_files = read_directory_tree(working_directory / "copy")
    assert {path for path in original_files if path.suffix in (".png", ".js")} <= set(copied_files)
    for path, content in copied_files.items():
        if path.suffix != ".html":
            assert content == original_files[path]


def test_report_rejects_invalid_archive_and_output_arguments(builtin_archive, working_directory):
    (working_directory / "existing").mkdir()
    report = "report", builtin_archive
    nested_path = builtin_archive / "inside"
    assert "exists already" in get_usage_error(*report, *HTML_OUTPUT_OPTIONS, "existing")
    assert "must not change" in get_usage_error(*report, *HTML_OUTPUT_OPTIONS, nested_path)
    assert "--out DIR" in get_usage_error(*report, "--format", "html")
    assert "stdout" in get_usage_error(*report, "--out", "copy")
    assert "not a complete archive" in get_usage_error("report", "existing")


@pytest.mark.parametrize("modification", ["path", "symlink", "content"])
def test_modified_evidence_is_rejected(builtin_archive, working_directory, modification):
    archive = shutil.copytree(builtin_archive, working_directory / "archive")
    index_path = archive / "evidence/index.ndjson"
    relative_path = json.loads(index_path.read_text().splitlines()[0])["files"][0]["path"]
    evidence_path = archive / relative_path
    outside_path = write_file(working_directory / "outside", evidence_path.read_bytes())
    if modification == "path":
        index_text = index_path.read_text().replace(relative_path, "evidence/../../outside")
        index_path.write_text(index_text)
        update_checksums(archive)
    elif modification == "symlink":
        evidence_path.unlink()
        evidence_path.symlink_to(outside_path)
    else:
        evidence_path.write_bytes(b"other")
    assert "evidence" in get_usage_error("report", archive, *HTML_OUTPUT_OPTIONS, "copy")
    assert sorted(path.name for path in working_directory.iterdir()) == ["archive", "outside"]


@pytest.mark.slow
def test_doc_examples_run(tmp_path):
    assert "pdfprobe sweep" in run_doc_examples("docs/reports.md", tmp_path)
    assert (tmp_path / "shared/report.html").is_file()
