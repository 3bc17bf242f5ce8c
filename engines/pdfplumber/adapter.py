"""The pdfplumber adapter. It has no renderer, because its `to_image` uses PDFium."""

from collections.abc import Iterator, Sequence

import pdfplumber
from pdfminer.pdftypes import PDFObjRef, PDFStream
from pdfminer.psparser import PSLiteral
from pdfplumber.pdf import PDF
from pdfplumber.utils.pdfinternals import decode_text

from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.pdfplumber.document import iter_pages, open_document, resolve_reference
from pdfprobe.engines.pdfplumber.settings import TEXT_SETTINGS, select_page_settings
from pdfprobe.engines.summary.encryption import summarize_encryption
from pdfprobe.engines.summary.objects import Node, Objects, Value
from pdfprobe.engines.summary.walker import FIELDS, summarize

version: str = pdfplumber.__version__
fields: tuple[str, ...] = FIELDS
accepted_settings = {"text": TEXT_SETTINGS}


def parser(pdf: bytes, options: Options) -> dict[str, object]:
    return summarize(pdf, PdfminerObjects(open_document(pdf, options)), options.for_pair)


def security(pdf: bytes, options: Options) -> dict[str, object]:
    return summarize_encryption(PdfminerObjects(open_document(pdf, options)))


def text(pdf: bytes, options: Options) -> Iterator[str]:
    for page in iter_pages(pdf, options):
        yield page.extract_text(**select_page_settings(options.settings))


class PdfminerObjects(Objects):
    def __init__(self, document: PDF) -> None:
        self._document = document

    def trailer(self) -> Node:
        # pdfminer reads the trailers, newest first, until it finds a /Root.
        merged_trailer: dict[str, Node] = {}
        for xref in self._document.doc.xrefs:
            merged_trailer = {**(xref.get_trailer() or {}), **merged_trailer}
            if "Root" in merged_trailer:
                break
        return merged_trailer

    def pages(self) -> Sequence[Node]:
        return [page.page_obj.attrs for page in self._document.pages]

    def number(self, node: Node) -> int | None:
        return node.objid if type(node) is PDFObjRef else None

    def value(self, node: Node) -> Value:
        node = resolve_reference(node)
        if isinstance(node, dict | list | int | float):
            return node
        if isinstance(node, PSLiteral):
            return node.name if isinstance(node.name, str) else node.name.decode("latin-1")
        return node.attrs if isinstance(node, PDFStream) else None

    def text(self, node: Node) -> str | None:
        node = resolve_reference(node)
        return decode_text(node) if isinstance(node, bytes) else None

    def is_stream(self, node: Node) -> bool:
        return isinstance(resolve_reference(node), PDFStream)

    def data(self, stream: Node) -> bytes:
        return bytes(resolve_reference(stream).get_data())

    def read_raw_data(self, stream: Node) -> bytes | None:
        stream = resolve_reference(stream)
        data: bytes | None = stream.rawdata  # None once pdfminer has decoded the stream.
        if data is not None and stream.decipher:
            return bytes(stream.decipher(stream.objid, stream.genno, data, stream.attrs))
        return data

    def read_string_bytes(self, node: Node) -> bytes | None:
        node = resolve_reference(node)
        return node if isinstance(node, bytes) else None
