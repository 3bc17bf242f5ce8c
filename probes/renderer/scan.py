"""The scan that runs the tolerant pixel tests over two pages, one horizontal band at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from pdfprobe.core.model.report import Region
from pdfprobe.probes.renderer.arrays import BAND_PIXELS, ByteArray, find_true_span
from pdfprobe.probes.renderer.flags import MISSING_INK, SHAPE
from pdfprobe.probes.renderer.local_range import flag_chroma, flag_lightness
from pdfprobe.probes.renderer.raster import CHANNEL_COUNT, compute_colour_planes
from pdfprobe.probes.renderer.shapes import find_mismatched_tiles
from pdfprobe.probes.renderer.signature import Settings
from pdfprobe.probes.renderer.smoothed_images import TILE_SIZE, SmoothedImages

_MIN_BAND_TILES = 4
# Equal pixels to include around a difference: ruling lines are recognised by their length, and a
# shape window extends beyond its tile.
_CONTEXT_PIXELS = 2 * TILE_SIZE


@dataclass(frozen=True)
class _Band:
    """Some rows of both images, cropped to where they differ, with a margin around that."""

    top: int
    left: int
    first: ByteArray
    second: ByteArray


def flag_pixels(
    first: ByteArray, second: ByteArray, settings: Settings, shape_exclusions: Iterable[Region] = ()
) -> ByteArray:
    """Return the flags of two images of one size. Shapes may differ within `shape_exclusions`."""
    flags = np.zeros(first.shape[:2], np.uint8)
    # Engines clip differently at the page's border, so it serves only as a margin.
    margin = settings.shift_tolerance
    interior_flags = flags[margin:-margin, margin:-margin]
    if not interior_flags.size:
        return flags

    smoothed = SmoothedImages(*interior_flags.shape)
    for band in _iter_differing_bands(first, second, margin):
        _scan_band(band, settings, interior_flags, smoothed)
    for left, top, right, bottom in shape_exclusions:
        smoothed.exclude_box((left - margin, top - margin, right - margin, bottom - margin))
    _flag_shapes(interior_flags, smoothed, settings)
    return flags


def _scan_band(band: _Band, settings: Settings, flags: ByteArray, smoothed: SmoothedImages) -> None:
    """Write the band's lightness and chroma flags to `flags`, and add its ink to `smoothed`."""
    first_lightness, *first_chromas = compute_colour_planes(band.first)
    second_lightness, *second_chromas = compute_colour_planes(band.second)
    band_flags = flag_lightness(first_lightness, second_lightness, settings)
    for first_chroma, second_chroma in zip(first_chromas, second_chromas, strict=True):
        if not np.array_equal(first_chroma, second_chroma):
            band_flags |= flag_chroma(first_chroma, second_chroma, settings)
    if band_flags.any():
        height, width = band_flags.shape
        flags[band.top : band.top + height, band.left : band.left + width] = band_flags

    excess_margin = settings.shift_tolerance - 1
    trimmed = slice(excess_margin, -excess_margin or None)
    planes = first_lightness[trimmed, trimmed], second_lightness[trimmed, trimmed]
    smoothed.add_band(band.top, band.left, planes)


def _flag_shapes(flags: ByteArray, smoothed: SmoothedImages, settings: Settings) -> None:
    rows, columns = find_mismatched_tiles(
        smoothed, max_shift=settings.shift_tolerance, tolerance=settings.shape_tolerance
    )
    for row, column in zip(rows, columns, strict=True):
        top, left = row * TILE_SIZE, column * TILE_SIZE
        tile_flags = flags[top : top + TILE_SIZE, left : left + TILE_SIZE]
        height, width = tile_flags.shape
        differs, is_one_sided = smoothed.compare_tile(row, column)
        tile_flags[differs[:height, :width]] |= MISSING_INK if is_one_sided else SHAPE


def _iter_differing_bands(first: ByteArray, second: ByteArray, margin: int) -> Iterator[_Band]:
    """Yield the bands in or near which the images differ. Positions do not count `margin`."""
    height, width = (length - 2 * margin for length in first.shape[:2])
    band_height = max(_MIN_BAND_TILES, BAND_PIXELS // (width * TILE_SIZE)) * TILE_SIZE
    for band_top in range(0, height, band_height):
        band_bottom = min(band_top + band_height, height)
        search_top = max(band_top - _CONTEXT_PIXELS, 0)
        search_bottom = min(band_bottom + _CONTEXT_PIXELS, height)
        search_area = np.s_[margin + search_top : margin + search_bottom, margin:-margin]
        differs = (first[search_area] != second[search_area]).reshape(-1, CHANNEL_COUNT * width)
        row_differs = differs.any(axis=1)
        if not row_differs.any():
            continue

        top, bottom = find_true_span(row_differs)
        top, bottom = _add_context(search_top + top, search_top + bottom, band_top, band_bottom)
        left, right = find_true_span(differs.any(axis=0))
        left, right = _add_context(left // CHANNEL_COUNT, right // CHANNEL_COUNT, 0, width)
        if top < bottom:
            area = np.s_[top : bottom + 2 * margin, left : right + 2 * margin]
            yield _Band(top=top, left=left, first=first[area], second=second[area])


def _add_context(start: int, end: int, min_start: int, max_end: int) -> tuple[int, int]:
    """Widen an interval by `_CONTEXT_PIXELS`, and align its start with a tile."""
    aligned_start = (start - _CONTEXT_PIXELS) // TILE_SIZE * TILE_SIZE
    return max(aligned_start, min_start), min(end + _CONTEXT_PIXELS, max_end)
