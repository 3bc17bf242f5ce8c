"""The test that separates the same text in another typeface from missing or unreadable text.

A glyph's box is divided into a grid of cells, and its descriptor is the lightness of each cell
minus their mean. A letter has a similar descriptor in any typeface; a blank, a replacement box or
another letter does not. Arrays of descriptors have one column per glyph.
"""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

from pdfprobe.probes.renderer.arrays import Array, BoolArray, ByteArray
from pdfprobe.probes.renderer.raster import compute_lightness

_CELL_ROWS, _CELL_COLUMNS = 5, 3
_CELL_COUNT = _CELL_ROWS * _CELL_COLUMNS
# In levels: a box whose cells have a lower standard deviation shows no glyph.
_MIN_GLYPH_DEVIATION = 10
# A box is blank if its energy is below this fraction of the other side's.
_BLANK_ENERGY_RATIO = 1 / 12

# Similarity is 1 for equal glyphs, and 0 for a glyph and a blank.
_SAME_TYPEFACE_SIMILARITY = 0.999
_SAME_SHAPE_SIMILARITY = 0.99
_MIN_SIMILARITY_IN_SAME_TYPEFACE = 0.95
_CLOSE_TYPEFACE_SIMILARITY = 0.9
_MATCH_SIMILARITY = 0.75
_TEXT_MISMATCH_SIMILARITY = 0.58
_MISMATCH_SIMILARITY = 0.3

_MIN_SAMPLE_SIZE = 4
_RUN_LENGTH = 8
# A run of glyphs is compared only if this fraction of its energy varies from glyph to glyph.
_MIN_VARYING_ENERGY_RATIO = 0.3

# The step of a shift is one pixel for a glyph of this many pixels, and grows with the glyph.
_BASE_GLYPH_SIZE = 12
_SHIFTS = [shift for shift in product((-1, 0, 1), repeat=2) if any(shift)]


class _SummedAreaTable:
    """A plane's running sums, from which any rectangle's mean takes four lookups."""

    def __init__(self, plane: ByteArray):
        self._table = np.zeros((plane.shape[0] + 1, plane.shape[1] + 1), np.uint32)
        np.cumsum(plane, axis=1, dtype=np.uint32, out=self._table[1:, 1:])
        # This loop is several times faster than numpy's cumsum down the columns.
        for previous_row, row in pairwise(self._table):
            row += previous_row

    def compute_descriptors(self, boxes: Array) -> Array:
        height, width = self._table.shape
        y_edges = _compute_cell_edges(boxes[:, 1], boxes[:, 3], _CELL_ROWS, height - 1)
        x_edges = _compute_cell_edges(boxes[:, 0], boxes[:, 2], _CELL_COLUMNS, width - 1)
        corners = self._table.take(y_edges[:, None] * width + x_edges)
        sums = np.diff(np.diff(corners, axis=0), axis=1).reshape(_CELL_COUNT, -1)
        areas = (np.diff(y_edges, axis=0)[:, None] * np.diff(x_edges, axis=0)).reshape(sums.shape)
        means = sums.sum(axis=0) / np.maximum(areas.sum(axis=0), 1)
        descriptors: Array = ((sums - means * areas) / np.maximum(areas, 1)).astype(np.float32)
        return descriptors


def classify_glyphs(
    boxes_by_font: Sequence[Array], images: Sequence[ByteArray]
) -> tuple[Array, Array]:
    """Return the boxes of the missing or unreadable glyphs, and of those that are only reshaped."""
    boxes = np.concatenate(boxes_by_font)
    glyph_sizes = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    shift_steps = np.maximum(glyph_sizes / _BASE_GLYPH_SIZE, 1).round()[:, None]
    tables, table_boxes = _build_tables(images, boxes, shift_steps)

    descriptors = [table.compute_descriptors(table_boxes) for table in tables]
    energies = _compute_energy(descriptors[0]), _compute_energy(descriptors[1])
    has_glyph = np.maximum(*energies) > _CELL_COUNT * _MIN_GLYPH_DEVIATION**2
    has_blank_side = np.minimum(*energies) < _BLANK_ENERGY_RATIO * np.maximum(*energies)
    unshifted_similarity = _compute_similarity(*descriptors)

    # Only the side with less energy is shifted, or a shift could push a glyph out of its box.
    similarity = unshifted_similarity.copy()
    weaker_side = energies[0] >= energies[1]
    is_unmatched = has_glyph & (unshifted_similarity < _MATCH_SIMILARITY)
    for side in 0, 1:
        indexes = np.flatnonzero(is_unmatched & (weaker_side == side))
        if not indexes.size:
            continue
        for x, y in _SHIFTS:
            shifted_boxes = table_boxes[indexes] + shift_steps[indexes] * (x, y, x, y)
            shifted = tables[side].compute_descriptors(shifted_boxes)
            shifted_similarity = _compute_similarity(descriptors[1 - side][:, indexes], shifted)
            is_better = shifted_similarity > similarity[indexes]
            similarity[indexes[is_better]] = shifted_similarity[is_better]
            descriptors[side][:, indexes[is_better]] = shifted[:, is_better]

    # A shift may bring a neighbour's edge into a blank box, but that gives only a low similarity.
    is_missing = has_glyph & has_blank_side & (similarity < _MATCH_SIMILARITY)
    font_ends = np.cumsum([len(font_boxes) for font_boxes in boxes_by_font])
    for font_indexes in np.split(np.arange(len(boxes)), font_ends[:-1]):
        indexes = font_indexes[has_glyph[font_indexes]]
        in_wrong_run = _find_mismatched_runs(descriptors[0][:, indexes], descriptors[1][:, indexes])
        is_missing[indexes] |= in_wrong_run | _find_mismatched_glyphs(similarity[indexes])
    is_reshaped = has_glyph & ~is_missing & (unshifted_similarity < _SAME_SHAPE_SIMILARITY)
    return boxes[is_missing], boxes[is_reshaped]


def _build_tables(
    images: Sequence[ByteArray], boxes: Array, shift_steps: Array
) -> tuple[list[_SummedAreaTable], Array]:
    """Return tables of the area that shifted `boxes` can cover, and `boxes` relative to it."""
    height, width = images[0].shape[:2]
    left, top = np.maximum((boxes[:, :2] - shift_steps).min(axis=0), 0).astype(int)
    bottom_right = (boxes[:, 2:] + shift_steps).max(axis=0) + 1
    right, bottom = np.minimum(bottom_right, (width, height)).astype(int)
    tables = [
        _SummedAreaTable(compute_lightness(image[top:bottom, left:right])) for image in images
    ]
    return tables, boxes - (left, top, left, top)


def _compute_cell_edges(start: Array, end: Array, cell_count: int, limit: int) -> Array:
    """Divide each interval into `cell_count` cells, with edges rounded to pixels up to `limit`."""
    fractions = (np.arange(cell_count + 1) / cell_count)[:, None]
    edges: Array = (start + (end - start) * fractions + 0.5).clip(0, limit).astype(np.int32)
    return edges


def _compute_energy(descriptors: Array) -> Array:
    """Return each descriptor's sum of squares."""
    energy: Array = (descriptors * descriptors).sum(axis=0)
    return energy


def _compute_similarity(first: Array, second: Array) -> Array:
    """Return the correlation, reduced where one side has under half the other's contrast."""
    energies = _compute_energy(first), _compute_energy(second)
    weaker, stronger = np.minimum(*energies), np.maximum(*energies)
    norm = np.sqrt(stronger * np.maximum(weaker, stronger / 4) + 1)
    similarity: Array = (first * second).sum(axis=0) / norm
    return similarity


def _find_mismatched_glyphs(similarity: Array) -> BoolArray:
    """Mark single glyphs that differ. The closer the two typefaces, the stricter the threshold."""
    lower_quartile = _CLOSE_TYPEFACE_SIMILARITY
    if similarity.size >= _MIN_SAMPLE_SIZE:
        lower_quartile = np.sort(similarity)[similarity.size // 4]
    if lower_quartile > _SAME_TYPEFACE_SIMILARITY:
        return similarity < _MIN_SIMILARITY_IN_SAME_TYPEFACE
    if lower_quartile >= _CLOSE_TYPEFACE_SIMILARITY:
        return similarity < _MISMATCH_SIMILARITY
    return np.zeros(similarity.shape, bool)


def _find_mismatched_runs(first: Array, second: Array) -> BoolArray:
    """Mark the runs of glyphs whose variation from glyph to glyph differs between the sides."""
    glyph_count = first.shape[1]
    is_mismatched = np.zeros(glyph_count, bool)
    run_length = min(glyph_count, _RUN_LENGTH)
    if run_length < _MIN_SAMPLE_SIZE:
        return is_mismatched
    starts = np.minimum(np.arange(0, glyph_count, run_length // 2), glyph_count - run_length)
    run_indexes = starts + np.arange(run_length)[:, None]
    runs_by_side = first[:, run_indexes], second[:, run_indexes]
    total_energy = np.maximum(*((runs * runs).sum(axis=(0, 1)) for runs in runs_by_side))

    # Any two runs of letters are similar on average, so each run's mean glyph is subtracted.
    variations = [
        (runs - runs.mean(axis=1, keepdims=True)).reshape(-1, starts.size) for runs in runs_by_side
    ]
    varying_energy = np.maximum(*map(_compute_energy, variations))
    is_varied = varying_energy > _MIN_VARYING_ENERGY_RATIO * total_energy
    if not is_varied.any():
        return is_mismatched

    # A few runs of the correct text may match poorly, but not most of them.
    similarity = _compute_similarity(*variations)
    ranked = np.sort(similarity[is_varied])
    threshold = _MISMATCH_SIMILARITY
    if run_length == _RUN_LENGTH and ranked[ranked.size // 2] < _TEXT_MISMATCH_SIMILARITY:
        threshold = _TEXT_MISMATCH_SIMILARITY
    is_mismatched[run_indexes[:, is_varied & (similarity < threshold)]] = True
    return is_mismatched
