"""The `pair` command."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pypdf
import pypdf.annotations
import pytest
from pypdf.generic import ArrayObject, NameObject, TextStringObject

import pdfprobe
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Stream, encode_text_string
from support import (
    get_usage_error,
    prepend_to_search_path,
    read_ndjson,
    run_cli,
    validate_schema,
    write_file,
)
from support.manual import run_doc_examples
from support.pairs import (
    PairCase,
    get_failing_findings,
    get_finding_locations,
    make_book_pdf,
    make_chapter_text,
    make_text_change_locations,
    make_text_operators,
    run_pair_cases,
)

SQUARE_PAGE = Page(operators="9 9 99 99 re f")


def make_bar_page(x, extra=""):
    """Return a page without text, like a scan, that has a bar at `x`."""
    return Page(operators=f"{x} 20 30 150 re f {extra}")


def make_form_pdf(value):
    field = {"Subtype": "Widget", "FT": "Tx", "T": encode_text_string("qty"), "Rect": [0, 0, 0, 0]}
    return simple_pdf(Page("Order", annotations=[field | {"V": encode_text_string(value)}]))


def serialize_writer(writer):
    buffer = io.BytesIO()
    writer.write(buffer)
    return buffer.getvalue()


def resave_with_pypdf(pdf):
    return serialize_writer(pypdf.PdfWriter(clone_from=io.BytesIO(pdf)))


def corrupt_stream(pdf, find_keyword):
    """Overwrite the start of the stream that `bytes.index` or `bytes.rindex` finds."""
    keyword, garbage = b"\nstream\n", b"\xff" * 8
    start = find_keyword(pdf, keyword) + len(keyword)
    return pdf[:start] + garbage + pdf[start + len(garbage) :]


def add_link(pdf, target, *, is_named=False):
    """Add a link to the last page. `target` is a URI or a page index."""
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf))
    link = pypdf.annotations.Link(rect=(0, 0, 9, 9), url=str(target))
    if isinstance(target, int):
        destination = ArrayObject([writer.pages[target].indirect_reference, NameObject("/Fit")])
        named_page = writer.pages[target] if is_named else writer.pages[-3]
        named_destination = ArrayObject([named_page.indirect_reference, NameObject("/Fit")])
        writer.add_named_destination_array(TextStringObject("intro"), named_destination)
        if is_named:
            destination = TextStringObject("intro")
        del link["/A"]
        link[NameObject("/Dest")] = destination
    writer.pages[-1][NameObject("/Annots")] = ArrayObject([link])
    return serialize_writer(writer)


def make_action_case(**action):
    """Return two PDFs whose link has `action`, with different page indexes as the destination."""

    def make_pdf(page_index):
        link = {"Subtype": "Link", "Rect": [0, 0, 9, 9], "A": {"D": [page_index, "Fit"], **action}}
        return simple_pdf([Page("One", annotations=[link | {"Border": [0, 0, 0]}]), "Two"])

    return PairCase(make_pdf(0), make_pdf(1), [("graph", 1)])


def make_attachment_pdf(content, **options):
    file_spec = {"Type": "Filespec", "F": b"bill.xml", "EF": {"F": Stream(content)}}
    catalog = {"Names": {"EmbeddedFiles": {"Names": [b"bill.xml", file_spec]}}}
    return simple_pdf(catalog=catalog, **options)


BOOK = make_book_pdf(1, 2, 3, 4)
VOLATILE_METADATA = {"CreationDate": "D:2026", "ModDate": "D:2027", "Producer": "another"}
LINK_CHANGE = [("graph", 4)]
LINK_AND_ATTACHMENT_CASES = {
    "uri": PairCase(add_link(BOOK, "mailto:ann"), add_link(BOOK, "mailto:bob"), LINK_CHANGE),
    "destination": PairCase(add_link(BOOK, 1), add_link(BOOK, 2), LINK_CHANGE),
    "named": PairCase(
        add_link(BOOK, 1, is_named=True), add_link(BOOK, 2, is_named=True), LINK_CHANGE
    ),
    "indexed": make_action_case(S="GoTo"),
    "remote": make_action_case(S="GoToR", F=b"other.pdf"),
    "embedded": make_action_case(S="GoToE", T={"R": "C", "N": b"inner.pdf"}),
    "renamed": PairCase(add_link(BOOK, 1), add_link(BOOK, 1, is_named=True), []),
    "shifted": PairCase(
        add_link(BOOK, 1), add_link(make_book_pdf(9, 1, 2, 3, 4), 2), [("page_inserted", 1)]
    ),
    "attachment": PairCase(
        make_attachment_pdf(b"100"), make_attachment_pdf(b"108"), [("graph", "embedded_files")]
    ),
    "compressed-attachment": PairCase(
        make_attachment_pdf(b"100"), make_attachment_pdf(b"100", filter="flate"), []
    ),
}
CASES = LINK_AND_ATTACHMENT_CASES | {
    "identical": PairCase(BOOK, BOOK, []),
    "resaved": PairCase(BOOK, resave_with_pypdf(BOOK), []),
    "compressed": PairCase(
        simple_pdf(), simple_pdf(version="2.0", filter="flate", xref="stream"), []
    ),
    "volatile-metadata": PairCase(
        simple_pdf(info={"Producer": "one"}), simple_pdf(info=VOLATILE_METADATA), []
    ),
    "title": PairCase(
        simple_pdf(info={"Title": "A"}), simple_pdf(info={"Title": "B"}), [("parser", "info")]
    ),
    "form": PairCase(make_form_pdf("1"), make_form_pdf("2"), [("parser", "fields")]),
    "inserted": PairCase(BOOK, make_book_pdf(1, 9, 2, 3, 4), [("page_inserted", 2)]),
    "removed": PairCase(BOOK, make_book_pdf(1, 4), [("page_removed", 2)]),
    "moved": PairCase(BOOK, make_book_pdf(2, 3, 4, 1), [("page_moved", 4)]),
    "inserted-and-edited": PairCase(
        BOOK,
        make_book_pdf(1, 9, make_chapter_text(2, total=101), 3, 4),
        [("page_inserted", 2), *make_text_change_locations(3)],
    ),
    "scans": PairCase(
        simple_pdf([make_bar_page(x) for x in (10, 60, 110, 160)]),
        simple_pdf(
            [
                *(make_bar_page(x) for x in (10, 60, 210)),
                make_bar_page(110, extra="250 20 9 9 re f"),
                make_bar_page(160),
            ]
        ),
        [("page_inserted", 3), ("renderer", 4)],
    ),
}

NO_OBJECTS = b"%PDF-1.7\ntrailer\n%%EOF"
UNDECODABLE = corrupt_stream(simple_pdf(SQUARE_PAGE, filter="flate"), bytes.index)
PARTLY_UNDECODABLE = corrupt_stream(simple_pdf(["Fine", SQUARE_PAGE], filter="flate"), bytes.rindex)
BROKEN_CASES = {
    "empty": PairCase(b"", b"", "A and B: the file is empty"),
    "html": PairCase(BOOK, b"<html>", "B: the file is not a PDF"),
    "truncated": PairCase(BOOK[:-300], BOOK[:-300], "A and B: the file is truncated"),
    "truncated-trailer": PairCase(BOOK, BOOK[: BOOK.rindex(b">>")], "B: the file is truncated"),
    "truncated-offset": PairCase(
        BOOK, BOOK[: BOOK.rindex(b"%%EOF") - 2], "B: the file is truncated"
    ),
    "no-objects": PairCase(NO_OBJECTS, NO_OBJECTS, ""),
    "locked": PairCase(simple_pdf(password="x"), simple_pdf(password="x"), ""),
    "undecodable": PairCase(UNDECODABLE, UNDECODABLE, "A and B: every page is blank"),
    "partly-undecodable": PairCase(
        PARTLY_UNDECODABLE, PARTLY_UNDECODABLE, "A and B: the engine cannot decode"
    ),
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    return run_pair_cases(tmp_path_factory, CASES | BROKEN_CASES)


@pytest.mark.parametrize("name", CASES)
def test_change_is_reported_only_at_its_location(reports, name):
    assert get_finding_locations(reports[name]) == CASES[name].expected
    assert reports[name].equal == (not CASES[name].expected)


@pytest.mark.parametrize("engine", ["pypdf", "pdfplumber"])
def test_other_engines_detect_link_and_attachment_changes(tmp_path_factory, engine):
    cases = LINK_AND_ATTACHMENT_CASES
    reports = run_pair_cases(
        tmp_path_factory, cases, engines=[engine], domains=["parser", "text", "graph"]
    )
    locations = {name: get_finding_locations(reports[name]) for name in cases}
    assert locations == {name: case.expected for name, case in cases.items()}


def test_inserted_removed_or_moved_page_range_is_one_finding(reports):
    def get_details(name):
        return [finding.detail for _, finding in get_failing_findings(reports[name])]

    assert get_details("inserted") == ["page 2 of B inserted"]
    assert get_details("removed") == ["pages 2 to 3 of A removed"]
    assert get_details("moved") == ["page 1 of A moved to page 4"]
    assert get_details("inserted-and-edited")[-1].endswith("(page 2 of A)")


def test_terminal_prints_a_change_once_with_its_page_in_each_file(working_directory):
    write_file("a.pdf", CASES["scans"].pdf_a)
    write_file("b.pdf", CASES["scans"].pdf_b)
    output = run_cli("pair", "a.pdf", "b.pdf", expected_code=1).out
    [line] = [line for line in output.splitlines() if "; page 4" in line]
    assert "marks are missing or extra; page 4; page 3 of A [" in line


@pytest.mark.parametrize("name", BROKEN_CASES)
def test_broken_files_fail_even_if_identical(reports, name):
    report, expected_message = reports[name], BROKEN_CASES[name].expected
    assert report.errors
    assert not report.equal
    findings = get_failing_findings(report)
    assert any(expected_message in finding.error.message for _, finding in findings)


def test_digit_hairline_and_one_point_shift_are_found_in_100_pages():
    signature = make_text_operators("Signed")
    pages = {number: Page(make_chapter_text(number), signature) for number in range(1, 101)}
    original = simple_pdf(list(pages.values()))
    pages[17] = Page(make_chapter_text(17, total=108), signature)
    pages[58] = Page(make_chapter_text(58), signature + "0 w 20 50 m 60 50 l S")
    pages[93] = Page(make_chapter_text(93), make_text_operators("Signed", x=21))
    edited = resave_with_pypdf(simple_pdf(list(pages.values())))
    report = pdfprobe.pair(original, edited, repeats=2)
    expected_locations = [("renderer", 17), ("renderer", 58), ("renderer", 93), ("text", 17)]
    assert get_finding_locations(report) == expected_locations
    findings = get_failing_findings(report)
    assert all(finding.regions for domain, finding in findings if domain == "renderer")


def test_invisible_change_is_suspect_rounding_and_passes_when_tolerant():
    pdf_a, pdf_b = (simple_pdf(Page(operators=f"{gray} g 9 9 99 99 re f")) for gray in (0.5, 0.505))
    [(_, finding)] = get_failing_findings(pdfprobe.pair(pdf_a, pdf_b, domains=["renderer"]))
    assert finding.suspect_rounding
    assert pdfprobe.pair(pdf_a, pdf_b, domains=["renderer"], exact=False).equal


def test_page_shifted_past_max_pages_is_not_reported_as_removed():
    report = pdfprobe.pair(BOOK, make_book_pdf(9, 1, 2, 3, 4), max_pages=3, domains=["text"])
    assert get_finding_locations(report) == [("page_inserted", 1)]


def test_declining_one_file_fails_and_missing_domains_are_reported(working_directory):
    adapter = """
        import pdfprobe
        def parser(pdf, options):
            return {"pages": 1}
        def text(pdf, options):
            if b"Title" in pdf:
                raise pdfprobe.Unsupported("no titles")
            yield "text"
    """
    write_file("partial.py", adapter)
    write_file("a.pdf", simple_pdf())
    write_file("b.pdf", simple_pdf(info={"Title": "T"}))
    result = run_cli("pair", "a.pdf", "b.pdf", "-e", "partial.py", expected_code=1)
    assert "declines only one of the files" in result.out
    assert "the engine partial has no renderer, so that is not compared" in result.err


def test_report_names_both_inputs_and_archive_has_evidence(working_directory):
    write_file("old.pdf", CASES["inserted-and-edited"].pdf_a)
    write_file("new.pdf", CASES["inserted-and-edited"].pdf_b)
    arguments = "pair", "old.pdf", "new.pdf"
    report = run_cli(*arguments, "--format", "json", "--out", "out", expected_code=1).json
    validate_schema("differential.v1", report)
    sides = [(side["name"], side["engine"], side["input"]["name"]) for side in report["engines"]]
    assert sides == [("A", "pymupdf", "old.pdf"), ("B", "pymupdf", "new.pdf")]
    assert report["input"] == report["engines"][1]["input"]
    assert [result["domain"] for result in report["domains"]] == [
        "parser",
        "renderer",
        "text",
        "graph",
    ]
    evidence = read_ndjson("out/evidence/index.ndjson")[0]
    assert (evidence["domain"], evidence["finding"]) == ("renderer", 0)
    assert evidence["files"][0]["engine"] == "B"
    assert run_cli(*arguments, "--format", "json").json == report
    assert "parser: equivalent on the pages that both" in run_cli(*arguments).out
    run_cli("audit", "out", expected_code=0)


def test_file_in_only_one_directory_fails(working_directory):
    for path in "a/nested/both.pdf", "b/nested/both.pdf", "a/deleted.pdf", "b/added.pdf":
        write_file(path, BOOK)
    summary = run_cli("pair", "a", "b", "-d", "text", "--format", "json", expected_code=1).json
    validate_schema("sweep.v1", summary)
    assert summary["unprobed"] == {"only_in_a": ["deleted.pdf"], "only_in_b": ["added.pdf"]}
    assert (summary["mode"], summary["documents"], summary["matched"]) == ("pair", 3, 1)


def test_invalid_arguments_are_usage_errors(working_directory):
    write_file("a/a.pdf", BOOK)
    assert "a is a directory" in get_usage_error("pair", "a", "a/a.pdf")
    assert "b: no such file" in get_usage_error("pair", "a", "b")
    assert "one engine" in get_usage_error("pair", "a", "a", "-e", "pypdf", "-e", "pdfium")
    assert "no save" in get_usage_error("pair", "a", "a", "-d", "save")


def test_pair_works_as_a_git_difftool(working_directory):
    search_path = prepend_to_search_path(Path(sys.executable).parent)
    env = os.environ | {"PATH": search_path, "GIT_CONFIG_GLOBAL": os.devnull}

    def run_git(*arguments):
        command = "git", "-c", "user.name=T", "-c", "user.email=t@example.org", *arguments
        return subprocess.run(command, env=env, capture_output=True, text=True).stdout

    edited_name = "-é dited.pdf"
    run_git("init")
    run_git("config", "difftool.pdfprobe.cmd", 'pdfprobe pair -d text -- "$LOCAL" "$REMOTE"')
    write_file(edited_name, make_book_pdf(1))
    write_file("deleted.pdf", make_book_pdf(2, 3, 4, 5) + b"\n" * 20_000)
    run_git("add", "-A")
    run_git("commit", "-m", "first")
    write_file(edited_name, make_book_pdf(make_chapter_text(1, total=108)))
    (working_directory / "deleted.pdf").unlink()
    write_file("new.pdf", make_book_pdf(3))
    run_git("add", "-A")
    for mode in "--no-prompt", "--dir-diff":
        output = run_git("difftool", mode, "-t", "pdfprobe", "HEAD")
        assert ("the PDF was added" in output) == (mode == "--no-prompt")
        for expected_text in edited_name, "108", "deleted.pdf", "new.pdf":
            assert expected_text in output


@pytest.mark.slow
def test_pair_doc_examples(tmp_path):
    output = run_doc_examples("docs/pair.md", tmp_path)
    assert "PDF snapshots written: 1" in output
    assert "1 passed" in output
