"""The pikepdf adapter."""

import io
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import TYPE_CHECKING, Any, BinaryIO

import pikepdf

import pdfprobe

if TYPE_CHECKING:
    from PIL.Image import Image

version = pikepdf.__version__
fields = pdfprobe.FIELDS
decrypts = True


def parser(pdf: bytes, options: pdfprobe.Options) -> dict[str, object]:
    """Return the document's summary."""
    with _open_document(pdf, options) as document:
        return pdfprobe.summarize(pdf, _PikepdfObjects(document), options.for_pair)


def graph(pdf: bytes, options: pdfprobe.Options) -> dict[str, Any]:
    """Return every object that is reachable from the trailer."""
    with _open_document(pdf, options) as document:
        return pdfprobe.read_graph(_PikepdfObjects(document))


def images(pdf: bytes, options: pdfprobe.Options) -> Iterator[list[Image | Exception]]:
    """Yield the images that each page draws."""
    with _open_document(pdf, options, inherit_page_attributes=True) as document:
        for page in islice(document.pages, options.max_pages):
            drawn_images = _iter_drawn_images(page.obj, page.obj.get("/Resources"), set())
            yield list(map(_decode_image, drawn_images))


def save(pdf: bytes, options: pdfprobe.Options, out: BinaryIO) -> None:
    """Write the document to `out`."""
    # pikepdf requires a seekable stream.
    buffer = io.BytesIO()
    with _open_document(pdf, options) as document:
        # The default /ID changes once a second.
        document.save(buffer, deterministic_id=True)
    out.write(buffer.getbuffer())


def _open_document(
    pdf: bytes, options: pdfprobe.Options, *, inherit_page_attributes: bool = False
) -> pikepdf.Pdf:
    try:
        # By default pikepdf rewrites the page tree, which changes the object count.
        return pikepdf.open(
            io.BytesIO(pdf),
            password=options.password or "",
            inherit_page_attributes=inherit_page_attributes,
        )
    except pikepdf.PasswordError:
        raise pdfprobe.PasswordError from None


def _decode_image(source: Any) -> Image | Exception:
    """Return the pixels of the image `source`, or the exception that decoding it raises."""
    try:
        image: Image = source.as_pil_image()
        image.load()  # Pillow decodes a JPEG on first use.
    except pikepdf.DependencyError as error:  # JBIG2 needs the program jbig2dec.
        raise pdfprobe.Unsupported(str(error)) from None
    except Exception as error:
        return error
    return image


def _iter_drawn_images(owner: Any, resources: Any, visited: set[tuple[int, int]]) -> Iterator[Any]:
    """Yield the images that the page or form `owner` draws, except for the XObjects `visited`."""
    xobjects = resources.get("/XObject") if isinstance(resources, pikepdf.Dictionary) else None
    for instruction in pikepdf.parse_content_stream(owner, "BI ID EI Do"):
        if isinstance(instruction, pikepdf.ContentStreamInlineImage):
            yield instruction.iimage
            continue
        name = instruction.operands[-1] if instruction.operands else None
        if not isinstance(name, pikepdf.Name) or not isinstance(xobjects, pikepdf.Dictionary):
            continue
        xobject = xobjects.get(name)
        if not isinstance(xobject, pikepdf.Stream) or xobject.objgen in visited:
            continue
        visited.add(xobject.objgen)
        if xobject.get("/Subtype") == "/Image":
            yield pikepdf.PdfImage(xobject)
        elif xobject.get("/Subtype") == "/Form":
            yield from _iter_drawn_images(xobject, xobject.get("/Resources", resources), visited)


class _PikepdfObjects(pdfprobe.Objects):
    """The objects of `document`. pikepdf resolves references, and converts numbers and booleans."""

    def __init__(self, document: pikepdf.Pdf) -> None:
        self._document = document

    def trailer(self) -> Any:
        return self._document.trailer

    def pages(self) -> Sequence[Any]:
        return [page.obj for page in self._document.pages]

    def number(self, node: Any) -> int | None:
        if not isinstance(node, pikepdf.Object):
            return None
        object_number, _ = node.objgen
        return object_number or None  # A direct object has the number 0.

    def value(self, node: Any) -> Any:
        if isinstance(node, Decimal):
            return float(node)
        if not isinstance(node, pikepdf.Object):
            return node
        if isinstance(node, pikepdf.Dictionary | pikepdf.Stream):
            return {key.removeprefix("/"): child for key, child in node.items()}
        if isinstance(node, pikepdf.Array):
            return list(node)
        if isinstance(node, pikepdf.Name):
            return bytes(node).removeprefix(b"/").decode("utf-8", "replace")
        return None

    def text(self, node: Any) -> str | None:
        return str(node) if isinstance(node, pikepdf.String) else None

    def is_stream(self, node: Any) -> bool:
        return isinstance(node, pikepdf.Stream)

    def data(self, stream: Any) -> bytes:
        return bytes(stream.read_bytes())

    def read_raw_data(self, stream: Any) -> bytes:
        return bytes(stream.read_raw_bytes())

    def read_string_bytes(self, node: Any) -> bytes | None:
        return bytes(node) if isinstance(node, pikepdf.String) else None
