"""The PDFium adapter, through pypdfium2."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any, BinaryIO

import pypdfium2
from pypdfium2 import raw

from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.pdfium.document import iter_pages, iter_requested_pages, open_document
from pdfprobe.engines.pdfium.id_masking import IdMaskingWriter

if TYPE_CHECKING:
    from PIL.Image import Image

version: str = str(pypdfium2.PYPDFIUM_INFO)
# For each of the other fields, PDFium has either no function or one with different semantics.
fields: tuple[str, ...] = (
    "acroform",
    "annotations",
    "attachments",
    "bookmarks",
    "encrypted",
    "page_labels",
    "pages",
    "tagged",
)
accepted_settings = {
    "renderer": {
        "draw_annots": bool,
        "force_halftone": bool,
        "grayscale": bool,
        "may_draw_forms": bool,
        "no_smoothimage": bool,
        "no_smoothpath": bool,
        "no_smoothtext": bool,
        "optimize_mode": ("lcd", "print"),
    },
    "text": {"errors": ("ignore", "replace", "strict")},
    "save": {"version": int},
}
decrypts = True

_POINTS_PER_INCH = 72
# pypdfium2 rounds a page's size up, even by a floating-point error, and uses the scale for
# nothing else. Subtracting the epsilon of PDFium's floats changes only the sizes that were wrong.
_SCALE_CORRECTION = 1 - 2**-23
_UNENCRYPTED_REVISION = -1


def parser(pdf: bytes, options: Options) -> dict[str, object]:
    with closing(open_document(pdf, options)) as document:
        return {
            "acroform": raw.FPDF_GetFormType(document) != raw.FORMTYPE_NONE,
            "annotations": sum(map(_count_annotations, iter_pages(document))),
            "attachments": sorted(_iter_attachment_names(document)),
            "bookmarks": list(_iter_bookmark_titles(document)),
            "encrypted": raw.FPDF_GetSecurityHandlerRevision(document) != _UNENCRYPTED_REVISION,
            "page_labels": _read_page_labels(document),
            "pages": len(document),
            "tagged": bool(raw.FPDFCatalog_IsTagged(document)),
        }


def renderer(pdf: bytes, options: Options) -> Iterator[Image]:
    from PIL.Image import new as new_image

    scale = options.dpi / _POINTS_PER_INCH * _SCALE_CORRECTION
    with closing(open_document(pdf, options)) as document:
        document.init_forms()
        for page in iter_requested_pages(document, options):
            if page is None:
                yield new_image("RGB", (1, 1))
                continue
            with closing(page.render(scale=scale, **options.settings)) as bitmap:
                image = _convert_bitmap(bitmap)
            yield image


def text(pdf: bytes, options: Options) -> Iterator[str]:
    with closing(open_document(pdf, options)) as document:
        for page in iter_pages(document, options.max_pages):
            with closing(page.get_textpage()) as text_page:
                yield text_page.get_text_range(**options.settings)


def save(pdf: bytes, options: Options, out: BinaryIO) -> None:
    with closing(open_document(pdf, options)) as document:
        has_id = raw.FPDF_GetFileIdentifier(document, raw.FILEIDTYPE_PERMANENT, None, 0) > 0
        writer = IdMaskingWriter(out, random_id_count=1 if has_id else 2)
        document.save(writer, flags=raw.FPDF_REMOVE_SECURITY, **options.settings)
        writer.write_tail()


def _convert_bitmap(bitmap: Any) -> Image:
    from pdfprobe.core.plugins.bgr_image import BgrImage

    if bitmap.mode == "BGR" and bitmap.stride == len(bitmap.mode) * bitmap.width:
        # Python allocated this buffer, so it outlives the bitmap.
        return BgrImage((bitmap.width, bitmap.height), memoryview(bitmap.buffer).cast("B"))
    image: Image = bitmap.to_pil()
    return image


def _count_annotations(page: Any) -> int:
    annotation_count = 0
    # PDFium's own count includes the entries of /Annots that are not dictionaries.
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            annotation_count += 1
            raw.FPDFPage_CloseAnnot(annotation)
    return annotation_count


def _iter_attachment_names(document: Any) -> Iterator[str]:
    for index in range(raw.FPDFDoc_GetAttachmentCount(document)):
        attachment = raw.FPDFDoc_GetAttachment(document, index)
        yield _read_string(raw.FPDFAttachment_GetName, attachment) or ""


def _iter_bookmark_titles(document: Any) -> Iterator[str]:
    # `get_toc` stops at a fixed depth, and its items differ between releases.
    visited_addresses = set()
    stack = [raw.FPDFBookmark_GetFirstChild(document, None)]
    while stack:
        bookmark = stack.pop()
        if not bookmark:
            continue
        address = ctypes.addressof(bookmark.contents)
        if address in visited_addresses:
            continue
        visited_addresses.add(address)
        yield _read_string(raw.FPDFBookmark_GetTitle, bookmark) or ""
        stack.append(raw.FPDFBookmark_GetNextSibling(document, bookmark))
        stack.append(raw.FPDFBookmark_GetFirstChild(document, bookmark))


def _read_page_labels(document: Any) -> list[str]:
    labels = (
        _read_string(raw.FPDF_GetPageLabel, document, page_index)
        for page_index in range(len(document))
    )
    return [label for label in labels if label is not None]


def _read_string(getter: Callable[..., int], *arguments: object) -> str | None:
    """Call `getter`, a PDFium function that fills a buffer with null-terminated UTF-16."""
    byte_count = getter(*arguments, None, 0)
    if not byte_count:
        return None
    buffer = (ctypes.c_ushort * (byte_count // 2))()
    getter(*arguments, buffer, byte_count)
    return bytes(buffer)[:-2].decode("utf-16-le", "surrogatepass")
