"""Arithmetic on boxes, each given by its two lower and then its two upper coordinates."""

import math
from collections.abc import Iterable, Sequence

type Box = tuple[float, float, float, float]
type PixelBox = tuple[int, int, int, int]


def merge_boxes(boxes: Iterable[Box]) -> Box:
    """Return the bounding box of `boxes`, of which there must be at least one."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def intersect_boxes(*boxes: Box) -> Box:
    """Return the intersection of `boxes`. If there is none, its width or height is negative."""
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return max(x0), max(y0), min(x1), min(y1)


def rotate_box(box: Box, page_box: Box, rotation: int) -> Box:
    """Return `box` relative to the top left of `page_box` after a clockwise `rotation`.

    Both boxes are in user space, and `rotation` is in degrees.
    """
    x0, y0, x1, y1 = box
    left, right = x0 - page_box[0], x1 - page_box[0]
    top, bottom = page_box[3] - y1, page_box[3] - y0
    width, height = page_box[2] - page_box[0], page_box[3] - page_box[1]
    for _ in range(rotation // 90 % 4):
        left, top, right, bottom = height - bottom, left, height - top, right
        width, height = height, width
    return left, top, right, bottom


def round_outward(box: Sequence[float]) -> PixelBox:
    """Return the smallest box with integer coordinates that contains `box`."""
    return math.floor(box[0]), math.floor(box[1]), math.ceil(box[2]), math.ceil(box[3])


def find_pixel_box(box: Box, scale: float, image_size: tuple[int, int]) -> PixelBox | None:
    """Return the pixels that `box` touches at `scale`, or None if it is outside the image."""
    left, top, right, bottom = round_outward([edge * scale for edge in box])
    left, top = max(0, left), max(0, top)
    right, bottom = min(image_size[0], right), min(image_size[1], bottom)
    return (left, top, right, bottom) if left < right and top < bottom else None
