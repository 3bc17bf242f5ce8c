"""`--expected` in `compare`, `sweep` and `diff`."""

import shlex
from pathlib import Path

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import read_json, run_cli, validate_schema, write_file
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf, read_reports

pytestmark = pytest.mark.usefixtures("working_directory")

RIGHT_TEXT = "seven crates shipped|four pallets remain"
WRONG_TEXT = "seven crates shipped|nine pallets remain"
EXPECTED_TEXT = "seven crates shipped\n\ffour pallets remain\n\f"


def make_engine_paths(*names):
    return make_stub_engines(Path(), *names)[1:-2:2]


def list_outliers(report):
    return [
        (finding["outliers"], finding["page"])
        for finding in report["domains"][0]["findings"]
        if not finding["passes"]
    ]


def test_sweep_blames_a_majority_that_differs_from_the_expected_file():
    engines = make_stub_engines(Path(), "a", "b", "c")
    pdf = make_stub_pdf(all=WRONG_TEXT, c=RIGHT_TEXT)
    make_stub_corpus(Path("pdfs"), **{"sub/known": pdf, "known": pdf})
    write_file("right/sub/known.txt", EXPECTED_TEXT)
    write_file("right/notes.md", "not an expected file")
    sweep = ["sweep", "pdfs", *engines, "--repeats", 2, "--expected", "right"]
    sweep += "--baseline", "baseline.json"
    output = run_cli(*sweep, "--out", "first", "--format", "markdown", expected_code=1).out

    reports = read_reports(Path("first"))
    assert list_outliers(reports["sub/known.pdf"]) == [(["a"], 2), (["b"], 2)]
    assert list_outliers(reports["known.pdf"]) == [(["c"], 2)]
    validate_schema("differential.v1", reports["sub/known.pdf"])
    summary = read_json("first/sweep.json")
    validate_schema("sweep.v1", summary)
    assert summary["without_expected"] == {"text": 1}
    assert [(row["reference"], row["engine"]) for row in summary["scorecard"]] == [
        *(("expected", engine) for engine in "cab"),
        *(("consensus", engine) for engine in "abc"),
    ]

    command = next(line for line in output.splitlines() if "--expected right/sub" in line)
    reproduced = run_cli(*shlex.split(command)[1:], "--format", "json", expected_code=1).json
    assert list_outliers(reproduced) == list_outliers(reports["sub/known.pdf"])
    run_cli("audit", "first", expected_code=0)
    assert pdfprobe.replay("first", "pdfs", engines=engines[1:-2:2]).passed
    run_cli("accept", "first", "--baseline", "baseline.json", expected_code=0)
    run_cli(*sweep, expected_code=0)
    write_file("right/sub/known.txt", EXPECTED_TEXT.replace("seven", "eight"))
    run_cli(*sweep, expected_code=1)


def test_one_engine_gets_the_same_result_from_every_form_of_the_expected_text():
    variants = {
        "plain": EXPECTED_TEXT,
        "bom_crlf": "\ufeff" + EXPECTED_TEXT.replace("\n", "\r\n"),
        "no_form_feeds": EXPECTED_TEXT.replace("\f", ""),
        "no_final_form_feed": EXPECTED_TEXT.removesuffix("\f"),
    }
    for name, text in variants.items():
        make_stub_corpus(Path("pdfs"), **{name: make_stub_pdf(all=WRONG_TEXT)})
        write_file(f"pdfs/{name}.txt", text.encode())
    reports = []
    options = {"engines": make_engine_paths("a"), "domains": ["text"], "repeats": 2}
    pdfprobe.sweep("pdfs", expected="pdfs", each=reports.append, **options)

    assert len(reports) == len(variants)
    for report in reports:
        [result] = report.domains
        assert [(finding.kind, finding.page) for finding in result.findings] == [("changed", 2)]
        assert result.scores.counts == {
            "a": {"recall": (5, 6), "precision": (5, 6), "order": (5, 5)}
        }
    assert pdfprobe.sweep("pdfs", expected="pdfs", max_pages=1, **options).equal
    write_file("pdfs/plain.txt", EXPECTED_TEXT.replace("\f", "a lost footer\n\f", 1))
    assert not pdfprobe.compare("pdfs/plain.pdf", expected="pdfs", max_pages=1, **options).equal


def test_lost_end_of_the_last_page_fails_in_a_longer_document():
    write_file("note.pdf", simple_pdf(["seven crates shipped\nfour pallets remain", "signed"]))
    write_file("note.txt", "seven crates shipped\nfour pallets remain\nsigned\n")
    write_file("lossy.py", "def text(pdf, options):\n    yield 'seven crates shipped'\n")
    options = {"expected": ".", "max_pages": 1, "domains": ["text"], "repeats": 2}
    [result] = pdfprobe.compare("note.pdf", engines=["lossy.py"], **options).domains
    assert [finding.kind for finding in result.findings] == ["missing"]
    assert pdfprobe.compare("note.pdf", engines=["pdfium"], **options)


@pytest.mark.parametrize(("page_count", "expected_kinds"), [(1, ["missing"]), (2, [])])
def test_text_after_max_pages_is_dropped_only_if_the_document_has_more_pages(
    page_count, expected_kinds
):
    pdf = simple_pdf(["seven crates shipped", "four pallets remain"][:page_count])
    write_file("note.pdf", pdf)
    write_file("note.txt", EXPECTED_TEXT.replace("\f", ""))
    options = {"engines": ["pdfium"], "domains": ["text"], "repeats": 2}
    [result] = pdfprobe.compare("note.pdf", expected=".", max_pages=1, **options).domains
    assert [finding.kind for finding in result.findings if not finding.passes] == expected_kinds


def test_consensus_counts_errors_on_documents_that_few_libraries_answer():
    make_stub_corpus(
        Path("pdfs"),
        one_error=make_stub_pdf(c="raise broken"),
        two_errors=make_stub_pdf(b="raise broken", c="raise broken"),
        scan=make_stub_pdf(all=" "),
    )
    engines = make_engine_paths("a", "b", "c")
    summary = pdfprobe.sweep("pdfs", engines=engines, domains=["text"], repeats=2)
    rows = [(row.engine, row.documents, row.errors, row.score) for row in summary.scorecard]
    assert rows == [("a", 2, 0, 1), ("b", 2, 1, 0.5), ("c", 2, 2, 0)]


def test_diff_takes_the_direction_and_the_outlier_from_the_expected_file():
    make_stub_corpus(Path("pdfs"), broken=make_stub_pdf(old=RIGHT_TEXT, new=WRONG_TEXT))
    make_stub_corpus(Path("pdfs"), fixed=make_stub_pdf(old=WRONG_TEXT, new=RIGHT_TEXT))
    for name in "broken", "fixed":
        write_file(f"pdfs/{name}.txt", EXPECTED_TEXT)
    old, new = make_engine_paths("old", "new")
    summary = pdfprobe.diff(old, new, "pdfs", expected="pdfs", domains=["text"], repeats=2)

    assert {(c.witness, c.direction, c.outliers) for c in summary.clusters} == {
        ("broken.pdf", "away", ("new",)),
        ("fixed.pdf", "toward", ("old",)),
    }
    assert [row.reference for row in summary.scorecard] == ["expected", "expected"]


@pytest.mark.parametrize(
    ("name", "content", "domain", "message"),
    [
        ("other.txt", b"text", "text", "no document for right/other.txt"),
        ("note.txt", "text".encode("utf-16"), "text", "right/note.txt: not UTF-8"),
        ("note.txt", "text".encode("utf-16-le"), "text", "right/note.txt: UTF-16"),
        ("note.txt", "café".encode("cp1252"), "text", "right/note.txt: not UTF-8"),
        ("note.txt", b"text", "parser", r"no selected domain \(parser\) has expected files"),
    ],
)
def test_invalid_expected_directory_is_a_usage_error(name, content, domain, message):
    make_stub_corpus(Path("pdfs"), note=make_stub_pdf())
    write_file(f"right/{name}", content)
    with pytest.raises(pdfprobe.UsageError, match=message):
        pdfprobe.sweep("pdfs", expected="right", domains=[domain])


def test_extract_writes_files_that_its_engine_matches_and_keeps_corrections():
    engine = make_stub_engines(Path(), "a")
    pdf = make_stub_pdf(all=RIGHT_TEXT + "|")
    broken_pdf = make_stub_pdf(all="raise broken")
    make_stub_corpus(Path("pdfs"), **{"sub/new": pdf, "corrected": pdf, "broken": broken_pdf})
    write_file("right/corrected.txt", "my correction")
    result = run_cli("extract", "pdfs", *engine, "--out", "right", expected_code=1)

    assert result.out.startswith("1 file written, 1 kept, 1 failed")
    assert "broken.pdf: no answer: ValueError" in result.err
    assert Path("right/corrected.txt").read_text() == "my correction"
    report = pdfprobe.compare(
        "pdfs/sub/new.pdf", expected="right", engines=["a.py"], domains=["text"], repeats=2
    )
    assert report.domains[0].verdict == "identical"


def test_edit_of_an_expected_file_beside_its_pdf_is_the_cause_of_a_finding():
    make_stub_corpus(Path("pdfs"), note=make_stub_pdf(all="Total 1450"))
    write_file("pdfs/note.txt", "Total 1450")
    write_file("pdfs/note.tables.json", "[[]]")
    write_file("pdfs/README.md", "Delivery notes")
    options = {"engines": make_engine_paths("a"), "domains": ["text"], "expected": "pdfs"}
    assert pdfprobe.sweep("pdfs", out="first", **options).passed
    assert read_json("first/run.json")["skipped"] == {"not_pdf": ["pdfs/README.md"]}
    write_file("pdfs/note.txt", "Total 9872")
    pdfprobe.sweep("pdfs", previous="first", out="second", **options)
    output = run_cli("report", "second", expected_code=1).out
    assert "1 failing: since a change of the expected files" in output
    assert "othing known changed" not in output
