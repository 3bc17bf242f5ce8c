"""Opens a document and its pages with pypdfium2."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2
from pypdfium2 import raw

from pdfprobe.core.plugins.contract import NoPages, Options, PasswordError


def open_document(pdf: bytes, options: Options) -> Any:
    """Return a `PdfDocument`, which the caller must close."""
    try:
        return pypdfium2.PdfDocument(pdf, password=options.password)
    except pypdfium2.PdfiumError:
        error_code = raw.FPDF_GetLastError()
        if error_code == raw.FPDF_ERR_PASSWORD:
            raise PasswordError from None
        if error_code == raw.FPDF_ERR_SUCCESS:  # pypdfium2's own message would be "Success".
            raise NoPages("the engine found no page") from None
        raise


def iter_pages(document: Any, max_pages: int | None = None) -> Iterator[Any]:
    """Yield the first `max_pages` pages, closing each before the next is loaded."""
    for page_index in range(len(document))[:max_pages]:
        with closing(document[page_index]) as page:
            yield page


def iter_requested_pages(document: Any, options: Options) -> Iterator[Any]:
    """Like `iter_pages`, but yield None for a page that `options.page_indices` leaves out."""
    for page_index in range(len(document))[: options.max_pages]:
        if options.page_indices is not None and page_index not in options.page_indices:
            yield None
            continue
        with closing(document[page_index]) as page:
            yield page
