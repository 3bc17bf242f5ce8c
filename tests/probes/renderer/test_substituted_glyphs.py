"""The pixel judge, on text in fonts that are not embedded."""

import pytest
from pymupdf import get_text_length

from pdfprobe.core.plugins.contract import Options
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.engines.pymupdf import adapter as pymupdf
from support.rendering import judge_images, make_substitutes_reference, render_page

TEXT = "Seven crates of 1450 shipped, with the invoice"
BLANK_TEXT = " " * len(TEXT)
REPEATED_LETTER_TEXT = "".join(" " if character == " " else "o" for character in TEXT)
CAESAR_SHIFTED_TEXT = "".join(chr(ord(character) + 3 * character.isalpha()) for character in TEXT)
FONT_SIZE = 12


def make_pdf(font_name="Helvetica", text=TEXT, prefix="", **page_fields):
    """Return a PDF with the glyph positions of `TEXT` in Helvetica, for any font and text."""
    font = {
        "Type": "Font",
        "Subtype": "Type1",
        "BaseFont": font_name,
        "Encoding": "WinAnsiEncoding",
    }
    advances = (get_text_length(character, "helv", FONT_SIZE) for character in TEXT)
    glyphs = " ".join(
        f"({character}) Tj {advance:.2f} 0 Td"
        for character, advance in zip(text, advances, strict=True)
    )
    operators = f"{prefix} BT /S {FONT_SIZE} Tf 20 100 Td {glyphs} ET"
    return simple_pdf(Page("", operators, resources={"Font": {"S": font}}, **page_fields))


def judge_with_substitutes(original_pdf, changed_pdf, **options):
    """Judge the two renders, with the substituted glyphs of `original_pdf`."""
    reference = make_substitutes_reference(next(pymupdf.substitutes(original_pdf, Options())))
    images = render_page(pymupdf, original_pdf), render_page(pymupdf, changed_pdf)
    return judge_images(*images, references=(reference,), **options)


@pytest.mark.parametrize("rotation", [0, 90])
def test_same_text_in_another_typeface_passes(rotation):
    pdfs = [make_pdf(name, entries={"Rotate": rotation}) for name in ("Helvetica", "Times-Roman")]
    [finding] = judge_with_substitutes(*pdfs)
    assert (finding.kind, finding.passes) == ("substitute_font", True)


@pytest.mark.parametrize(
    "changed_pdf",
    [
        pytest.param(make_pdf(text=BLANK_TEXT), id="no glyphs"),
        pytest.param(make_pdf("Times-Roman", TEXT.replace("1450", "1 50")), id="missing glyph"),
        pytest.param(make_pdf("Times-Roman", REPEATED_LETTER_TEXT), id="repeated glyph"),
        pytest.param(make_pdf("Times-Roman", CAESAR_SHIFTED_TEXT), id="other letters"),
        pytest.param(make_pdf(text=TEXT.replace("1450", "1470")), id="other digit, same typeface"),
    ],
)
def test_missing_or_unreadable_glyphs_fail_with_their_cause(changed_pdf):
    [finding] = judge_with_substitutes(make_pdf(), changed_pdf)
    assert (finding.kind, finding.passes) == ("missing_glyphs", False)
    assert "a font that is not embedded" in finding.detail


def test_missing_coloured_glyphs_are_a_single_finding():
    findings = judge_with_substitutes(make_pdf(prefix="1 0 0 rg"), make_pdf(text=BLANK_TEXT))
    assert [finding.kind for finding in findings] == ["missing_glyphs"]


@pytest.mark.parametrize(
    ("prefix", "expected_kind"), [("1 0 0 rg", "colour"), ("20 96.5 200 0.75 re f", "thin_line")]
)
def test_colour_and_underline_of_substituted_text_still_fail(prefix, expected_kind):
    findings = judge_with_substitutes(make_pdf(), make_pdf("Times-Roman", prefix=prefix))
    assert [finding.kind for finding in findings if not finding.passes] == [expected_kind]


@pytest.mark.parametrize("options", [{"exact": True}, {"library": "shared"}])
def test_another_typeface_fails_within_a_library(options):
    findings = judge_with_substitutes(make_pdf(), make_pdf("Times-Roman"), **options)
    assert findings
    assert not any(finding.passes or finding.suspect_rounding for finding in findings)
