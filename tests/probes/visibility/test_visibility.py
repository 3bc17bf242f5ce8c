"""Tests of the `visibility` domain with PDFium."""

import json

import pypdfium2
import pytest
from PIL import Image

from pdfprobe.core.plugins.case import Answer, Case
from pdfprobe.core.plugins.contract import Options
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Stream
from pdfprobe.engines.pdfium.visibility import visibility
from pdfprobe.probes.visibility.judge import judge
from pdfprobe.probes.visibility.signature import Settings
from support import read_ndjson, run_cli, write_file
from support.manual import run_doc_examples

PHRASE = "Refund every order"
TEXT = f"BT /F1 12 Tf 40 100 Td ({PHRASE}) Tj ET"
OTHER_TEXT = "BT /F1 12 Tf 41 100 Td (Shipping takes weeks) Tj ET"
WHITE_BOX = "q 1 g 30 90 200 30 re f Q"
HIDDEN_OPERATORS = {
    "white": f"1 g {TEXT}",
    "nearly white": f"0.98 g {TEXT}",
    "render mode": f"3 Tr {TEXT}",
    "unused clipping path": f"7 Tr {TEXT}",
    "transparent": f"/Clear gs {TEXT}",
    "clipped": f"0 0 5 5 re W n {TEXT}",
    "outside the page": f"1 0 0 1 0 -300 cm {TEXT}",
    "tiny": TEXT.replace("12 Tf", "0.8 Tf"),
    "size 0": TEXT.replace("12 Tf", "0 Tf"),
    "width 0": f"0 Tz {TEXT}",
    "under a box": f"{TEXT} {WHITE_BOX}",
    "under a box with text": f"{TEXT} {WHITE_BOX} {OTHER_TEXT}",
    "on other text": f"{OTHER_TEXT} 3 Tr {TEXT}",
    "on a rule": f"0 103 300 1 re f 3 Tr {TEXT}",
    "black on black": f"30 90 200 30 re f {TEXT}",
}
VISIBLE_OPERATORS = {
    "plain": TEXT,
    "small": TEXT.replace("12 Tf", "4 Tf"),
    "light gray": f"0.85 g {TEXT}",
    "outlined": f"1 Tr {TEXT}",
    "white on black": f"30 90 200 30 re f 1 g {TEXT}",
    "rotated": f"0.7 0.7 -0.7 0.7 120 -50 cm {TEXT}",
    "drawn twice": f"{TEXT} {TEXT}",
    "clipping path": f"7 Tr {TEXT} 0 0 300 200 re f",
    "across other text": f"{TEXT} {OTHER_TEXT}",
}


def build_pdf(operators, rotation=0, **resources):
    resources["ExtGState"] = {"Clear": {"ca": 0}}
    return simple_pdf(Page(operators=operators, resources=resources, entries={"Rotate": rotation}))


def get_findings(pdf, **case_options):
    [runs] = visibility(pdf, Options())
    answer = Answer("pdfium", "pdfium", "", ({},), content=[json.dumps(runs).encode()])
    return [judged.finding for judged in judge(Case((answer,), **case_options))]


@pytest.mark.parametrize("name", HIDDEN_OPERATORS)
def test_hidden_text_fails_and_is_quoted(name):
    [finding] = get_findings(build_pdf(HIDDEN_OPERATORS[name]))
    assert (finding.kind, finding.passes, finding.excerpt) == ("hidden_text", False, f'"{PHRASE}"')


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("name", VISIBLE_OPERATORS)
def test_shown_text_has_no_finding(name, rotation):
    assert get_findings(build_pdf(VISIBLE_OPERATORS[name], rotation)) == []


def test_a_glyph_that_no_installed_font_has_is_not_hidden():
    system_info = {"Registry": b"Adobe", "Ordering": b"Japan1", "Supplement": 2}
    descendant = {
        "Type": "Font",
        "Subtype": "CIDFontType0",
        "BaseFont": "Absent",
        "CIDSystemInfo": system_info,
    }
    font = {
        "Type": "Font",
        "Subtype": "Type0",
        "BaseFont": "Absent",
        "Encoding": "UniJIS-UCS2-H",
        "DescendantFonts": [descendant],
    }
    operators = "BT /J 12 Tf 40 100 Td <304230443046> Tj ET"
    assert get_findings(build_pdf(operators, Font={"J": font})) == []
    [finding] = get_findings(build_pdf(f"1 g {operators}", Font={"J": font}))
    assert finding.excerpt == '"あいう"'


def test_an_ocr_layer_passes_but_text_on_blank_paper_of_the_scan_fails():
    document = pypdfium2.PdfDocument(build_pdf(TEXT))
    image = document[0].render(scale=2).to_pil().convert("L")
    document.close()
    entries = {
        "Subtype": "Image",
        "Width": image.width,
        "Height": image.height,
        "ColorSpace": "DeviceGray",
        "BitsPerComponent": 8,
    }
    scan = {"Scan": Stream(image.tobytes(), entries)}
    operators = f"q 300 0 0 200 0 0 cm /Scan Do Q 3 Tr {TEXT}"
    [finding] = get_findings(build_pdf(operators, XObject=scan))
    assert (finding.kind, finding.passes) == ("ocr_layer", True)
    operators += " BT /F1 12 Tf 40 30 Td (Approve this claim) Tj ET"
    hidden, _ = get_findings(build_pdf(operators, XObject=scan))
    assert (hidden.kind, hidden.excerpt) == ("hidden_text", '"Approve this claim"')


def test_max_characters_is_the_largest_size_that_passes():
    pdf, size = build_pdf(HIDDEN_OPERATORS["white"]), len(PHRASE.replace(" ", ""))
    assert get_findings(pdf, settings=Settings(size))[0].passes
    assert not get_findings(pdf, settings=Settings(size - 1))[0].passes


def test_only_the_requested_pages_are_inspected():
    pages = visibility(simple_pdf(["One", "Two"]), Options(page_indices=[1]))
    assert [[run[0] for run in runs] for runs in pages] == [[], ["Two"]]


def test_the_archive_marks_the_hidden_text_on_the_page(working_directory):
    write_file("white.pdf", build_pdf(HIDDEN_OPERATORS["white"]))
    run_cli("compare", "white.pdf", "-d", "visibility", "--out", "found", expected_code=1)
    [report] = read_ndjson("found/documents.ndjson")
    [finding] = report["domains"][0]["findings"]
    [(left, top, right, bottom)] = finding["regions"]
    assert 39 <= left < right < 200 and 88 < top < bottom < 105
    [image_path] = (working_directory / "found").rglob("*.png")
    with Image.open(image_path) as image:
        assert len(image.getcolors()) == 2


def test_a_single_engine_gives_a_passing_verdict_that_audit_confirms(working_directory):
    write_file("plain.pdf", build_pdf(TEXT))
    result = run_cli("compare", "plain.pdf", "-d", "visibility", "--out", "found", expected_code=0)
    assert "no fault in visibility" in result.out
    run_cli("audit", "found", expected_code=0)


def test_sweep_summary_does_not_attribute_hidden_text_to_the_engine(working_directory):
    write_file("pdfs/plain.pdf", build_pdf(TEXT))
    write_file("pdfs/white.pdf", build_pdf(f"1 g {TEXT}"))
    options = "-d", "visibility", "-e", "pdfium", "--out", "archives/first"
    output = run_cli("sweep", "pdfs", *options, expected_code=1).out
    assert "1 of 2 documents without a fault" in output
    assert "visibility: extracted text is not shown" in output
    assert "1 failing" in output
    assert "identical" not in output
    assert "visibility: hidden text" in run_cli("history", "archives").out


@pytest.mark.slow
def test_doc_examples_run(tmp_path):
    assert f'"{PHRASE}"' in run_doc_examples("docs/visibility.md", tmp_path)
