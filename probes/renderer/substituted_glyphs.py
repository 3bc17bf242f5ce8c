"""The boxes of text in fonts that are not embedded, and the differences that they account for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pdfprobe.core.model.report import Region
from pdfprobe.probes.renderer.arrays import (
    Array,
    BoolArray,
    ByteArray,
    apply_max_filter,
    apply_min_filter,
    compute_box_gaps,
)
from pdfprobe.probes.renderer.flags import FILL, HUE
from pdfprobe.probes.renderer.raster import compute_colour_planes
from pdfprobe.probes.substitutes.signature import GRID_SIZE

_WORD_GAP_EMS = 0.15
"""The gap that ends a word."""
_OVERHANG_EMS = 0.3
"""How far ink may extend beyond its glyph's box."""
_MIN_RULING_EMS = 1.3
"""A length that no stroke of a glyph has."""
_TOLERANCE_FACTOR_BY_PLANE = np.array([1, 0.5, 0.5])
"""The chroma planes are halved, so their tolerance is too."""
_STROKE_WEIGHT_CONTRAST = 0.4
"""The fraction of its contrast that text may lose by having thinner strokes."""
_ALL_BITS = 0xFF


class Word(NamedTuple):
    box: Region
    """Padded to hold the shapes of any typeface."""
    font_size: int

    @property
    def slices(self) -> tuple[slice, slice]:
        left, top, right, bottom = self.box
        return slice(top, bottom), slice(left, right)


@dataclass(frozen=True)
class SubstitutedGlyphs:
    """The glyphs of one page for which each engine must choose a font itself."""

    boxes_by_font: Sequence[Array]
    """One row per glyph: left, top, right and bottom, from 0 to 1 before `scale_to_pixels`."""

    def scale_to_pixels(self, width: int, height: int) -> SubstitutedGlyphs:
        if not width or not height:
            return SubstitutedGlyphs([])
        factors = np.array([width, height, width, height])
        return SubstitutedGlyphs([boxes * factors for boxes in self.boxes_by_font])

    @cached_property
    def words(self) -> list[Word]:
        return [word for boxes in self.boxes_by_font for word in _group_into_words(boxes)]

    def clear_typeface_flags(
        self, flags: ByteArray, images: Sequence[ByteArray], colour_tolerance: int
    ) -> None:
        """Clear the `flags` that another typeface explains: all but ruling lines and colours."""
        if not flags.any():
            return
        cleared_bits = np.zeros(flags.shape, np.uint8)
        retained_bits = cleared_bits.copy()
        for word in self.words:
            area = word.slices
            word_flags = np.bitwise_or.reduce(flags[area], axis=None)
            if not word_flags:
                continue
            cleared_bits[area] = _ALL_BITS
            min_ruling_length = int(_MIN_RULING_EMS * word.font_size) + 2
            retained_bits[area][_find_straight_runs(flags[area] > 0, min_ruling_length)] = _ALL_BITS
            if word_flags & (HUE | FILL):
                crops = [image[area] for image in images]
                if _is_recoloured(crops, colour_tolerance):
                    retained_bits[area] |= HUE | FILL
        flags &= ~cleared_bits | retained_bits


def load_substituted_glyphs(coordinates_by_font: Iterable[Sequence[int]]) -> SubstitutedGlyphs:
    """Convert coordinates of the `substitutes` domain, omitting glyphs outside the page."""
    boxes_by_font = []
    for coordinates in coordinates_by_font:
        corners = np.array(coordinates, np.float32).reshape(-1, 2, 2).swapaxes(0, 1)
        top_left, bottom_right = np.minimum(*corners), np.maximum(*corners)
        is_on_page = ((bottom_right > 0) & (top_left < GRID_SIZE)).all(axis=1)
        if is_on_page.any():
            boxes_by_font.append(np.hstack((top_left, bottom_right))[is_on_page] / GRID_SIZE)
    return SubstitutedGlyphs(boxes_by_font)


def _group_into_words(boxes: Array) -> list[Word]:
    """Join consecutive glyph boxes of one font."""
    top_left, bottom_right = boxes[:, :2], boxes[:, 2:]
    glyph_sizes = (bottom_right - top_left).max(axis=1)
    gaps = compute_box_gaps(top_left, bottom_right)
    # Adjacent lines may touch, so a step on both axes also ends a word.
    cross_line_steps = np.minimum(*abs(top_left[1:] - top_left[:-1]).T)
    is_word_break = np.maximum(gaps, cross_line_steps) > _WORD_GAP_EMS * glyph_sizes[1:]
    starts = np.flatnonzero(np.append(True, is_word_break))

    font_sizes = np.maximum.reduceat(glyph_sizes, starts)
    padding = _OVERHANG_EMS * font_sizes[:, None] + 1
    corners = (
        np.minimum.reduceat(top_left, starts) - padding,
        np.maximum.reduceat(bottom_right, starts) + padding,
    )
    word_boxes = np.maximum(np.hstack(corners).round(), 0).astype(int).tolist()
    return list(map(Word, map(tuple, word_boxes), font_sizes.astype(int).tolist(), strict=True))


def _find_straight_runs(mask: BoolArray, length: int) -> BoolArray:
    """Mark the entries that are part of a horizontal or vertical run of `length` true entries."""
    in_run = np.zeros_like(mask)
    for height, width in (1, length), (length, 1):
        if height > mask.shape[0] or width > mask.shape[1]:
            continue
        run_starts = apply_min_filter(mask, height, width)
        if run_starts.any():
            padded = np.pad(run_starts, ((height - 1, height - 1), (width - 1, width - 1)))
            in_run |= apply_max_filter(padded, height, width)
    return in_run


def _is_recoloured(images: Sequence[ByteArray], tolerance: int) -> bool:
    """Return whether the extreme colours differ by more than thinner strokes would explain."""
    # The axes are image, plane, and minimum or maximum.
    extremes = np.array(
        [
            [(plane.min(), plane.max()) for plane in compute_colour_planes(image)]
            for image in images
        ],
        int,
    )
    contrast = np.ptp(extremes, axis=2).max(axis=0)
    difference = np.ptp(extremes, axis=0).max(axis=1)
    limit = _TOLERANCE_FACTOR_BY_PLANE * tolerance + _STROKE_WEIGHT_CONTRAST * contrast
    return bool((difference > limit).any())
