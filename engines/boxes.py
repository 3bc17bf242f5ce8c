"""Crops boxes to the displayed page, for the adapters' `layout`."""

from collections.abc import Iterable, Sequence

from pdfprobe.core.boxes import Box, intersect_boxes

type WordBoxes = list[list[str | float]]
"""One page of the `layout` domain: `[word, left, top, right, bottom]` for each word."""


def intersect_rectangles(*rectangles: Sequence[float]) -> Box:
    """Return the intersection of PDF rectangles, each given by any two opposite corners."""
    return intersect_boxes(*map(_normalize_rectangle, rectangles))


def crop_words(words: Iterable[tuple[str, Box]], crop_box: Box, user_unit: float) -> WordBoxes:
    """Return the words that intersect `crop_box`, in points from its top left."""
    x0, y0, x1, y1 = crop_box
    return [
        [
            word,
            (left - x0) * user_unit,
            (top - y0) * user_unit,
            (right - x0) * user_unit,
            (bottom - y0) * user_unit,
        ]
        for word, (left, top, right, bottom) in words
        if right >= x0 and left <= x1 and bottom >= y0 and top <= y1
    ]


def _normalize_rectangle(rectangle: Sequence[float]) -> Box:
    x0, y0, x1, y1 = map(float, rectangle)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
