"""The checks of the `images` domain, and their sample documents."""

from pdfprobe.commands.engines.adapter_client import AdapterClient, CheckFailedError
from pdfprobe.commands.engines.check_model import define_check
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Entries, Stream
from pdfprobe.probes.images.encoding import StoredImage, decode_page

# Each image has 2 x 2 pixels.
_RGB_SAMPLES = bytes.fromhex("ff0000 00ff00 0000ff ffffff")
_ALPHA_SAMPLES = bytes([255, 128, 0, 255])
_STENCIL_ROWS, _STENCIL_LEVELS = bytes([0b01000000, 0b11000000]), bytes([0, 255, 255, 255])


def _make_image(samples: bytes, entries: Entries) -> Stream:
    return Stream(samples, {"Subtype": "Image", "Width": 2, "Height": 2, **entries})


def _make_pdf(operators: str, xobjects: Entries) -> bytes:
    return simple_pdf(Page("", f"60 0 0 40 20 20 cm {operators}", resources={"XObject": xobjects}))


_RGB_ENTRIES: Entries = {"ColorSpace": "DeviceRGB", "BitsPerComponent": 8}
_RGB_IMAGE = _make_image(_RGB_SAMPLES, _RGB_ENTRIES)
_GREY_IMAGE = _make_image(_ALPHA_SAMPLES, {"ColorSpace": "DeviceGray", "BitsPerComponent": 8})
_FORM = Stream(
    b"/Inner Do",
    {"Subtype": "Form", "BBox": [0, 0, 1, 1], "Resources": {"XObject": {"Inner": _RGB_IMAGE}}},
)
_RGB_PDF = _make_pdf("/Image Do", {"Image": _RGB_IMAGE})
_NESTED_PDF = _make_pdf("/Form Do", {"Form": _FORM, "Unused": _GREY_IMAGE})
_MASKED_PDF = _make_pdf(
    "/Image Do", {"Image": _make_image(_RGB_SAMPLES, {**_RGB_ENTRIES, "SMask": _GREY_IMAGE})}
)
_STENCIL_PDF = _make_pdf(
    "1 0 0 rg /Image Do",
    {"Image": _make_image(_STENCIL_ROWS, {"ImageMask": True, "BitsPerComponent": 1})},
)


@define_check("pixels", advice="Decode an image at its own size, with rows from the top, in RGB.")
def check_image_pixels(client: AdapterClient) -> None:
    _assert_samples("an RGB image", _read_only_image(client, _RGB_PDF).colour_data, _RGB_SAMPLES)


@define_check(
    "drawn images", advice="List the images inside forms, and omit resources that are not drawn."
)
def check_drawn_images(client: AdapterClient) -> None:
    image = _read_only_image(client, _NESTED_PDF)
    _assert_samples("an image in a form", image.colour_data, _RGB_SAMPLES)


@define_check(
    "masks",
    advice="Give an image's mask as its alpha channel. Give a stencil as black where it paints, "
    "and white elsewhere.",
)
def check_image_masks(client: AdapterClient) -> None:
    masked_image = _read_only_image(client, _MASKED_PDF)
    _assert_samples("a soft mask", masked_image.alpha_data, _ALPHA_SAMPLES)
    stencil = _read_only_image(client, _STENCIL_PDF)
    _assert_samples("a stencil", stencil.colour_data, _STENCIL_LEVELS)


def _read_only_image(client: AdapterClient, pdf: bytes) -> StoredImage:
    images = decode_page(client.get_response(pdf).require_success().read_pages()[0])
    if len(images) != 1:
        raise CheckFailedError(f"a page that draws 1 image has {len(images)}")
    return images[0]


def _assert_samples(description: str, actual: memoryview, expected: bytes) -> None:
    if actual != expected:
        raise CheckFailedError(
            f"the samples of {description} are {list(actual[:24])}, not {list(expected)}"
        )
