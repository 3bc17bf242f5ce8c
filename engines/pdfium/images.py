"""The `images` domain for PDFium."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2
from PIL import Image, ImageOps
from pypdfium2 import raw

from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.pdfium.clipping import iter_clip_positions
from pdfprobe.engines.pdfium.document import iter_pages, open_document

_MAX_FORM_DEPTH = 64


def images(pdf: bytes, options: Options) -> Iterator[list[Image.Image | Exception]]:
    with closing(open_document(pdf, options)) as document:
        for page in iter_pages(document, options.max_pages):
            # A page may draw one image thousands of times, and PDFium does not identify it.
            image_by_content = {}
            error_by_data = {}
            for image_object in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], _MAX_FORM_DEPTH):
                try:
                    image = _decode_image(document, page, image_object)
                except pypdfium2.PdfiumError as error:
                    error_by_data[bytes(image_object.get_data())] = error
                else:
                    image_by_content[image.mode, image.size, image.tobytes()] = image
            yield [*image_by_content.values(), *error_by_data.values()]


def _decode_image(document: Any, page: Any, image_object: Any) -> Image.Image:
    """Render `image_object` at its own size: `FPDFImageObj_GetBitmap` would ignore its mask."""
    metadata = image_object.get_metadata()
    image_object.set_matrix(pypdfium2.PdfMatrix(metadata.width, 0, 0, metadata.height, 0, 0))
    # The fill colour, opacity, blend mode and clip path belong to the page, not to the image.
    raw.FPDFPageObj_SetFillColor(image_object, 0, 0, 0, 255)
    raw.FPDFPageObj_SetBlendMode(image_object, b"Normal")
    for _ in iter_clip_positions(image_object, max(metadata.width, metadata.height)):
        image = _render_image(document, page, image_object)
        if image.getbbox():
            break
    else:
        # An image that cannot be decoded renders as transparent. This call raises for it.
        image_object.get_bitmap()
    is_stencil = metadata.bits_per_pixel == 1 and metadata.colorspace == raw.FPDF_COLORSPACE_UNKNOWN
    return ImageOps.invert(image.getchannel("A")) if is_stencil else image


def _render_image(document: Any, page: Any, image_object: Any) -> Image.Image:
    raw_bitmap = raw.FPDFImageObj_GetRenderedBitmap(document, page, image_object)
    if not raw_bitmap:
        raise pypdfium2.PdfiumError("Failed to get the bitmap of an image.")
    bitmap = pypdfium2.PdfBitmap.from_raw(raw_bitmap)
    image: Image.Image = bitmap.to_pil().convert("RGBA")
    return image
