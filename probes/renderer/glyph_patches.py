"""Resampling of the pixels around glyphs at subpixel steps, and their alignment by correlation.

An array of patches is indexed by glyph, row and column, and holds ink: the contrast with the
background, in levels. Glyphs are upright.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pdfprobe.probes.renderer.arrays import BAND_PIXELS, Array, ByteArray
from pdfprobe.probes.renderer.number_glyphs import NumberGlyphs
from pdfprobe.probes.renderer.raster import compute_lightness
from pdfprobe.probes.substitutes.signature import NUMBER_BOX_EMS

# The step is in pixels up to a font size of `_BASE_FONT_SIZE` pixels, and then proportional to it.
_BASE_STEP = 0.5
_BASE_FONT_SIZE = 13
_KERNEL_RADIUS_SIGMAS = 2.5
# Weights do not fall below this power of e, since arithmetic on subnormal numbers is slow.
_MIN_KERNEL_EXPONENT = -20


@dataclass(frozen=True)
class GlyphPatches:
    """The patches of the same glyphs on both sides."""

    padded: Sequence[Array]
    """For each side, patches with `margin` more samples on each edge than `cores`."""
    margin: int
    step: float
    """The distance between two samples, in pixels."""

    @property
    def cores(self) -> list[Array]:
        inner = slice(self.margin, -self.margin)
        return [patches[:, inner, inner] for patches in self.padded]

    def get_shifted_cores(self, side: int) -> Array:
        """Return a view that is indexed by glyph, row shift, column shift, row and column."""
        return sliding_window_view(self.padded[side], (1, *self.cores[0].shape[1:]))[:, :, :, 0]

    def align_cores(self) -> tuple[Array, Array]:
        """Return both sides' cores, the second at its shift of the highest covariance."""
        fixed, shifted = self.cores[0], self.get_shifted_cores(1)
        deviations = fixed - fixed.mean(axis=(1, 2), keepdims=True)
        covariances = np.einsum("nijyx,nyx->nij", shifted, deviations).reshape(len(fixed), -1)
        rows, columns = np.divmod(covariances.argmax(axis=1), shifted.shape[2])
        return fixed, shifted[np.arange(len(fixed)), rows, columns]


def sample_patches(
    glyphs: NumberGlyphs,
    images: Sequence[ByteArray],
    *,
    width: float,
    max_shift: int,
    sigma_steps: float,
) -> GlyphPatches:
    """Sample each box's centre, in cores that are `width` pixels wide and as high as the box.

    The cores can shift by `max_shift` pixels. A Gaussian of `sigma_steps` smooths the pixels.
    """
    scale = max(1, glyphs.font_size / _BASE_FONT_SIZE)
    step = scale * _BASE_STEP
    margin = math.ceil(max(max_shift, scale) / step)
    xs, ys = (
        make_centred_offsets(round(extent / step) + 2 * margin, step)
        for extent in (width, NUMBER_BOX_EMS * glyphs.font_size)
    )
    if glyphs.quarter_turns % 2:
        xs, ys = ys, xs
    centres = (glyphs.boxes[:, :2] + glyphs.boxes[:, 2:]) / 2
    batch_size = math.ceil(BAND_PIXELS / (np.ptp(xs) * np.ptp(ys)))
    batches = [
        _resample_lightness(images, batch[:, :1] + xs, batch[:, 1:] + ys, sigma_steps * step)
        for batch in np.split(centres, range(batch_size, len(centres), batch_size))
    ]
    upright = np.rot90(np.concatenate(batches, axis=1), glyphs.quarter_turns, axes=(2, 3))
    return GlyphPatches(padded=list(_compute_ink(upright)), margin=margin, step=step)


def make_centred_offsets(count: int, step: float) -> Array:
    return (np.arange(count) - (count - 1) / 2) * step


def normalize_patches(patches: Array) -> Array:
    """Flatten the last two axes to vectors, such that a dot product is a correlation."""
    vectors = patches.reshape(*patches.shape[:-2], -1)
    vectors = vectors - vectors.mean(axis=-1, keepdims=True)
    # An added variance of one level keeps the vector of a blank patch near zero.
    vectors /= np.sqrt(np.vecdot(vectors, vectors) + vectors.shape[-1])[..., None]
    return vectors


def _compute_ink(lightness: Array) -> Array:
    """Subtract the background, which may be dark, and ruling lines from both sides' patches."""
    patch_axes = 0, 2, 3
    midrange = (lightness.min(axis=patch_axes) + lightness.max(axis=patch_axes)) / 2
    signs = np.where(lightness.mean(axis=patch_axes) < midrange, np.float32(1), np.float32(-1))
    ink: Array = np.multiply(lightness, signs[:, None, None], order="C")
    ink -= ink.min(axis=(2, 3), keepdims=True)
    # Engines snap ruling lines to the pixel grid independently of text. Unlike the stroke of a
    # glyph, such a line crosses the whole patch, so its minimum is close to its mean.
    for axis in 3, 2:
        ink -= np.maximum(2 * ink.min(axis, keepdims=True) - ink.mean(axis, keepdims=True), 0)
    return ink


def _resample_lightness(images: Sequence[ByteArray], xs: Array, ys: Array, sigma: float) -> Array:
    """Return for each image one patch per row of `xs` and `ys`, which are page coordinates."""
    height, width, channel_count = images[0].shape
    tops, row_weights = _compute_kernels(ys, sigma, height)
    lefts, column_weights = _compute_kernels(xs, sigma, width)
    window_shape = row_weights.shape[2], column_weights.shape[2], channel_count
    windows = [sliding_window_view(image, window_shape)[tops, lefts, 0] for image in images]
    lightness = compute_lightness(np.array(windows)).astype(np.float32)
    patches: Array = row_weights @ lightness @ column_weights.swapaxes(1, 2)
    return patches


def _compute_kernels(positions: Array, sigma: float, length: int) -> tuple[Array, Array]:
    """Return each window's first pixel, and the weights of its pixels for each of `positions`."""
    radius = _KERNEL_RADIUS_SIGMAS * sigma
    window_length = min(math.ceil(np.ptp(positions[0]) + 2 * radius) + 1, length)
    starts = (positions[:, 0] - radius).astype(int).clip(0, length - window_length)
    relative_positions = (positions.clip(0, length) - starts[:, None]).astype(np.float32)
    distances = relative_positions[..., None] - np.arange(0.5, window_length, dtype=np.float32)
    weights = np.exp(np.maximum(-0.5 * (distances / sigma) ** 2, _MIN_KERNEL_EXPONENT))
    return starts, weights / weights.sum(axis=2, keepdims=True)
