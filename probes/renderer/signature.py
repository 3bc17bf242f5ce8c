"""The `renderer` domain: one image per page, stored as top-down BGR rows on a white background."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.plugins.contract import Options, Signed
from pdfprobe.core.plugins.signing import Adapter, iter_checked_pages
from pdfprobe.core.plugins.spool import Spool

if TYPE_CHECKING:
    from PIL.Image import Image

    from pdfprobe.core.plugins.case import Answer, ReferenceRequest

KINDS = {
    "page_size": "the page has another size",
    "rotation": "the page is turned or mirrored",
    "blank": "the page is blank",
    "marks": "marks are missing or extra",
    "thin_line": "a thin line is missing or extra",
    "glyph_shape": "a glyph or small shape is drawn differently",
    "wrong_number": "a digit, or a point or comma in a number, is different or missing",
    "colour": "colours differ",
    "tint": "a light tint is missing or extra",
    "missing_glyphs": "text in a font that is not embedded is missing or unreadable",
    "substitute_font": "text in a font that is not embedded has other letter shapes",
    "retouched": "a small mark has moved or changed",
    "noise": "pixels differ, but not visibly",
}

MAX_SHIFT_TOLERANCE = 8


@dataclass(frozen=True)
class Settings:
    """The `[renderer]` table. Tolerances other than the first two are in levels out of 255."""

    size_tolerance: int = 2
    """Pixels by which the widths or the heights may differ."""
    shift_tolerance: int = 2
    """Pixels by which a mark may move. Above 96 dpi it grows with the resolution."""
    mark_tolerance: int = 32
    """The contrast that a mark may have where the other side has none."""
    shape_tolerance: int = 45
    """The residual difference between two glyphs after they are aligned."""
    colour_tolerance: int = 32
    """The difference between two colours."""
    tint_tolerance: int = 8
    """The darkness that an area may have where the other side is white."""
    noise_tolerance: int = 12
    """In an exact comparison, the change in a colour that is still `noise`."""

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            minimum, maximum = (1, MAX_SHIFT_TOLERANCE) if name == "shift_tolerance" else (0, 255)
            if not minimum <= value <= maximum:
                raise ValueError(f"{name} must be from {minimum} to {maximum}, not {value}")


def get_reference_requests(answers: Sequence[Answer]) -> Iterator[ReferenceRequest]:
    """Request the boxes of glyphs, if different libraries drew different pixels."""
    from pdfprobe.core.plugins.case import ReferenceRequest

    signatures = {answer.signature for answer in answers}
    libraries = {answer.library for answer in answers}
    if len(signatures) > 1 and len(libraries) > 1:
        yield ReferenceRequest("substitutes")


def sign(adapter: Adapter, pdf: bytes, options: Options, spool: Spool) -> Signed:
    """Spool each page's pixels, and hash them together with the page's size."""
    from PIL.Image import Image  # The main process imports this module, and needs no Pillow.

    records: list[dict[str, int | str]] = []
    for image in iter_checked_pages(adapter(pdf, options), Image, options):
        pixels = _get_bgr_pixels(image)
        spool.add_page(pixels, is_output=False)
        records.append(
            {"width": image.width, "height": image.height, "sha256": compute_sha256(pixels)}
        )
    lines = "".join("{width}x{height}:{sha256}\n".format_map(record) for record in records)
    return Signed(compute_sha256(lines.encode()), tuple(records))


def _get_bgr_pixels(image: Image) -> bytes | memoryview:
    from PIL.Image import alpha_composite, new

    from pdfprobe.core.plugins.bgr_image import BgrImage

    if isinstance(image, BgrImage) and image.bgr_data is not None:
        return image.bgr_data
    if image.has_transparency_data:
        image = alpha_composite(new("RGBA", image.size, "white"), image.convert("RGBA"))
    rgb_image = image if image.mode == "RGB" else image.convert("RGB")
    return rgb_image.tobytes("raw", "BGR")
