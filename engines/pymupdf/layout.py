"""The `layout` domain for PyMuPDF."""

from collections.abc import Iterator

from pdfprobe.core.boxes import rotate_box
from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.boxes import WordBoxes
from pdfprobe.engines.pymupdf.document import flush_warnings, iter_requested_pages

accepted_settings = {"layout": {"delimiters": str, "flags": int, "sort": bool}}


def layout(pdf: bytes, options: Options) -> Iterator[WordBoxes]:
    for page in iter_requested_pages(pdf, options):
        if page is None:
            yield []
            continue
        # Word positions are from the top left of the unrotated page, so y is negated to get user
        # space. `page.rotation_matrix` is not used, because it ignores /UserUnit.
        rotation = page.rotation
        width, height = page.rect.width, page.rect.height
        if rotation % 180:
            width, height = height, width
        page_box = (0, -height, width, 0)
        words = page.get_text("words", **options.settings)
        flush_warnings()
        yield [
            [word, *rotate_box((left, -bottom, right, -top), page_box, rotation)]
            for left, top, right, bottom, word, *_ in words
        ]
