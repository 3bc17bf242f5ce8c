"""The text objects of a PDFium page, and renderings of the page without some of them."""

import ctypes
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

from pypdfium2 import raw

if TYPE_CHECKING:
    from PIL.Image import Image

# PDFium extracts no text from an object that is narrower than this, though other engines do.
_MIN_EXTRACTED_WIDTH = 0.01


class TextObjects:
    """The text objects of `page`, including those in form XObjects, by their address."""

    def __init__(self, page: Any):
        self._page = page
        objects = _iter_text_objects(page, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
        self.handles = {get_address(handle): handle for handle in objects}

    def expand_collapsed_objects(self) -> None:
        """Make each object of zero width extractable, and keep it invisible."""
        left, bottom, right, top = bounds = [ctypes.c_float() for _ in range(4)]
        for handle in self.handles.values():
            raw.FPDFPageObj_GetBounds(handle, *bounds)
            if right.value - left.value < _MIN_EXTRACTED_WIDTH:
                if hasattr(raw, "FPDFTextObj_SetFontSize"):
                    raw.FPDFTextObj_SetFontSize(handle, 1)
                raw.FPDFTextObj_SetTextRenderMode(handle, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
                matrix = raw.FS_MATRIX(1, 0, 0, 1, left.value, (bottom.value + top.value) / 2)
                raw.FPDFPageObj_SetMatrix(handle, matrix)

    def render_without(self, addresses: Iterable[int], scale: float) -> Image:
        """Render the page as if it did not have the objects at `addresses`."""
        handles = [self.handles[address] for address in addresses]
        modes = [raw.FPDFTextObj_GetTextRenderMode(handle) for handle in handles]
        for handle in handles:
            raw.FPDFTextObj_SetTextRenderMode(handle, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        with closing(self._page.render(scale=scale)) as bitmap:
            image: Image = bitmap.to_pil()
            # An RGB image is a copy already. Another mode may share the bitmap's memory.
            if image.mode != "RGB":
                image = image.convert("RGB")
        for handle, mode in zip(handles, modes, strict=True):
            raw.FPDFTextObj_SetTextRenderMode(handle, mode)
        return image

    def find_owners(self, text_page: Any, indices: Iterable[int]) -> set[int]:
        """Return the addresses of the objects that draw the characters at `indices`."""
        if not hasattr(raw, "FPDFText_GetTextObject"):  # Before pypdfium2 5.
            return set()
        addresses = (get_address(raw.FPDFText_GetTextObject(text_page, index)) for index in indices)
        return {address for address in addresses if address in self.handles}

    def is_clipping_path(self, address: int) -> bool:
        mode = raw.FPDFTextObj_GetTextRenderMode(self.handles[address])
        return bool(mode >= raw.FPDF_TEXTRENDERMODE_FILL_CLIP)

    def get_substituted_text_color(self, address: int) -> tuple[int, int, int] | None:
        """Return the fill color of an object that is painted in a font that is not embedded."""
        handle = self.handles[address]
        if raw.FPDFTextObj_GetTextRenderMode(handle) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            return None
        if raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(handle)):
            return None
        red, green, blue, alpha = channels = [ctypes.c_uint() for _ in range(4)]
        raw.FPDFPageObj_GetFillColor(handle, *channels)
        return (red.value, green.value, blue.value) if alpha.value else None


def get_address(handle: Any) -> int:
    return ctypes.addressof(handle.contents) if handle else 0


def _iter_text_objects(
    parent: Any, count_objects: Callable[..., int], get_object: Callable[..., Any]
) -> Iterator[Any]:
    for index in range(count_objects(parent)):
        handle = get_object(parent, index)
        object_type = raw.FPDFPageObj_GetType(handle)
        if object_type == raw.FPDF_PAGEOBJ_TEXT:
            yield handle
        elif object_type == raw.FPDF_PAGEOBJ_FORM:
            yield from _iter_text_objects(
                handle, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject
            )
