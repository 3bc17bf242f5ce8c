"""Names, text, metadata and messages are inert in every format, and `--terse` omits them."""

import io
import json
import re
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from pdfprobe.reports.formats import FORMAT_WRITERS
from pdfprobe.reports.junit_cases import iter_failing_row_cases
from pdfprobe.reports.markdown import MAX_COMMENT_BYTES
from pdfprobe.reports.view_model import ReportView, Row, Section, Severity
from pdfprobe.results.archive.load import open_archive
from support import run_cli, validate_schema
from support.hostile import HOSTILE_STRINGS

MODES = "sweep", "diff", "replay"
LARGE_SCREEN = 300, 1000
FOLDING_TAGS = "<details><summary>\n", "</summary>\n", "</details>\n"
INERT_TOKEN_TYPES = "text", "code_inline", "strong_open", "strong_close", "hardbreak"
VALIDATED_DOCUMENT_COUNT = 3


def iter_single_document_results(archive):
    """Yield the results in `archive` once for each document, with only that document's report."""
    results = open_archive(archive)
    for report in results.iter_reports():
        yield replace(results, iter_reports=lambda report=report: iter([report]))


def render_view(view, format_name):
    source = SimpleNamespace(
        build_view=lambda: view, iter_junit_cases=lambda: iter_failing_row_cases(view)
    )
    output = io.StringIO()
    FORMAT_WRITERS[format_name](source, output)
    return output.getvalue()


def assert_inert_markdown(markdown):
    """Assert that links and mentions are in code spans, and that all markup is the writer's."""
    for block in MarkdownIt("commonmark").parse(markdown):
        assert block.type != "html_block" or block.content in FOLDING_TAGS
        for token in block.children or ():
            assert token.type in INERT_TOKEN_TYPES, token
            if token.type == "text":
                assert not re.search(r"[@#<`]|://|www\.|GH-|:\w+:|heading", token.content), token


@pytest.mark.parametrize("mode", MODES)
def test_output_has_no_control_characters(hostile_archives, render_report, mode):
    archive = hostile_archives / mode
    summaries = {
        format_name: render_report(archive, format_name, size=LARGE_SCREEN)
        for format_name in ("text", "markdown", "junit")
    }
    document_reports = [
        render_report(results, single=True, size=LARGE_SCREEN)
        for results in iter_single_document_results(archive)
    ]
    for text in *summaries.values(), *document_reports:
        assert all(line.isprintable() for line in text.split("\n"))
    assert "\\x1b[2J" in summaries["junit"] and "\\u202e" in summaries["junit"]


def test_json_on_a_terminal_is_escaped_and_equivalent(hostile_archives, render_report):
    json_text = render_report(hostile_archives / "sweep", "json")
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    FORMAT_WRITERS["json"](SimpleNamespace(encode_json=lambda: json_text), terminal)
    assert "\u202e" in json_text and terminal.getvalue().replace("\n", "").isprintable()
    assert json.loads(terminal.getvalue()) == json.loads(json_text)


@pytest.mark.parametrize("mode", MODES)
def test_markdown_cannot_mention_link_or_inject(hostile_archives, render_report, mode):
    markdown = render_report(hostile_archives / mode, "markdown")
    assert "SECRET" in markdown
    assert_inert_markdown(markdown)
    for results in iter_single_document_results(hostile_archives / mode):
        assert_inert_markdown(render_report(results, "markdown", single=True))


def test_writers_escape_every_field_of_a_view():
    for text in *HOSTILE_STRINGS, "`", "\\", "\ud800":
        row = Row(
            label=text,
            text=text,
            severity=Severity.FAIL,
            examples=(text,),
            command=("pdfprobe", text),
        )
        view = ReportView(
            command_name="records",
            passed=False,
            subject=text,
            headline=text,
            facts=(text,),
            warnings=(text,),
            sections=(Section(title=text, rows=(row,)),),
        )
        assert_inert_markdown(render_view(view, "markdown"))
        assert render_view(view, "text").replace("\n", "").isprintable()
        xml = render_view(view, "junit")
        [suite] = ElementTree.fromstring(xml.encode())
        assert len(suite) == 2  # The verdict and the row.
        assert "[[ATTACHMENT|" not in xml


def test_markdown_stays_within_the_size_limit_and_counts_omitted_rows():
    rows = tuple(
        Row(
            label="1×",
            text=f"row {index}",
            severity=Severity.FAIL,
            examples=("𝕏" * 5000,),
            command=("x" * 900,),
        )
        for index in range(3000)
    )
    sections = (
        Section(title="first", rows=rows, severity=Severity.FAIL),
        Section(title="second", rows=rows),
    )
    view = ReportView(command_name="sweep", passed=False, headline="many", sections=sections)
    markdown = render_view(view, "markdown")
    assert MAX_COMMENT_BYTES * 0.9 < len(markdown.encode()) <= MAX_COMMENT_BYTES
    omitted_counts = re.findall(r"… ([\d,]+) more", markdown)
    omitted_total = sum(int(count.replace(",", "")) for count in omitted_counts)
    assert omitted_total + markdown.count("**1×**") == len(sections) * len(rows)


@pytest.mark.parametrize("format_name", FORMAT_WRITERS)
@pytest.mark.parametrize("mode", MODES)
def test_terse_omits_all_document_content(hostile_archives, render_report, mode, format_name):
    archive = hostile_archives / mode
    assert "SECRET" in render_report(archive, format_name, size=LARGE_SCREEN)
    summary = render_report(archive, format_name, terse=True, size=LARGE_SCREEN)
    document_reports = [
        render_report(results, format_name, single=True, terse=True, size=LARGE_SCREEN)
        for results in iter_single_document_results(archive)
    ]
    assert not re.search("SECRET|pdfs|octocat", "".join([summary, *document_reports]))
    if format_name == "json":
        validate_schema("sweep.v1", json.loads(summary))
        for json_text in document_reports[:VALIDATED_DOCUMENT_COUNT]:
            validate_schema("differential.v1", json.loads(json_text))


def test_terse_json_keeps_counts_and_numbers_documents_by_line(hostile_archives, render_report):
    archive = hostile_archives / "sweep"
    full = json.loads(render_report(archive, "json"))
    terse = json.loads(render_report(archive, "json", terse=True))
    document_names = [report.input.name for report in open_archive(archive).iter_reports()]
    assert (terse["verdicts"], terse["digest"]) == (full["verdicts"], full["digest"])
    for terse_cluster, full_cluster in zip(terse["clusters"], full["clusters"], strict=True):
        assert terse_cluster["id"] == full_cluster["id"]
        assert terse_cluster["count"] == full_cluster["count"]
        line_number = int(terse_cluster["witness"].removeprefix("document-"))
        assert document_names[line_number - 1] == full_cluster["witness"]


@pytest.mark.parametrize("mode", MODES)
def test_terse_html_has_no_content_and_no_evidence(hostile_archives, working_directory, mode):
    options = "--format", "html", "--terse", "--out", "copy"
    run_cli("report", hostile_archives / mode, *options, expected_code=1)
    paths = [path for path in (working_directory / "copy").rglob("*") if path.is_file()]
    assert {path.suffix for path in paths} == {".html", ".js"}
    assert not any(re.search(rb"SECRET|pdfs|octocat|new\.py", path.read_bytes()) for path in paths)


def test_terse_with_out_warns_that_the_archive_is_not_redacted(hostile_archives, working_directory):
    engines = "-e", hostile_archives / "old.py", "-e", hostile_archives / "new.py", "-d", "text"
    pdf_path = hostile_archives / "pdfs/SECRET-extra.pdf"
    result = run_cli("compare", pdf_path, *engines, "--terse", "--out", "kept", expected_code=1)
    assert "SECRET" not in result.out + result.err
    assert "the archive kept is not redacted" in result.err
    run_cli("audit", "kept", expected_code=0)
