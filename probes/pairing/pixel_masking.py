"""Masking of rendered pages: the same boxes are filled with grey on both."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, cast

from PIL import Image, ImageChops, ImageStat

from pdfprobe.core.boxes import merge_boxes
from pdfprobe.core.model.report import Region
from pdfprobe.probes.pairing.masks import Box
from pdfprobe.probes.pairing.text_masking import Line, Segment

_FILL_COLOUR = 224, 224, 224
_POSITION_TOLERANCE = 0.1
"""Points by which two boxes may differ and still be equal."""
_OVERHANG_RATIO = 0.15
"""How far ink may extend beyond its word's box, as a fraction of the line's height."""
_MEAN_COLOUR_TOLERANCE = 6
"""Levels by which a word's mean colour varies as it moves over the pixel grid."""


class _SegmentPair(NamedTuple):
    """The same segment on both pages, and its bounding box on each."""

    is_masked: bool
    word_boxes: tuple[Box, ...]
    box_a: Box
    box_b: Box

    @property
    def width_change(self) -> float:
        return abs((self.box_a[2] - self.box_a[0]) - (self.box_b[2] - self.box_b[0]))

    @property
    def height_change(self) -> float:
        return abs((self.box_a[3] - self.box_a[1]) - (self.box_b[3] - self.box_b[1]))


def get_pixel_box(box: Box, image: Image.Image, pixels_per_point: float) -> Region:
    """Return `box` rounded outward to whole pixels and clipped to `image`. It may be empty."""
    x0, y0, x1, y1 = (edge * pixels_per_point for edge in box)
    left, top = min(max(math.floor(x0), 0), image.width), min(max(math.floor(y0), 0), image.height)
    right, bottom = min(math.ceil(x1), image.width), min(math.ceil(y1), image.height)
    return left, top, max(left, right), max(top, bottom)


def fill_boxes(image: Image.Image, boxes: Iterable[Box], pixels_per_point: float) -> None:
    for box in boxes:
        image.paste(_FILL_COLOUR, get_pixel_box(box, image, pixels_per_point))


def flag_changed_pixels(image_a: Image.Image, image_b: Image.Image) -> Image.Image:
    """Return a greyscale image that is 255 where the images differ, and 0 elsewhere."""
    red, green, blue = ImageChops.difference(image_a, image_b).split()
    return ImageChops.lighter(ImageChops.lighter(red, green), blue).point([0] + [255] * 255)


def iter_masked_text_boxes(
    lines_by_side: Sequence[list[Line]], images: Sequence[Image.Image], pixels_per_point: float
) -> Iterator[Box]:
    """Yield the boxes to fill for masked text, in lines that are otherwise equal on both pages."""
    lines_a, lines_b = lines_by_side
    queues: dict[tuple[str, ...], deque[Line]] = defaultdict(deque)
    for line_b in lines_b:
        queues[_get_line_key(line_b)].append(line_b)
    for line_a in lines_a:
        if queue := queues[_get_line_key(line_a)]:
            pairs = _pair_segments(line_a, queue.popleft())
            for pair in _select_segments_to_fill(pairs, images, pixels_per_point):
                yield from (_add_overhang(box, pixels_per_point) for box in pair.word_boxes)


def _get_line_key(line: Line) -> tuple[str, ...]:
    return tuple(segment.text for segment in line)


def _pair_segments(line_a: Line, line_b: Line) -> list[_SegmentPair]:
    """Pair the segments of two equal lines, omitting those with a word that has no box."""
    return [
        _SegmentPair(
            is_masked=segment_a.is_masked,
            word_boxes=cast(tuple[Box, ...], segment_a.boxes + segment_b.boxes),
            box_a=compute_bounding_box(segment_a),
            box_b=compute_bounding_box(segment_b),
        )
        for segment_a, segment_b in zip(line_a, line_b, strict=True)
        if None not in segment_a.boxes + segment_b.boxes
    ]


def _select_segments_to_fill(
    pairs: Sequence[_SegmentPair], images: Sequence[Image.Image], pixels_per_point: float
) -> Iterator[_SegmentPair]:
    """Yield a line's masked segments, and the words that their change in size displaced."""
    max_shift_x = sum(pair.width_change for pair in pairs if pair.is_masked)
    max_shift_y = sum(pair.height_change for pair in pairs if pair.is_masked)
    is_mask_resized = bool(max_shift_x or max_shift_y)
    for pair in pairs:
        shift_x, shift_y = abs(pair.box_a[0] - pair.box_b[0]), abs(pair.box_a[1] - pair.box_b[1])
        if shift_x > max_shift_x + _POSITION_TOLERANCE:
            continue
        if shift_y > max_shift_y + _POSITION_TOLERANCE:
            continue
        has_same_size = max(pair.width_change, pair.height_change) <= _POSITION_TOLERANCE
        is_displaced = is_mask_resized and has_same_size and pair.box_a != pair.box_b
        if pair.is_masked or (is_displaced and _has_same_colour(pair, images, pixels_per_point)):
            yield pair


def _has_same_colour(
    pair: _SegmentPair, images: Sequence[Image.Image], pixels_per_point: float
) -> bool:
    """Compare the mean colours of the two boxes, each with a margin of one pixel."""
    x0, y0, x1, y1 = pair.box_a
    width = math.ceil((x1 - x0) * pixels_per_point) + 2
    height = math.ceil((y1 - y0) * pixels_per_point) + 2
    mean_colours = []
    for box, image in zip((pair.box_a, pair.box_b), images, strict=True):
        left, top = round(box[0] * pixels_per_point) - 1, round(box[1] * pixels_per_point) - 1
        right, bottom = left + width, top + height
        if min(left, top) < 0 or right > image.width or bottom > image.height:
            return False
        mean_colours.append(ImageStat.Stat(image.crop((left, top, right, bottom))).mean)
    return all(
        abs(level_a - level_b) <= _MEAN_COLOUR_TOLERANCE
        for level_a, level_b in zip(*mean_colours, strict=True)
    )


def compute_bounding_box(segment: Segment) -> Box:
    return merge_boxes(cast(tuple[Box, ...], segment.boxes))


def _add_overhang(box: Box, pixels_per_point: float) -> Box:
    left, top, right, bottom = box
    margin = max(1 / pixels_per_point, _OVERHANG_RATIO * min(right - left, bottom - top))
    return left - margin, top - margin, right + margin, bottom + margin
