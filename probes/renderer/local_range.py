"""The tests for ink and colour that do not occur nearby on the other side.

Each pixel is compared with the range of the other side's pixels around it. Anti-aliasing, hinting,
small shifts and resampling all stay within that range. A line of another weight does not, but
then the other side is not uniform there.
"""

from itertools import permutations

import numpy as np

from pdfprobe.probes.renderer.arrays import (
    BoolArray,
    ByteArray,
    apply_max_filter,
    apply_min_filter,
    compute_absolute_difference,
    subtract_saturating,
)
from pdfprobe.probes.renderer.flags import FILL, HUE, MARK, SOLID, TINT
from pdfprobe.probes.renderer.signature import Settings

# A hairline that one engine draws a whole pixel wide, another draws as a fifth of a pixel spread
# over two. So an area is uniform only if the mark's contrast is this many times its range.
_UNIFORM_CONTRAST_RATIO = 12
_UNIFORM_LIGHTNESS_RANGE = 12
_UNIFORM_CHROMA_RANGE = 6
# Where two fills touch, anti-aliasing lets up to a quarter of the background show through.
_SEAM_DIVISOR = 4
_SEAM_LIGHTNESS = 256 // _SEAM_DIVISOR
_MIN_WHITE_LIGHTNESS = 253
_MIN_TINT_LIGHTNESS = 196
# Engines convert CMYK black to anything from pure black to this.
_MAX_BLACK_LIGHTNESS = 56
_NEUTRAL_CHROMA = 127
_MAX_STROKE_WIDTH = 8
# A colour fringe has a counterpart of the opposite hue, with at least 1/8 of its strength.
_FRINGE_DIVISOR = 8


class LocalRange:
    """A plane without its margin, and the range of the values within `radius` of each pixel."""

    def __init__(self, plane: ByteArray, radius: int):
        window = 2 * radius + 1
        self.values = plane[radius:-radius, radius:-radius]
        self.minimum = apply_min_filter(plane, window, window)
        self.maximum = apply_max_filter(plane, window, window)
        self.range = self.maximum - self.minimum


def flag_lightness(first: ByteArray, second: ByteArray, settings: Settings) -> ByteArray:
    """Return the flags of two lightness planes that have a margin of `shift_tolerance`."""
    sides = [LocalRange(plane, settings.shift_tolerance) for plane in (first, second)]
    flags = np.zeros(sides[0].values.shape, np.uint8)
    for side, reference in permutations(sides):
        _flag_marks(flags, side, reference, settings)
        _flag_darker_areas(flags, side, reference, settings)
    return flags


def flag_chroma(first: ByteArray, second: ByteArray, settings: Settings) -> ByteArray:
    """Return the flags of two chroma planes that have a margin of `shift_tolerance`."""
    sides = [LocalRange(plane, settings.shift_tolerance) for plane in (first, second)]
    flags = np.zeros(sides[0].values.shape, np.uint8)
    tolerance = settings.colour_tolerance // 2  # Chroma values are halved.
    for side, reference in permutations(sides):
        deficit = subtract_saturating(reference.minimum, side.values)
        excess = subtract_saturating(side.values, reference.maximum)
        is_outlier = (deficit | excess) > tolerance
        if not is_outlier.any():
            continue
        _set_flag(flags, FILL, subtract_saturating(reference.minimum, side.maximum) > tolerance)
        # Thin text of one colour is not uniform, but has none of the opposite colour.
        is_uniform = reference.range < _UNIFORM_CHROMA_RANGE
        is_outlier &= is_uniform | _find_opposite_hues(side, reference, tolerance)
        if is_outlier.any():
            is_artefact = _find_edge_artefacts(reference, deficit, excess, tolerance)
            _set_flag(flags, HUE, is_outlier & ~is_artefact)
    return flags


def _flag_marks(
    flags: ByteArray, side: LocalRange, reference: LocalRange, settings: Settings
) -> None:
    """Flag the pixels of `side` that are outside the range of a uniform `reference`."""
    darker = subtract_saturating(reference.minimum, side.values)
    lighter = subtract_saturating(side.values, reference.maximum)
    tolerance = settings.mark_tolerance
    is_mark = (darker > tolerance) | (lighter > tolerance + _SEAM_LIGHTNESS)
    is_mark &= reference.range < _UNIFORM_LIGHTNESS_RANGE
    if is_mark.any():
        is_uniform = reference.range < (darker | lighter) // _UNIFORM_CONTRAST_RATIO
        _set_flag(flags, MARK, is_mark & is_uniform)


def _flag_darker_areas(
    flags: ByteArray, side: LocalRange, reference: LocalRange, settings: Settings
) -> None:
    """Flag the pixels around which all of `side` is darker than all of `reference`."""
    gap = subtract_saturating(reference.minimum, side.maximum)
    if gap.max() <= min(settings.tint_tolerance, settings.colour_tolerance):
        return
    on_white = reference.minimum >= _MIN_WHITE_LIGHTNESS
    on_fill = ~on_white & (reference.minimum > _MAX_BLACK_LIGHTNESS)
    is_light = side.maximum >= _MIN_TINT_LIGHTNESS
    _set_flag(flags, TINT, on_white & is_light & (gap > settings.tint_tolerance))
    _set_flag(flags, SOLID, on_white & ~is_light & (gap > settings.mark_tolerance))
    _set_flag(flags, FILL, on_fill & (gap > settings.colour_tolerance))


def _find_opposite_hues(side: LocalRange, reference: LocalRange, tolerance: int) -> BoolArray:
    """Mark where `side` departs from neutral in a direction in which `reference` does not."""
    margin = _UNIFORM_CHROMA_RANGE // 2
    is_above = side.values > _NEUTRAL_CHROMA + tolerance
    is_above &= reference.maximum < _NEUTRAL_CHROMA + margin
    is_below = side.values < _NEUTRAL_CHROMA - tolerance
    is_below &= reference.minimum > _NEUTRAL_CHROMA - margin
    return is_above | is_below


def _find_edge_artefacts(
    reference: LocalRange, deficit: ByteArray, excess: ByteArray, tolerance: int
) -> BoolArray:
    """Mark seams, which desaturate a colour, and the fringes of subpixel (LCD) anti-aliasing."""
    neutral = np.full(1, _NEUTRAL_CHROMA, np.uint8)
    saturation = compute_absolute_difference(reference.minimum, neutral)
    desaturation = np.where(reference.minimum > _NEUTRAL_CHROMA, deficit, excess)
    max_desaturation = saturation // _SEAM_DIVISOR + tolerance // 2 + 1
    is_seam = (desaturation > 0) & (desaturation <= max_desaturation)

    # A fringe is red at one edge of a stroke and blue at the other.
    padding = (0, 0), (_MAX_STROKE_WIDTH, _MAX_STROKE_WIDTH)
    window_width = 2 * _MAX_STROKE_WIDTH + 1
    nearby_deficit = apply_max_filter(np.pad(deficit, padding), 1, window_width)
    nearby_excess = apply_max_filter(np.pad(excess, padding), 1, window_width)
    is_fringe = np.minimum(nearby_deficit, nearby_excess) > (deficit | excess) // _FRINGE_DIVISOR

    is_artefact: BoolArray = is_seam | is_fringe
    return is_artefact


def _set_flag(flags: ByteArray, flag: int, mask: BoolArray) -> None:
    if mask.any():
        flags |= mask.view(np.uint8) * np.uint8(flag)
