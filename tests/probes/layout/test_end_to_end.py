"""The `layout` domain with real engines, through the command line and the API."""

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Indirect
from pdfprobe.engines.pdfium import layout as pdfium
from pdfprobe.engines.pdfplumber import layout as pdfplumber
from pdfprobe.engines.pymupdf import layout as pymupdf
from pdfprobe.engines.pymupdf.adapter import renderer
from support import run_cli, validate_schema, write_file
from support.manual import run_doc_examples

LAYOUT_ADAPTERS = {"pdfium": pdfium, "pdfplumber": pdfplumber, "pymupdf": pymupdf}
MAX_INK_LEVEL = 128
MAX_BOX_PADDING = 6


@pytest.mark.parametrize("engine", LAYOUT_ADAPTERS)
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("user_unit", [1, 2])
def test_word_box_matches_its_ink_on_the_displayed_page(engine, rotation, user_unit):
    entries = {
        "MediaBox": [-30, 10, 300, 220],
        "CropBox": [280, 200, 5, 40],
        "Rotate": rotation,
        "UserUnit": Indirect(user_unit),
    }
    cropped_text = "BT /F1 9 Tf 100 15 Td (cropped) Tj ET"
    pdf = simple_pdf(Page("HOH", cropped_text, entries=entries), xref="object-stream")
    [image] = renderer(pdf, pdfprobe.Options(dpi=72))
    ink_box = image.convert("L").point(lambda level: level < MAX_INK_LEVEL).getbbox()
    [[[word, *box]]] = LAYOUT_ADAPTERS[engine].layout(pdf, pdfprobe.Options())
    assert word == "HOH"
    assert box == pytest.approx(ink_box, abs=MAX_BOX_PADDING * user_unit)


def test_engines_agree_for_any_font_and_size(tmp_path):
    resources = {"Font": {"H": {"Type": "Font", "Subtype": "Type1", "BaseFont": "Helvetica"}}}
    operators = "BT /H 48 Tf 20 40 Td (I fill a) Tj /H 7 Tf 0 -25 Td (small print) Tj ET"
    pages = ["Seven well-\npacked crates", Page("Total 1450", operators, resources=resources)]
    pdf = write_file(tmp_path / "a.pdf", simple_pdf(pages))
    options = "-d", "layout", "--repeats=2", "--format=json"
    report = run_cli("compare", pdf, *options, expected_code=0).json
    validate_schema("differential.v1", report)
    [result] = report["domains"]
    assert (result["verdict"], result["findings"]) == ("equivalent", [])
    assert len(result["observations"]) == len(LAYOUT_ADAPTERS)


def test_optional_domains_of_an_adapter_run_only_on_request(tmp_path):
    validity_by_engine = {"strict": False, "lenient": True}
    engines = []
    for name, is_valid in validity_by_engine.items():
        source = f"""
            def text(pdf, options): yield "Seven"
            def layout(pdf, options): yield [("Seven", 20, 20, 50, 32)]
            def signature(pdf, options): return {{"signed": False}}
            def conformance(pdf, options): return {{"level": "2b", "valid": {is_valid}}}
        """
        engines.append(write_file(tmp_path / f"{name}.py", source))
    assert pdfprobe.compare(simple_pdf(), engines=engines, repeats=2).compared == ("text",)

    domains = ["layout", "conformance", "signature"]
    results = pdfprobe.compare(simple_pdf(), domains=domains, engines=engines, repeats=2).domains
    assert [(result.domain, result.verdict) for result in results] == [
        ("signature", "identical"),
        ("conformance", "different"),
        ("layout", "identical"),
    ]
    assert results[1].findings[0].values == validity_by_engine


@pytest.mark.slow
def test_doc_examples_run(tmp_path):
    pdf = write_file(tmp_path / "report.pdf", simple_pdf("Seven crates"))
    run_doc_examples("docs/layout.md", tmp_path)
    report = pdfprobe.compare(
        pdf,
        domains=["layout"],
        engines=["pymupdf", tmp_path / "mine.py"],
        rules=tmp_path / "rules.toml",
        repeats=2,
    )
    assert [finding.kind for finding in report.domains[0].findings] == ["shifted"]
