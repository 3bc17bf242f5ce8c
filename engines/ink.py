"""Pixel tests for the adapters' `visibility`. Boxes are in points on the displayed page."""

import math
from collections.abc import Iterator, Sequence

from PIL import Image, ImageChops, ImageStat

from pdfprobe.core.boxes import Box, PixelBox, find_pixel_box

_MIN_CONTRAST = 11
"""The smallest change of a channel, out of 255, that a reader can see."""
_CONTRAST_TABLE = [255 * (level >= _MIN_CONTRAST) for level in range(256)]
_MIN_INK_CONTRAST = 32
_MIN_PAPER_SHARE = 0.5
_MIN_OVERLAP_SHARE = 0.2


class Raster:
    """An image of a whole page, at `scale` pixels per point."""

    def __init__(self, image: Image.Image, scale: float):
        self._image = image
        self._scale = scale

    def compute_difference(self, other: Raster) -> Raster:
        """Return a mask of the pixels that visibly differ in `other`."""
        difference = ImageChops.difference(self._image, other._image)
        return Raster(difference.point(_CONTRAST_TABLE * 3).convert("L"), self._scale)

    def find_extent(self, box: Box) -> Box | None:
        """Return the bounding box of this mask's set pixels within `box`, if there are any."""
        pixel_box = self._get_pixel_box(box)
        extent = self._image.crop(pixel_box).getbbox() if pixel_box else None
        if not pixel_box or not extent:
            return None
        x, y, scale = pixel_box[0], pixel_box[1], self._scale
        left, top, right, bottom = extent
        return (x + left) / scale, (y + top) / scale, (x + right) / scale, (y + bottom) / scale

    def has_ink(self, box: Box) -> bool:
        """Return whether anything in `box` stands out from its background."""
        ink = self._extract_ink(box)
        return bool(ink and ink.getbbox())

    def contrasts_with(self, box: Box, color: tuple[int, int, int]) -> bool:
        """Return whether `box` is on the page, and ink of `color` would stand out in it."""
        pixel_box = self._get_pixel_box(box)
        if not pixel_box:
            return False
        medians = ImageStat.Stat(self._image.crop(pixel_box)).median
        return any(abs(a - b) >= _MIN_CONTRAST for a, b in zip(medians, color, strict=True))

    def has_glyph_shapes(self, box: Box) -> bool:
        """Return whether `box` has a plain background, and strokes in both directions."""
        ink = self._extract_ink(box)
        if not ink or ink.histogram()[0] < _MIN_PAPER_SHARE * ink.width * ink.height:
            return False
        # A rule or the side of a rectangle has edges in a single direction.
        edge_counts = [
            ImageChops.difference(ink, ImageChops.offset(ink, *offset)).histogram()[255]
            for offset in ((1, 0), (0, 1))
        ]
        return min(edge_counts) >= max(ink.size)

    def _extract_ink(self, box: Box) -> Image.Image | None:
        """Return a mask of the pixels in `box` that are far from the median gray level."""
        pixel_box = self._get_pixel_box(box)
        if not pixel_box:
            return None
        gray = self._image.crop(pixel_box).convert("L")
        [median] = ImageStat.Stat(gray).median
        return gray.point(
            [255 * (abs(level - median) >= _MIN_INK_CONTRAST) for level in range(256)]
        )

    def _get_pixel_box(self, box: Box) -> PixelBox | None:
        return find_pixel_box(box, self._scale, self._image.size)


def get_size(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def expand_box(box: Box, margin: float) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def iter_overlapping_pairs(boxes: Sequence[Box]) -> Iterator[tuple[int, int]]:
    """Yield the indices of each two `boxes` that share a substantial part of the smaller one."""
    active_indices: list[int] = []
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index][1]):
        left, top, right, bottom = box = boxes[index]
        active_indices = [other for other in active_indices if boxes[other][3] > top]
        for other_index in active_indices:
            other = boxes[other_index]
            if other[0] < right and left < other[2]:
                width = min(right, other[2]) - max(left, other[0])
                height = min(bottom, other[3]) - top
                smaller_area = min(math.prod(get_size(box)), math.prod(get_size(other)))
                if width * height > _MIN_OVERLAP_SHARE * smaller_area:
                    yield other_index, index
        active_indices.append(index)
