"""The images judge, on constructed pages."""

import io

import pytest
from PIL import Image, ImageCms, ImageOps

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.plugins.case import Answer, Case
from pdfprobe.probes.images.encoding import encode_page
from pdfprobe.probes.images.judge import judge
from pdfprobe.probes.images.signature import Settings

GRADIENT = Image.linear_gradient("L").resize((32, 32))
PHOTO = Image.merge("RGB", [GRADIENT, GRADIENT.rotate(90), Image.new("L", GRADIENT.size, 40)])
LOGO = Image.new("RGB", PHOTO.size, "navy")
BLACK_INK = Image.new("CMYK", PHOTO.size, (0, 0, 0, 255))
CYAN_INK = Image.new("CMYK", PHOTO.size, (255, 0, 0, 0))


def add_alpha(image, alpha):
    return Image.merge("RGBA", [*image.split(), alpha])


def add_level(image, offset):
    return image.point(lambda level: level + offset)


def set_pixel(image, colour):
    image = image.copy()
    image.putpixel((5, 5), colour)
    return image


def judge_images(*pages, **tolerances):
    answers = []
    for name, images in zip("abc", pages, strict=False):
        content = encode_page(images)
        records = ({"sha256": compute_sha256(content)},)
        answers.append(Answer(name, name, "", records, content=[content]))
    return list(judge(Case(tuple(answers), Settings(**tolerances))))


@pytest.mark.parametrize(
    ("left", "right", "expected_kinds"),
    [
        ([PHOTO, LOGO], [LOGO, PHOTO, LOGO], []),
        ([GRADIENT], [GRADIENT.convert("RGBA")], []),
        ([GRADIENT], [GRADIENT.convert("I").point(lambda level: level * 257).convert("I;16")], []),
        ([PHOTO, LOGO], [add_level(LOGO, 1), add_level(PHOTO, 2)], ["noise"]),
        ([PHOTO], [PHOTO, add_level(PHOTO, 1)], ["noise"]),
        ([CYAN_INK], [Image.new("RGB", PHOTO.size, (0, 174, 239))], ["noise"]),
        ([CYAN_INK], [CYAN_INK.convert("RGB")], ["noise"]),
        ([PHOTO, LOGO], [PHOTO], ["missing_image"]),
        ([PHOTO], [PHOTO, add_level(PHOTO, 15)], ["wrong_colours"]),
        ([PHOTO], [PHOTO, PHOTO.rotate(90)], ["missing_image"]),
        ([PHOTO], [], ["missing_image"]),
        ([PHOTO], [LOGO.resize((9, 9))], ["missing_image"]),
        ([PHOTO], [PHOTO.resize((16, 16))], ["image_size"]),
        ([PHOTO], [ImageOps.invert(PHOTO)], ["inverted"]),
        ([BLACK_INK], [Image.new("CMYK", PHOTO.size, (255, 255, 255, 0))], ["noise"]),
        ([CYAN_INK], [Image.new("CMYK", PHOTO.size, (0, 255, 0, 0))], ["wrong_colours"]),
        ([PHOTO], [Image.merge("RGB", PHOTO.split()[::-1])], ["wrong_colours"]),
        ([PHOTO], [add_level(PHOTO, 15)], ["wrong_colours"]),
        ([PHOTO], [set_pixel(PHOTO, (255, 255, 255))], ["wrong_colours"]),
        ([add_alpha(PHOTO, GRADIENT)], [PHOTO], ["lost_mask"]),
        ([add_alpha(PHOTO, GRADIENT)], [add_alpha(PHOTO, GRADIENT.rotate(180))], ["wrong_mask"]),
    ],
)
def test_differences_are_classified_in_either_order(left, right, expected_kinds):
    for pages in (left, right), (right, left):
        findings = [judged.finding for judged in judge_images(*pages)]
        assert [finding.kind for finding in findings] == expected_kinds
        assert all(finding.passes == (finding.kind == "noise") for finding in findings)


@pytest.mark.parametrize(
    ("images", "expected_kinds"),
    [
        ([PHOTO], ["undecodable_image"]),
        ([ImageOps.invert(PHOTO)], ["undecodable_image", "inverted"]),
        ([], ["undecodable_image", "missing_image"]),
    ],
)
def test_undecodable_image_accounts_for_one_missing_image(images, expected_kinds):
    contents = encode_page(images), encode_page([PHOTO, LOGO.resize((9, 9))])
    answers = (
        Answer("a", "a", "", ({"sha256": "a", "undecodable": 1},), content=[contents[0]]),
        Answer("b", "b", "", ({"sha256": "b"},), content=[contents[1]]),
    )
    assert [judged.finding.kind for judged in judge(Case(answers, Settings()))] == expected_kinds


def test_colour_of_a_transparent_pixel_is_ignored():
    masked = add_alpha(PHOTO, GRADIENT)
    [judged] = judge_images([set_pixel(masked, (0, 0, 0, 0))], [set_pixel(masked, (255, 9, 9, 0))])
    assert judged.finding.passes


@pytest.mark.parametrize(
    "icc_profile", [b"junk", ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()]
)
def test_icc_profile_does_not_hide_wrong_colours(icc_profile):
    tagged = PHOTO.copy()
    tagged.info["icc_profile"] = icc_profile
    assert [judged.finding.kind for judged in judge_images([tagged], [PHOTO])] == ["noise"]
    assert [judged.finding.kind for judged in judge_images([tagged], [LOGO])] == ["wrong_colours"]


def test_tolerances_are_settings():
    [judged] = judge_images([PHOTO], [add_level(PHOTO, 2)], mean_tolerance=1)
    assert judged.finding.kind == "wrong_colours"
    with pytest.raises(ValueError, match="pixel_tolerance must be from 0 to 255, not 300"):
        Settings(pixel_tolerance=300)


def test_evidence_has_both_pictures():
    masked = add_alpha(PHOTO, GRADIENT)
    [judged] = judge_images([masked], [PHOTO])
    pixels_by_engine = {
        exhibit.engine: Image.open(io.BytesIO(exhibit.data)).tobytes()
        for exhibit in judged.evidence()
    }
    assert pixels_by_engine == {"a": masked.tobytes(), "b": PHOTO.tobytes()}


def test_page_with_another_type_is_rejected():
    with pytest.raises(TypeError, match="expected a list of PIL images per page, got bytes"):
        encode_page([b"JFIF"])
