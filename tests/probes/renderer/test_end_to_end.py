"""The `renderer` domain, through the command line."""

import json

import pytest

from pdfprobe.corpus.generate.annotations import text_field
from pdfprobe.corpus.generate.document import Page, simple_pdf
from support import run_cli, write_file
from support.manual import run_doc_examples

# PDFium as it is often called, without `init_forms`, on a host that has no fonts.
FONTLESS_PDFIUM_ADAPTER = """
    import ctypes
    import pypdfium2
    from pypdfium2 import raw

    no_fonts = raw.FPDF_SYSFONTINFO(version=1)
    raw.FPDF_SetSystemFontInfo(ctypes.byref(no_fonts))

    def renderer(pdf, options):
        for page in pypdfium2.PdfDocument(pdf):
            yield page.render(scale=options.dpi / 72).to_pil()
"""
RENDERER_ONLY_MUPDF_ADAPTER = "from pdfprobe.engines.pymupdf.adapter import renderer"
STANDARD_FONT = {"Type": "Font", "Subtype": "Type1", "BaseFont": "Helvetica"}
CJK_FONT = {
    "Type": "Font",
    "Subtype": "Type0",
    "BaseFont": "STSong-Light",
    "Encoding": "UniGB-UCS2-H",
    "DescendantFonts": [
        {
            "Type": "Font",
            "Subtype": "CIDFontType0",
            "BaseFont": "STSong-Light",
            "CIDSystemInfo": {"Registry": b"Adobe", "Ordering": b"GB1", "Supplement": 2},
            "FontDescriptor": {"Type": "FontDescriptor", "FontName": "STSong-Light", "Flags": 4},
        }
    ],
}
CJK_TEXT_BOX = [40, 178, 174, 205]
FORM_FIELD_BOX = 26, 208, 160, 240


def make_text_pdf(font, string_literal):
    operators = f"BT /S 20 Tf 30 50 Td {string_literal} Tj ET"
    return simple_pdf(Page("Note", operators, resources={"Font": {"S": font}}))


@pytest.fixture(scope="module")
def corpus_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("renderer")
    cjk_string = f"<{'七箱已发货'.encode('utf-16-be').hex()}>"
    write_file(directory / "cjk.pdf", make_text_pdf(CJK_FONT, cjk_string))
    write_file(directory / "standard.pdf", make_text_pdf(STANDARD_FONT, "(H i)"))
    field = {**text_field("qty", "4821"), "DA": b"/Helv 12 Tf 0 g"}
    del field["AP"]
    write_file(directory / "form.pdf", simple_pdf(Page("Note", annotations=[field])))
    return directory


def run_renderer_sweep(path, engines, *, output_directory, cache_directory):
    """Return the `renderer` result of each document, by name."""
    engine_options = [argument for engine in engines for argument in ("-e", engine)]
    options = "-d", "renderer", "--repeats", 2, "--out", output_directory
    environment = {"PDFPROBE_CACHE_DIR": str(cache_directory)}
    run_cli("sweep", path, *engine_options, *options, env=environment)
    reports = map(json.loads, (output_directory / "documents.ndjson").read_text().splitlines())
    return {report["input"]["name"]: report["domains"][0] for report in reports}


@pytest.fixture(scope="module")
def fontless_results(corpus_directory):
    # Neither adapter has the `substitutes` domain, so a built-in reference engine must answer it.
    engines = [
        write_file(corpus_directory / "fontless.py", FONTLESS_PDFIUM_ADAPTER),
        write_file(corpus_directory / "renderer_only.py", RENDERER_ONLY_MUPDF_ADAPTER),
    ]
    return run_renderer_sweep(
        corpus_directory,
        engines,
        output_directory=corpus_directory / "archive",
        cache_directory=corpus_directory / "cache",
    )


def test_text_without_a_host_font_fails_with_its_cause(fontless_results):
    result = fontless_results["cjk.pdf"]
    [finding] = result["findings"]
    assert (result["verdict"], finding["kind"]) == ("different", "missing_glyphs")
    assert "a font that is not embedded" in finding["detail"]
    assert finding["regions"][0] == pytest.approx(CJK_TEXT_BOX, abs=4)


def test_different_substitutes_for_a_standard_font_pass(fontless_results):
    assert fontless_results["standard.pdf"]["verdict"] == "equivalent"


def test_unrendered_form_value_is_located_within_its_field(fontless_results):
    result = fontless_results["form.pdf"]
    assert result["verdict"] == "different"
    [(left, top, right, bottom)] = result["findings"][0]["regions"]
    field_left, field_top, field_right, field_bottom = FORM_FIELD_BOX
    assert field_left <= left < right <= field_right
    assert field_top <= top < bottom <= field_bottom


def test_both_built_in_renderers_draw_a_form_value(corpus_directory, tmp_path):
    results = run_renderer_sweep(
        corpus_directory / "form.pdf",
        ["pdfium", "pymupdf"],
        output_directory=tmp_path / "archive",
        cache_directory=corpus_directory / "cache",
    )
    assert results["form.pdf"]["verdict"] == "equivalent"


@pytest.mark.slow
def test_doc_examples_run(tmp_path):
    assert "not embedded" in run_doc_examples("docs/pixels.md", tmp_path)
