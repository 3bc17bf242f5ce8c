"""The smoothed ink of both sides, collected one band at a time, in which shapes are compared."""

import math
from collections.abc import Sequence

import numpy as np

from pdfprobe.core.model.report import Region
from pdfprobe.probes.renderer.arrays import (
    Array,
    BoolArray,
    ByteArray,
    apply_max_filter,
    apply_min_filter,
    compute_absolute_difference,
    reduce_windows,
)

TILE_SIZE = 8
"""A row of a tile is one byte of a bit-packed plane."""
PLANE_MARGIN = 4 * TILE_SIZE
"""The empty pixels around each plane."""

_MIN_EDGE_CONTRAST = 16
_MIN_RULING_TILES = 3
_PAGE_BORDER_WIDTH = 3
_TILE_CONTEXT = 2


class SmoothedImages:
    """Two planes of ink. Ink has 7 bits, so that a difference fits in a signed byte."""

    def __init__(self, height: int, width: int):
        self._height, self._width = height, width
        row_count, column_count = _count_tiles(height), _count_tiles(width)
        plane_height = row_count * TILE_SIZE + 2 * PLANE_MARGIN
        plane_width = column_count * TILE_SIZE + 2 * PLANE_MARGIN
        self.ink_planes = [np.zeros((plane_height, plane_width), np.uint8) for _ in range(2)]
        self._max_tile_differences = np.zeros((row_count, column_count), np.uint8)
        # For each side, two bit-packed planes: horizontal edges and vertical edges.
        self._edges = np.zeros((2, 2, plane_height, plane_width // TILE_SIZE), np.uint8)
        self._excluded_boxes: list[Region] = []

    def add_band(self, top: int, left: int, lightness_planes: Sequence[ByteArray]) -> None:
        """Add both sides' lightness, which starts at a tile's corner and has a 1-pixel margin."""
        height, width = (length - 2 for length in lightness_planes[0].shape)
        row_count, column_count = _count_tiles(height), _count_tiles(width)
        y, x = top + PLANE_MARGIN, left + PLANE_MARGIN
        packed_area = np.s_[y : y + height, x // TILE_SIZE : x // TILE_SIZE + column_count]
        sides = zip(lightness_planes, self.ink_planes, self._edges, strict=True)
        for lightness, ink, (horizontal_edges, vertical_edges) in sides:
            ink[y : y + height, x : x + width] = _apply_binomial_filter(~lightness // 2)
            centre = lightness[1:-1, 1:-1]
            horizontal_edges[packed_area] = _pack_edges(centre, lightness[2:, 1:-1])
            vertical_edges[packed_area] = _pack_edges(centre, lightness[1:-1, 2:])

        tile_area = np.s_[y : y + row_count * TILE_SIZE, x : x + column_count * TILE_SIZE]
        difference = compute_absolute_difference(*(ink[tile_area] for ink in self.ink_planes))
        column_maxima = difference.reshape(row_count, TILE_SIZE, -1).max(axis=1)
        tile_maxima = apply_max_filter(column_maxima, 1, TILE_SIZE)[:, ::TILE_SIZE]
        row, column = top // TILE_SIZE, left // TILE_SIZE
        band_tiles = np.s_[row : row + row_count, column : column + column_count]
        self._max_tile_differences[band_tiles] = tile_maxima

    def exclude_box(self, box: Region) -> None:
        """Leave `box` out of the comparison mask."""
        self._excluded_boxes.append(box)

    def find_differing_tiles(self, threshold: int) -> tuple[Array, Array]:
        """Return the rows and columns of the tiles whose ink differs by more than `threshold`."""
        rows, columns = np.nonzero(self._max_tile_differences > threshold)
        return rows, columns

    def compare_tile(self, row: int, column: int) -> tuple[BoolArray, bool]:
        """Return where a tile differs most, and whether one side has most of the differing ink."""
        y = row * TILE_SIZE + PLANE_MARGIN - _TILE_CONTEXT
        x = column * TILE_SIZE + PLANE_MARGIN - _TILE_CONTEXT
        size = TILE_SIZE + 2 * _TILE_CONTEXT
        first, second = (ink[y : y + size, x : x + size].astype(int) for ink in self.ink_planes)
        difference = abs(first - second)
        tile_difference = difference[_TILE_CONTEXT:-_TILE_CONTEXT, _TILE_CONTEXT:-_TILE_CONTEXT]
        net_difference = abs((first - second).sum())
        is_one_sided = 5 * net_difference > 3 * difference.sum()
        return 2 * tile_difference > tile_difference.max(), is_one_sided

    def build_comparison_mask(self) -> ByteArray:
        """Return a plane with 255 at each pixel whose shape is compared, and 0 elsewhere."""
        # Engines snap ruling lines to the pixel grid independently of other ink.
        horizontal_edges, vertical_edges = self._edges.swapaxes(0, 1)
        near_ruling = _mask_horizontal_rulings(horizontal_edges)
        near_ruling |= _mask_vertical_rulings(vertical_edges)
        mask = np.unpackbits(~near_ruling, axis=1)
        np.negative(mask, out=mask)  # 1 wraps to 255.

        page = mask[PLANE_MARGIN:, PLANE_MARGIN:]
        page[:_PAGE_BORDER_WIDTH] = 0
        page[self._height - _PAGE_BORDER_WIDTH :] = 0
        page[:, :_PAGE_BORDER_WIDTH] = 0
        page[:, self._width - _PAGE_BORDER_WIDTH :] = 0
        for left, top, right, bottom in self._excluded_boxes:
            page[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)] = 0
        return mask


def _count_tiles(length: int) -> int:
    return math.ceil(length / TILE_SIZE)


def _apply_binomial_filter(ink: ByteArray) -> ByteArray:
    """Smooth with weights 1, 2, 1 on both axes, which hides each engine's anti-aliasing."""
    for _ in range(2):
        ink = (ink[:-1] + ink[1:]) // 2
        ink = (ink[:, :-1] + ink[:, 1:] + 1) // 2
    return ink


def _pack_edges(lightness: ByteArray, neighbours: ByteArray) -> ByteArray:
    is_edge = compute_absolute_difference(lightness, neighbours) > _MIN_EDGE_CONTRAST
    return np.packbits(is_edge, axis=1)


def _mask_horizontal_rulings(edges_by_side: Array) -> Array:
    """Return the bit-packed pixels near a long horizontal edge of either side."""
    mask = np.zeros(edges_by_side.shape[1:], np.uint8)
    inner_columns = slice(_MIN_RULING_TILES, -_MIN_RULING_TILES)
    for edges in edges_by_side:
        runs = apply_min_filter(edges == 255, 1, _MIN_RULING_TILES) * np.uint8(255)
        # A ruling line ends within the tile after the last one that it fills.
        rulings = edges[:, inner_columns] & apply_max_filter(runs, 1, _MIN_RULING_TILES + 2)
        # Dilate by 2 pixels to each side, 2 rows up and 3 rows down.
        rulings |= rulings >> 2 | rulings << 2
        mask[3:-2, inner_columns] |= reduce_windows(np.bitwise_or, rulings, 6, 1)
    return mask


def _mask_vertical_rulings(edges_by_side: Array) -> Array:
    """Return the bit-packed pixels near a long vertical edge of either side."""
    length = _MIN_RULING_TILES * TILE_SIZE
    rulings = np.zeros(edges_by_side.shape[1:], np.uint8)
    for edges in edges_by_side:
        # A ruling line's edge is interrupted wherever another line crosses it.
        bridged_edges = reduce_windows(np.bitwise_or, edges, 3, 1)
        runs = reduce_windows(np.bitwise_and, bridged_edges, length + 2, 1)
        rulings[length + 1 : -length - 1] |= reduce_windows(np.bitwise_or, runs, length, 1)

    # Dilate by 3 pixels to the right and 2 to the left: within each byte, then across bytes.
    mask: Array = rulings | rulings >> 1 | rulings >> 2 | rulings >> 3 | rulings << 1 | rulings << 2
    left_bytes, right_bytes = rulings[:, :-1], rulings[:, 1:]
    mask[:, 1:] |= left_bytes << 7 | left_bytes << 6 | left_bytes << 5
    mask[:, :-1] |= right_bytes >> 7 | right_bytes >> 6
    return mask
