"""The pixel judge, on wrong digits and lost separators."""

import numpy as np
import pytest
from PIL import ImageDraw
from pymupdf import Font, Point
from pymupdf import open as open_pdf

from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.pdfium import adapter as pdfium
from pdfprobe.engines.pymupdf import adapter as pymupdf
from pdfprobe.probes.renderer.number_comparison import find_wrong_number_glyphs
from pdfprobe.probes.renderer.number_glyphs import iter_number_glyphs
from support.rendering import DEFAULT_DPI, judge_images, make_substitutes_reference, render_page

AMOUNTS = "1,638.25 9,407.86 5,310.92 7,864.03"
FONT_SIZE = 9
LINE_HEIGHT = 12.3
ORIGIN = Point(40, 30)
WRONG_DIGIT = AMOUNTS.replace("638", "688")
LOST_POINT = AMOUNTS.replace("7.8", "7_8")


def make_pdf(drawn=AMOUNTS, *, font_name="helv", is_embedded=False, rotation=0, is_dark=False):
    """Draw `drawn` at the glyph positions of `AMOUNTS`, one amount per row, omitting each `_`."""
    with open_pdf() as document:
        page = document.new_page(width=150, height=105)
        if is_embedded:
            page.insert_font("embedded", fontbuffer=Font(font_name).buffer)
            font_name = "embedded"
        if is_dark:
            page.draw_rect(page.rect, fill=0, color=None)
        shape = page.new_shape()
        font = Font("helv")
        for row, amount in enumerate(AMOUNTS.split()):
            for index, glyph in enumerate(drawn.split()[row].replace("_", " ")):
                position = ORIGIN + Point(
                    font.text_length(amount[:index], FONT_SIZE), row * LINE_HEIGHT
                )
                shape.insert_text(
                    position, glyph, fontname=font_name, fontsize=FONT_SIZE, color=int(is_dark)
                )
        shape.commit()
        page.set_rotation(rotation)
        return document.tobytes()


def list_failing_findings(pdf, changed_pdf, dpi=DEFAULT_DPI, **options):
    """Judge MuPDF's image of `pdf` against PDFium's image of `changed_pdf`."""
    reference = make_substitutes_reference(next(pymupdf.substitutes(pdf, Options())))
    images = render_page(pymupdf, pdf, dpi), render_page(pdfium, changed_pdf, dpi)
    findings = judge_images(*images, dpi=dpi, references=(reference,), **options)
    return [finding for finding in findings if not finding.passes]


@pytest.mark.parametrize(
    "style",
    [{}, {"is_embedded": True}, {"is_dark": True}, *({"rotation": n} for n in (90, 180, 270))],
    ids=str,
)
def test_only_a_changed_amount_fails(style):
    pdf = make_pdf(**style)
    assert list_failing_findings(pdf, pdf) == []
    for drawn in WRONG_DIGIT, LOST_POINT:
        assert list_failing_findings(pdf, make_pdf(drawn, **style))


@pytest.mark.parametrize("dpi", [96, 300])
def test_region_marks_the_wrong_digit(dpi):
    [finding] = list_failing_findings(make_pdf(), make_pdf(WRONG_DIGIT), dpi)
    assert finding.kind == "wrong_number"
    [(left, _, right, bottom)] = finding.regions
    expected_edges = [ORIGIN.x + Font("helv").text_length(s, FONT_SIZE) for s in ("1,6", "1,63")]
    edges = [edge * 72 / dpi for edge in (left, right, bottom)]
    assert edges == pytest.approx([*expected_edges, ORIGIN.y + 1], abs=1)


def test_digit_that_is_wrong_everywhere_fails():
    [finding] = list_failing_findings(make_pdf(), make_pdf(AMOUNTS.replace("3", "8")))
    assert finding.kind == "wrong_number"


def test_another_typeface_fails_only_with_a_wrong_digit():
    assert list_failing_findings(make_pdf(), make_pdf(font_name="tiro")) == []
    assert list_failing_findings(make_pdf(), make_pdf(WRONG_DIGIT, font_name="tiro"))


def test_missing_amount_is_not_reported_twice():
    changed_pdf = make_pdf(AMOUNTS.replace("9,407.86", "_" * 8))
    findings = list_failing_findings(make_pdf(), changed_pdf)
    assert [finding.kind for finding in findings] == ["missing_glyphs"]


def test_exact_comparison_does_not_test_numbers():
    findings = list_failing_findings(make_pdf(), make_pdf(WRONG_DIGIT), exact=True)
    assert findings
    assert "wrong_number" not in {finding.kind for finding in findings}


def count_wrong_digits(drawn, colour):
    """Compare `AMOUNTS` with `drawn`, across whose first column there is a border in `colour`."""
    _, numbers = next(pymupdf.substitutes(make_pdf(is_embedded=True), Options()))
    images = [render_page(pdfium, make_pdf(text, is_embedded=True)) for text in (AMOUNTS, drawn)]
    ImageDraw.Draw(images[1]).rectangle((53, 46, 110, 57), outline=colour)
    groups = iter_number_glyphs(numbers, *images[0].size)
    pixels = list(map(np.asarray, images))
    return len(find_wrong_number_glyphs(groups, pixels, max_shift=2, excluded_boxes=[]))


def test_only_coloured_ink_across_a_digit_is_ignored():
    assert count_wrong_digits(AMOUNTS, "black") > 0
    assert count_wrong_digits(AMOUNTS, "red") == 0
    assert count_wrong_digits(WRONG_DIGIT, "red") == 1
