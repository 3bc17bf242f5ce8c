"""The PyMuPDF adapter."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

from pdfprobe.core.plugins.contract import Options
from pdfprobe.core.plugins.setting_types import select_parameters
from pdfprobe.engines.pymupdf.document import (
    flush_warnings,
    iter_requested_pages,
    open_document,
    pymupdf,
)
from pdfprobe.engines.pymupdf.objects import MuPDFObjects
from pdfprobe.engines.pymupdf.substitutes import GlyphBoxes, iter_glyph_boxes
from pdfprobe.engines.summary.encryption import summarize_encryption
from pdfprobe.engines.summary.walker import FIELDS, summarize

if TYPE_CHECKING:
    from PIL.Image import Image

version: str = pymupdf.VersionBind
fields: tuple[str, ...] = FIELDS
decrypts = True

_SAVE_SETTINGS = {
    "ascii": bool,
    "clean": bool,
    "compression_effort": int,
    "deflate": bool,
    "deflate_fonts": bool,
    "deflate_images": bool,
    "expand": int,
    "garbage": int,
    "preserve_metadata": bool,
    "pretty": bool,
    "use_objstms": bool,
}
accepted_settings = {
    "renderer": {"annots": bool},
    "text": {"flags": int, "sort": bool},
    "save": select_parameters(_SAVE_SETTINGS, pymupdf.Document.save),
}


def parser(pdf: bytes, options: Options) -> dict[str, object]:
    with open_document(pdf, options) as document:
        return summarize(pdf, MuPDFObjects(document), options.for_pair)


def renderer(pdf: bytes, options: Options) -> Iterator[Image]:
    from PIL.Image import new

    from pdfprobe.core.plugins.bgr_image import BgrImage

    bgr_colorspace = pymupdf.Colorspace(pymupdf.mupdf.fz_device_bgr())
    for page in iter_requested_pages(pdf, options):
        if page is None:
            yield new("RGB", (1, 1))
            continue
        pixmap = page.get_pixmap(dpi=options.dpi, **options.settings)
        # Drawing in BGR could change a colour conversion, so the channels are swapped afterwards.
        pixmap = pymupdf.Pixmap(bgr_colorspace, pixmap)
        flush_warnings()
        yield BgrImage((pixmap.width, pixmap.height), pixmap.samples_mv, owner=pixmap)


def substitutes(pdf: bytes, options: Options) -> Iterator[GlyphBoxes]:
    pymupdf.TOOLS.set_subset_fontnames(True)  # A page may have both ABCDEF+Arial and Arial.
    with open_document(pdf, options) as document:
        yield from iter_glyph_boxes(document, options.max_pages)


def security(pdf: bytes, options: Options) -> dict[str, object]:
    with open_document(pdf, options) as document:
        return summarize_encryption(MuPDFObjects(document))


def text(pdf: bytes, options: Options) -> Iterator[str]:
    for page in iter_requested_pages(pdf, options):
        page_text = "" if page is None else page.get_text(**options.settings)
        flush_warnings()
        yield page_text


def save(pdf: bytes, options: Options, out: BinaryIO) -> None:
    save_options = {"no_new_id": True, **options.settings}
    if "reproducible" in pymupdf.Document.save.__code__.co_varnames:
        save_options["reproducible"] = True
    with open_document(pdf, options) as document:
        document.save(out, **save_options)
