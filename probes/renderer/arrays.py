"""Arithmetic and window filters over the first two axes of an array.

Values stay in 8 bits, where numpy processes 32 pixels per instruction. A window filter returns only
the positions where the whole window fits, so its result is smaller than its input.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type BoolArray = NDArray[np.bool_]
type ByteArray = NDArray[np.uint8]

BAND_PIXELS = 100_000
"""Pixels to process at a time: temporaries fit the CPU cache and are reused without page faults."""


def apply_min_filter(values: Array, height: int, width: int) -> Array:
    return reduce_windows(np.minimum, values, height, width)


def apply_max_filter(values: Array, height: int, width: int) -> Array:
    return reduce_windows(np.maximum, values, height, width)


def reduce_windows(operation: np.ufunc, values: Array, height: int, width: int) -> Array:
    """Reduce each `height` by `width` window with `operation`, which must be idempotent."""
    for axis, window_length in enumerate((height, width)):
        leading_axes = (slice(None),) * axis
        covered_length = 1
        while covered_length < window_length:
            step = min(covered_length, window_length - covered_length)
            values = operation(values[*leading_axes, :-step], values[*leading_axes, step:])
            covered_length += step
    return values


def subtract_saturating(minuend: Array, subtrahend: Array) -> Array:
    """Return `minuend - subtrahend`, or zero where that would be negative."""
    result: Array = np.maximum(minuend, subtrahend)
    result -= subtrahend
    return result


def compute_absolute_difference(first: Array, second: Array) -> Array:
    result: Array = np.maximum(first, second)
    result -= np.minimum(first, second)
    return result


def average_bytes(first: ByteArray, second: ByteArray) -> ByteArray:
    """Return the mean, rounded down, without overflow."""
    result = first ^ second
    result //= 2
    result += first & second
    return result


def split_into_tiles(values: Array, tile_size: int) -> Array:
    """Reshape a 2-D array to (tile row, row, tile column, column), padding it with zeros."""
    height, width = values.shape
    if height % tile_size or width % tile_size:
        values = np.pad(values, ((0, -height % tile_size), (0, -width % tile_size)))
    return values.reshape(-1, tile_size, values.shape[1] // tile_size, tile_size)


def find_true_span(mask: Array) -> tuple[int, int]:
    """Return the start and the exclusive end of the true entries. `mask` must have one."""
    indexes = np.flatnonzero(mask)
    return int(indexes[0]), int(indexes[-1]) + 1


def compute_box_gaps(top_left: Array, bottom_right: Array) -> Array:
    """Return the gap between each box and the next, on the axis where it is larger."""
    gaps: Array = np.maximum(top_left[1:] - bottom_right[:-1], top_left[:-1] - bottom_right[1:])
    larger_gaps: Array = gaps.max(axis=1)
    return larger_gaps
