"""The pixel judge, on pages from the real renderers."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import pdfprobe
from pdfprobe.corpus.generate.document import Page
from pdfprobe.engines.pdfium import adapter as pdfium
from pdfprobe.engines.pymupdf import adapter as pymupdf
from pdfprobe.probes.renderer import raster
from pdfprobe.probes.renderer.judge import compare_pages, judge
from pdfprobe.probes.renderer.signature import Settings
from support.rendering import (
    judge_images,
    make_image_answer,
    make_image_case,
    make_substitutes_reference,
    render_page,
)

POINTS_PER_INCH = 72
RESOLUTIONS = [72, 96, 150, 300]
TEXT = "Seven crates shipped\nTotal 1450.75 due"
TINT_OPERATORS = "0.93 g 20 20 80 30 re f"
RECTANGLE_OPERATORS = "200 20 30 10 re f"
# In points from the top left of the page.
RECTANGLE_BOX, RECTANGLE_AREA = [200, 170, 230, 180], 300
COORDINATES_PER_GLYPH = 4


def find_kinds(*arguments, **options):
    return [finding.kind for finding in judge_images(*arguments, **options)]


def decode_exhibit(exhibit):
    return Image.open(io.BytesIO(exhibit.data))


@pytest.mark.parametrize("dpi", RESOLUTIONS)
def test_different_anti_aliasing_passes(dpi):
    graphics = "0.1 w 20 100 m 280 90 l S 0.7 G 20 80 m 280 80 l S 0 0 1 rg 20.3 20.6 90 40 re f"
    left, right = (render_page(adapter, Page(TEXT, graphics), dpi) for adapter in (pymupdf, pdfium))
    assert left != right
    assert find_kinds(left, right, dpi) == []


@pytest.mark.parametrize("dpi", RESOLUTIONS)
@pytest.mark.parametrize(
    ("damaged_page", "expected_kind"),
    [
        (Page(TEXT.replace("crates", "      ")), "marks"),
        (Page(TEXT[:-1]), "marks"),
        (Page(TEXT, "0.5 w 20 50 m 200 50 l S"), "thin_line"),
        (Page(TEXT, TINT_OPERATORS), "tint"),
        (Page(), "blank"),
        (Page(TEXT, size=(300, 220)), "page_size"),
        (Page(TEXT, entries={"Rotate": 90}), "rotation"),
        (Page(TEXT, entries={"Rotate": 180}), "rotation"),
    ],
)
def test_damage_is_classified(damaged_page, expected_kind, dpi):
    original, damaged = render_page(pymupdf, TEXT, dpi), render_page(pdfium, damaged_page, dpi)
    assert find_kinds(original, damaged, dpi) == [expected_kind]


def test_different_letter_at_the_same_position_fails():
    changed = render_page(pdfium, TEXT.replace("due", "dxe"))
    [finding] = judge_images(render_page(pymupdf, TEXT), changed)
    assert (finding.kind, finding.passes) == ("glyph_shape", False)


@pytest.mark.parametrize("colours", [("0 0 0", "1 0 0"), ("0 0.5 0", "0.9 0.2 0")])
def test_thin_text_in_a_different_colour_fails(colours):
    left, right = (Page("", f"{rgb} rg BT /F1 9 Tf 20 90 Td (Total) Tj ET") for rgb in colours)
    assert find_kinds(render_page(pymupdf, left), render_page(pdfium, right)) == ["colour"]


def test_colour_fringes_of_subpixel_anti_aliasing_pass():
    # At three times the resolution, three adjacent pixels become the channels of one.
    subpixels = np.asarray(render_page(pymupdf, TEXT, 3 * 96).convert("L").reduce((1, 3)), float)
    filtered = (np.roll(subpixels, 1, axis=1) + subpixels + np.roll(subpixels, -1, axis=1)) / 3
    fringed = Image.fromarray(filtered.reshape(len(subpixels), -1, 3).astype(np.uint8))
    max_saturation = np.ptp(np.asarray(fringed), axis=2).max()
    assert max_saturation > 100
    assert find_kinds(render_page(pymupdf, TEXT), fringed) == []


@pytest.mark.parametrize("length", range(46, 64, 3))
def test_underline_snapped_away_from_its_text_passes_at_any_length(length):
    def render_underlined_text(offset):
        lines = "(total shall be) Tj 0 -13 Td (all the time) Tj"
        text = f"BT /F1 11 Tf 20 {100 + offset} Td {lines} ET"
        return render_page(pymupdf, Page("", f"{text} 20 {97.5 - offset} {length} 0.75 re f"))

    assert find_kinds(render_underlined_text(0), render_underlined_text(0.75)) == []


def test_seam_between_two_fills_passes():
    two_fills = Page("", "1 0 0 rg 20 20 40.1 90 re f 60.1 20 39.9 90 re f")
    single_fill = Page("", "1 0 0 rg 20 20 80 90 re f")
    assert find_kinds(render_page(pymupdf, two_fills), render_page(pymupdf, single_fill)) == []


@pytest.mark.parametrize("dpi", [72, 288])
def test_regions_and_sizes_are_in_rendered_pixels(dpi):
    with_rectangle = render_page(pdfium, Page(TEXT, RECTANGLE_OPERATORS), dpi)
    [finding] = judge_images(render_page(pymupdf, TEXT, dpi), with_rectangle, dpi)
    [region] = finding.regions
    points_per_pixel = POINTS_PER_INCH / dpi
    assert np.array(region) * points_per_pixel == pytest.approx(RECTANGLE_BOX, abs=2)
    assert finding.size * points_per_pixel**2 == pytest.approx(RECTANGLE_AREA, rel=0.3)


def test_page_over_max_pixels_is_downsampled_for_judging_and_evidence(monkeypatch):
    monkeypatch.setattr(raster, "MAX_PIXELS", 20_000)
    pages = TEXT, Page(TEXT, RECTANGLE_OPERATORS)
    images = [render_page(pymupdf, page, POINTS_PER_INCH) for page in pages]
    [judged] = judge(make_image_case(*images, dpi=POINTS_PER_INCH))
    assert judged.finding.regions[0] == pytest.approx(RECTANGLE_BOX, abs=2)
    assert decode_exhibit(next(iter(judged.evidence()))).size == (150, 100)


@pytest.mark.parametrize("colour", ["0 g", "1 0 0 rg"])
def test_evidence_is_both_unmodified_pages_and_a_crop(colour):
    with_rectangle = Page(TEXT, f"{colour} {RECTANGLE_OPERATORS}")
    images = render_page(pymupdf, TEXT), render_page(pdfium, with_rectangle)
    [judged] = judge(make_image_case(*images))
    exhibits = list(judged.evidence())
    labels = [(exhibit.role, exhibit.engine) for exhibit in exhibits]
    assert labels == [("page", "a"), ("page", "b"), ("crop", None)]
    pixels = [decode_exhibit(exhibit).convert("RGB").tobytes() for exhibit in exhibits]
    assert pixels[:2] == [image.tobytes() for image in images]


def test_tolerances_come_from_the_settings():
    plain, tinted = render_page(pymupdf, TEXT), render_page(pdfium, Page(TEXT, TINT_OPERATORS))
    assert find_kinds(plain, tinted, settings=Settings(tint_tolerance=30)) == []
    with pytest.raises(ValueError, match="shift_tolerance"):
        Settings(shift_tolerance=0)


def make_small_text_page(x=20, y=100, text="Total 1450.35", prefix=""):
    return Page("", f"{prefix} BT /F1 7 Tf {x} {y} Td ({text}) Tj ET")


@pytest.mark.parametrize("adapter", [pymupdf, pdfium])
@pytest.mark.parametrize("dpi", [72, 96, 300])
@pytest.mark.parametrize(
    "changed_page",
    [
        make_small_text_page(text="Total 1450.85"),
        make_small_text_page(text="Total 1450,35"),
        make_small_text_page(x=21),
        make_small_text_page(y=101),
        make_small_text_page(prefix="0.3 g"),
        make_small_text_page(prefix="0 w 0.5 G 20 98 m 70 98 l S"),
    ],
)
def test_exact_comparison_never_reports_a_visible_change_as_rounding(changed_page, dpi, adapter):
    original = render_page(adapter, make_small_text_page(), dpi)
    findings = judge_images(original, render_page(adapter, changed_page, dpi), dpi, exact=True)
    assert findings
    for finding in findings:
        assert finding.regions
        assert not finding.passes
        assert not finding.suspect_rounding


@pytest.mark.parametrize("adapter", [pymupdf, pdfium])
@pytest.mark.parametrize(
    "changed_page", [make_small_text_page(x=20.1), make_small_text_page(prefix="0.01 g")]
)
def test_exact_comparison_locates_an_invisible_change_as_noise(changed_page, adapter):
    original = render_page(adapter, make_small_text_page())
    [finding] = judge_images(original, render_page(adapter, changed_page), exact=True)
    assert (finding.kind, finding.passes, finding.suspect_rounding) == ("noise", False, True)
    assert finding.regions


@st.composite
def generate_image_pair(draw):
    """Return two small images of similar size, which share most of their rectangles."""
    width, height = draw(st.integers(1, 70)), draw(st.integers(1, 70))
    geometries = st.tuples(*[st.integers(0, 60)] * 4)
    colours = st.tuples(*[st.integers(0, 255)] * 3)
    rectangles = st.tuples(geometries, colours)
    shared_rectangles = draw(st.lists(rectangles, max_size=6))
    images = []
    for _ in range(2):
        image = Image.new("RGB", (width + draw(st.integers(0, 3)), height), "white")
        unshared_rectangles = draw(st.lists(rectangles, max_size=2))
        for (x, y, x_extent, y_extent), colour in shared_rectangles + unshared_rectangles:
            image.paste(colour, (x, y, x + x_extent // 3 + 1, y + y_extent // 3 + 1))
        images.append(image)
    return images


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    images=generate_image_pair(),
    exact=st.booleans(),
    dpi=st.sampled_from([72, 300]),
    coordinates=st.lists(st.integers(-9000, 75000)),
)
def test_comparison_is_symmetric_and_reflexive(images, exact, dpi, coordinates):
    usable_count = len(coordinates) // COORDINATES_PER_GLYPH * COORDINATES_PER_GLYPH
    coordinates = coordinates[:usable_count]
    characters = ("1.23" * usable_count)[: usable_count // COORDINATES_PER_GLYPH]
    numbers = [{"characters": characters, "coordinates": coordinates, "is_embedded": False}]
    references = (make_substitutes_reference([[coordinates], numbers]),)
    case = pdfprobe.Case((), options=pdfprobe.Options(dpi=dpi), exact=exact, references=references)

    def compare_images(left_image, right_image):
        left_page = pdfprobe.Page(make_image_answer("a", left_image), 0)
        right_page = pdfprobe.Page(make_image_answer("b", right_image), 0)
        return [
            (difference.kind, difference.size, difference.regions, difference.detail)
            for difference in compare_pages(left_page, right_page, case)
        ]

    first, second = images
    assert compare_images(first, second) == compare_images(second, first)
    assert compare_images(first, first) == []
