"""The sample documents of `engines check`, and the expected answers for them."""

import io

from PIL import Image

from pdfprobe.corpus.generate.annotations import make_link, text_field
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Entries, Indirect, Stream, encode_text_string

PASSWORD = "open sesame"

PAGE_WORDS: list[list[str]] = [
    ["Seven", "crates", "shipped"],
    ["Café", "Zürich"],
    [],
    ["Last", "page"],
]
PAGE_SIZES = (300, 200), (200, 300), (300, 200), (300, 200)
"""The width and height of each page, in points."""

# Positions on the first page, in points from the top left. If the page is flipped vertically, the
# first three are all on the background.
RED_POINT = 50, 150
BLUE_POINT = 250, 150
BACKGROUND_POINT = 150, 100
FIRST_WORD_POINT = 35, 30

_RED_AND_BLUE_RECTANGLES = "1 0 0 rg 30 35 40 30 re f 0 0 1 rg 230 35 40 30 re f"
_PAGES = [
    Page(" ".join(words), _RED_AND_BLUE_RECTANGLES if index == 0 else "", size=size)
    for index, (words, size) in enumerate(zip(PAGE_WORDS, PAGE_SIZES, strict=True))
]

PLAIN_PDF = simple_pdf(_PAGES)
ENCRYPTED_PDF = simple_pdf(_PAGES, password=PASSWORD)
CROPPED_PDF = simple_pdf(Page("Cropped", entries={"CropBox": [10, 50, 210, 200]}))
CROPPED_SIZE = 200, 150
ROTATED_PDF = simple_pdf(Page("Turned", entries={"Rotate": 90}))
ROTATED_SIZE = 200, 300
ROTATED_WORD_POINT = 170, 35

PLAIN_SUMMARY: dict[str, object] = {
    "acroform": False,
    "annotations": 0,
    "attachments": [],
    "bookmarks": [],
    "encrypted": False,
    "fields": {},
    "fonts": 1,
    "forms": 0,
    "images": 0,
    "info": {},
    "page_labels": [],
    "pages": len(_PAGES),
    "signatures": 0,
    "structure": False,
    "tagged": False,
    "version": "1.7",
    "xmp": False,
}
FEATURES_SUMMARY = PLAIN_SUMMARY | {
    "acroform": True,
    "annotations": 2,
    "attachments": ["note.txt"],
    "bookmarks": ["Début"],
    "fields": {"customer": "Ada"},
    "info": {"Title": "Reçu"},
    "page_labels": ["i", "ii"],
    "pages": 2,
    "structure": True,
    "tagged": True,
    "version": "1.6",
}


def _build_features_pdf() -> bytes:
    """Build the document that `FEATURES_SUMMARY` describes."""
    outlines = Indirect()
    bookmark = Indirect({"Title": encode_text_string("Début"), "Parent": outlines})
    outlines.value = {"Type": "Outlines", "First": bookmark, "Last": bookmark, "Count": 1}
    attachment = Indirect({"Type": "Filespec", "F": b"note.txt", "EF": {"F": Stream(b"Fragile")}})
    catalog: Entries = {
        "Outlines": outlines,
        "Names": {"EmbeddedFiles": {"Names": [b"note.txt", attachment]}},
        "PageLabels": {"Nums": [0, {"S": "r"}]},
        "MarkInfo": {"Marked": True},
        "StructTreeRoot": Indirect({"Type": "StructTreeRoot"}),
    }
    pages = [
        Page("Receipt", annotations=[text_field("customer", "Ada")]),
        Page("Terms", annotations=[make_link("https://example.com/")]),
    ]
    return simple_pdf(pages, info={"Title": "Reçu"}, catalog=catalog, version="1.6")


def _build_png() -> bytes:
    buffer = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(buffer, "PNG")
    return buffer.getvalue()


FEATURES_PDF = _build_features_pdf()
# Some libraries open an image as a document of one page.
INVALID_FILES = {
    "a PDF header and nothing else": b"%PDF-1.7\nno objects\n",
    "a PNG file": _build_png(),
}
