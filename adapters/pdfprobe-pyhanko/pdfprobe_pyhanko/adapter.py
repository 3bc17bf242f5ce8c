"""The pyHanko adapter. It builds no certificate path, so it needs neither network nor clock."""

import hashlib
import io
import logging
from collections.abc import Iterator
from typing import Any

from pyhanko.pdf_utils.crypt import AuthStatus, StandardSecurityHandler
from pyhanko.pdf_utils.misc import PdfReadError
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.diff_analysis import DiffResult, ModificationLevel
from pyhanko.sign.fields import MDPPerm, enumerate_sig_fields
from pyhanko.sign.validation.errors import SignatureValidationError
from pyhanko.sign.validation.generic_cms import validate_sig_integrity
from pyhanko.sign.validation.pdf_embedded import EmbeddedPdfSignature
from pyhanko.sign.validation.status import SignatureCoverageLevel

import pdfprobe
from pdfprobe_pyhanko.annotation_policy import AnnotationPolicy
from pdfprobe_pyhanko.page_changes import have_pages_changed, iter_annotations

_COVERAGE_NAMES = {
    SignatureCoverageLevel.ENTIRE_FILE: "file",
    SignatureCoverageLevel.ENTIRE_REVISION: "revision",
}
_CHANGE_NAMES = {
    ModificationLevel.NONE: "none",
    ModificationLevel.LTA_UPDATES: "metadata",
    ModificationLevel.FORM_FILLING: "forms",
    ModificationLevel.ANNOTATIONS: "annotations",
}

# It logs a traceback for each change that the answer already reports.
logging.getLogger("pyhanko.sign.diff_analysis").setLevel(logging.ERROR)


def signature(pdf: bytes, options: pdfprobe.Options) -> dict[str, object]:
    """Return the state of each digital signature in `pdf`."""
    try:
        reader = _open_document(pdf, options.password)
        fields = dict(_iter_signed_fields(reader, has_byte_range=b"/ByteRange" in pdf))
    except pdfprobe.PasswordError, pdfprobe.Unsupported, MemoryError:
        raise
    except Exception as error:
        if b"/ByteRange" in pdf:
            raise
        raise pdfprobe.Unsupported(
            "pyHanko cannot read the file, which has no /ByteRange"
        ) from error
    signatures = [_describe_signature(reader, name, field) for name, field in fields.items()]
    return {"format": "signature.v1", "signatures": signatures}


def _open_document(pdf: bytes, password: str | None) -> PdfFileReader:
    reader = PdfFileReader(io.BytesIO(pdf), strict=False)
    if reader.encrypted:
        if not isinstance(reader.security_handler, StandardSecurityHandler):
            raise pdfprobe.Unsupported("the file is encrypted with a certificate")
        if reader.decrypt(password or "").status is AuthStatus.FAILED:
            raise pdfprobe.PasswordError
    return reader


def _iter_signed_fields(
    reader: PdfFileReader, *, has_byte_range: bool
) -> Iterator[tuple[str, Any]]:
    """Yield the name and the field of each signature, including one that a revision removed."""
    earlier_revisions = range(reader.total_revisions - 1 if has_byte_range else 0)
    seen_names = set()
    for handler in reader, *map(reader.get_historical_resolver, reversed(earlier_revisions)):
        try:
            fields = list(enumerate_sig_fields(handler, filled_status=True))
        except Exception:
            # The first-page section of a linearized file is a revision without a complete form.
            if handler is reader:
                raise
            continue
        for name, _, field in fields:
            if name not in seen_names:
                seen_names.add(name)
                yield name, field
    if has_byte_range:
        yield from (item for item in _iter_signed_widgets(reader) if item[0] not in seen_names)


def _iter_signed_widgets(reader: PdfFileReader) -> Iterator[tuple[str, Any]]:
    """Yield the signatures on the pages: pdfsig 22.12 does not always add its field to the form."""
    for reference in iter_annotations(reader):
        widget = reference.get_object()
        is_root_field = isinstance(widget, dict) and "/T" in widget and "/Parent" not in widget
        if is_root_field and "/V" in widget and widget.get("/FT") == "/Sig":
            yield widget["/T"], reference


def _describe_signature(reader: PdfFileReader, name: str, field: Any) -> dict[str, object]:
    description: dict[str, object] = {"field": str(name)}
    signature_dictionary = field.get_object()["/V"]
    if signature_dictionary.get("/SubFilter") == "/adbe.x509.rsa_sha1":
        return description  # It is no CMS object, so pyHanko cannot verify it.
    try:
        embedded: Any = EmbeddedPdfSignature(reader, field, name)
        description["digest"] = embedded.md_algorithm
        description["signed_bytes"] = int(embedded.byte_range[-2] + embedded.byte_range[-1])
        description["signer"] = _get_common_name(embedded)
        description["intact"] = _is_intact(embedded)
    except NotImplementedError:
        pass  # An unknown algorithm leaves `intact` undecided.
    except SignatureValidationError, ValueError, TypeError, KeyError, IndexError, PdfReadError:
        return description | {"intact": False}
    embedded.coverage = embedded.evaluate_signature_coverage()
    if _omits_only_contents_digits(embedded):
        embedded.coverage = SignatureCoverageLevel.ENTIRE_FILE
    description["coverage"] = _COVERAGE_NAMES.get(embedded.coverage, "partial")
    if embedded.coverage in _COVERAGE_NAMES:
        description |= _describe_changes(embedded)
    return description


def _omits_only_contents_digits(embedded: EmbeddedPdfSignature) -> bool:
    """Return whether all of the file is signed, even the `<` and `>` of /Contents.

    pyHanko expects those two in the gap of the /ByteRange, but signing them is harmless.
    """
    pdf = embedded.reader.stream.getvalue()
    match list(embedded.byte_range):
        case [0, gap_start, gap_end, tail_length] if gap_end + tail_length == len(pdf):
            contents = f"<{embedded.pkcs7_content.hex()}>".encode()
            return bool(pdf[gap_start - 1 : gap_end + 1].lower() == contents)
    return False


def _get_common_name(embedded: EmbeddedPdfSignature) -> str:
    common_name = embedded.signer_cert.subject.native.get("common_name", "")
    return str(common_name[-1] if isinstance(common_name, list) else common_name)


def _is_intact(embedded: EmbeddedPdfSignature) -> bool:
    """Return whether the signer's key signed exactly the bytes of the /ByteRange."""
    content_info = embedded.signed_data["encap_content_info"]
    content_type = content_info["content_type"].native
    if content_info["content"].native is None:
        digest = embedded.compute_digest()
    else:
        # A timestamp, or adbe.pkcs7.sha1: the signed content holds the digest of the document.
        content = bytes(content_info["content"])
        if content_type == "tst_info":
            imprint = content_info["content"].parsed["message_imprint"]["hashed_message"].native
            has_document_digest = imprint == embedded.compute_digest()
        else:
            has_document_digest = content == embedded.compute_digest("sha1")
        if not has_document_digest:
            return False
        digest = hashlib.new(embedded.md_algorithm, content).digest()
    return all(
        validate_sig_integrity(embedded.signer_info, embedded.signer_cert, content_type, digest)
    )


def _describe_changes(embedded: EmbeddedPdfSignature) -> dict[str, object]:
    """Classify the revisions after the signed one."""
    result = embedded.evaluate_modifications(AnnotationPolicy())
    if not isinstance(result, DiffResult):
        pages_changed = have_pages_changed(embedded.reader, embedded.signed_revision)
        changes = "pages" if pages_changed else "other"
        return {"pages_changed": pages_changed, "changes": changes, "changes_permitted": False}
    # An annotation can cover the page, so only an explicit permission allows one.
    level, permission = result.modification_level, embedded.docmdp_level or MDPPerm.FILL_FORMS
    return {
        "pages_changed": False,
        "changes": _CHANGE_NAMES[level],
        "changes_permitted": level.value <= permission.value,
    }
