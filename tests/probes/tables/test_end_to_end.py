"""The `tables` domain with real engines and expected files."""

import json
from dataclasses import replace

import pytest

import pdfprobe
from pdfprobe.core.pipeline.expected import read_expected_pages
from pdfprobe.core.plugins.domain_spec import load_domain_spec
from pdfprobe.corpus.generate.document import simple_pdf
from pdfprobe.corpus.generate.tables import make_table_page
from pdfprobe.engines.pdfplumber import tables as pdfplumber
from pdfprobe.engines.pymupdf import tables as pymupdf
from pdfprobe.probes.tables.signature import format_expected, parse_expected
from support import run_cli, write_file
from support.manual import run_doc_examples

ROWS = [["Item", "Paid", "Owed"], ["Rope", "12", "30"], ["Chain", "85", None]]
MERGED_CELL_PDF = simple_pdf(make_table_page(ROWS))


@pytest.mark.parametrize("adapter", [pdfplumber, pymupdf])
def test_text_strategy_finds_a_table_without_lines(adapter):
    page = make_table_page([*ROWS[:2], ["Hook", "7", "41"]])
    text_operators = [line for line in page.operators.splitlines() if not line.endswith("re S")]
    pdf = simple_pdf(replace(page, operators="\n".join(text_operators)))
    assert list(adapter.tables(pdf, pdfprobe.Options())) == [[]]
    [[table]] = adapter.tables(pdf, pdfprobe.Options(settings={"strategy": "text"}))
    assert ["Rope", "12", "30"] in table


def test_pymupdf_adds_the_markdown_of_a_table_with_merged_cells():
    [[table]] = pymupdf.tables(MERGED_CELL_PDF, pdfprobe.Options())
    assert table == {"rows": ROWS, "markdown": [*ROWS[:2], ["Chain", "85", "85"]]}


def test_sweep_scores_engines_against_expected_tables(working_directory):
    write_file("pdfs/invoice.pdf", MERGED_CELL_PDF)
    write_file("pdfs/invoice.tables.json", json.dumps([[ROWS]]))
    engines = "-e", "pdfplumber", "-e", "markdown=pymupdf[output=markdown]"
    arguments = "pdfs", "-d", "tables", *engines, "--expected", "pdfs", "--format", "json"
    sweep = run_cli("sweep", *arguments).json
    expected_pair_count, extra_pair_count = 10, 2
    markdown_f1 = 2 * expected_pair_count / (2 * expected_pair_count + extra_pair_count)
    assert {row["engine"]: row["f1"] for row in sweep["scorecard"]} == {
        "pdfplumber": 1,
        "markdown": pytest.approx(markdown_f1, abs=1e-5),
    }
    assert [cluster["kind"] for cluster in sweep["clusters"]] == ["changed_cell"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[", "invalid JSON"),
        ('{"1": []}', "expected a list of pages, got dict"),
        ('[[["Item", "Paid"]]]', "page 1, table 1, row 1 is str, not a list of cells"),
        ('[[], [[["Rope", 1.50]]]]', "page 2, table 1, row 1, cell 2 is float, not a string"),
    ],
)
def test_invalid_expected_file_names_the_cause(tmp_path, text, message):
    domain = load_domain_spec(pdfprobe.Domain("tables", parse_expected.__module__, "judge"))
    write_file(tmp_path / "a.tables.json", text)
    with pytest.raises(pdfprobe.UsageError, match=message):
        read_expected_pages(tmp_path / "a.tables.json", domain)


def test_expected_file_round_trips():
    rows = [["Zürich", "a\nb", "\ud800"], []]
    pages = [[rows, []], [], [{"rows": rows, "markdown": []}]]
    text = format_expected([json.dumps(page).encode() for page in pages])
    assert parse_expected(text.encode().decode()) == [[rows, []], [], [rows]]


@pytest.mark.slow
def test_diff_finds_the_release_that_fills_merged_cells(working_directory):
    write_file("merged.pdf", MERGED_CELL_PDF)
    result = run_cli("diff", "pymupdf==1.25.5", "pymupdf==1.26.5", "merged.pdf", "-d", "tables")
    assert "a cell has different text" in result.out


@pytest.mark.slow
def test_doc_examples_run(tmp_path):
    run_doc_examples("docs/tables.md", tmp_path)
