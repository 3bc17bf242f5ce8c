import pytest

from pdfprobe.core.boxes import rotate_box
from pdfprobe.engines.boxes import crop_words, intersect_rectangles

PAGE_BOX = (0, 0, 200, 100)
BOX = (10, 20, 40, 30)


def test_rectangles_may_be_given_by_any_two_opposite_corners():
    assert intersect_rectangles([200, 100, 0, 0], [-5, 60, 50, 10]) == (0, 10, 50, 60)


@pytest.mark.parametrize(
    ("rotation", "expected"),
    [
        (0, (10, 70, 40, 80)),
        (90, (20, 10, 30, 40)),
        (180, (160, 20, 190, 30)),
        (270, (70, 160, 80, 190)),
        (-90, (70, 160, 80, 190)),
    ],
)
def test_a_box_is_measured_from_the_top_left_of_the_rotated_page(rotation, expected):
    assert rotate_box(BOX, PAGE_BOX, rotation) == expected


def test_words_are_cropped_translated_and_scaled():
    words = [("inside", BOX), ("outside", (60, 20, 70, 30))]
    assert crop_words(words, crop_box=(5, 10, 50, 50), user_unit=2) == [["inside", 10, 20, 70, 40]]
