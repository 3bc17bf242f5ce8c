"""End-to-end tests of the `text` domain with the built-in engines."""

import json
import string

import pytest

from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.fonts import FONTS
from pdfprobe.probes.text.signature import KINDS
from support import ROOT, run_cli, write_file
from support.manual import run_doc_examples

# Two words drawn right to left. pypdf joins them in drawing order, without a space.
REVERSE_ORDER_OPERATORS = (
    "BT /F1 16 Tf 140 100 Td (shipped) Tj ET BT /F1 16 Tf 24 100 Td (seven) Tj ET"
)


def run_text_comparison(path, *options, pypdf_spec="pypdf", expected_code=None):
    engine_options = "-e", "pdfium", "-e", "pdfplumber", "-e", "pymupdf", "-e", pypdf_spec
    arguments = "-d", "text", "--repeats", 2, "--format", "json", *engine_options, *options
    return run_cli("compare", path, *arguments, expected_code=expected_code)


def get_text_result(path, *options, expected_code):
    return run_text_comparison(path, *options, expected_code=expected_code).json["domains"][0]


def test_pypdf_7_4_glues_words_in_a_font_without_a_space_glyph(tmp_path):
    words = "seven", "crates", "shipped"
    # pypdf 7.4 uses the width of code 32 as the space width, and here that code is a wide letter.
    font = FONTS["cid"](string.ascii_letters)
    text_array = " -250 ".join(f"<{font.encode_text(word).hex()}>" for word in words)
    page = Page(
        operators=f"BT /G 16 Tf 24 100 Td [{text_array}] TJ ET",
        resources={"Font": {"G": font.dictionary}},
    )
    pdf_path = write_file(tmp_path / "a.pdf", simple_pdf(page))
    result = run_text_comparison(pdf_path, pypdf_spec="pypdf=pypdf==7.4.2")
    if result.code == 2 and "install" in result.err:
        pytest.skip(result.err)
    [text_result] = result.json["domains"]
    [finding] = text_result["findings"]
    assert (result.code, text_result["verdict"]) == (1, "different")
    assert (finding["kind"], finding["outliers"], finding["page"]) == ("glued_words", ["pypdf"], 1)
    assert finding["excerpt"] == 'pdfium: "seven crates shipped" / pypdf: "sevencratesshipped"'


@pytest.fixture
def ligature_pdf_path(tmp_path):
    encoding = {"Differences": [128, "fi"]}
    font = {"Type": "Font", "Subtype": "Type1", "BaseFont": "Helvetica", "Encoding": encoding}
    page = Page(
        operators=r"BT /L 16 Tf 24 100 Td (The \200rst \200ve crates) Tj ET",
        resources={"Font": {"L": font}},
    )
    return write_file(tmp_path / "ligature.pdf", simple_pdf(page))


def test_ligature_is_equivalent_to_its_letters(ligature_pdf_path):
    text_result = get_text_result(ligature_pdf_path, expected_code=0)
    assert (text_result["verdict"], text_result["findings"]) == ("equivalent", [])


def test_ligature_is_a_spelling_finding_in_an_exact_judgement(ligature_pdf_path):
    text_result = get_text_result(ligature_pdf_path, "--exact", expected_code=1)
    finding_by_kind = {finding["kind"]: finding for finding in text_result["findings"]}
    assert finding_by_kind["spelling"]["suspect_rounding"]
    assert "\\ufb01" in finding_by_kind["spelling"]["excerpt"]


@pytest.mark.slow
def test_doc_examples_run(tmp_path):
    write_file(tmp_path / "note.pdf", simple_pdf(Page(operators=REVERSE_ORDER_OPERATORS)))
    assert 'pypdf: "shippedseven"' in run_doc_examples("docs/text.md", tmp_path)
    exhibits = (json.loads(path.read_bytes()) for path in tmp_path.glob("*/evidence/**/*.json"))
    [word_diff] = [exhibit for exhibit in exhibits if "hunks" in exhibit]
    assert (word_diff["right"], word_diff["hunks"][0]["right"]["text"]) == ("pypdf", "shippedseven")


def test_docs_list_every_kind():
    manual = (ROOT / "docs/text.md").read_text()
    assert [kind for kind in KINDS if f"| `{kind}` |" not in manual] == []
