"""The `layout` domain for pdfplumber."""

from collections.abc import Iterator

from pdfminer.pdfpage import PDFPage

from pdfprobe.core.boxes import rotate_box
from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.boxes import WordBoxes, crop_words, intersect_rectangles
from pdfprobe.engines.pdfplumber.document import iter_pages, resolve_reference
from pdfprobe.engines.pdfplumber.settings import WORD_SETTINGS, select_page_settings

accepted_settings = {"layout": WORD_SETTINGS}


def layout(pdf: bytes, options: Options) -> Iterator[WordBoxes]:
    for page in iter_pages(pdf, options):
        pdfminer_page = page.page_obj
        media_box = intersect_rectangles(pdfminer_page.mediabox)
        crop_box = intersect_rectangles(media_box, pdfminer_page.cropbox)
        rotated_crop_box = rotate_box(crop_box, media_box, pdfminer_page.rotate)
        # Some releases add the media box's origin to every position, and some do not.
        page.mediabox = (0, 0, page.width, page.height)
        words = (
            (word["text"], (word["x0"], word["top"], word["x1"], word["bottom"]))
            for word in page.extract_words(**select_page_settings(options.settings))
        )
        yield crop_words(words, rotated_crop_box, _read_user_unit(pdfminer_page))


def _read_user_unit(page: PDFPage) -> float:
    user_unit = resolve_reference(page.attrs.get("UserUnit"))
    if isinstance(user_unit, int | float) and user_unit > 0:
        return user_unit
    return 1
