"""The `graph` domain in the `save` round trip and in `pair`, with real workers."""

import io

import pytest
from PIL import Image

import pdfprobe
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Indirect, Stream
from support import run_cli, write_file
from support.graphs import RichDocument
from support.manual import run_doc_examples
from support.pairs import PairCase, get_failing_findings, run_pair_cases

LOSSY_ADAPTER = """
import io, pypdf

def save(pdf, options, out):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf))
    writer.pdf_header = pdf[:8]
    if "/StructTreeRoot" in writer.root_object:
        for key in "/StructTreeRoot", "/OutputIntents", "/Outlines":
            del writer.root_object[key]
        del writer.pages[0]["/Annots"][1]
    else:
        image = writer.pages[0].images[0]
        image.replace(image.image, quality=90)
    writer.write(out)
"""


@pytest.fixture
def save_with_loss(tmp_path):
    engines = [str(write_file(tmp_path / "lossy.py", LOSSY_ADAPTER))]

    def list_findings(pdf, **options):
        report = pdfprobe.compare(pdf, engines=engines, domains="save", repeats=2, **options)
        return report.domains[0].findings

    return list_findings


def test_summary_and_graph_report_each_loss_of_a_save_once(save_with_loss):
    finding_by_field = {item.field: item for item in save_with_loss(RichDocument().write_pdf())}
    assert finding_by_field.keys() == {"annotations", "structure", "bookmarks", "output_intents"}
    assert "https://example.org/pay" in finding_by_field["annotations"].excerpt


def test_invisible_recompression_passes_only_with_tolerant(save_with_loss):
    image, jpeg = Image.radial_gradient("L").convert("RGB"), io.BytesIO()
    image.save(jpeg, "JPEG", quality=95)
    entries = {"Subtype": "Image", "Width": 256, "Height": 256, "BitsPerComponent": 8}
    stream = Stream(jpeg.getvalue(), entries | {"ColorSpace": "DeviceRGB", "Filter": "DCTDecode"})
    page = Page(operators="150 0 0 150 20 20 cm /Im Do", resources={"XObject": {"Im": stream}})
    for exact, expected_passes in (None, False), (False, True):
        findings = save_with_loss(simple_pdf(page), exact=exact)
        passes_by_kind = {finding.kind: finding.passes for finding in findings}
        assert passes_by_kind == dict.fromkeys(("recompressed", "pixels"), expected_passes)


def test_pair_reports_each_change_in_one_domain(tmp_path_factory):
    original_pdf = RichDocument().write_pdf()
    retitled, relinked, inserted = RichDocument(), RichDocument(), RichDocument((1, 9, 2, 3))
    retitled.info["Title"] = b"Other"
    del relinked.annotations[0]["Dest"]
    inserted.tags[-1]["Alt"] = b"Other"
    empty_name_pdf = simple_pdf(catalog={"XX": {"": Indirect({})}})
    cases = {
        "title": PairCase(original_pdf, retitled.write_pdf(), [("parser", "info")]),
        "link": PairCase(original_pdf, relinked.write_pdf(), [("graph", "hyperlinks")]),
        "insertion": PairCase(
            original_pdf,
            inserted.write_pdf(),
            [("parser", "page_labels"), ("renderer", None), ("graph", "tags")],
        ),
        "empty-name": PairCase(empty_name_pdf, empty_name_pdf, []),
    }
    for name, report in run_pair_cases(tmp_path_factory, cases).items():
        findings = [(domain, finding.field) for domain, finding in get_failing_findings(report)]
        assert (name, findings) == (name, cases[name].expected)


def test_terse_output_has_no_name_path_or_value(tmp_path):
    document = RichDocument()
    path_a = write_file(tmp_path / "a.pdf", document.write_pdf())
    del document.catalog["OCProperties"], document.catalog["XX_Vendor"]
    path_b = write_file(tmp_path / "b.pdf", document.write_pdf())
    arguments = "-d", "graph", "--terse", "--format", "json"
    output = run_cli("pair", path_a, path_b, *arguments, expected_code=1).out
    assert "2 layers were lost" in output
    assert not any(word in output for word in ("Walls", "XX_Vendor", "kept"))


def test_examples_of_the_manual_run(tmp_path):
    run_doc_examples("docs/graph.md", tmp_path)
