"""The comparison of a page's numbers, in which `digits` and `separators` test each glyph."""

from collections.abc import Iterable, Sequence

import numpy as np

from pdfprobe.core.model.report import Region
from pdfprobe.probes.renderer.arrays import Array, BoolArray, ByteArray
from pdfprobe.probes.renderer.digits import find_wrong_digits
from pdfprobe.probes.renderer.number_glyphs import NumberGlyphs
from pdfprobe.probes.renderer.separators import find_lost_separators

_MIN_FONT_SIZE = 8.5
"""In pixels. Smaller digits are not legible."""


def find_wrong_number_glyphs(
    groups: Iterable[NumberGlyphs],
    images: Sequence[ByteArray],
    *,
    max_shift: int,
    excluded_boxes: Sequence[Region],
) -> Array:
    """Return the boxes of the glyphs that differ, except within an em of `excluded_boxes`."""
    box_arrays = [np.empty((0, 4))]
    for glyphs in groups:
        if glyphs.font_size < _MIN_FONT_SIZE:
            continue
        is_digit = np.strings.isdigit(glyphs.characters)
        padded_boxes = glyphs.boxes + glyphs.font_size * np.array([-1, -1, 1, 1])
        is_included = ~_find_overlapping_boxes(padded_boxes, excluded_boxes)
        for find_boxes, selection in (
            (find_wrong_digits, is_included & is_digit),
            (find_lost_separators, is_included & ~is_digit),
        ):
            if selection.any():
                box_arrays.append(find_boxes(glyphs.select_glyphs(selection), images, max_shift))
    return np.concatenate(box_arrays)


def _find_overlapping_boxes(boxes: Array, other_boxes: Sequence[Region]) -> BoolArray:
    is_overlapping = np.zeros(len(boxes), bool)
    for other_box in other_boxes:
        overlaps_by_axis = (boxes[:, :2] < other_box[2:]) & (boxes[:, 2:] > other_box[:2])
        is_overlapping |= overlaps_by_axis.all(axis=1)
    return is_overlapping
