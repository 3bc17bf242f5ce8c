"""The canonical bytes of a page's images. The signature hashes them, so they must not change."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from PIL import Image

_HEADER = struct.Struct(">IIB?I")
"""Width, height, channel count, whether there is an alpha plane, length of the ICC profile."""
_MODE_BY_CHANNEL_COUNT = {1: "L", 3: "RGB", 4: "CMYK"}
_OPAQUE_EXTREMA = 255, 255
_THUMBNAIL_SIZE = 8, 8


@dataclass(frozen=True)
class StoredImage:
    """One image of a spooled page. Equal instances have equal pixels."""

    size: tuple[int, int]
    mode: str
    colour_data: memoryview
    alpha_data: memoryview
    """Empty if the image is opaque."""
    icc_profile: bytes

    def load_colour(self) -> Image.Image:
        return Image.frombytes(self.mode, self.size, self.colour_data)

    def load_alpha(self) -> Image.Image:
        if not self.alpha_data:
            return Image.new("L", self.size, 255)
        return Image.frombytes("L", self.size, self.alpha_data)

    @cached_property
    def thumbnail_data(self) -> bytes:
        """The RGB samples of a small copy on a grey background."""
        colour = self.load_colour().convert("RGB")
        if self.alpha_data:
            colour = Image.composite(colour, Image.new("RGB", self.size, "grey"), self.load_alpha())
        return colour.resize(_THUMBNAIL_SIZE, Image.Resampling.BOX).tobytes()


def encode_page(images: Iterable[object]) -> bytes:
    """Return the distinct `images`, sorted by size and then by content."""
    return b"".join(sorted(set(map(_encode_image, images))))


def decode_page(content: bytes) -> list[StoredImage]:
    """Return the images in the result of `encode_page`, without copying their pixels."""
    images = []
    view = memoryview(content)
    while view:
        width, height, channel_count, has_alpha, profile_length = _HEADER.unpack_from(view)
        colour_end = _HEADER.size + width * height * channel_count
        alpha_end = colour_end + width * height * has_alpha
        image = StoredImage(
            size=(width, height),
            mode=_MODE_BY_CHANNEL_COUNT[channel_count],
            colour_data=view[_HEADER.size : colour_end],
            alpha_data=view[colour_end:alpha_end],
            icc_profile=bytes(view[alpha_end : alpha_end + profile_length]),
        )
        images.append(image)
        view = view[alpha_end + profile_length :]
    return images


def _encode_image(image: object) -> bytes:
    # These messages are part of failure signatures, and must not change.
    if not isinstance(image, Image.Image):
        raise TypeError(f"expected a list of PIL images per page, got {type(image).__name__} in it")
    if not image.width or not image.height:
        raise ValueError("an image has no pixels")
    icc_profile = b"" if image.mode == "LAB" else image.info.get("icc_profile") or b""
    colour, alpha_data = _split_alpha(image)
    channel_count = len(colour.getbands())
    header = _HEADER.pack(*colour.size, channel_count, bool(alpha_data), len(icc_profile))
    return b"".join([header, colour.tobytes(), alpha_data, icc_profile])


def _split_alpha(image: Image.Image) -> tuple[Image.Image, bytes]:
    """Return the colours in the mode L, RGB or CMYK, and the alpha plane unless it is opaque."""
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda level: level / 257 + 0.5).convert("L")
    alpha_data = b""
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
        if alpha.getextrema() != _OPAQUE_EXTREMA:
            alpha_data = alpha.tobytes()
    if image.mode in ("1", "L"):
        return image.convert("L"), alpha_data
    if image.mode == "CMYK":
        return image, alpha_data
    image = image.convert("RGB")
    red, green, blue = image.split()
    is_grey = red.tobytes() == green.tobytes() == blue.tobytes()
    return (red if is_grey else image), alpha_data
