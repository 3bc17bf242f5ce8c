"""The `diff` command, with two small adapters as the old and the new version.

A comment at the end of each document names the case, which selects the adapters' behaviour.
"""

import shlex

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import get_usage_error, read_json, run_cli, validate_schema, write_file

SLOWDOWN_SECONDS = 0.15
TRUNCATED_LENGTH = 900

VERSION_ADAPTER = """
import os, sys, time
import pdfprobe

OLD_AND_NEW_TEXT = {
    "regressed": ("Seven crates", "Sevencrates"),
    "fixed": ("Sevencrates", "Seven crates"),
    "both-wrong": ("Seven grates", "Seven prates"),
    "rounded": ("Seven crates", "Seven  crates"),
    "truncated-and-changed": ("Seven crates", "Eight crates"),
}

def text(pdf, options):
    case = pdf.rpartition(b"%case ")[2].decode("latin-1")
    if case in ("standing", "refused" if IS_NEW else "newly-read"):
        raise ValueError(f"bad object {8 if IS_NEW else 7}")
    if case == "never-answered" or (case == "declined" and IS_NEW):
        raise pdfprobe.Unsupported("not supported")
    if case == "other-error":
        raise KeyError("broken") if IS_NEW else ValueError("broken")
    if case == "crash" and IS_NEW:
        os.abort()
    if case == "moved" and IS_NEW:
        print("repaired the xref table", file=sys.stderr)
    if case == ("slowed" if IS_NEW else "refused"):
        deadline = time.process_time() + SLOWDOWN_SECONDS
        while time.process_time() < deadline:
            pass
    yield "first page"
    if case == "unstable" and IS_NEW:
        yield str(os.getpid())
    else:
        old_text, new_text = OLD_AND_NEW_TEXT.get(case, ["Seven crates"] * 2)
        yield new_text if IS_NEW else old_text
"""
PEER_ADAPTER = """
from pathlib import Path

def text(pdf, options):
    if b"%case " in pdf:
        Path(__file__).with_name("peer-ran-" + pdf.rpartition(b"%case ")[2].decode()).touch()
    yield from ("first page", "Seven crates")
"""
SAVE_ADAPTER = """
import io, pypdf

def save(pdf, options, out):
    reader = pypdf.PdfReader(io.BytesIO(pdf))
    writer = pypdf.PdfWriter(clone_from=reader)
    writer.pdf_header = reader.pdf_header
    writer.metadata = {{
        key: value for key, value in reader.metadata.items() if value not in {dropped_titles!r}
    }}
    writer.add_metadata({{"/Producer": "saver {version}"}})
    writer.write(out)
"""
CHANGED_CASES = [
    "regressed",
    "fixed",
    "both-wrong",
    "rounded",
    "refused",
    "declined",
    "newly-read",
    "other-error",
    "crash",
]
PASSING_CASES = ["same", "standing", "never-answered", "moved", "slowed"]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """Write the adapters, and the documents in `changed/` and `passing/`."""
    directory = tmp_path_factory.mktemp("diff")
    for name, is_new in ("old", False), ("new", True):
        constants = f"IS_NEW = {is_new}\nSLOWDOWN_SECONDS = {SLOWDOWN_SECONDS}\n"
        write_file(directory / f"{name}.py", constants + VERSION_ADAPTER)
    write_file(directory / "peer.py", PEER_ADAPTER)

    def write_case(subdirectory, case, pdf):
        write_file(directory / subdirectory / f"{case}.pdf", pdf + b"%case " + case.encode())

    pdf = simple_pdf()
    for case in *CHANGED_CASES, "unstable":
        write_case("changed", case, pdf)
    for case in PASSING_CASES:
        write_case("passing", case, pdf)
    write_case("changed", "truncated-and-changed", pdf[:TRUNCATED_LENGTH])
    write_case("passing", "truncated", pdf[:TRUNCATED_LENGTH])
    write_file(directory / "passing/empty.pdf", b"")
    write_file(directory / "passing/html.pdf", b"<html>")
    return directory


@pytest.fixture(scope="module")
def diff_result(directory):
    """Run `diff` on all cases, with the archive in `out/`."""
    arguments = "diff old.py new.py changed passing -e peer.py -d text --repeats 2 --no-cache"
    return run_cli(*arguments.split(), "--out", "out", cwd=directory, expected_code=1)


@pytest.fixture(scope="module")
def summary(directory, diff_result):
    return read_json(directory / "out/sweep.json")


def run_diff(directory, relative_paths, **options):
    paths = [directory / path for path in relative_paths]
    old, new = directory / "old.py", directory / "new.py"
    return pdfprobe.diff(old, new, paths, domains=["text"], repeats=2, **options)


def test_each_change_is_a_cluster_with_a_direction(summary):
    clusters = summary["clusters"]
    assert {
        (cluster["witness"], cluster["kind"], cluster["direction"]) for cluster in clusters
    } == {
        ("regressed.pdf", "glued_words", "away"),
        ("fixed.pdf", "glued_words", "toward"),
        ("both-wrong.pdf", "changed", "neither"),
        ("truncated-and-changed.pdf", "changed", "away"),
        ("rounded.pdf", "white_space", "neither"),
        ("refused.pdf", "refused", "away"),
        ("declined.pdf", "refused", "away"),
        ("crash.pdf", "refused", "away"),
        ("newly-read.pdf", "newly_read", "toward"),
        ("other-error.pdf", "other_error", None),
        ("unstable.pdf", "unstable", None),
    }
    rounding_witnesses = [cluster["witness"] for cluster in clusters if cluster["suspect_rounding"]]
    assert rounding_witnesses == ["rounded.pdf"]


def test_example_has_the_page_and_the_old_and_new_text(summary):
    [cluster] = [
        cluster for cluster in summary["clusters"] if cluster["witness"] == "regressed.pdf"
    ]
    assert cluster["example"]["page"] == 2
    assert cluster["example"]["excerpt"] == 'old: "Seven crates" / new: "Sevencrates"'


def test_every_document_is_counted_once_and_listed_by_reason(summary):
    assert (summary["documents"], summary["compared"], summary["matched"]) == (19, 14, 3)
    assert (summary["unanswered"], summary["excluded"]) == (1, {"standing_error": 4})
    assert summary["refused"]["ValueError: bad object _"] == ["refused.pdf"]
    assert summary["refused"]["Unsupported: not supported"] == ["declined.pdf"]
    assert summary["newly_read"] == {"ValueError: bad object _": ["newly-read.pdf"]}
    assert summary["moved"] == ["moved.pdf"]
    documents_by_error_type = {
        error.partition(":")[0]: names for error, names in summary["standing_errors"].items()
    }
    assert documents_by_error_type == {
        "EmptyFile": ["empty.pdf"],
        "NotPdf": ["html.pdf"],
        "Truncated": ["truncated-and-changed.pdf", "truncated.pdf"],
        "ValueError": ["standing.pdf"],
    }


def test_peers_run_only_on_changed_documents(directory, diff_result):
    peer_cases = {path.name.removeprefix("peer-ran-") for path in directory.glob("peer-ran-*")}
    assert peer_cases == {*CHANGED_CASES, "truncated-and-changed"} - {"other-error"}


def test_largest_slowdown_and_peak_memory_are_reported(directory, diff_result):
    run_info = read_json(directory / "out/run.json")
    assert run_info["slowed"][0]["document"] == "slowed.pdf"
    assert all(engine["peak_memory"] for engine in run_info["engines"])
    assert "peak memory" in diff_result.out


def test_total_time_excludes_a_document_on_which_one_side_failed(directory, diff_result):
    old, new = read_json(directory / "out/run.json")["engines"]
    assert old["seconds"] < SLOWDOWN_SECONDS <= new["seconds"]


def test_archive_passes_the_audit(directory, summary):
    validate_schema("sweep.v1", summary)
    run_cli("audit", directory / "out", expected_code=0)


def test_printed_command_reproduces_the_change(directory, diff_result):
    command = next(line for line in diff_result.out.splitlines() if "pdfprobe diff" in line)
    _program, *arguments = shlex.split(command)
    rerun = run_cli(*arguments, "--format", "json", cwd=directory, expected_code=1).json
    assert (rerun["compared"], rerun["matched"]) == (1, 0)


def test_standing_errors_and_changed_warnings_pass(directory):
    assert run_diff(directory, ["passing"]).passed


def test_run_that_compared_nothing_fails(directory):
    result = run_diff(directory, ["passing/standing.pdf", "passing/empty.pdf"])
    assert (result.passed, result.compared) == (False, 0)


def test_file_over_the_input_limit_is_not_a_standing_error(directory, tmp_path):
    large_pdf = write_file(tmp_path / "large.pdf", simple_pdf() + b" " * 100_000)
    result = run_diff(directory, ["passing/same.pdf", large_pdf], max_input=90_000)
    assert (result.passed, result.excluded) == (False, {"TooLarge": 1})


def test_tolerant_diff_passes_rounding_and_changed_errors(directory):
    paths = ["changed/rounded.pdf", "changed/other-error.pdf"]
    assert run_diff(directory, paths, exact=False).passed


def test_changed_declaration_fails_and_is_printed_first(working_directory):
    parser = "def parser(pdf, options):\n    return {'pages': 1}\n"
    write_file("1/stub.py", f"fields = ['pages', 'xmp']\n{parser}def layout(pdf, options): ...\n")
    write_file("2/stub.py", f"import click\nfields = ['pages', 'info']\n{parser}")
    write_file("a.pdf", simple_pdf())
    output = run_cli("diff", "1/stub.py", "2/stub.py", "a.pdf", "--out", "out", expected_code=1).out
    summary = read_json("out/sweep.json")
    assert [engine["name"] for engine in summary["engines"]] == ["old", "new"]
    assert (summary["matched"], summary["clusters"]) == (1, [])
    assert summary["declaration"] == [
        "lost the domain layout",
        "lost the summary field xmp",
        "gained the summary field info",
    ]
    assert [line.partition(" before")[0] for line in summary["dependencies"]] == ["click: not used"]
    assert output.index("lost the domain") < output.index("click") < output.index("Verdicts")


def test_field_missing_from_one_answer_is_a_change(working_directory):
    write_file("old.py", "def parser(pdf, options):\n    return {'pages': 1, 'xmp': False}")
    write_file("new.py", "def parser(pdf, options):\n    return {'pages': 1}")
    [cluster] = pdfprobe.diff("old.py", "new.py", simple_pdf(), repeats=2).clusters
    assert (cluster.kind, cluster.field) == ("missing", "xmp")


@pytest.mark.slow
def test_saved_files_are_compared_by_content(working_directory):
    write_file("old.py", SAVE_ADAPTER.format(version=1, dropped_titles=("always lost", "fixed")))
    write_file(
        "new.py", SAVE_ADAPTER.format(version=2, dropped_titles=("always lost", "regressed"))
    )
    for title in "kept", "always lost", "fixed", "regressed":
        write_file(f"{title}.pdf", simple_pdf(info={"Title": title}))
    reports = []
    options = {"engines": ["pdfium"], "domains": ["save"], "repeats": 2, "each": reports.append}
    result = pdfprobe.diff("old.py", "new.py", working_directory, **options)
    verdicts = {report.input.name: report.domains[0].verdict for report in reports}
    assert verdicts["kept.pdf"] == verdicts["always lost.pdf"] == "equivalent"
    assert {
        (cluster.documents, cluster.outliers, cluster.field, cluster.direction)
        for cluster in result.clusters
    } == {
        (("fixed.pdf",), ("old",), "info", "toward"),
        (("regressed.pdf",), ("new",), "info", "away"),
    }
    assert result.tolerated == {"save": {"lost": 1}}

    arguments = "diff", "old.py", "new.py", "kept.pdf", "--exact", "--repeats", 2
    exact_output = run_cli(*arguments, expected_code=1).out
    assert "the saved bytes differ" in exact_output
    assert "-d save --repeats 2 --exact" in exact_output


def test_missing_path_is_a_usage_error():
    assert "nowhere: no such file" in get_usage_error("diff", "pypdf", "pypdf", "nowhere")
