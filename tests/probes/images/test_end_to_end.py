"""The `images` domain with real engines."""

import io

import pytest
from PIL import Image

import pdfprobe
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Stream
from pdfprobe.engines.pdfium import images as pdfium
from pdfprobe.engines.pymupdf import images as pymupdf
from pdfprobe.engines.pypdf import images as pypdf
from pdfprobe.probes.images.encoding import encode_page
from support import run_cli, write_file
from support.manual import run_doc_examples

GRADIENT = Image.linear_gradient("L").resize((16, 8))


def make_image(data, **entries):
    defaults = {"Width": 16, "Height": 8, "ColorSpace": "DeviceGray", "BitsPerComponent": 8}
    return Stream(data, {"Subtype": "Image", **defaults, **entries})


def make_cmyk_jpeg_pdf():
    buffer = io.BytesIO()
    Image.new("CMYK", GRADIENT.size, (180, 255, 255, 255)).save(buffer, "JPEG")
    image = make_image(
        buffer.getvalue(), ColorSpace="DeviceCMYK", Filter="DCTDecode", Decode=[0, 1] * 4
    )
    return simple_pdf(Page("", "99 0 0 99 0 0 cm /I Do", resources={"XObject": {"I": image}}))


@pytest.mark.parametrize("adapter", [pdfium, pymupdf, pypdf])
@pytest.mark.parametrize("clip", ["", "30 20 9 9 re W n", "20 20 60 60 re 30 30 40 40 re W* n"])
def test_drawn_images_do_not_depend_on_the_graphics_state(adapter, clip):
    resources = {
        "XObject": {"Drawn": make_image(GRADIENT.tobytes()), "Unused": make_image(bytes(128))},
        "ExtGState": {"Faint": {"ca": 0.3, "BM": "Difference"}},
    }
    inline_image = "BI /W 2 /H 1 /CS /G /BPC 8 ID AZ EI"
    operators = f"{clip} /Faint gs 0 50 -70 0 99 9 cm /Drawn Do /Drawn Do {inline_image}\n"
    pdf = simple_pdf(Page("", operators, resources=resources))
    [images] = adapter.images(pdf, pdfprobe.Options())
    assert encode_page(images) == encode_page([GRADIENT, Image.frombytes("L", (2, 1), b"AZ")])


def make_undecodable_pdf(data):
    xobjects = {"Bad": make_image(data, BitsPerComponent=7), "Good": make_image(GRADIENT.tobytes())}
    return simple_pdf(Page("", "/Bad Do /Bad Do /Good Do", resources={"XObject": xobjects}))


@pytest.mark.parametrize("adapter", [pdfium, pymupdf, pypdf])
def test_decoding_continues_after_an_undecodable_image(adapter):
    [items] = adapter.images(make_undecodable_pdf(b"junk"), pdfprobe.Options())
    images = [item for item in items if not isinstance(item, Exception)]
    assert len(items) == 2
    assert encode_page(images) == encode_page([GRADIENT])


def test_image_that_no_engine_can_decode_fails_for_each():
    engines = ["pdfium", "pypdf"]
    report = pdfprobe.compare(make_undecodable_pdf(b"junk"), engines=engines, domains="images")
    [result] = report.domains
    assert result.verdict == "different"
    assert [(finding.kind, finding.engines) for finding in result.findings] == [
        ("undecodable_image", (engine,)) for engine in engines
    ]
    assert all("cannot decode an image" in str(item.warnings) for item in result.observations)


def test_undecodable_image_is_an_error_in_pair():
    pdfs = map(make_undecodable_pdf, [b"junk", b"more"])
    report = pdfprobe.pair(*pdfs, engines=["pdfium"], domains="images")
    assert report.errors == ("images",)


def test_engines_agree_on_a_cmyk_jpeg():
    engines = ["pdfium", "pymupdf", "pypdf"]
    report = pdfprobe.compare(make_cmyk_jpeg_pdf(), engines=engines, domains="images")
    assert report.equal
    assert [finding.kind for finding in report.domains[0].findings] == ["noise"]


@pytest.mark.slow
def test_diff_finds_the_release_that_inverts_a_cmyk_jpeg(working_directory):
    write_file("cmyk.pdf", make_cmyk_jpeg_pdf())
    result = run_cli("diff", "pypdf==5.1.0", "pypdf", "cmyk.pdf", "-d", "images")
    assert "an image's colours are inverted" in result.out


@pytest.mark.slow
def test_doc_examples_run(tmp_path):
    run_doc_examples("docs/images.md", tmp_path)
    assert len(list(tmp_path.glob("finding/evidence/*/*.png"))) == 2
