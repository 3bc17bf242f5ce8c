"""The PDFBox adapter: `Engine.java`, through the JSON Lines protocol."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import BinaryIO

from PIL import Image

import pdfprobe
from pdfprobe_pdfbox import java
from pdfprobe_pdfbox.objects import PdfboxObjects

_java_path = java.find_java()
_jar_paths = java.find_jars()
fingerprint = java.compute_fingerprint(_java_path, _jar_paths)
_arguments = java.build_arguments(_java_path, _jar_paths, fingerprint)


@functools.cache
def _create_program(heap_options: tuple[str, ...]) -> pdfprobe.Program:
    return pdfprobe.Program([str(_java_path), *heap_options, *_arguments])


def _get_program() -> pdfprobe.Program:
    """Return the program for the current memory limit, which is not yet set during the import."""
    return _create_program(java.get_heap_options())


version = _get_program().version
fields = pdfprobe.FIELDS
decrypts = True


def parser(pdf: bytes, options: pdfprobe.Options) -> dict[str, object]:
    """Return the document's summary, computed from the objects that PDFBox has parsed."""
    settings = {"attachments": "base64"} if options.for_pair else {}
    table = _get_program().parser(pdf, dataclasses.replace(options, settings=settings))
    return pdfprobe.summarize(pdf, PdfboxObjects(table), options.for_pair)


def renderer(pdf: bytes, options: pdfprobe.Options) -> Iterator[Image.Image]:
    """Yield the image of each page."""
    yield from _get_program().renderer(pdf, options)


def text(pdf: bytes, options: pdfprobe.Options) -> Iterator[str]:
    """Yield the text of each page."""
    yield from _get_program().text(pdf, options)


def save(pdf: bytes, options: pdfprobe.Options, out: BinaryIO) -> None:
    """Write the document to `out`."""
    _get_program().save(pdf, options, out)
