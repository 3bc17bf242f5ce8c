"""The `images` domain for PyMuPDF.

`Page.get_images` lists resources, which omits inline images and includes those never drawn. So the
images come from MuPDF's content stream processor, and are decoded as by `Pixmap(document, xref)`.
"""

import inspect
from collections.abc import Iterator
from typing import Any

from PIL import Image, ImageOps

from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.pymupdf.document import flush_warnings, iter_pages, pymupdf

mupdf = pymupdf.mupdf
# Where the raw function takes the resources, the other one crashes without `push_resources`.
if "rdb" in inspect.signature(mupdf.ll_pdf_process_raw_contents).parameters:
    _process_contents = mupdf.ll_pdf_process_raw_contents
else:
    _process_contents = mupdf.ll_pdf_process_contents


def images(pdf: bytes, options: Options) -> Iterator[list[Image.Image | Exception]]:
    for page in iter_pages(pdf, options):
        page_images: list[Image.Image | Exception] = []
        for image in _list_drawn_images(page):
            try:
                page_images.append(_decode_image(image))
            except mupdf.FzErrorBase as error:
                page_images.append(error)
        flush_warnings()
        yield page_images


class _ImageCollector(mupdf.PdfProcessor2):  # type: ignore[misc, name-defined]
    """Collects the images and forms that content streams draw. MuPDF calls the `op_` methods."""

    def __init__(self) -> None:
        super().__init__()
        self.image_by_address: dict[int, Any] = {}
        self.pending_forms: list[Any] = []
        if hasattr(mupdf, "PDF_PROCESSOR_REQUIRES_DECODED_IMAGES"):
            self.m_internal.requirements = mupdf.PDF_PROCESSOR_REQUIRES_DECODED_IMAGES
        self.use_virtual_op_BI()
        self.use_virtual_op_Do_image()
        self.use_virtual_op_Do_form()

    def op_BI(self, _context: Any, image: Any, _colorspace_name: Any) -> None:
        self._add_image(image)

    def op_Do_image(self, _context: Any, _name: Any, image: Any) -> None:
        self._add_image(image)

    def op_Do_form(self, _context: Any, _name: Any, form: Any) -> None:
        self.pending_forms.append(mupdf.PdfObj(mupdf.ll_pdf_keep_obj(form)))

    def _add_image(self, image: Any) -> None:
        self.image_by_address[int(image.this)] = mupdf.FzImage(mupdf.ll_fz_keep_image(image))


def _list_drawn_images(page: Any) -> list[Any]:
    pdf_page = mupdf.pdf_page_from_fz_page(page.this)
    document = pdf_page.doc()
    collector = _ImageCollector()
    streams = [(mupdf.pdf_page_contents(pdf_page), mupdf.pdf_page_resources(pdf_page))]
    visited_forms = set()
    while streams:
        stream, resources = streams.pop()
        _process_contents(
            collector.m_internal, document.m_internal, resources.m_internal, stream.m_internal, None
        )
        while collector.pending_forms:
            form = collector.pending_forms.pop()
            if form.pdf_to_num() not in visited_forms:
                visited_forms.add(form.pdf_to_num())
                form_resources = mupdf.pdf_xobject_resources(form)
                streams.append((form, form_resources if form_resources.m_internal else resources))
    mupdf.pdf_close_processor(collector)
    return list(collector.image_by_address.values())


def _decode_image(image: Any) -> Image.Image:
    picture = _decode_samples(image)
    if image.imagemask():
        return ImageOps.invert(picture)
    if image.m_internal.mask:
        picture.putalpha(_decode_samples(image.mask()).convert("L").resize(picture.size))
    return picture


def _decode_samples(image: Any) -> Image.Image:
    """Return `image` in RGB, with the alpha of a colour key. A stencil gives its coverage."""
    pixmap = pymupdf.Pixmap("raw", mupdf.fz_get_unscaled_pixmap_from_image(image))
    size = pixmap.width, pixmap.height
    if pixmap.n == 1 and not (pixmap.colorspace and "ICC" in pixmap.colorspace.name):
        return Image.frombytes("L", size, pixmap.samples)
    pixmap = pymupdf.Pixmap(pymupdf.csRGB, pixmap)
    if pixmap.alpha:
        return Image.frombytes("RGBa", size, pixmap.samples).convert("RGBA")
    return Image.frombytes("RGB", size, pixmap.samples)
