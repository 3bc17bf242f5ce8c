"""pyHanko and poppler, on documents that were signed, and then updated or tampered with."""

import datetime
import io
import re
from functools import cache, partial
from pathlib import Path

import pytest
from asn1crypto import keys
from asn1crypto import x509 as asn1_x509
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from pdfprobe_pyhanko import adapter
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.pdf_utils.writer import copy_into_new_writer
from pyhanko.sign import fields, signers, timestamps
from pyhanko_certvalidator.registry import SimpleCertificateStore

import pdfprobe
from pdfprobe.corpus.generate.annotations import text_field
from pdfprobe.corpus.generate.document import Page, simple_pdf

_VALIDITY_START = datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)


def build_form():
    page = Page("Pay 100", annotations=[text_field("reference", "none")])
    return simple_pdf([page, "Terms"])


@cache
def create_credentials(name="Ada", algorithm="rsa"):
    """Return a self-signed certificate with the common name `name`, and its private key."""
    if algorithm == "rsa":
        key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    else:
        key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    certificate = x509.CertificateBuilder(
        issuer_name=subject,
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=_VALIDITY_START,
        not_valid_after=_VALIDITY_START + datetime.timedelta(days=1),
    ).sign(key, hashes.SHA256())
    der = serialization.Encoding.DER
    key_data = key.private_bytes(
        der, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return (
        asn1_x509.Certificate.load(certificate.public_bytes(der)),
        keys.PrivateKeyInfo.load(key_data),
    )


def open_writer(pdf):
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    if writer.prev.encrypted:
        writer.encrypt("")
    return writer


def add_signature(
    pdf, field_name="First", *, name="Ada", algorithm="rsa", box=None, uses_pss=False, **metadata
):
    """Return `pdf` with a signature in a new field. `box` gives it a visible appearance."""
    certificate, key = create_credentials(name, algorithm)
    signer = signers.SimpleSigner(certificate, key, SimpleCertificateStore(), prefer_pss=uses_pss)
    return signers.sign_pdf(
        open_writer(pdf),
        signers.PdfSignatureMetadata(field_name=field_name, **metadata),
        signer=signer,
        new_field_spec=fields.SigFieldSpec(field_name, box=box),
    ).getvalue()


def certify_document(pdf, permission):
    return add_signature(pdf, certify=True, docmdp_permissions=fields.MDPPerm[permission])


def add_timestamp(pdf):
    """Return `pdf` with a document timestamp, which is created in this process."""
    stamper = signers.PdfTimeStamper(timestamps.DummyTimeStamper(*create_credentials()), "Time")
    return stamper.timestamp_pdf(open_writer(pdf), "sha256").getvalue()


def append_revision(pdf, edit_document):
    writer, output = open_writer(pdf), io.BytesIO()
    edit_document(writer)
    writer.write(output)
    return output.getvalue()


def fill_form(writer):
    field = writer.root["/AcroForm"]["/Fields"][0]
    field["/V"] = generic.TextStringObject("2027-001")
    writer.update_container(field)


def add_annotation(writer, subtype="/Text"):
    page_reference, _ = writer.find_page_for_modification(0)
    annotation = {
        "/Type": generic.NameObject("/Annot"),
        "/Subtype": generic.NameObject(subtype),
        "/Rect": generic.ArrayObject(map(generic.NumberObject, [10, 10, 30, 30])),
        "/Contents": generic.TextStringObject("Seen"),
    }
    writer.register_annotation(
        page_reference, writer.add_object(generic.DictionaryObject(annotation))
    )


def hide_field(writer):
    field = writer.root["/AcroForm"]["/Fields"][0]
    field["/Rect"] = generic.ArrayObject([generic.NumberObject(0)] * 4)
    writer.update_container(field)


def replace_page_content(writer):
    page = writer.find_page_for_modification(0)[0].get_object()
    content = page["/Contents"].data.replace(b"100", b"900")
    page["/Contents"] = writer.add_object(generic.StreamObject(stream_data=content))
    writer.update_container(page)


def make_sign_step(**options):
    return partial(add_signature, **options)


def make_certify_step(permission):
    return partial(certify_document, permission=permission)


def make_update_step(*edits):
    """Return a step that appends one revision with all `edits`."""
    return partial(append_revision, edit_document=lambda writer: [edit(writer) for edit in edits])


def overwrite_amount(pdf):
    return pdf.replace(b"Pay 100", b"Pay 900")


def append_unlisted_object(pdf):
    return pdf + b"3 0 obj (x) endobj\n" + pdf[pdf.rindex(b"startxref") :]


def clear_form_fields(pdf):
    """Blank the /Fields array of each revision, which also breaks the signature."""
    return re.sub(rb"(?<=/Fields \[)[^\]]+", lambda match: b" " * len(match[0]), pdf)


def add_widget(writer):
    add_annotation(writer, "/Widget")


COUNTERSIGN = make_sign_step(field_name="Signé", name="Zoë Ng")
STAMP = partial(COUNTERSIGN, box=(10, 60, 150, 90))
FILL, ANNOTATE, REPLACE_PAGE = map(
    make_update_step, [fill_form, add_annotation, replace_page_content]
)
COMMENTABLE = make_certify_step("ANNOTATE")
BROKEN, CHANGED, DISALLOWED = "broken_signature", "changed_page", "disallowed_change"
# The steps that are applied to a form, and the expected kinds.
CASES = {
    "ecdsa": ([make_sign_step(algorithm="ec", md_algorithm="sha384")], []),
    "pades-pss": ([make_sign_step(subfilter=fields.SigSeedSubFilter.PADES, uses_pss=True)], []),
    "filled-between-signatures": ([make_sign_step(), FILL, STAMP], []),
    "timestamped": ([make_sign_step(), add_timestamp], []),
    "certified": ([make_certify_step("NO_CHANGES")], []),
    "certified-and-filled": ([make_certify_step("FILL_FORMS"), FILL, COUNTERSIGN], []),
    "permitted-annotations": ([COMMENTABLE, ANNOTATE, FILL, ANNOTATE, COUNTERSIGN], []),
    "overwritten": ([make_sign_step(), COUNTERSIGN, overwrite_amount], [BROKEN, BROKEN]),
    "widget-outside-the-form": ([make_sign_step(), clear_form_fields], [BROKEN]),
    "overwritten-timestamp": ([add_timestamp, overwrite_amount], [BROKEN]),
    "page-replaced-between-signatures": ([make_sign_step(), REPLACE_PAGE, COUNTERSIGN], [CHANGED]),
    "page-replaced-with-annotation": (
        [COMMENTABLE, make_update_step(add_annotation, replace_page_content)],
        [CHANGED],
    ),
    "page-replaced-after-annotation": ([COMMENTABLE, ANNOTATE, REPLACE_PAGE], [CHANGED]),
    "field-hidden-with-annotation": (
        [COMMENTABLE, make_update_step(add_annotation, hide_field)],
        [DISALLOWED],
    ),
    "widget-added": ([COMMENTABLE, make_update_step(add_widget)], [DISALLOWED]),
    "unlisted-object": ([COMMENTABLE, ANNOTATE, append_unlisted_object], [DISALLOWED]),
    "forbidden-fill": ([make_certify_step("NO_CHANGES"), FILL], [DISALLOWED]),
    "forbidden-annotation": ([make_certify_step("FILL_FORMS"), ANNOTATE], [DISALLOWED]),
}


def test_only_tampered_documents_fail(tmp_path):
    directory = tmp_path / "documents"
    directory.mkdir()
    for name, (steps, _) in CASES.items():
        pdf = build_form()
        for step in steps:
            pdf = step(pdf)
        (directory / f"{name}.pdf").write_bytes(pdf)
    engines = ["pyhanko", "poppler"]
    sweep = pdfprobe.sweep(
        directory,
        engines=engines,
        domains="signature",
        repeats=2,
        cache=False,
        out=tmp_path / "out",
    )

    kinds_by_name = {
        Path(report.input.name).stem: [finding.kind for finding in report.domains[0].findings]
        for report in pdfprobe.load_archive(tmp_path / "out").reports()
    }
    assert kinds_by_name == {name: kinds for name, (_, kinds) in CASES.items()}
    # Only pyHanko reports a disallowed change, but the fault is not pyHanko's.
    assert {(cluster.kind, cluster.outliers) for cluster in sweep.clusters} == {
        (kind, ()) for kind in (BROKEN, CHANGED, DISALLOWED)
    }


def test_permitted_annotation_in_an_encrypted_document():
    writer, output = copy_into_new_writer(PdfFileReader(io.BytesIO(build_form()))), io.BytesIO()
    writer.encrypt("owner", "")
    writer.write(output)
    pdf = ANNOTATE(COMMENTABLE(output.getvalue()))
    [entry] = adapter.signature(pdf, pdfprobe.Options())["signatures"]
    assert (entry["changes"], entry["changes_permitted"]) == ("annotations", True)


def countersign_outside_the_form(pdf, *edits, field_name="Second", box=None, widget_entries=()):
    """Sign like pdfsig 22.12, without adding the field to /Fields. `edits` share the revision."""
    writer = open_writer(pdf)
    fields.append_signature_field(writer, fields.SigFieldSpec("Unsigned", box=box))
    for edit in edits:
        edit(writer)
    write_revision = writer.write

    def write_without_field(stream):
        widget = writer.root["/AcroForm"]["/Fields"].pop().get_object()
        widget.update({"/T": generic.TextStringObject(field_name), **dict(widget_entries)})
        write_revision(stream)

    writer.write = write_without_field
    signer = signers.SimpleSigner(*create_credentials(), SimpleCertificateStore())
    metadata = signers.PdfSignatureMetadata(field_name="Unsigned")
    return signers.sign_pdf(writer, metadata, signer=signer).getvalue()


@pytest.mark.parametrize(
    ("first_step", "edits", "options", "is_permitted"),
    [
        (make_sign_step(), [], {}, True),
        (make_certify_step("FILL_FORMS"), [], {}, True),
        (make_sign_step(), [], {"box": (10, 60, 150, 90)}, False),
        (make_sign_step(field_name="Second"), [], {}, False),
        (
            make_sign_step(),
            [],
            {"widget_entries": {generic.NameObject("/AA"): generic.DictionaryObject()}},
            False,
        ),
        (make_sign_step(), [replace_page_content], {}, False),
        (make_sign_step(), [hide_field], {}, False),
        (make_sign_step(), [add_annotation], {}, False),
    ],
)
def test_countersignature_outside_the_form_is_permitted_only_without_other_changes(
    first_step, edits, options, is_permitted
):
    pdf = countersign_outside_the_form(first_step(build_form()), *edits, **options)
    entries = adapter.signature(pdf, pdfprobe.Options())["signatures"]
    assert entries[0]["changes_permitted"] is is_permitted
    assert (entries[0]["changes"] == "forms") is is_permitted
    assert all(entry["intact"] for entry in entries)
