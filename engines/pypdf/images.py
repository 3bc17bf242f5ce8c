"""The `images` domain for pypdf."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from PIL.Image import Image
from pypdf.errors import DependencyError
from pypdf.generic import ContentStream

from pdfprobe.core.plugins.contract import Options, Unsupported
from pdfprobe.engines.pypdf.adapter import open_document

accepted_settings = {"images": {"strict": bool}}


def images(pdf: bytes, options: Options) -> Iterator[list[Image | Exception]]:
    for page in islice(open_document(pdf, options).pages, options.max_pages):
        try:
            yield list(_iter_page_images(page))
        except DependencyError as error:  # For example, JBIG2 needs the program jbig2dec.
            raise Unsupported(str(error)) from None


def _iter_page_images(page: Any) -> Iterator[Image | Exception]:
    """Yield the items of `page.images`, except for the resources that the page never draws."""
    page_images = page.images
    keys = page_images.keys()
    if not keys:
        return
    visited_forms: set[int] = set()
    drawn_ids = set(_iter_drawn_ids(page, page.get_contents(), page, visited_forms))
    for key in keys:
        path = [key] if isinstance(key, str) else key
        is_inline = path[-1].startswith("~")
        xobject = {} if is_inline else _resolve_path(page, path)
        if is_inline or id(xobject) in drawn_ids:
            try:
                yield _load_image(page_images[key].image, xobject)
            except DependencyError:
                raise
            except Exception as error:
                yield error


def _load_image(image: Image | None, xobject: Any) -> Image:
    if image is None:
        raise ValueError("pypdf could not decode an image")
    image.load()  # Pillow decodes a JPEG on first use.
    # pypdf converts a CMYK palette by the plain formula. The inverse loses nothing, and lets the
    # judge accept the other valid conversions.
    is_converted = image.mode in ("P", "RGB") and not image.has_transparency_data
    return image.convert("CMYK") if is_converted and _has_cmyk_palette(xobject) else image


def _has_cmyk_palette(xobject: Any) -> bool:
    # Unlike `get`, indexing resolves a reference.
    colour_space = xobject["/ColorSpace"] if "/ColorSpace" in xobject else None  # noqa: SIM401
    if not isinstance(colour_space, list):
        return False
    return [item.get_object() for item in colour_space[:2]] == ["/Indexed", "/DeviceCMYK"]


def _iter_drawn_ids(page: Any, content: Any, owner: Any, visited_forms: set[int]) -> Iterator[int]:
    """Yield the `id` of each XObject that `content` draws. `owner` has its resources."""
    xobjects = _get_xobjects(owner)
    if content is None or not xobjects:
        return
    for operands, operator in content.operations:
        if operator != b"Do" or not operands or operands[-1] not in xobjects:
            continue
        xobject = xobjects[operands[-1]]
        yield id(xobject)
        is_form = isinstance(xobject, dict) and xobject.get("/Subtype") == "/Form"
        if is_form and id(xobject) not in visited_forms:
            visited_forms.add(id(xobject))
            form_owner = xobject if _get_xobjects(xobject) else owner
            form_content = ContentStream(xobject, page.pdf)
            yield from _iter_drawn_ids(page, form_content, form_owner, visited_forms)


def _get_xobjects(owner: Any) -> Any:
    for key in "/Resources", "/XObject":
        if key not in owner or not isinstance(owner[key], dict):
            return {}
        owner = owner[key]
    return owner


def _resolve_path(page: Any, path: list[str]) -> Any:
    xobject = page
    for name in path:
        xobject = _get_xobjects(xobject)[name]
    return xobject
