"""Opens a document and its pages with PyMuPDF, and forwards MuPDF's warnings to stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

try:
    import pymupdf
except ImportError:  # Before 1.24.3 the module is only called `fitz`.
    import fitz as pymupdf

from pdfprobe.core.plugins.contract import Options, PasswordError

__all__ = ["flush_warnings", "iter_pages", "iter_requested_pages", "open_document", "pymupdf"]

# `flush_warnings` prints the errors too, in order with the warnings.
pymupdf.TOOLS.mupdf_display_errors(False)


@contextmanager
def open_document(pdf: bytes, options: Options, document_type: Any = None) -> Iterator[Any]:
    """Open and authenticate `pdf`. Close it and flush the warnings on exit."""
    try:
        with (document_type or pymupdf.open)(stream=pdf, filetype="pdf") as document:
            if not document.is_pdf:
                raise ValueError("not a PDF: PyMuPDF reads it as another format")
            # Never read `needs_pass` after `authenticate`: that silently undoes it.
            if document.needs_pass and not document.authenticate(options.password or ""):
                raise PasswordError
            yield document
    finally:
        flush_warnings()


def iter_pages(pdf: bytes, options: Options) -> Iterator[Any]:
    """Open `pdf`, and yield its first `options.max_pages` pages."""
    with open_document(pdf, options) as document:
        for page_index in range(len(document))[: options.max_pages]:
            yield document[page_index]


def iter_requested_pages(pdf: bytes, options: Options) -> Iterator[Any]:
    """Like `iter_pages`, but yield None for a page that `options.page_indices` leaves out."""
    for page_index, page in enumerate(iter_pages(pdf, options)):
        is_requested = options.page_indices is None or page_index in options.page_indices
        yield page if is_requested else None


def flush_warnings() -> None:
    """Print the messages that MuPDF has buffered since the last call."""
    if warnings := pymupdf.TOOLS.mupdf_warnings():
        print(warnings, file=sys.stderr)
