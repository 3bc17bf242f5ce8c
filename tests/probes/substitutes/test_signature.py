"""PyMuPDF's answers in the `substitutes` domain."""

import pytest

from pdfprobe.core.plugins.contract import Options
from pdfprobe.corpus.generate.annotations import make_form_xobject, text_field
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.engines.pymupdf import adapter as pymupdf
from pdfprobe.probes.substitutes.signature import GRID_SIZE

PAGE_WIDTH, PAGE_HEIGHT = 300, 200
COORDINATES_PER_GLYPH = 4
RESOURCES = {"Font": {"S": {"Type": "Font", "Subtype": "Type1", "BaseFont": "Helvetica"}}}
TEXT_OPERATORS = "BT /S 20 Tf 30 50 Td (H i) Tj ET"
VISIBLE_GLYPH_COUNT = 2
FIRST_GLYPH_BOX = [30, 134.4, 44.4, 154.4]
TEXT_FORM = make_form_xobject((0, 0, 99, 99), TEXT_OPERATORS, {"Resources": RESOURCES})


def get_glyph_coordinates(page):
    [(fonts, _)] = pymupdf.substitutes(simple_pdf(page), Options())
    return [coordinate for font in fonts for coordinate in font]


@pytest.mark.parametrize(
    "page",
    [
        Page("Embedded", TEXT_OPERATORS, resources=RESOURCES),
        Page("Embedded", "/X Do", resources={"XObject": {"X": TEXT_FORM}}),
    ],
    ids=["on the page", "in a form XObject"],
)
def test_visible_glyphs_of_unembedded_fonts_have_boxes(page):
    coordinates = get_glyph_coordinates(page)
    assert len(coordinates) == VISIBLE_GLYPH_COUNT * COORDINATES_PER_GLYPH
    first_box = [
        coordinate * length / GRID_SIZE
        for coordinate, length in zip(coordinates, [PAGE_WIDTH, PAGE_HEIGHT] * 2, strict=False)
    ]
    assert first_box == pytest.approx(FIRST_GLYPH_BOX, abs=1)


@pytest.mark.parametrize(
    "page",
    [
        Page("Embedded", resources=RESOURCES),
        Page("", f"3 Tr {TEXT_OPERATORS}", resources=RESOURCES),
        Page("", annotations=[text_field("qty", "4821")]),
    ],
    ids=["unused", "invisible", "embedded in an appearance"],
)
def test_other_text_has_no_boxes(page):
    assert get_glyph_coordinates(page) == []


def test_numbers_have_their_digits_and_the_separators_before_a_digit():
    operators = "BT /S 20 Tf 30 50 Td (No. 1,250.5, .7 end.) Tj 0 -30 Td (4) Tj 3 Tr (99) Tj ET"
    page = Page("Room 12.", operators, resources=RESOURCES)
    [(_, numbers)] = pymupdf.substitutes(simple_pdf(page), Options())
    groups = {(group["characters"], group["is_embedded"]) for group in numbers}
    assert groups == {("12", True), ("1,250.5.74", False)}
