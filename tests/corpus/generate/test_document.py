import io
import random

import pdfplumber
import pymupdf
import pypdf
import pypdfium2
import pytest

from pdfprobe.corpus.generate.annotations import make_checkbox, make_link, text_field
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.encryption import CIPHERS
from pdfprobe.corpus.generate.filters import FILTERS
from pdfprobe.corpus.generate.font_encodings import UnrepresentableError
from pdfprobe.corpus.generate.fonts import FONTS
from pdfprobe.corpus.generate.glyphs import ASCENT, DESCENT, DOT_SIZE, get_glyph
from pdfprobe.corpus.generate.objects import Stream
from pdfprobe.corpus.generate.writer import XREF_STYLES

VISIBLE_ASCII = "".join(map(chr, range(33, 127)))


def extract_distinct_texts(pdf, password=""):
    """Return the distinct results of the four libraries, each a tuple of page texts."""
    reader = pypdf.PdfReader(io.BytesIO(pdf), strict=True, password=password or None)
    mupdf_document = pymupdf.open(stream=pdf)
    mupdf_document.authenticate(password)
    assert not mupdf_document.is_repaired
    pdfium_document = pypdfium2.PdfDocument(pdf, password=password)
    pdfplumber_document = pdfplumber.open(io.BytesIO(pdf), password=password)
    texts_by_library = [
        [page.extract_text() for page in reader.pages],
        [page.get_text() for page in mupdf_document],
        [page.get_textpage().get_text_range() for page in pdfium_document],
        [page.extract_text() for page in pdfplumber_document.pages],
    ]
    return {tuple(" ".join(page.split()) for page in pages) for pages in texts_by_library}


def is_dot_filled(image, x, y):
    """Sample the centre of the dot at `x`, `y` in glyph space, for a font size of 100."""
    first_dot_x, first_dot_y, units_per_pixel, dark_threshold = 25, 115, 10, 128
    pixel = first_dot_x + x // units_per_pixel, first_dot_y - y // units_per_pixel
    return image.getpixel(pixel)[0] < dark_threshold


@pytest.mark.parametrize("xref", XREF_STYLES)
@pytest.mark.parametrize("encryption", ["none", *CIPHERS])
def test_every_library_reads_each_file_structure(xref, encryption):
    pdf = simple_pdf(
        ["one (1)\\", "", "two\nlines"], xref=xref, encryption=encryption, info={"Title": "Café)"}
    )
    assert extract_distinct_texts(pdf) == {("one (1)\\", "", "two lines")}
    reader = pypdf.PdfReader(io.BytesIO(pdf))
    assert reader.metadata.title == "Café)"
    assert reader.is_encrypted == (encryption != "none")


@pytest.mark.parametrize("encryption", [None, *CIPHERS])
def test_a_password_encrypts_the_file(encryption):
    pdf = simple_pdf("secret words", password="open", encryption=encryption)
    assert b"secret" not in pdf
    assert pymupdf.open(stream=pdf).needs_pass
    assert extract_distinct_texts(pdf, "open") == {("secret words",)}
    password_type = pypdf.PdfReader(io.BytesIO(pdf)).decrypt("owner")
    assert password_type == pypdf.PasswordType.OWNER_PASSWORD


@pytest.mark.parametrize("name", FILTERS)
def test_each_filter_round_trips_any_data(name):
    random_bytes = random.Random(0).randbytes(70_000)
    # Around 254 and 766 random bytes, LZW's last code is the first of a wider size.
    lengths = [0, 1, *range(252, 258), *range(764, 775), len(random_bytes)]
    samples = [bytes(999), *(random_bytes[:length] for length in lengths)]
    pdf = simple_pdf(catalog={"Samples": list(map(Stream, samples))}, filter=name)
    streams = pypdf.PdfReader(io.BytesIO(pdf)).root_object["/Samples"]
    mupdf_document = pymupdf.open(stream=pdf)
    assert [mupdf_document.xref_stream(stream.idnum) for stream in streams] == samples
    assert [stream.get_object().get_data() for stream in streams] == samples


def test_only_the_update_of_an_incremental_file_has_the_text():
    pdf = simple_pdf("revised", xref="incremental")
    first_revision = pdf[: pdf.index(b"%%EOF") + len(b"%%EOF\n")]
    assert extract_distinct_texts(first_revision) == {("",)}
    assert extract_distinct_texts(pdf) == {("revised",)}


@pytest.mark.parametrize("font", sorted(FONTS.keys() - {"courier"}))
def test_both_renderers_reproduce_the_glyph_bitmaps(font):
    text = "Sg4é"
    pdf = simple_pdf(text, font=font, font_size=100, size=(300, 150))
    expected, x_offset = set(), 0
    for glyph in map(get_glyph, text):
        for left, bottom, right, top in glyph.boxes:
            columns = range(x_offset + left, x_offset + right, DOT_SIZE)
            expected |= {(x, y) for x in columns for y in range(bottom, top, DOT_SIZE)}
        x_offset += glyph.advance
    dots = [(x, y) for x in range(0, x_offset, DOT_SIZE) for y in range(DESCENT, ASCENT, DOT_SIZE)]
    for image in (
        pymupdf.open(stream=pdf)[0].get_pixmap().pil_image(),
        pypdfium2.PdfDocument(pdf)[0].render().to_pil(),
    ):
        filled_dots = {(x, y) for x, y in dots if is_dot_filled(image, x, y)}
        assert filled_dots == expected


def test_distinct_characters_have_distinct_glyphs():
    characters = VISIBLE_ASCII + "ÀÁ語言😀"
    assert len({get_glyph(character).boxes for character in characters}) == len(characters)


def test_operators_can_show_any_ascii_in_the_default_font():
    page = Page(operators=f"BT /F1 10 Tf 20 100 Td <{VISIBLE_ASCII.encode().hex()}> Tj ET")
    assert extract_distinct_texts(simple_pdf(page, size=(600, 200))) == {(VISIBLE_ASCII,)}


def test_a_large_alphabet_needs_a_cid_font():
    text = "".join(map(chr, range(0x4E00, 0x4E00 + 250)))
    with pytest.raises(UnrepresentableError, match="too few codes"):
        simple_pdf(text)
    assert extract_distinct_texts(simple_pdf(text, font="cid", size=(2500, 100))) == {(text,)}


def test_only_field_annotations_are_in_the_acroform():
    page = Page(
        annotations=[text_field("qty", "48"), make_link("https://example.org"), make_checkbox("ok")]
    )
    reader = pypdf.PdfReader(io.BytesIO(simple_pdf(page, catalog={"Lang #1": b"en"})))
    assert {name: field["/V"] for name, field in reader.get_fields().items()} == {
        "qty": "48",
        "ok": "/Yes",
    }
    assert len(reader.pages[0].annotations) == 3
    assert reader.root_object["/Lang #1"] == "en"
