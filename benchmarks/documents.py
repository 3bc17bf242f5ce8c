"""Generated documents for the speed benchmarks: invoices, letters, tables and images."""

import random
import uuid
from collections.abc import Callable
from copy import replace
from pathlib import Path

from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Stream
from pdfprobe.corpus.generate.tables import make_table_page

type Generator = Callable[[int, int], bytes]
"""Returns a PDF, given a document id and a page count."""

_LINE_TEMPLATE = "Crate {} was shipped on Monday, and signed for at the gate."
_LINES_PER_PAGE = 40
_INVOICE_ITEM_COUNT = 20
_TABLE_ROW_COUNT, _TABLE_COLUMN_COUNT = 20, 5
_IMAGE_SIDE_PIXELS = 200
_US_LETTER_SIZE = 612, 792


def generate_invoice(number: int) -> bytes:
    """Return invoice `number`. Its creation date, and so its bytes, differ on each call."""
    items = [f"Item {number}-{index}: 12 crates at 14.50" for index in range(_INVOICE_ITEM_COUNT)]
    text = "\n".join([f"Invoice {number}", *items, "Total 3480.00"])
    info = {"CreationDate": f"D:2027{uuid.uuid4().int % 10**10:010}"}
    return simple_pdf(text, size=_US_LETTER_SIZE, font_size=11, filter="flate", info=info)


def generate_letter(document_id: int, page_count: int) -> bytes:
    """Return a PDF in which every line is unique."""
    texts = []
    for page in range(page_count):
        line_ids = (f"{document_id}.{page}.{line}" for line in range(_LINES_PER_PAGE))
        texts.append("\n".join(map(_LINE_TEMPLATE.format, line_ids)))
    return simple_pdf(texts, size=_US_LETTER_SIZE, font_size=10, filter="flate")


def generate_tables(document_id: int, page_count: int) -> bytes:
    """Return a PDF with one ruled table on each page."""
    pages = []
    for page in range(page_count):
        rows = [
            [f"{document_id}.{page}.{row}.{column}" for column in range(_TABLE_COLUMN_COUNT)]
            for row in range(_TABLE_ROW_COUNT)
        ]
        pages.append(replace(make_table_page(rows), text=f"Table {page}"))
    return simple_pdf(pages, filter="flate")


def generate_images(document_id: int, page_count: int) -> bytes:
    """Return a PDF with one image of seeded noise on each page."""
    generator = random.Random(document_id)
    pages = []
    for _ in range(page_count):
        image = Stream(
            generator.randbytes(3 * _IMAGE_SIDE_PIXELS**2),
            {
                "Subtype": "Image",
                "Width": _IMAGE_SIDE_PIXELS,
                "Height": _IMAGE_SIDE_PIXELS,
                "ColorSpace": "DeviceRGB",
                "BitsPerComponent": 8,
            },
        )
        resources = {"XObject": {"Noise": image}}
        pages.append(Page(operators="150 0 0 150 20 20 cm /Noise Do", resources=resources))
    return simple_pdf(pages, filter="flate")


def write_corpus(
    directory: Path,
    *,
    document_count: int = 1,
    page_count: int = 1,
    generate_document: Generator = generate_letter,
) -> Path:
    directory.mkdir(parents=True, exist_ok=True)
    for document_id in range(document_count):
        (directory / f"{document_id}.pdf").write_bytes(generate_document(document_id, page_count))
    return directory


def write_invoice_pairs(directory: Path, count: int) -> Path:
    """Write `count` subdirectories, each with two copies of one invoice."""
    for number in range(count):
        case_directory = directory / f"{number:04}"
        case_directory.mkdir(parents=True)
        for name in "a.pdf", "b.pdf":
            (case_directory / name).write_bytes(generate_invoice(number))
    return directory
