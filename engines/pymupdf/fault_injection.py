"""The two engines of `selftest`: unmodified PyMuPDF, and PyMuPDF with injected faults."""

import os
import re
import signal
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.pymupdf import adapter as pymupdf_adapter
from pdfprobe.engines.pymupdf.document import open_document

if TYPE_CHECKING:
    from PIL.Image import Image

_FAULTY_ROLE = "faulty"
_FAULT_MARKER = re.compile(rb"inject-(\w+)")


class FaultInjectingAdapter:
    """PyMuPDF's adapter. In the role `faulty`, it has each fault that a PDF marks `inject-NAME`."""

    def __init__(self, role: str):
        self.library = role
        self.version = pymupdf_adapter.version

    def parser(self, pdf: bytes, options: Options) -> dict[str, object]:
        if self._has_fault("crash", pdf):
            signal.raise_signal(signal.SIGSEGV)
        summary = pymupdf_adapter.parser(pdf, options)
        if self._has_fault("parser", pdf):
            summary["pages"] = 1
        return summary

    def renderer(self, pdf: bytes, options: Options) -> Iterator[Image]:
        for image in pymupdf_adapter.renderer(pdf, options):
            if self._has_fault("renderer", pdf):
                _erase_first_word(image, options.dpi)
            yield image

    def text(self, pdf: bytes, options: Options) -> Iterator[str]:
        for page_text in pymupdf_adapter.text(pdf, options):
            if self._has_fault("text", pdf):
                page_text = page_text.replace("4821", "4827")
            if self._has_fault("unstable", pdf):
                page_text += os.urandom(8).hex()
            yield page_text

    def save(self, pdf: bytes, options: Options, out: BinaryIO) -> None:
        if self._has_fault("save", pdf):
            with open_document(pdf, options) as document:
                document.delete_page(-1)
                pdf = document.tobytes(no_new_id=True)
        pymupdf_adapter.save(pdf, options, out)

    def _has_fault(self, fault_name: str, pdf: bytes) -> bool:
        return self.library == _FAULTY_ROLE and fault_name.encode() in _FAULT_MARKER.findall(pdf)


def adapter(role: str) -> FaultInjectingAdapter:
    """Return the adapter for `role`. The worker calls this with the spec's arguments."""
    return FaultInjectingAdapter(role)


def _erase_first_word(image: Image, dpi: int) -> None:
    # The first word starts at the leftmost non-white pixel, and is about half an inch wide.
    content_box = image.point(lambda level: 255 - level).getbbox()
    left, top, _, bottom = content_box or (0, 0, 0, 0)
    image.paste("white", (left, top, left + dpi // 2, bottom))
