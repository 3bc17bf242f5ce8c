"""Each built-in engine's signatures, recomputed from its library without pdfprobe."""

import hashlib
import io
import json
import re

import pdfplumber
import pymupdf
import pypdf
import pypdfium2
import pytest

from pdfprobe.corpus.generate.document import simple_pdf
from support import run_cli, write_file
from support.delivery_note import write_delivery_note

ENGINE_ARGUMENTS = ["-e", "pdfium", "-e", "pdfplumber", "-e", "pymupdf", "-e", "pypdf"]
DEFAULT_DPI = 96
LETTER_WIDTH_PIXELS = 400
LETTER_PDF = simple_pdf(["Seven crates\nshipped to Orléans", "Total 1450"], size=(300, 150))


def compute_sha256(data):
    return hashlib.sha256(data).hexdigest()


@pytest.fixture(scope="module")
def delivery_note_path(tmp_path_factory):
    return write_delivery_note(tmp_path_factory.mktemp("note") / "note.pdf")


@pytest.fixture(scope="module")
def signatures(delivery_note_path):
    """Return the signatures by domain and engine.

    `parser` reads the delivery note. The other domains read a file whose font is embedded.
    """
    signatures_by_domain = {}
    letter_path = write_file(delivery_note_path.with_name("letter.pdf"), LETTER_PDF)
    for pdf, domains in (
        (delivery_note_path, ["parser"]),
        (letter_path, ["renderer", "text", "save"]),
    ):
        options = [*ENGINE_ARGUMENTS, *(f"--domain={domain}" for domain in domains)]
        options += "--repeats=2", "--no-cache", "--format=json"
        report = run_cli("compare", pdf, *options, expected_code=0).json
        for result in report["domains"]:
            signatures_by_domain[result["domain"]] = {
                observation["engine"]: observation["signature"]
                for observation in result["observations"]
            }
    return signatures_by_domain


def test_parser_signature_is_the_hash_of_the_summary(signatures, delivery_note_path):
    def compute_signature(summary):
        return compute_sha256(json.dumps(summary, sort_keys=True, separators=(",", ":")).encode())

    document = pypdfium2.PdfDocument(delivery_note_path)
    pdfium_summary = {
        "acroform": bool(document.get_formtype()),
        "annotations": sum(pypdfium2.raw.FPDFPage_GetAnnotCount(page) for page in document),
        "attachments": [document.get_attachment(0).get_name()],
        "bookmarks": [item.get_title() for item in document.get_toc()],
        "encrypted": False,
        "page_labels": [document.get_page_label(index) for index in range(len(document))],
        "pages": len(document),
        "tagged": document.is_tagged(),
    }
    reader, mupdf_document = pypdf.PdfReader(delivery_note_path), pymupdf.open(delivery_note_path)
    full_summary = pdfium_summary | {
        "fields": {name: field.value for name, field in reader.get_fields().items()},
        "fonts": len({font[0] for page in mupdf_document for font in page.get_fonts()}),
        "forms": sum(len(page.get_xobjects()) for page in mupdf_document),
        "images": sum(len(page.get_images()) for page in mupdf_document),
        "info": pdfplumber.open(io.BytesIO(delivery_note_path.read_bytes())).metadata,
        "objects": mupdf_document.xref_length() - 1,
        "signatures": 0,
        "structure": "/StructTreeRoot" in reader.root_object,
        "version": reader.pdf_header.removeprefix("%PDF-"),
        "xmp": bool(mupdf_document.get_xml_metadata()),
    }
    walker_signatures = dict.fromkeys(
        ["pdfplumber", "pymupdf", "pypdf"], compute_signature(full_summary)
    )
    assert signatures["parser"] == {
        "pdfium": compute_signature(pdfium_summary),
        **walker_signatures,
    }


def test_renderer_signature_is_the_hash_of_the_pixels(signatures):
    def compute_signature(pages):
        lines = (f"{width}x{height}:{compute_sha256(pixels)}\n" for width, height, pixels in pages)
        return compute_sha256("".join(lines).encode())

    def convert_to_bgr(pixmap):
        pixels = bytearray(pixmap.samples)
        pixels[0::3], pixels[2::3] = pixels[2::3], pixels[0::3]
        return pixmap.width, pixmap.height, pixels

    bitmaps = [page.render(scale=DEFAULT_DPI / 72) for page in pypdfium2.PdfDocument(LETTER_PDF)]
    assert {(bitmap.mode, bitmap.stride) for bitmap in bitmaps} == {
        ("BGR", 3 * LETTER_WIDTH_PIXELS)
    }
    assert signatures["renderer"] == {
        "pdfium": compute_signature(
            (bitmap.width, bitmap.height, bytes(bitmap.buffer)) for bitmap in bitmaps
        ),
        "pymupdf": compute_signature(
            convert_to_bgr(page.get_pixmap(dpi=DEFAULT_DPI))
            for page in pymupdf.open(stream=LETTER_PDF)
        ),
    }


def test_text_signature_is_the_hash_of_the_normalized_pages(signatures):
    pages = {
        "pdfium": [
            page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(LETTER_PDF)
        ],
        "pdfplumber": [
            page.extract_text() for page in pdfplumber.open(io.BytesIO(LETTER_PDF)).pages
        ],
        "pymupdf": [page.get_text() for page in pymupdf.open(stream=LETTER_PDF)],
        "pypdf": [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(LETTER_PDF)).pages],
    }
    assert "\r\n" in pages["pdfium"][0]
    assert signatures["text"] == {
        engine: compute_sha256(re.sub("\r\n?", "\n", "\f".join([*texts, ""])).encode())
        for engine, texts in pages.items()
    }


def test_save_signature_is_the_hash_and_size_of_the_output(signatures):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(LETTER_PDF))
    writer.pdf_header = "%PDF-1.7"
    pypdf_output, pdfium_output = io.BytesIO(), io.BytesIO()
    writer.write(pypdf_output)
    pypdfium2.PdfDocument(LETTER_PDF).save(pdfium_output, flags=pypdfium2.raw.FPDF_REMOVE_SECURITY)
    output_by_engine = {
        "pdfium": re.sub(rb"<\w{32}>\]>>", b"<%s>]>>" % (b"0" * 32), pdfium_output.getvalue()),
        "pymupdf": pymupdf.open(stream=LETTER_PDF).tobytes(no_new_id=True, reproducible=True),
        "pypdf": pypdf_output.getvalue(),
    }
    assert signatures["save"] == {
        name: f"{compute_sha256(pdf)}:{len(pdf)}" for name, pdf in output_by_engine.items()
    }
