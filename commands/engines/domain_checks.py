"""The checks that apply only to some domains. `checks.PROFILES` assigns them."""

import json
import unicodedata
from collections.abc import Mapping, Sequence

from pdfprobe.commands.engines import samples
from pdfprobe.commands.engines.adapter_client import (
    DEFAULT_DPI,
    POINTS_PER_INCH,
    AdapterClient,
    AdapterResponse,
    CheckFailedError,
)
from pdfprobe.commands.engines.check_model import define_check
from pdfprobe.commands.engines.samples import PLAIN_PDF
from pdfprobe.probes.parser.signature import find_out_of_range_fields

_ALTERNATE_DPI = 150
_SIZE_TOLERANCE_PIXELS = 1
_CHANNEL_TOLERANCE = 60
_BYTES_PER_PIXEL = 3
_WHITE, _RED, _BLUE = (255, 255, 255), (255, 0, 0), (0, 0, 255)


@define_check("field types", advice="Give each field its type, or leave it out.")
def check_field_types(client: AdapterClient) -> None:
    for pdf in PLAIN_PDF, samples.FEATURES_PDF:
        summary = client.get_response(pdf).read_summary()
        if invalid_fields := find_out_of_range_fields(summary):
            problems = (f"{name} is {summary[name]!r}" for name in invalid_fields)
            raise CheckFailedError(", ".join(problems))


@define_check("field values", advice="Leave out a field that the library defines otherwise.")
def check_field_values(client: AdapterClient) -> None:
    _assert_summary(client.get_response(PLAIN_PDF), samples.PLAIN_SUMMARY)
    _assert_summary(client.get_response(samples.FEATURES_PDF), samples.FEATURES_SUMMARY)


@define_check("page count", advice="Yield every page once, including an empty one.")
def check_page_count(client: AdapterClient) -> None:
    page_count = len(client.get_response(PLAIN_PDF).read_pages())
    _assert_equal("the number of pages", page_count, len(samples.PAGE_WORDS))


@define_check("size", advice="A side is its length in points, times options.dpi / 72.")
def check_page_sizes(client: AdapterClient) -> None:
    for dpi in DEFAULT_DPI, _ALTERNATE_DPI:
        expected_sizes = [
            (width * dpi / POINTS_PER_INCH, height * dpi / POINTS_PER_INCH)
            for width, height in samples.PAGE_SIZES
        ]
        _assert_sizes(f"at {dpi} dpi", client.get_response(PLAIN_PDF, dpi=dpi), expected_sizes)


@define_check("displayed page", advice="Render the crop box, rotated by the page's /Rotate.")
def check_displayed_page(client: AdapterClient) -> None:
    cropped_response = client.get_response(samples.CROPPED_PDF)
    _assert_sizes("with a crop box", cropped_response, [samples.CROPPED_SIZE])
    rotated_response = client.get_response(samples.ROTATED_PDF)
    _assert_sizes("with /Rotate 90", rotated_response, [samples.ROTATED_SIZE])


@define_check("paper", advice="Render on a white background, or keep the alpha channel.")
def check_background(client: AdapterClient) -> None:
    _assert_equal("the background's RGB", _read_pixel(client, samples.BACKGROUND_POINT), _WHITE)


@define_check("row order", advice="Rows run from the top of the page down.")
def check_row_order(client: AdapterClient) -> None:
    if _read_pixel(client, samples.RED_POINT) == _read_pixel(client, samples.BACKGROUND_POINT):
        raise CheckFailedError("the rectangle at the bottom left of the page is missing")


@define_check(
    "colour order",
    advice="Pass the channel order to Pillow: Image.frombytes('RGB', size, data, 'raw', 'BGR').",
)
def check_channel_order(client: AdapterClient) -> None:
    for point, expected in (samples.RED_POINT, _RED), (samples.BLUE_POINT, _BLUE):
        actual = _read_pixel(client, point)
        for actual_level, expected_level in zip(actual, expected, strict=True):
            if abs(actual_level - expected_level) > _CHANNEL_TOLERANCE:
                raise CheckFailedError(f"a rectangle's RGB is {actual}, not {expected}")


@define_check("words", advice="Yield the pages in order, and decode with the right codec.")
def check_words(client: AdapterClient) -> None:
    pages = _read_page_texts(client.get_response(PLAIN_PDF))
    if client.domain == "layout":
        pages = [" ".join(word for word, *_ in json.loads(page)) for page in pages]
    for page_number, (text, expected) in enumerate(zip(pages, samples.PAGE_WORDS, strict=False), 1):
        _assert_equal(f"page {page_number}", _split_words(text), expected)


@define_check("boxes", advice="Measure in points from the top left of the displayed page.")
def check_word_boxes(client: AdapterClient) -> None:
    for pdf, (x, y) in (
        (PLAIN_PDF, samples.FIRST_WORD_POINT),
        (samples.ROTATED_PDF, samples.ROTATED_WORD_POINT),
    ):
        first_page = client.get_response(pdf).require_success().read_pages()[0]
        boxes = [box for _, *box in json.loads(first_page)]
        if not any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in boxes):
            raise CheckFailedError(f"a word covers the point {x, y}, but the boxes are {boxes}")


@define_check("round trip", advice="Write the whole document, as a PDF that others can open.")
def check_round_trip(client: AdapterClient) -> None:
    saved_words = _read_saved_words(client, client.get_response(PLAIN_PDF))
    _assert_equal("the saved text", saved_words, samples.PAGE_WORDS)


def verify_decrypted_summary(client: AdapterClient, response: AdapterResponse) -> None:
    _assert_summary(response, samples.PLAIN_SUMMARY | {"encrypted": True})


def verify_decrypted_pages(client: AdapterClient, response: AdapterResponse) -> None:
    if response.read_pages() != client.get_response(PLAIN_PDF).read_pages():
        raise CheckFailedError("an encrypted copy of a document gives different pages")


def verify_decrypted_save(client: AdapterClient, response: AdapterResponse) -> None:
    actual = _read_saved_words(client, response)
    expected = _read_saved_words(client, client.get_response(PLAIN_PDF))
    _assert_equal("the saved text", actual, expected)


def _assert_equal(description: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise CheckFailedError(f"{description} is {actual!r:.200}, not {expected!r}")


def _assert_summary(response: AdapterResponse, expected: Mapping[str, object]) -> None:
    """Compare the fields that the adapter returned. It may omit any."""
    summary = response.read_summary()
    for name in sorted(expected.keys() & summary.keys()):
        _assert_equal(name, summary[name], expected[name])


def _assert_sizes(
    condition: str, response: AdapterResponse, expected_sizes: Sequence[tuple[float, float]]
) -> None:
    size_pairs = zip(response.require_success().page_sizes, expected_sizes, strict=False)
    for (width, height), (expected_width, expected_height) in size_pairs:
        if max(abs(width - expected_width), abs(height - expected_height)) > _SIZE_TOLERANCE_PIXELS:
            raise CheckFailedError(
                f"{condition}, a page has {width}x{height} pixels, "
                f"not {expected_width:.0f}x{expected_height:.0f}"
            )


def _read_pixel(client: AdapterClient, point: tuple[int, int]) -> tuple[int, ...]:
    """Return the first page's RGB at `point`, in points, at whatever size it was rendered."""
    response = client.get_response(PLAIN_PDF)
    width_pixels, height_pixels = response.page_sizes[0]
    width_points, height_points = samples.PAGE_SIZES[0]
    column = point[0] * width_pixels // width_points
    row = point[1] * height_pixels // height_points
    offset = _BYTES_PER_PIXEL * (row * width_pixels + column)
    bgr = response.read_pages()[0][offset : offset + _BYTES_PER_PIXEL]
    return tuple(reversed(bgr))


def _read_saved_words(client: AdapterClient, response: AdapterResponse) -> list[list[str]]:
    """Return the words that the reference engine finds on each page of the saved file."""
    saved_pdf = response.spool_path.read_bytes()
    reference_client = client.create_reference_client()
    text_response = reference_client.get_response(saved_pdf, password=samples.PASSWORD)
    try:
        text_response.require_success()
    except CheckFailedError as error:
        raise CheckFailedError(f"pypdf cannot read the saved file: {error}") from None
    return [_split_words(text) for text in _read_page_texts(text_response)]


def _read_page_texts(response: AdapterResponse) -> list[str]:
    return [page.decode(errors="replace") for page in response.read_pages()]


def _split_words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()
