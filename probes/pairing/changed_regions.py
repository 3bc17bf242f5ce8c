"""Finds the regions that masks would need, for two pages to be equal."""

import math
import re
from collections.abc import Iterator, Sequence

from PIL import Image

from pdfprobe.core.boxes import round_outward
from pdfprobe.core.model.report import Region
from pdfprobe.probes.pairing.masks import Box
from pdfprobe.probes.pairing.pages import PagePair
from pdfprobe.probes.pairing.pixel_masking import flag_changed_pixels, get_pixel_box

_MAX_REGION_COUNT = 16
_MAX_ROW_GAP_POINTS = 2
_MAX_COLUMN_GAP_POINTS = 24
_MAX_PAGE_POINTS = 14_400
_FLAG = 255


def find_changed_regions(pair: PagePair) -> list[Region]:
    """Return boxes in whole points around the changed pixels and the whole changed words."""
    document = pair.page_b.document
    words_a, words_b = (set(page.list_unmasked_words(pair.masks)) for page in pair.pages)
    changed_words = words_a ^ words_b
    if "renderer" in document.compared_domains:
        image_a, image_b = pair.load_masked_images()
        if image_a.size != image_b.size:
            return []
        flags, scale = flag_changed_pixels(image_a, image_b), document.pixels_per_point
        # A word that has only moved is located by its pixels, unless a text mask displaced it.
        moved_texts = {text for text, _ in changed_words & words_a} & {
            text for text, _ in changed_words & words_b
        }
        changed_words = {
            (text, box)
            for text, box in changed_words
            if text not in moved_texts or flags.crop(get_pixel_box(box, flags, scale)).getbbox()
        }
    else:
        flags, scale = _create_canvas([box for _, box in changed_words]), 1
    for _, box in changed_words:
        flags.paste(_FLAG, get_pixel_box(box, flags, scale))

    boxes = list(_iter_flagged_boxes(flags, scale))
    if len(boxes) > _MAX_REGION_COUNT and (bounding_box := flags.getbbox()):
        boxes = [bounding_box]
    return [round_outward([edge / scale for edge in box]) for box in boxes]


def _create_canvas(boxes: Sequence[Box]) -> Image.Image:
    """Return a black image, at one pixel per point, that contains `boxes`."""
    right = max([1, *(box[2] for box in boxes)])
    bottom = max([1, *(box[3] for box in boxes)])
    width, height = (math.ceil(min(edge, _MAX_PAGE_POINTS)) for edge in (right, bottom))
    return Image.new("L", (width, height))


def _iter_flagged_boxes(flags: Image.Image, pixels_per_point: float) -> Iterator[Region]:
    """Split the flagged pixels into horizontal bands, and each band into columns."""
    for top, bottom in _iter_spans(
        flags.getprojection()[1], _MAX_ROW_GAP_POINTS * pixels_per_point
    ):
        band = flags.crop((0, top, flags.width, bottom))
        max_gap = _MAX_COLUMN_GAP_POINTS * pixels_per_point
        for left, right in _iter_spans(band.getprojection()[0], max_gap):
            box = band.crop((left, 0, right, band.height)).getbbox()
            assert box
            yield left, top + box[1], right, top + box[3]


def _iter_spans(projection: Sequence[int], max_gap: float) -> Iterator[tuple[int, int]]:
    """Yield the runs of ones in `projection`, joined across at most `max_gap` zeros."""
    pattern = rb"\x01+(?:\x00{1,%d}\x01+)*" % math.ceil(max_gap)
    return (match.span() for match in re.finditer(pattern, bytes(projection)))
