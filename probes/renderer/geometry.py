"""Differences of the page as a whole: its size and its orientation."""

import numpy as np
from PIL import Image
from PIL.Image import Transpose

from pdfprobe.probes.renderer.raster import Raster

_THUMBNAIL_SIZE = 48, 48
_MAX_DISSIMILARITY = 0.15
# Pages of equal size count as reoriented only if the transposition divides their dissimilarity
# by this factor.
_MIN_IMPROVEMENT = 4
_MIN_VARIANCE = 1e-3
# The descriptions are part of a finding's `detail`.
_SIZE_PRESERVING_TRANSPOSITIONS = {
    Transpose.ROTATE_180: "turned upside down",
    Transpose.FLIP_LEFT_RIGHT: "mirrored",
    Transpose.FLIP_TOP_BOTTOM: "mirrored",
}
_SIZE_SWAPPING_TRANSPOSITIONS = {
    Transpose.ROTATE_90: "turned by a quarter",
    Transpose.ROTATE_270: "turned by a quarter",
    Transpose.TRANSPOSE: "mirrored",
    Transpose.TRANSVERSE: "mirrored",
}


def is_same_size(first: tuple[int, int], second: tuple[int, int], tolerance: int) -> bool:
    return abs(first[0] - second[0]) <= tolerance and abs(first[1] - second[1]) <= tolerance


def describe_reorientation(first: Raster, second: Raster, size_tolerance: int) -> str | None:
    """Describe the rotation or reflection that maps one page to the other, if there is one."""
    has_same_size = is_same_size(first.size, second.size, size_tolerance)
    descriptions: dict[Transpose, str] = {}
    if has_same_size:
        descriptions |= _SIZE_PRESERVING_TRANSPOSITIONS
    if is_same_size(first.size, second.size[::-1], size_tolerance):
        descriptions |= _SIZE_SWAPPING_TRANSPOSITIONS
    if not descriptions:
        return None

    first_thumbnail, second_thumbnail = _make_thumbnail(first), _make_thumbnail(second)
    dissimilarities = {
        method: _compute_dissimilarity(first_thumbnail, second_thumbnail.transpose(method))
        for method in descriptions
    }
    best_method = min(dissimilarities, key=dissimilarities.__getitem__)
    residual = dissimilarities[best_method]
    if residual >= _MAX_DISSIMILARITY:
        return None
    if has_same_size:
        untransposed = _compute_dissimilarity(first_thumbnail, second_thumbnail)
        if _MIN_IMPROVEMENT * residual >= untransposed:
            return None
    return descriptions[best_method]


def _make_thumbnail(raster: Raster) -> Image.Image:
    return raster.image.convert("L").resize(_THUMBNAIL_SIZE, Image.Resampling.BOX)


def _compute_dissimilarity(first: Image.Image, second: Image.Image) -> float:
    """Return 0 for equal thumbnails, and about 1 for unrelated ones."""
    first_levels, second_levels = np.asarray(first, np.int64), np.asarray(second, np.int64)
    mean_squared_error = ((first_levels - second_levels) ** 2).mean()
    return float(mean_squared_error / max(first_levels.var() + second_levels.var(), _MIN_VARIANCE))
