"""The valid conversions of an image's colours to sRGB."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageCms

from pdfprobe.probes.images.encoding import StoredImage

# The sRGB colour of each overprint of solid inks on a press, as PDFium renders DeviceCMYK. The
# index has the bits C, M, Y and K, from the highest.
_OVERPRINT_COLOURS = np.array(
    [
        (255, 255, 255),
        (35, 31, 32),
        (255, 241, 1),
        (25, 26, 0),
        (237, 2, 140),
        (21, 0, 0),
        (238, 29, 35),
        (23, 0, 0),
        (0, 174, 239),
        (0, 4, 36),
        (0, 165, 79),
        (0, 4, 0),
        (46, 48, 146),
        (0, 0, 1),
        (54, 53, 57),
        (0, 0, 0),
    ],
    dtype=np.float32,
)
_STRIP_HEIGHT = 64


def iter_renditions(image: StoredImage) -> Iterator[Image.Image]:
    """Yield `image` in RGB: without colour management, by its ICC profile, and as printed."""
    colour = image.load_colour()
    yield colour.convert("RGB")
    if image.icc_profile and (managed := _apply_profile(colour, image.icc_profile)):
        yield managed
    if image.mode == "CMYK":
        yield _simulate_press(colour)


def _apply_profile(colour: Image.Image, icc_profile: bytes) -> Image.Image | None:
    """Return `colour` in sRGB, or None if `icc_profile` is invalid for it."""
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(icc_profile))
        # The canonical form stores an RGB image without colour as grey.
        if profile.profile.xcolor_space == "RGB ":
            colour = colour.convert("RGB")
        srgb = ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(colour, profile, srgb, outputMode="RGB")
    except OSError, ImageCms.PyCMSError:
        return None


def _simulate_press(cmyk: Image.Image) -> Image.Image:
    """Interpolate between the overprint colours, by the Neugebauer equations."""
    strips = []
    for top in range(0, cmyk.height, _STRIP_HEIGHT):
        strip = cmyk.crop((0, top, cmyk.width, min(top + _STRIP_HEIGHT, cmyk.height)))
        inks = np.asarray(strip, dtype=np.float32) / 255
        weights = np.ones((*inks.shape[:2], 1), dtype=np.float32)
        for ink_index in reversed(range(4)):
            coverage = inks[..., ink_index, None]
            weights = np.concatenate([weights * (1 - coverage), weights * coverage], axis=-1)
        strips.append((weights @ _OVERPRINT_COLOURS).round().astype(np.uint8))
    return Image.fromarray(np.concatenate(strips))
