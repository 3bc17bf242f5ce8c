"""Moves an object's clip path out of the way. PDFium has no function that removes it."""

import ctypes
from collections.abc import Iterator
from itertools import product
from typing import Any

from pypdfium2 import raw

type Point = tuple[float, float]

_MAGNIFIED_POINTS = 0.05
"""The side of the part of the clip path that is magnified to cover the object."""
_PROBE_FRACTIONS = 0.47, 0.02, 0.26, 0.73, 0.98
"""Positions in the clip path's bounding box. They avoid the edges of symmetric shapes."""


def iter_clip_positions(page_object: Any, side_length: int) -> Iterator[None]:
    """Magnify the clip path, and yield with each of several of its points at the origin.

    At a point inside the path, it covers a square of `side_length` at the origin. Without a clip
    path, this yields once.
    """
    paths = _read_clip_paths(page_object)
    if not paths:
        yield
        return
    left, bottom = (max(min(point[axis] for point in path) for path in paths) for axis in (0, 1))
    right, top = (min(max(point[axis] for point in path) for path in paths) for axis in (0, 1))
    scale = side_length / _MAGNIFIED_POINTS
    raw.FPDFPageObj_TransformClipPath(page_object, scale, 0, 0, scale, 0, 0)
    origin_x = origin_y = 0.0
    for x_fraction, y_fraction in product(_PROBE_FRACTIONS, repeat=2):
        x, y = left + x_fraction * (right - left), bottom + y_fraction * (top - bottom)
        offset = (origin_x - x) * scale, (origin_y - y) * scale
        raw.FPDFPageObj_TransformClipPath(page_object, 1, 0, 0, 1, *offset)
        origin_x, origin_y = x, y
        yield


def _read_clip_paths(page_object: Any) -> list[list[Point]]:
    clip_path = raw.FPDFPageObj_GetClipPath(page_object)
    paths = []
    for path_index in range(raw.FPDFClipPath_CountPaths(clip_path)):
        points = []
        for segment_index in range(raw.FPDFClipPath_CountPathSegments(clip_path, path_index)):
            segment = raw.FPDFClipPath_GetPathSegment(clip_path, path_index, segment_index)
            x, y = ctypes.c_float(), ctypes.c_float()
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            points.append((x.value, y.value))
        if points:
            paths.append(points)
    return paths
