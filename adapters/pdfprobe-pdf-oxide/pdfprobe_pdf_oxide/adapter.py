"""The pdf_oxide adapter."""

from collections.abc import Iterator
from importlib import metadata
from typing import BinaryIO

from pdf_oxide import PdfDocument

import pdfprobe

version = metadata.version("pdf-oxide")
decrypts = True
accepted_settings = {
    "text": {"extract_tables": bool, "include_artifacts": bool},
    "save": {"compress": bool, "garbage_collect": bool},
}


def text(pdf: bytes, options: pdfprobe.Options) -> Iterator[str]:
    """Yield the text of each page."""
    document = _open_document(pdf, options)
    for page_index in range(document.page_count()):
        yield document.extract_text(page_index, **options.settings)


def save(pdf: bytes, options: pdfprobe.Options, out: BinaryIO) -> None:
    """Write the document to `out`."""
    document = _open_document(pdf, options)
    try:
        out.write(document.to_bytes(**options.settings))
    except RuntimeError as error:
        # `to_bytes` parses the input again, without the password.
        if options.password and "requires a password" in str(error):
            raise pdfprobe.Unsupported(
                "pdf_oxide cannot save a document that needs a password"
            ) from None
        raise


def _open_document(pdf: bytes, options: pdfprobe.Options) -> PdfDocument:
    document = PdfDocument.from_bytes(pdf)
    # For an unencrypted document, this returns True.
    if not document.authenticate(options.password or ""):
        raise pdfprobe.PasswordError
    return document
