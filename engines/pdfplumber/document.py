"""Opens a document and its pages with pdfplumber."""

import io
import logging
from collections.abc import Iterator
from itertools import islice

import pdfplumber
from pdfminer.pdfdocument import PDFPasswordIncorrect
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import PDFObjRef
from pdfplumber.page import Page
from pdfplumber.pdf import PDF

from pdfprobe.core.plugins.contract import Options, PasswordError
from pdfprobe.engines.pdfplumber.settings import select_open_settings
from pdfprobe.engines.summary.objects import Node

# pdfminer calls `debug` for every token, which takes 5% of its time even when logging is off.
# This built-in is the fastest callable that ignores its arguments.
for _module_name in "pdfinterp", "pdfparser", "psparser":
    vars(logging.getLogger(f"pdfminer.{_module_name}"))["debug"] = "".format


def open_document(pdf: bytes, options: Options) -> PDF:
    try:
        settings = select_open_settings(options.settings)
        return pdfplumber.open(io.BytesIO(pdf), password=options.password or "", **settings)
    except Exception as error:
        # Newer releases wrap pdfminer's exceptions in their own.
        if any(isinstance(cause, PDFPasswordIncorrect) for cause in (error, error.__context__)):
            raise PasswordError from None
        raise


def iter_pages(pdf: bytes, options: Options) -> Iterator[Page]:
    """Open `pdf`, and return an iterator over its first `options.max_pages` pages."""
    return islice(_iter_all_pages(open_document(pdf, options)), options.max_pages)


def resolve_reference(node: Node) -> Node:
    return node.resolve() if type(node) is PDFObjRef else node


def _iter_all_pages(document: PDF) -> Iterator[Page]:
    """Yield the same pages as `document.pages`, which loads them all at once and retains them."""
    document_top: float = 0
    for page_number, pdfminer_page in enumerate(PDFPage.create_pages(document.doc), 1):
        page = Page(document, pdfminer_page, page_number=page_number, initial_doctop=document_top)
        yield page
        document_top += page.height
        # A page is in a reference cycle, and workers run with the garbage collector disabled.
        vars(page).clear()
