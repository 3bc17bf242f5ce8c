"""The content, order and size of the terminal report."""

import io
import math
import re
import shlex

import pytest
from msgspec.structs import replace

from pdfprobe.corpus.generate.document import simple_pdf
from pdfprobe.reports.escaping import get_display_width
from pdfprobe.reports.summary_view import build_summary_view
from pdfprobe.reports.terminal import write_terminal
from pdfprobe.reports.view_model import Table, TableRow
from pdfprobe.results.archive.load import open_archive
from pdfprobe.results.formats.run import Slowdown
from pdfprobe.results.formats.sweep import Alert, ClusterMember, FilledRecords
from support import get_usage_error, run_cli, write_file
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf

LARGE_SCREEN = 200, 500


class FakeTerminal(io.StringIO):
    def isatty(self):
        return True


def load_modified_results(archive, *, run_changes=None, **sweep_changes):
    """Return the results in `archive` with some fields replaced, as if they were not archived."""
    results = open_archive(archive)
    return replace(
        results,
        sweep=replace(results.sweep, **sweep_changes),
        run=replace(results.run, **(run_changes or {})),
        archive=None,
    )


def assert_in_order(text, substrings):
    offsets = [text.index(substring) for substring in substrings]
    assert offsets == sorted(offsets), text


def test_verdict_is_first_and_next_command_is_last(builtin_archive, render_report):
    text = render_report(builtin_archive)
    lines = text.splitlines()
    assert lines[0].startswith("FAIL") and "new since the baseline" in lines[0]
    assert lines[-1].endswith("archive/report.html")
    assert "0 unanswered, 0 excluded" in text
    assert re.search(r"odd one out: .*pdfplumber \d", text)
    full_text = render_report(builtin_archive, size=LARGE_SCREEN)
    assert "text · pdfplumber: words are glued together or split" in full_text
    assert all(
        f"[{cluster.id}]" in full_text for cluster in open_archive(builtin_archive).sweep.clusters
    )


@pytest.mark.parametrize(("width", "height"), [(80, 24), (100, 40), (60, 30), (40, 50), (200, 60)])
@pytest.mark.parametrize("mode", ["sweep", "diff", "replay"])
def test_summary_fits_one_screen(hostile_archives, render_report, monkeypatch, mode, width, height):
    monkeypatch.chdir(hostile_archives)
    relative_path = (hostile_archives / mode).relative_to(hostile_archives)
    lines = render_report(relative_path, size=(width, height)).splitlines()
    wrapped_heights = [max(1, math.ceil(get_display_width(line) / width)) for line in lines]
    assert sum(wrapped_heights) < height
    assert all(get_display_width(line) <= width for line in lines if "pdfprobe " not in line)
    assert any(re.match(r" +\d+× ", line) for line in lines)


def test_new_clusters_precede_known_fixed_and_missing(builtin_archive, render_report):
    results = open_archive(builtin_archive)
    entries = (ClusterMember(results.baseline.accepted[0].cluster, "removed.pdf"),)
    modified_results = load_modified_results(
        builtin_archive,
        baseline=replace(results.sweep.baseline, fixed=entries, missing=entries),
        alerts=(Alert("summary_mismatch", "the signatures changed"),),
    )
    text = render_report(modified_results, size=LARGE_SCREEN)
    assert_in_order(
        text, ["WARN  summary_mismatch", "New: ", "Known: 1 cluster", "Fixed", "Missing"]
    )
    assert_in_order(text, ["Known", "the field page_labels differs"])


def test_diff_starts_with_declaration_and_dependency_changes(hostile_archives, render_report):
    results = load_modified_results(
        hostile_archives / "diff",
        run_changes={"slowed": (Slowdown("slow.pdf", old_seconds=1, new_seconds=3),)},
        declaration=("lost the domain save",),
        dependencies=("fonttools 4 → 5",),
        newly_read={"KeyError: _": ("read.pdf",)},
        standing_errors={"OSError: _": ("standing.pdf",)},
        moved=("moved.pdf",),
    )
    leading_texts = ["lost the domain save", "fonttools 4 → 5", "Refused", "ValueError", "read.pdf"]
    trailing_texts = ["standing.pdf", "moved.pdf", "slow.pdf"]
    assert_in_order(
        render_report(results, size=LARGE_SCREEN),
        [*leading_texts, "clusters, most harmful first", *trailing_texts],
    )
    assert "fonttools 4 → 5" in render_report(results, size=(100, 30))
    assert "peak memory" in render_report(results, size=(80, 24))


def test_replay_lists_excluded_documents(hostile_archives, render_report):
    filled = FilledRecords(
        defaults={"tagged": False}, documents=("filled.pdf",), compared=1, matched=1
    )
    results = load_modified_results(hostile_archives / "replay", filled=filled, out_of_reach=2)
    text = render_report(results, size=LARGE_SCREEN)
    assert_in_order(text, ["Not probed", "SECRET-extra.pdf", "out of reach: 2", "filled.pdf"])


@pytest.mark.parametrize(
    ("stream_class", "environment", "expects_color"),
    [
        (FakeTerminal, {}, True),
        (FakeTerminal, {"NO_COLOR": ""}, True),
        (FakeTerminal, {"NO_COLOR": "1"}, False),
        (FakeTerminal, {"TERM": "dumb"}, False),
        (io.StringIO, {}, False),
    ],
)
def test_color_requires_a_terminal_that_enables_it(
    builtin_archive, monkeypatch, stream_class, environment, expects_color
):
    for name, value in ({"TERM": "xterm", "NO_COLOR": ""} | environment).items():
        monkeypatch.setenv(name, value)
    output = stream_class()
    write_terminal(build_summary_view(open_archive(builtin_archive)), output)
    assert ("\x1b[" in output.getvalue()) == expects_color


def test_compare_prints_each_verdict_and_a_runnable_command(working_directory):
    pdf = make_stub_pdf(all="one|two words|three", c="one|two birds|three")
    pdf_path = write_file("my file.pdf", pdf)
    engine_options = make_stub_engines(working_directory, "a", "b", "c")
    text = run_cli("compare", pdf_path, *engine_options, expected_code=1).out
    lines = text.splitlines()
    assert lines[0] == "FAIL  my file.pdf: the engines differ in text"
    assert_in_order(text, ["text: different", "c: ", "page 2", "birds"])
    run_cli(*shlex.split(lines[-1])[1:], expected_code=1)
    assert (working_directory / "finding/report.html").is_file()


def test_headline_reports_that_nothing_was_compared(working_directory):
    make_stub_corpus(working_directory / "pdfs", a=make_stub_pdf(all="decline"))
    engine_options = make_stub_engines(working_directory, "a", "b")
    text = run_cli("sweep", "pdfs", *engine_options, expected_code=1).out
    assert text.startswith("FAIL  nothing was compared")
    assert "1 unanswered" in text and "declined: a 1, b 1" in text


@pytest.mark.parametrize("command", ["compare", "sweep"])
def test_engine_without_a_selected_domain_is_listed_as_not_run(working_directory, command):
    write_file("a.pdf", simple_pdf())
    text = run_cli(command, "a.pdf", "-d", "renderer", env={"COLUMNS": "200"}, expected_code=0).out
    match = re.search("(.*); not run, having none of these domains: (.*)", text)
    used_engines, unused_engines = match.groups()
    assert "pdfium" in used_engines and "pypdf" not in used_engines and "pypdf" in unused_engines


def test_adapter_without_a_domain_is_rejected(working_directory):
    write_file("a.pdf", simple_pdf())
    write_file("typo.py", "def txet(pdf, options): yield ''")
    message = get_usage_error("compare", "a.pdf", "-e", "pdfium", "-e", "pypdf", "-e", "typo.py")
    assert "'typo' has no domain" in message


def test_single_engine_sweep_reports_recorded_documents(working_directory):
    write_file("a.pdf", simple_pdf())
    text = run_cli("sweep", "a.pdf", "-e", "pypdf", "-d", "text", expected_code=0).out
    assert text.startswith("PASS  1 document recorded")


def test_long_scorecard_does_not_displace_all_clusters(builtin_archive, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("LINES", "40")
    view = build_summary_view(open_archive(builtin_archive))
    for row_count in range(1, 30):
        rows = (TableRow(cells=("engine", "1")),) * row_count
        table = Table(title="Scorecard", headings=("engine", "score"), rows=rows, conclusion="")
        output = io.StringIO()
        write_terminal(replace(view, tables=(table,)), output)
        assert re.search(r"\[[0-9a-f]{12}\]", output.getvalue()), output.getvalue()
