"""The test for a wrong glyph at the right position, or a narrow one missing between neighbours.

Each engine positions glyphs on its own grid, so each glyph-sized window may shift by its own
fraction of a pixel. A window matches if, at some shift, it has not both lost and gained ink: a
difference in weight only loses or only gains. A cheap coarse search of every tile selects the few
candidates for that fine search.

Patches are stacked along the last axis, so that every operation runs over long rows.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pdfprobe.probes.renderer.arrays import Array, ByteArray, apply_max_filter, apply_min_filter
from pdfprobe.probes.renderer.smoothed_images import PLANE_MARGIN, TILE_SIZE, SmoothedImages

_MAX_INK = 127
_COARSE_BATCH_SIZE = 1536
_FINE_BATCH_SIZE = 32
_MAX_CANDIDATES = 96

# A window is 10 by 14 pixels: a glyph, and enough of its neighbours to fix its position. It is
# measured in blocks of 2 by 2 pixels, and its centre may be one block from the pixel being scored.
_WINDOW_BLOCKS = 5, 7
_CENTRE_BLOCKS = 3, 3
# In half rows and quarter columns, the most probable first.
_SUBPIXEL_SHIFTS = (0, 0), (0, 2), (1, 1), (0, 1), (0, 3), (1, 3), (1, 0), (1, 2)

# Contrast is measured this many pixels around a tile. A score is multiplied by
# _CONTRAST_GAIN / (contrast + _MIN_CONTRAST), which scales it to that of ordinary black text.
_CONTRAST_CONTEXT = 4
_CONTRAST_GAIN = 260
_MIN_CONTRAST = 50

# A mismatched tile must score `_OUTLIER_FACTOR` times the fifth highest score of the tiles that
# are more than `_NEIGHBOURHOOD_TILES` from the highest.
_OUTLIER_FACTOR = 1.4
_BACKGROUND_RANK = 5
_NEIGHBOURHOOD_TILES = 3
# That threshold is capped at a multiple of the page's noise level, within a range of multiples of
# the tolerance.
_CAP_NOISE_FACTOR = 2.3
_MIN_CAP_FACTOR, _MAX_CAP_FACTOR = 1.4, 2.2
_MIN_TILES_FOR_NOISE_LEVEL = 200


def find_mismatched_tiles(
    smoothed: SmoothedImages, *, max_shift: int, tolerance: int
) -> tuple[Array, Array]:
    """Return the rows and columns of the tiles whose shapes differ."""
    negligible_difference = tolerance // 3
    rows, columns = smoothed.find_differing_tiles(negligible_difference)
    if not rows.size:
        return rows, columns
    mask = smoothed.build_comparison_mask()
    corners = np.stack((rows, columns)) * TILE_SIZE + PLANE_MARGIN
    coarse_scores = np.concatenate(
        [
            _search_coarsely(smoothed.ink_planes, mask, batch, max_shift, negligible_difference)
            for batch in np.array_split(corners, math.ceil(rows.size / _COARSE_BATCH_SIZE), axis=1)
        ]
    )

    min_candidate_score = tolerance * 4 // 5
    candidates = np.argsort(-coarse_scores, kind="stable")[:_MAX_CANDIDATES]
    candidates = candidates[coarse_scores[candidates] > min_candidate_score]
    rows, columns, corners = rows[candidates], columns[candidates], corners[:, candidates]
    if not candidates.size:
        return rows, columns

    # Shifting a side blurs it, which suits the sharper one. So a failing tile is tried both ways.
    scores = np.full(candidates.size, np.inf)
    target_score = tolerance / _OUTLIER_FACTOR
    for ink_planes in smoothed.ink_planes, smoothed.ink_planes[::-1]:
        failing = np.flatnonzero(scores > tolerance)
        for start in range(0, failing.size, _FINE_BATCH_SIZE):
            batch = failing[start : start + _FINE_BATCH_SIZE]
            new_scores = _search_finely(
                ink_planes, mask, corners[:, batch], max_shift, target_score
            )
            scores[batch] = np.minimum(scores[batch], new_scores)

    is_mismatched = scores > _compute_threshold(scores, rows, columns, coarse_scores, tolerance)
    return rows[is_mismatched], columns[is_mismatched]


def _compute_threshold(
    scores: Array, rows: Array, columns: Array, coarse_scores: Array, tolerance: int
) -> float:
    """Return the score above which a tile is mismatched, which is at least `tolerance`."""
    # Stacked accents, rotated text and bitmap fonts match badly all over a page. There, a tile must
    # be an outlier. The threshold has a cap, or a glyph that is wrong everywhere would pass.
    worst = scores.argmax()
    distances = np.maximum(abs(rows - rows[worst]), abs(columns - columns[worst]))
    distant_scores = np.append(scores[distances > _NEIGHBOURHOOD_TILES], [0] * _BACKGROUND_RANK)
    background_score = np.sort(distant_scores)[-_BACKGROUND_RANK]

    noise_level = 0
    if coarse_scores.size > _MIN_TILES_FOR_NOISE_LEVEL:
        noise_level = np.sort(coarse_scores)[coarse_scores.size * 3 // 4]  # The upper quartile.
    cap = np.clip(
        _CAP_NOISE_FACTOR * noise_level, _MIN_CAP_FACTOR * tolerance, _MAX_CAP_FACTOR * tolerance
    )
    return float(np.clip(_OUTLIER_FACTOR * background_score, tolerance, cap))


def _search_coarsely(
    ink_planes: Sequence[ByteArray],
    mask: ByteArray,
    corners: Array,
    max_shift: int,
    negligible_difference: int,
) -> Array:
    """Return each tile's largest difference, in 8-bit levels, at its best half-pixel shift."""
    fixed = _extract_patches(ink_planes[0], corners)
    moving = _extract_patches(ink_planes[1], corners, max_shift + 1, max_shift)
    masks = _extract_patches(mask, corners)
    whole_rows = _interpolate_shifts(moving, axis=0, step_count=2)[0]
    differences = _find_min_differences(fixed, whole_rows, masks, max_shift)

    # Most engines put text on whole rows, so half rows are tried only where those did not match.
    pending = np.flatnonzero(differences > negligible_difference)
    if pending.size:
        fixed, moving, masks = (patches.take(pending, axis=2) for patches in (fixed, moving, masks))
        half_rows = _interpolate_shifts(moving, axis=0, step_count=2)[1]
        half_row_differences = _find_min_differences(fixed, half_rows, masks, max_shift)
        differences[pending] = np.minimum(differences[pending], half_row_differences)
    return 2 * differences.astype(np.int32)


def _find_min_differences(fixed: Array, moving: Array, masks: Array, max_shift: int) -> Array:
    """Minimise each tile's largest difference over shifts by whole rows and half columns."""
    minima = np.full(fixed.shape[2], _MAX_INK, np.int8)
    residual = np.empty_like(fixed)
    for shifted in _interpolate_shifts(moving, axis=1, step_count=2):
        for y, x in np.ndindex(2 * max_shift + 1, 2 * max_shift):
            np.subtract(fixed, shifted[y + 1 : y + 1 + TILE_SIZE, x : x + TILE_SIZE], out=residual)
            np.abs(residual, out=residual)
            residual &= masks
            np.minimum(minima, residual.reshape(TILE_SIZE**2, -1).max(axis=0), out=minima)
    return minima


def _search_finely(
    ink_planes: Sequence[ByteArray],
    mask: ByteArray,
    corners: Array,
    max_shift: int,
    target_score: float,
) -> Array:
    """Return each tile's score: the mismatch of its worst pixel, at the best window and shift.

    The search for a tile ends once its score is `target_score` or less.
    """
    extra_rows = _WINDOW_BLOCKS[0] + _CENTRE_BLOCKS[0] - 2
    extra_columns = _WINDOW_BLOCKS[1] + _CENTRE_BLOCKS[1] - 2
    margin = max_shift + 1
    tile_top, tile_left = extra_rows + margin, extra_columns + margin
    fixed, moving = _subtract_background(
        *(_extract_patches(ink, corners, tile_top, tile_left) for ink in ink_planes)
    )
    weights = _compute_contrast_weights(fixed, moving, tile_top, tile_left)
    fixed = fixed[margin:-margin, margin:-margin]
    masks = _extract_patches(mask, corners, extra_rows, extra_columns)
    column_shifts = _interpolate_shifts(moving[1:, 1:], axis=1, step_count=4)

    tile_count = corners.shape[1]
    window_counts = [TILE_SIZE // 2 + blocks - 1 for blocks in _CENTRE_BLOCKS]
    best_mismatch = np.full((*window_counts, tile_count), _MAX_INK, np.int8)
    scores = np.zeros(tile_count)
    pending = np.arange(tile_count)
    for half_rows, quarter_columns in _SUBPIXEL_SHIFTS:
        shifted = column_shifts[quarter_columns].take(pending, axis=2)
        shifted = _interpolate_shifts(shifted, axis=0, step_count=2)[half_rows]
        mismatch = _compute_window_mismatch(
            fixed.take(pending, axis=2), shifted, masks.take(pending, axis=2)
        )
        mismatch = np.minimum(best_mismatch[..., pending], mismatch)
        best_mismatch[..., pending] = mismatch
        block_mismatch = apply_min_filter(mismatch, *_CENTRE_BLOCKS)
        scores[pending] = block_mismatch.max(axis=(0, 1)) * weights[pending]
        pending = pending[scores[pending] > target_score]
        if not pending.size:
            break
    return scores


def _compute_contrast_weights(first: Array, second: Array, tile_top: int, tile_left: int) -> Array:
    """Return the factors that normalise the scores: signal and noise both grow with contrast."""
    area = np.s_[
        tile_top - _CONTRAST_CONTEXT : tile_top + TILE_SIZE + _CONTRAST_CONTEXT,
        tile_left - _CONTRAST_CONTEXT : tile_left + TILE_SIZE + _CONTRAST_CONTEXT,
    ]
    contrast = np.minimum(np.ptp(first[area], axis=(0, 1)), np.ptp(second[area], axis=(0, 1)))
    # An integer sum would overflow 8 bits.
    weights: Array = _CONTRAST_GAIN / (np.maximum(contrast, _MIN_CONTRAST) + float(_MIN_CONTRAST))
    return weights


def _compute_window_mismatch(fixed: Array, moving: Array, masks: Array) -> Array:
    """Return each window's mismatch at the best whole-pixel shift of the larger `moving`."""
    height, width, tile_count = fixed.shape
    shift_counts = moving.shape[0] - height + 1, moving.shape[1] - width + 1
    shape = (2, 2, height // 2, width // 2, *shift_counts, tile_count)

    def split_into_blocks(patches: Array, shift_strides: tuple[int, ...]) -> Array:
        """Return a copy in which each of a block's four pixels has its own contiguous plane."""
        y_stride, x_stride, tile_stride = patches.strides
        strides = y_stride, x_stride, 2 * y_stride, 2 * x_stride, *shift_strides, tile_stride
        return np.ndarray(shape, np.int8, buffer=patches, strides=strides).copy()

    masks = split_into_blocks(masks, (0, 0))
    fixed = split_into_blocks(fixed, (0, 0))
    moving = split_into_blocks(moving, moving.strides[:2])
    fixed &= masks
    moving &= masks
    residual = fixed - moving
    exchanged_ink = np.minimum(_find_window_maxima(residual), _find_window_maxima(-residual))
    # Ink with almost none opposite is no difference in weight: the faintest hairline has a fifth.
    unmatched_ink = _find_window_maxima(np.maximum(fixed // 4 - moving, moving // 4 - fixed))
    mismatch: Array = np.maximum(exchanged_ink, 3 * unmatched_ink).min(axis=2).min(axis=2)
    return mismatch


def _find_window_maxima(blocks: Array) -> Array:
    return apply_max_filter(blocks.max(axis=(0, 1), initial=0), *_WINDOW_BLOCKS)


def _extract_patches(
    plane: ByteArray, corners: Array, extra_rows: int = 0, extra_columns: int = 0
) -> Array:
    """Return the tiles at `corners`, extended on each side by `extra_rows` and `extra_columns`."""
    patch_shape = TILE_SIZE + 2 * extra_rows, TILE_SIZE + 2 * extra_columns
    windows = sliding_window_view(plane.view(np.int8), patch_shape)
    patches = windows[corners[0] - extra_rows, corners[1] - extra_columns]
    return np.ascontiguousarray(patches.transpose(1, 2, 0))


def _interpolate_shifts(patches: Array, *, axis: int, step_count: int) -> list[Array]:
    """Return `patches` shifted by each multiple of 1/`step_count` pixel, and one pixel shorter."""
    leading_axes = (slice(None),) * axis
    unsigned = patches.view(np.uint8)
    shifts = [unsigned[*leading_axes, :-1], unsigned[*leading_axes, 1:]]
    while len(shifts) <= step_count:
        refined = [shifts[0]]
        for previous, following in pairwise(shifts):
            refined += (previous + following) // 2, following
        shifts = refined
    return [shifted.view(np.int8) for shifted in shifts[:-1]]


def _subtract_background(first: Array, second: Array) -> list[Array]:
    """Measure ink from each patch's background, which for light text is its darkest value."""
    minimum, maximum = first.min(axis=(0, 1)), first.max(axis=(0, 1))
    has_dark_background = first.mean(axis=(0, 1)) > 0.4 * minimum + 0.6 * maximum
    inversion = has_dark_background * np.int8(_MAX_INK)
    return [ink - ink.min(axis=(0, 1)) for ink in (first ^ inversion, second ^ inversion)]
