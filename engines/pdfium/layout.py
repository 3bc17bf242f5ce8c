"""The `layout` domain for PDFium, which reports only characters and not words."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from pdfprobe.core.boxes import Box, merge_boxes, rotate_box
from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.boxes import WordBoxes, crop_words
from pdfprobe.engines.pdfium import characters
from pdfprobe.engines.pdfium.document import iter_requested_pages, open_document


def layout(pdf: bytes, options: Options) -> Iterator[WordBoxes]:
    may_have_user_unit = characters.may_have_user_unit(pdf)
    with closing(open_document(pdf, options)) as document:
        for page_index, page in enumerate(iter_requested_pages(document, options)):
            if page is None:
                yield []
                continue
            user_unit = characters.read_user_unit(document, page_index) if may_have_user_unit else 1
            yield _extract_word_boxes(page, user_unit)


def _extract_word_boxes(page: Any, user_unit: float) -> WordBoxes:
    page_box, rotation = page.get_bbox(), page.get_rotation()
    with closing(page.get_textpage()) as text_page:
        words = (
            (word, rotate_box(box, page_box, rotation)) for word, box in _iter_words(text_page)
        )
        return crop_words(words, rotate_box(page_box, page_box, rotation), user_unit)


def _iter_words(text_page: Any) -> Iterator[tuple[str, Box]]:
    for match in characters.WORD_PATTERN.finditer(characters.read_characters(text_page)):
        boxes = (text_page.get_charbox(index, loose=True) for index in range(*match.span()))
        yield characters.decode_characters(match[0]), merge_boxes(boxes)
