import io

import pypdf
from pdfprobe_pdf_oxide import adapter

import pdfprobe
from pdfprobe.corpus.generate.document import Page, simple_pdf


def test_the_adapter_conforms_and_declines_only_to_save_a_locked_document():
    checks = pdfprobe.check_adapter("pdf-oxide").checks
    declined_checks = [(check.domain, check.check) for check in checks if check.outcome != "passed"]
    assert declined_checks == [("save", "password")]


def test_save_removes_encryption_and_declares_it():
    output = io.BytesIO()
    adapter.save(simple_pdf(encryption="aes-128"), pdfprobe.Options(), output)
    assert not pypdf.PdfReader(output).is_encrypted
    assert adapter.decrypts


def test_settings_reach_extract_text():
    footer = "/Artifact <</Type /Pagination>> BDC BT /F1 9 Tf 20 10 Td (Footer) Tj ET EMC"
    pdf = simple_pdf(Page("Body", footer))
    [default_text] = adapter.text(pdf, pdfprobe.Options())
    [body_text] = adapter.text(pdf, pdfprobe.Options(settings={"include_artifacts": False}))
    assert default_text.split() == ["Body", "Footer"]
    assert body_text.split() == ["Body"]
