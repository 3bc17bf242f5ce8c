"""The exact comparison, for two renders in which the tolerant tests found nothing.

Rounding moves an edge by a fraction of a pixel, or a colour by a few levels. Any other change is
visible.
"""

import numpy as np

from pdfprobe.probes.renderer.arrays import (
    BAND_PIXELS,
    BoolArray,
    ByteArray,
    apply_max_filter,
    apply_min_filter,
    find_true_span,
    subtract_saturating,
)
from pdfprobe.probes.renderer.flags import MARK
from pdfprobe.probes.renderer.raster import CHANNEL_COUNT

_MIN_BAND_HEIGHT = 32
# Pixels within which the ink that one edge of a stroke lost must reappear at its other edge.
_MARGIN = 4
_WITHOUT_MARGIN = np.s_[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
_WITH_ONE_PIXEL_MARGIN = np.s_[_MARGIN - 1 : 1 - _MARGIN, _MARGIN - 1 : 1 - _MARGIN]


def flag_changed_pixels(
    first: ByteArray, second: ByteArray, tolerance: int
) -> tuple[ByteArray, ByteArray]:
    """Return the flags of the pixels that differ at all, and of those that differ visibly."""
    height, width, _ = first.shape
    changed, visible = np.zeros((2, height, width), np.uint8)
    band_height = max(_MIN_BAND_HEIGHT, BAND_PIXELS // max(width, 1))
    for top in range(0, height, band_height):
        rows = slice(top, min(top + band_height, height))
        differs = (first[rows] != second[rows]).reshape(rows.stop - top, -1).any(axis=0)
        if not differs.any():
            continue
        columns = slice(*find_true_span(differs.reshape(-1, CHANNEL_COUNT).any(axis=1)))
        for channel in range(CHANNEL_COUNT):
            first_plane = _crop_with_margin(first[..., channel], rows, columns)
            second_plane = _crop_with_margin(second[..., channel], rows, columns)
            changed[rows, columns] |= (first_plane != second_plane)[_WITHOUT_MARGIN]
            visible[rows, columns] |= _find_visible_changes(first_plane, second_plane, tolerance)
    changed *= MARK
    visible *= MARK
    return changed, visible


def _crop_with_margin(plane: ByteArray, rows: slice, columns: slice) -> ByteArray:
    """Crop `plane` with a margin, repeating the edge pixels where the margin leaves the page."""
    slices, padding = [], []
    for span, length in zip((rows, columns), plane.shape, strict=True):
        start, stop = span.start - _MARGIN, span.stop + _MARGIN
        slices.append(slice(max(start, 0), stop))
        padding.append((max(-start, 0), max(stop - length, 0)))
    return np.pad(plane[*slices], padding, "edge")


def _find_visible_changes(first: ByteArray, second: ByteArray, tolerance: int) -> BoolArray:
    """Mark the changes that rounding does not explain, in two planes that have a margin."""
    gained, lost = subtract_saturating(first, second), subtract_saturating(second, first)
    difference = (gained | lost)[_WITHOUT_MARGIN]
    faint_level = tolerance // 2
    is_changed = difference > faint_level
    if not is_changed.any():
        return is_changed
    excess = subtract_saturating(difference, np.full(1, tolerance, np.uint8))

    planes = first[_WITH_ONE_PIXEL_MARGIN], second[_WITH_ONE_PIXEL_MARGIN]
    minima = [apply_min_filter(plane, 3, 3) for plane in planes]
    maxima = [apply_max_filter(plane, 3, 3) for plane in planes]
    # The faintest hairline counts where the other side has nothing that could have moved there.
    ranges = maxima[0] - minima[0], maxima[1] - minima[1]
    is_new_mark = is_changed & (np.minimum(*ranges) == 0) & (np.maximum(*ranges) > faint_level)

    # Renderers position glyphs to a third of a pixel, so the smallest shift can grow to that.
    contrast = np.maximum(*maxima) - np.minimum(*minima)
    exceeds_subpixel_shift = excess > contrast // 5 * 2

    # A stroke that moved has lost at one edge what it gained at the other.
    window = 2 * _MARGIN + 1
    moved_ink = np.minimum(
        apply_max_filter(gained, window, window), apply_max_filter(lost, window, window)
    )
    exceeds_moved_ink = excess // 2 > np.maximum(moved_ink, tolerance)

    is_visible: BoolArray = is_new_mark | exceeds_subpixel_shift | exceeds_moved_ink
    return is_visible
