"""A page's pixels as an array, and their conversion to lightness and chroma planes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image

from pdfprobe.core.comparison.pages import Page
from pdfprobe.probes.renderer.arrays import BAND_PIXELS, ByteArray, average_bytes

MAX_PIXELS = 36_000_000
"""A4 at 600 dpi. A larger page is judged at a lower resolution, which bounds memory and time."""
CHANNEL_COUNT = 3


@dataclass(frozen=True)
class Raster:
    """One side of a comparison."""

    engine: str
    size: tuple[int, int]
    """The width and the height as rendered."""
    scale: int
    """The factor by which `pixels` has been downsampled."""
    pixels: ByteArray
    """Indexed by row, column and channel. The channels are blue, green and red."""

    @cached_property
    def image(self) -> Image.Image:
        if not self.pixels.size:
            return Image.new("RGB", (1, 1), "white")
        height, width, _ = self.pixels.shape
        return Image.frombytes("RGB", (width, height), self.pixels.data, "raw", "BGR")

    @property
    def is_grey(self) -> bool:
        blue, green, red = _split_channels(self.pixels)
        return bool(green.size) and np.array_equal(blue, green) and np.array_equal(red, green)

    @property
    def is_blank(self) -> bool:
        """Whether the page is white, apart from its outermost pixels."""
        return bool(self.pixels[1:-1, 1:-1].min(initial=255) == 255)

    def reduce_resolution(self, factor: int) -> Raster:
        """Return a raster in which each pixel is the mean of `factor` by `factor` pixels."""
        if factor == 1:
            return self
        pixels = _downsample_pixels(self.pixels, factor)
        return replace(self, scale=self.scale * factor, pixels=pixels)


def load_rasters(pages: Sequence[Page]) -> list[Raster]:
    """Load `pages` at one scale, at which the largest has at most about `MAX_PIXELS`."""
    records = [page.answer.pages[page.index] for page in pages]
    sizes = [(int(record["width"]), int(record["height"])) for record in records]
    factor = compute_downsampling_factor(max(map(math.prod, sizes)), MAX_PIXELS)
    # No variable holds a page at full size, so that it is freed before the next is read.
    return [
        _load_raster(page, size).reduce_resolution(factor)
        for page, size in zip(pages, sizes, strict=True)
    ]


def compute_downsampling_factor(pixel_count: int, max_pixel_count: int) -> int:
    return max(1, math.ceil(math.sqrt(pixel_count / max_pixel_count)))


def compute_lightness(pixels: ByteArray) -> ByteArray:
    return _average_channels(*_split_channels(pixels))


def compute_colour_planes(pixels: ByteArray) -> tuple[ByteArray, ByteArray, ByteArray]:
    """Return lightness and two chroma planes: red and blue minus green, halved, grey at 127."""
    blue, green, red = _split_channels(pixels)
    inverted_green = ~green
    return (
        _average_channels(blue, green, red),
        average_bytes(red, inverted_green),
        average_bytes(blue, inverted_green),
    )


def _load_raster(page: Page, size: tuple[int, int]) -> Raster:
    width, height = size
    pixels = np.frombuffer(page.content(), np.uint8).reshape(height, width, CHANNEL_COUNT)
    return Raster(engine=page.engine, size=size, scale=1, pixels=pixels)


def _split_channels(pixels: ByteArray) -> list[ByteArray]:
    return [pixels[..., channel].copy() for channel in range(CHANNEL_COUNT)]


def _average_channels(blue: ByteArray, green: ByteArray, red: ByteArray) -> ByteArray:
    return average_bytes(average_bytes(blue, red), green)


def _downsample_pixels(pixels: ByteArray, factor: int) -> ByteArray:
    if not pixels.size:
        return pixels
    height, width, _ = pixels.shape
    band_height = max(1, BAND_PIXELS // (width * factor)) * factor
    bands = (pixels[top : top + band_height] for top in range(0, height, band_height))
    return np.concatenate([np.asarray(Image.fromarray(band).reduce(factor)) for band in bands])
