"""Evidence images for a finding: both pages, and a marked crop of the two side by side."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

from PIL import Image, ImageDraw, ImageFont

from pdfprobe.core.comparison.png import encode_png
from pdfprobe.core.model.report import Region
from pdfprobe.core.plugins.case import Exhibit
from pdfprobe.probes.renderer.raster import Raster, compute_downsampling_factor

MAX_PAGE_PIXELS = 2_500_000
_PANEL_WIDTH, _PANEL_HEIGHT = 320, 240
_PANEL_GAP = 6
_MAX_ZOOM = 4
# The viewport is the part of the page that a crop shows. Its lengths are for `_BASE_DPI`.
_BASE_DPI = 96
_MIN_VIEWPORT_WIDTH, _MIN_VIEWPORT_HEIGHT = 106, 60
_VIEWPORT_PADDING = 16
_CAPTION_HEIGHT = 18
_CAPTION_TOP = 2
_CAPTION_FONT_SIZE = 12
_MAX_CAPTION_LENGTH = 24
_OUTLINE_OFFSET = 5
_BACKGROUND_COLOUR = 64, 68, 76
_OUTLINE_COLOUR = 255, 0, 144


class EvidenceBuilder:
    """The source of evidence for all findings between two pages, which it encodes only once."""

    def __init__(self, rasters: Sequence[Raster], dpi: int):
        self._rasters = rasters
        self._dpi_ratio = max(1.0, dpi / _BASE_DPI)

    def iter_exhibits(self, regions: Sequence[Region]) -> Iterator[Exhibit]:
        """Yield both pages, then a crop in which `regions` are outlined."""
        yield from self._page_exhibits
        yield Exhibit("crop", ".png", encode_png(self._draw_crop(regions)))

    @cached_property
    def _page_exhibits(self) -> list[Exhibit]:
        return [
            Exhibit("page", ".png", _encode_page(raster), raster.engine) for raster in self._rasters
        ]

    def _draw_crop(self, regions: Sequence[Region]) -> Image.Image:
        viewport = left, top, right, bottom = self._choose_viewport(regions)
        zoom = min(_PANEL_WIDTH / (right - left), _PANEL_HEIGHT / (bottom - top))
        if zoom >= 1:
            zoom = min(math.floor(zoom), _MAX_ZOOM)
        width = max(1, round((right - left) * zoom))
        height = max(1, round((bottom - top) * zoom))

        column_width = max(width, _PANEL_WIDTH // 2) + _PANEL_GAP
        canvas_size = 2 * column_width + _PANEL_GAP, height + _CAPTION_HEIGHT + _PANEL_GAP
        canvas = Image.new("RGB", canvas_size, _BACKGROUND_COLOUR)
        font = ImageFont.load_default(_CAPTION_FONT_SIZE)
        for index, raster in enumerate(self._rasters):
            panel = Image.new("RGB", (width, height), _BACKGROUND_COLOUR)
            panel.paste(_crop_to_viewport(raster, viewport, zoom))
            _outline_regions(panel, regions, viewport, zoom)
            panel_left = _PANEL_GAP + index * column_width
            canvas.paste(panel, (panel_left, _CAPTION_HEIGHT))
            caption = raster.engine[:_MAX_CAPTION_LENGTH]
            ImageDraw.Draw(canvas).text((panel_left, _CAPTION_TOP), caption, "white", font)
        return canvas

    def _choose_viewport(self, regions: Sequence[Region]) -> Region:
        """Enclose the first region, and the others that fit at a readable size, with padding."""
        ratio = self._dpi_ratio
        padding = round(_VIEWPORT_PADDING * ratio)
        left, top, right, bottom = regions[0]
        max_width = max(_PANEL_WIDTH * ratio - 2 * padding, right - left)
        max_height = max(_PANEL_HEIGHT * ratio - 2 * padding, bottom - top)
        for region in regions[1:]:
            union_left, union_top = min(left, region[0]), min(top, region[1])
            union_right, union_bottom = max(right, region[2]), max(bottom, region[3])
            if union_right - union_left <= max_width and union_bottom - union_top <= max_height:
                left, top, right, bottom = union_left, union_top, union_right, union_bottom

        page_width = max(1, *(raster.size[0] for raster in self._rasters))
        page_height = max(1, *(raster.size[1] for raster in self._rasters))
        min_width = round(_MIN_VIEWPORT_WIDTH * ratio)
        min_height = round(_MIN_VIEWPORT_HEIGHT * ratio)
        left, right = _fit_interval(left - padding, right + padding, min_width, page_width)
        top, bottom = _fit_interval(top - padding, bottom + padding, min_height, page_height)
        return left, top, right, bottom


def _fit_interval(start: int, end: int, min_length: int, limit: int) -> tuple[int, int]:
    """Widen an interval about its centre to `min_length`, and keep it between 0 and `limit`."""
    length = min(max(end - start, min_length), limit)
    start = min(max((start + end - length) // 2, 0), limit - length)
    return start, start + length


def _crop_to_viewport(raster: Raster, viewport: Region, zoom: float) -> Image.Image:
    """Return the part of `viewport` that lies on the page, scaled by `zoom`."""
    image = raster.image
    left, top, right, bottom = (edge / raster.scale for edge in viewport)
    right, bottom = min(right, image.width), min(bottom, image.height)
    width = round((right - left) * raster.scale * zoom)
    height = round((bottom - top) * raster.scale * zoom)
    if min(width, height) < 1:
        return Image.new("RGB", (0, 0))
    resampling = Image.Resampling.NEAREST if zoom >= 1 else Image.Resampling.BOX
    return image.resize((width, height), resampling, (left, top, right, bottom))


def _outline_regions(
    panel: Image.Image, regions: Sequence[Region], viewport: Region, zoom: float
) -> None:
    drawing = ImageDraw.Draw(panel)
    origin_x, origin_y = viewport[:2]
    # Pillow's rectangle includes its right and bottom edges, which a region does not.
    end_offset = _OUTLINE_OFFSET - 1
    for left, top, right, bottom in regions:
        outline = (
            (left - origin_x) * zoom - _OUTLINE_OFFSET,
            (top - origin_y) * zoom - _OUTLINE_OFFSET,
            (right - origin_x) * zoom + end_offset,
            (bottom - origin_y) * zoom + end_offset,
        )
        drawing.rectangle(outline, outline=_OUTLINE_COLOUR)


def _encode_page(raster: Raster) -> bytes:
    """Encode a whole page, downsampled to at most about `MAX_PAGE_PIXELS`."""
    height, width, _ = raster.pixels.shape
    raster = raster.reduce_resolution(compute_downsampling_factor(height * width, MAX_PAGE_PIXELS))
    if not raster.is_grey:
        return encode_png(raster.image)
    # With a palette, Pillow skips the search for PNG filters, which takes 90% of its time.
    return encode_png(Image.fromarray(raster.pixels[..., 0]).convert("P"))
