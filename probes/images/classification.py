"""Classifies the difference between two decodings of one image."""

from dataclasses import replace
from functools import reduce

import numpy as np
from PIL import Image, ImageChops, ImageStat

from pdfprobe.probes.images.colour import iter_renditions
from pdfprobe.probes.images.encoding import StoredImage
from pdfprobe.probes.images.signature import Settings

_BLOCK_SIZE = 4
"""Decoders upsample JPEG chroma and resample masks differently, so those are compared in blocks."""
_CMYK_TOLERANCE_FACTOR = 3
"""PDF does not define one conversion from CMYK to RGB."""
_MIN_PATTERN_CORRELATION = 0.95


def classify_difference(left: StoredImage, right: StoredImage, settings: Settings) -> list[str]:
    """Return the kinds of difference between two images, or `noise` if they are equivalent."""
    if left.size != right.size:
        return ["image_size"]
    kinds = []
    visibility = None
    if left.alpha_data or right.alpha_data:
        left_alpha, right_alpha = left.load_alpha(), right.load_alpha()
        visibility = ImageChops.darker(left_alpha, right_alpha)
        if not _has_equal_masks(left_alpha, right_alpha, settings):
            kinds.append("wrong_mask" if left.alpha_data and right.alpha_data else "lost_mask")
    if (left.mode == "CMYK") != (right.mode == "CMYK"):
        settings = replace(
            settings,
            pixel_tolerance=min(255, settings.pixel_tolerance * _CMYK_TOLERANCE_FACTOR),
            mean_tolerance=min(255, settings.mean_tolerance * _CMYK_TOLERANCE_FACTOR),
        )
    if not _has_equal_colours(left, right, visibility, settings):
        is_inverted = _has_equal_colours(_invert_image(left), right, visibility, settings)
        is_inverted = is_inverted or _has_equal_colours(
            left, _invert_image(right), visibility, settings
        )
        kinds.append("inverted" if is_inverted else "wrong_colours")
    return kinds or ["noise"]


def has_same_pattern(left: StoredImage, right: StoredImage) -> bool:
    """Return whether the brightness of two images of one size is correlated. Neither is uniform."""
    levels = [np.array(image.load_colour().convert("L"), np.float32) for image in (left, right)]
    first, second = (plane - plane.mean() for plane in levels)
    norm = np.linalg.norm(first) * np.linalg.norm(second)
    return bool(np.vdot(first, second) > _MIN_PATTERN_CORRELATION * norm)


def _has_equal_masks(left: Image.Image, right: Image.Image, settings: Settings) -> bool:
    # A mask may be far larger than its image, and resampling errors average out only over blocks.
    if left.width * left.height <= _BLOCK_SIZE**2:
        settings = replace(settings, mean_tolerance=settings.pixel_tolerance)
    return _has_equal_blocks(left, right, settings)


def _invert_image(image: StoredImage) -> StoredImage:
    inverted_data = ImageChops.invert(image.load_colour()).tobytes()
    return replace(image, colour_data=memoryview(inverted_data))


def _has_equal_colours(
    left: StoredImage, right: StoredImage, visibility: Image.Image | None, settings: Settings
) -> bool:
    """Return whether any two renditions agree. `visibility` weights each pixel's difference."""
    for left_rendition in iter_renditions(left):
        left_colour = _apply_visibility(left_rendition, visibility)
        for right_rendition in iter_renditions(right):
            right_colour = _apply_visibility(right_rendition, visibility)
            if not _has_equal_blocks(left_colour, right_colour, settings):
                continue
            difference = ImageChops.difference(left_colour.convert("L"), right_colour.convert("L"))
            if _is_within_tolerances(difference, settings):
                return True
    return False


def _apply_visibility(colour: Image.Image, visibility: Image.Image | None) -> Image.Image:
    return ImageChops.multiply(colour, visibility.convert("RGB")) if visibility else colour


def _has_equal_blocks(left: Image.Image, right: Image.Image, settings: Settings) -> bool:
    # A block covers at most a quarter of a side, so that a tiny image is not averaged to one level.
    width, height = (max(1, min(_BLOCK_SIZE, length // 4)) for length in left.size)
    difference = ImageChops.difference(left.reduce((width, height)), right.reduce((width, height)))
    return _is_within_tolerances(reduce(ImageChops.lighter, difference.split()), settings)


def _is_within_tolerances(difference: Image.Image, settings: Settings) -> bool:
    statistics = ImageStat.Stat(difference)
    [(_, maximum)], [mean] = statistics.extrema, statistics.mean
    return maximum <= settings.pixel_tolerance and mean <= settings.mean_tolerance
