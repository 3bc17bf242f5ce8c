"""The 8-bit arithmetic and the window filters, against plain numpy."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from pdfprobe.probes.renderer import arrays


def test_byte_arithmetic_does_not_overflow():
    first, second = np.indices((256, 256))
    operands = first.astype(np.uint8), second.astype(np.uint8)
    assert np.array_equal(arrays.subtract_saturating(*operands), (first - second).clip(0))
    assert np.array_equal(arrays.compute_absolute_difference(*operands), abs(first - second))
    assert np.array_equal(arrays.average_bytes(*operands), (first + second) // 2)


@pytest.mark.parametrize("window", [(1, 1), (1, 6), (3, 3), (5, 7), (9, 11)])
def test_filters_reduce_each_complete_window(window):
    values = np.random.default_rng(0).integers(0, 256, (9, 11), np.uint8)
    windows = sliding_window_view(values, window)
    assert np.array_equal(arrays.apply_min_filter(values, *window), windows.min(axis=(2, 3)))
    assert np.array_equal(arrays.apply_max_filter(values, *window), windows.max(axis=(2, 3)))


def test_partial_tiles_are_padded_with_zeros():
    tiles = arrays.split_into_tiles(np.ones((3, 4), np.uint8), tile_size=2)
    assert tiles.sum(axis=(1, 3)).tolist() == [[4, 4], [2, 2]]


@pytest.mark.parametrize(
    ("mask", "expected"), [([1], (0, 1)), ([0, 1, 0], (1, 2)), ([0, 1, 0, 1], (1, 4))]
)
def test_true_span_has_an_exclusive_end(mask, expected):
    assert arrays.find_true_span(np.array(mask, bool)) == expected
