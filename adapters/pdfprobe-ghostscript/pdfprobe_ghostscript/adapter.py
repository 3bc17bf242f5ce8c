"""The Ghostscript adapter, which uses the devices png16m, txtwrite and pdfwrite."""

import io
from collections.abc import Iterator
from typing import BinaryIO

from PIL import Image
from PIL.PngImagePlugin import PngImageFile

import pdfprobe
from pdfprobe_ghostscript import installation
from pdfprobe_ghostscript.interpreter import convert_document, iter_page_outputs

version = installation.read_version()
fingerprint = installation.compute_fingerprint()
decrypts = True

_RENDERER_ARGUMENTS = "-sDEVICE=png16m", "-dUseCropBox", "-dGridFitTT=0"
_SUPERSAMPLING_FACTOR = 4
_TEXT_ARGUMENTS = "-sDEVICE=txtwrite", "-dUseCropBox"
_SAVE_ARGUMENTS = (
    "-sDEVICE=pdfwrite",
    "-dAutoRotatePages=/None",
    # The dates, the /ID and the XMP packet depend on the clock.
    "-dOmitInfoDate",
    "-dOmitID",
    "-dOmitXMP",
)


def renderer(pdf: bytes, options: pdfprobe.Options) -> Iterator[Image.Image]:
    """Yield the image of each page."""
    # Supersampling anti-aliases the page. -dTextAlphaBits has no effect on a page with
    # transparency, and elsewhere it moves glyphs to whole pixels.
    arguments = [*_RENDERER_ARGUMENTS, f"-r{options.dpi * _SUPERSAMPLING_FACTOR}"]
    arguments.append(f"-dDownScaleFactor={_SUPERSAMPLING_FACTOR}")
    for output in iter_page_outputs(arguments, pdf, options):
        # `Image.open` would reject the size of a large page.
        yield PngImageFile(io.BytesIO(output))


def text(pdf: bytes, options: pdfprobe.Options) -> Iterator[str]:
    """Yield the text of each page."""
    for output in iter_page_outputs(_TEXT_ARGUMENTS, pdf, options):
        yield output.decode("utf-8", "replace").replace("\r\n", "\n")


def save(pdf: bytes, options: pdfprobe.Options, out: BinaryIO) -> None:
    """Write a new document with the same pages to `out`."""
    out.write(convert_document(_SAVE_ARGUMENTS, pdf, options))
