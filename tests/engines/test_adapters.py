"""The library pitfalls that the built-in adapters work around."""

import io
import re
import subprocess
import sys
import zipfile

import pytest
from PIL import Image

from pdfprobe.core.plugins.contract import Options, PasswordError
from pdfprobe.core.plugins.spool import OutputLimit, Spool
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Stream
from pdfprobe.engines.pdfium import adapter as pdfium
from pdfprobe.engines.pdfplumber import adapter as pdfplumber
from pdfprobe.engines.pymupdf import adapter as pymupdf
from pdfprobe.engines.pypdf import adapter as pypdf
from pdfprobe.probes.parser import signature as parser
from pdfprobe.probes.save import signature as save
from pdfprobe.probes.text import signature as text
from support import run_cli, write_file

PDF = simple_pdf()


def parametrize_engines(*engines):
    engine_names = [engine.__package__.rpartition(".")[2] for engine in engines]
    return pytest.mark.parametrize("engine", engines, ids=engine_names)


for_each_engine = parametrize_engines(pdfium, pdfplumber, pymupdf, pypdf)
for_each_saving_engine = parametrize_engines(pdfium, pymupdf, pypdf)


def save_to_bytes(engine, pdf, password=None):
    output = io.BytesIO()
    engine.save(pdf, Options(password=password), output)
    return output.getvalue()


def sign_output(domain, adapter, pdf, max_output=1 << 30):
    return domain.sign(adapter, pdf, Options(), Spool(None, max_output, lambda: None))


def make_non_pdf_files():
    png_buffer, zip_buffer = io.BytesIO(), io.BytesIO()
    Image.new("RGB", (8, 8)).save(png_buffer, "PNG")
    with zipfile.ZipFile(zip_buffer, "w") as archive:
        archive.writestr("1.png", png_buffer.getvalue())
    return png_buffer.getvalue(), zip_buffer.getvalue(), b"<html><body>Seven crates</body></html>"


@pytest.mark.parametrize("data", make_non_pdf_files(), ids=["png", "zip", "html"])
def test_pymupdf_rejects_the_other_formats_that_it_can_open(data):
    with pytest.raises(Exception, match=r"not a PDF|Failed to open"):
        list(pymupdf.text(data, Options()))


@for_each_engine
@pytest.mark.parametrize(
    "pdf", [PDF[:90], simple_pdf([]), b"%PDF-1.7\n"], ids=["truncated", "pageless", "header"]
)
def test_a_document_without_pages_is_an_error(engine, pdf):
    for domain, adapter in (parser, engine.parser), (text, engine.text):
        with pytest.raises(Exception, match=r"(?i)page|load|open|root|ended|EOF"):
            sign_output(domain, adapter, pdf)


@for_each_engine
@pytest.mark.parametrize("cipher", ["rc4-128", "aes-128", "aes-256"])
def test_an_encrypted_file_opens_only_with_its_password(engine, cipher):
    pdf = simple_pdf(info={"Title": "Note"}, encryption=cipher, password="correct")
    for wrong_password in None, "incorrect":
        with pytest.raises(PasswordError):
            list(engine.text(pdf, Options(password=wrong_password)))
    options = Options(password="correct")
    assert [page.strip() for page in engine.text(pdf, options)] == ["Seven crates shipped"]
    summary = engine.parser(pdf, options)
    assert summary["encrypted"]
    assert engine is pdfium or summary["info"] == {"Title": "Note"}


def test_a_password_is_ignored_for_a_file_that_needs_none(tmp_path):
    pdf = write_file(tmp_path / "open.pdf", simple_pdf(encryption="aes-128"))
    run_cli("compare", pdf, "-d", "text", "--repeats=2", "--password=incorrect", expected_code=0)


@for_each_saving_engine
@pytest.mark.parametrize("cipher", ["rc4-128", "aes-128"])
def test_saved_output_is_decrypted_and_deterministic(engine, cipher):
    pdf = simple_pdf(encryption=cipher, password="correct")
    output = save_to_bytes(engine, pdf, "correct")
    assert output == save_to_bytes(engine, pdf, "correct")
    assert not pypdf.parser(output, Options())["encrypted"]
    assert list(pdfplumber.text(output, Options())) == ["Seven crates shipped"]


@parametrize_engines(pdfium, pymupdf)
@pytest.mark.parametrize(
    "id_entry", [b"", b"/ID []", b"/ID [<> <>]", b"/ID [(short) (ones)]", b"/ID [(only)]", b"/ID 7"]
)
def test_saved_output_has_no_random_id(engine, id_entry):
    pdf, replacement_count = re.subn(rb"/ID \[.*?\]", id_entry, PDF)
    assert replacement_count == 1
    assert save_to_bytes(engine, pdf) == save_to_bytes(engine, pdf)


@parametrize_engines(pdfplumber, pymupdf, pypdf)
def test_the_version_is_the_maximum_of_the_header_and_the_catalog(engine):
    def read_version(pdf):
        return engine.parser(pdf, Options())["version"]

    assert read_version(simple_pdf(version="1.4", catalog={"Version": "1.6"})) == "1.6"
    assert read_version(simple_pdf(version="1.7", catalog={"Version": "1.4"})) == "1.7"
    assert read_version(b"junk\n" + simple_pdf(version="1.6")) == "1.6"


@for_each_saving_engine
def test_save_keeps_the_version_and_drops_bytes_before_the_header(engine):
    assert save_to_bytes(engine, b"some junk\n" + simple_pdf(version="1.6")).startswith(b"%PDF-1.6")


@for_each_saving_engine
def test_save_beyond_max_output_raises_output_limit(engine):
    large_pdf = simple_pdf(catalog={"Extra": Stream(b"x" * 300_000, {"Filter": "DCTDecode"})})
    with pytest.raises(OutputLimit):
        sign_output(save, engine.save, large_pdf, max_output=100_000)


@parametrize_engines(pdfium, pymupdf)
@pytest.mark.parametrize(("dpi", "size"), [(150, (1275, 1650)), (300, (2550, 3300))])
def test_a_letter_page_has_its_exact_size(engine, dpi, size):
    [image] = engine.renderer(simple_pdf("", size=(612, 792)), Options(dpi=dpi))
    assert image.size == size


@parametrize_engines(pdfium, pymupdf)
def test_form_fields_are_drawn(engine):
    appearance = Stream(b"1 0 0 rg 0 0 60 20 re f", {"Subtype": "Form", "BBox": [0, 0, 60, 20]})
    field = {"Subtype": "Widget", "FT": "Tx", "T": b"qty", "Rect": [20, 20, 80, 40], "F": 4}
    pdf = simple_pdf(Page(annotations=[field | {"AP": {"N": appearance}}]))
    [image] = engine.renderer(pdf, Options(dpi=72))
    field_centre = 50, 170
    red, green, blue = image.convert("RGB").getpixel(field_centre)
    assert red > 200
    assert max(green, blue) < 120


def test_mupdf_messages_are_warnings_and_not_on_stdout(tmp_path):
    pdf = write_file(tmp_path / "a.pdf", simple_pdf(Page("Seven", operators="nonsense")))
    report = run_cli("compare", pdf, "-e", "pymupdf", "-d", "text", "--format=json").json
    [observation] = report["domains"][0]["observations"]
    assert "nonsense" in " ".join(observation["warnings"])


def test_pymupdf_does_not_import_its_layout_models():
    script = """if True:
        import io, sys, pdfprobe
        from pdfprobe.engines.pymupdf import adapter
        from pdfprobe.engines.pymupdf.layout import layout
        arguments = sys.stdin.buffer.read(), pdfprobe.Options()
        for domain in adapter.parser, adapter.renderer, adapter.text, layout:
            list(domain(*arguments))
        adapter.save(*arguments, io.BytesIO())
        print(sorted({"onnxruntime", "pymupdf.layout", "pymupdf4llm"} & set(sys.modules)))
    """
    process = subprocess.run([sys.executable, "-Pc", script], input=PDF, capture_output=True)
    assert process.stdout == b"[]\n", process.stderr
