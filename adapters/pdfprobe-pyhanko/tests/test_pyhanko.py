import io

import pytest
from pdfprobe_pyhanko import adapter
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter

import pdfprobe
from pdfprobe.commands.engines import validation_samples as samples

SIGNED_PDF = samples.build_signed_pdf()


def set_title(writer):
    writer.set_info(generic.DictionaryObject({"/Title": generic.TextStringObject("Final")}))


def add_open_action(writer):
    writer.root["/OpenAction"] = generic.DictionaryObject({"/S": generic.NameObject("/JavaScript")})
    writer.update_root()


def remove_form(writer):
    del writer.root["/AcroForm"]
    writer.update_root()


def rotate_pages(writer):
    writer.root["/Pages"]["/Rotate"] = generic.NumberObject(90)
    writer.update_container(writer.root["/Pages"])


def test_the_adapter_conforms():
    checks = pdfprobe.check_adapter("pyhanko").checks
    assert {check.outcome for check in checks} == {"passed"}
    assert {"signatures", "tampering"} <= {check.check for check in checks}


@pytest.mark.parametrize(
    ("edit_document", "expected_changes", "is_permitted"),
    [
        (set_title, "metadata", True),
        (add_open_action, "other", False),
        (remove_form, "other", False),
        (rotate_pages, "pages", False),
    ],
)
def test_a_later_revision_is_classified(edit_document, expected_changes, is_permitted):
    writer, output = IncrementalPdfFileWriter(io.BytesIO(SIGNED_PDF)), io.BytesIO()
    edit_document(writer)
    writer.write(output)
    [entry] = adapter.signature(output.getvalue(), pdfprobe.Options())["signatures"]
    assert (entry["intact"], entry["coverage"]) == (True, "revision")
    assert (entry["changes"], entry["changes_permitted"]) == (expected_changes, is_permitted)


def test_a_malformed_cms_object_is_a_broken_signature():
    pdf = SIGNED_PDF.replace(b"<3082", b"<0000")
    [entry] = adapter.signature(pdf, pdfprobe.Options())["signatures"]
    assert entry["intact"] is False
