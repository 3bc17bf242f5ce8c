"""The pypdf adapter."""

import io
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import BinaryIO

import pypdf
from pypdf import generic

from pdfprobe.core.plugins.contract import Options, PasswordError
from pdfprobe.engines.summary.encryption import summarize_encryption
from pdfprobe.engines.summary.objects import Node, Objects, Value
from pdfprobe.engines.summary.walker import FIELDS, read_header_version, summarize

version: str = pypdf.__version__
fields: tuple[str, ...] = FIELDS
decrypts = True

_READER_SETTINGS = {"strict": bool}
_TEXT_SETTINGS = {"extraction_mode": ("plain", "layout"), "orientations": int, "space_width": float}
_LAYOUT_MODE_SETTINGS = {
    "layout_mode_font_height_weight": float,
    "layout_mode_scale_weight": float,
    "layout_mode_space_vertically": bool,
    "layout_mode_strip_rotated": bool,
}
# `extract_text` looks these up in `**kwargs`, and a release that lacks one would ignore it.
_SUPPORTED_LAYOUT_MODE_SETTINGS = {
    key: setting_type
    for key, setting_type in _LAYOUT_MODE_SETTINGS.items()
    if key in pypdf.PageObject.extract_text.__code__.co_consts
}
accepted_settings = {
    "parser": _READER_SETTINGS,
    "text": {**_READER_SETTINGS, **_TEXT_SETTINGS, **_SUPPORTED_LAYOUT_MODE_SETTINGS},
    "save": _READER_SETTINGS,
}


def parser(pdf: bytes, options: Options) -> dict[str, object]:
    return summarize(pdf, PypdfObjects(open_document(pdf, options)), options.for_pair)


def security(pdf: bytes, options: Options) -> dict[str, object]:
    return summarize_encryption(PypdfObjects(open_document(pdf, options)))


def text(pdf: bytes, options: Options) -> Iterator[str]:
    settings = {
        key: value for key, value in options.settings.items() if key not in _READER_SETTINGS
    }
    for page in islice(open_document(pdf, options).pages, options.max_pages):
        yield page.extract_text(**settings)


def save(pdf: bytes, options: Options, out: BinaryIO) -> None:
    writer = pypdf.PdfWriter(clone_from=open_document(pdf, options))
    # The writer defaults to 1.3, and the reader's `pdf_header` is just the first eight bytes.
    if pdf_version := read_header_version(pdf):
        header = f"%PDF-{pdf_version}".encode()
        writer.pdf_header = header  # type: ignore[assignment, unused-ignore]
    writer.write(out)


def open_document(pdf: bytes, options: Options) -> pypdf.PdfReader:
    reader = pypdf.PdfReader(io.BytesIO(pdf), strict=options.settings.get("strict", False))
    if reader.is_encrypted and not reader.decrypt(options.password or ""):
        raise PasswordError
    return reader


class PypdfObjects(Objects):
    def __init__(self, reader: pypdf.PdfReader) -> None:
        self._reader = reader

    def trailer(self) -> Node:
        trailer = dict(self._reader.trailer.items())
        # Newer releases find the catalog even when /Root is wrong.
        catalog = getattr(self._reader, "root_object", None)
        if reference := getattr(catalog, "indirect_reference", None):
            trailer["/Root"] = reference
        return trailer

    def pages(self) -> Sequence[Node]:
        return list(self._reader.pages)

    def number(self, node: Node) -> int | None:
        return node.idnum if type(node) is generic.IndirectObject else None

    def value(self, node: Node) -> Value:
        node = _resolve_reference(node)
        if isinstance(node, dict):
            return {key[1:]: child for key, child in node.items()}
        if isinstance(node, list | int | float):
            return node
        if isinstance(node, generic.NameObject):
            return node[1:]
        return bool(node.value) if isinstance(node, generic.BooleanObject) else None

    def text(self, node: Node) -> str | None:
        node = _resolve_reference(node)
        is_string = isinstance(node, generic.TextStringObject | generic.ByteStringObject)
        return str(node) if is_string else None

    def is_stream(self, node: Node) -> bool:
        return isinstance(_resolve_reference(node), generic.StreamObject)

    def data(self, stream: Node) -> bytes:
        return bytes(_resolve_reference(stream).get_data())

    def read_raw_data(self, stream: Node) -> bytes:
        return bytes(_resolve_reference(stream)._data)

    def read_string_bytes(self, node: Node) -> bytes | None:
        node = _resolve_reference(node)
        is_string = isinstance(node, generic.TextStringObject | generic.ByteStringObject)
        return bytes(node.original_bytes) if is_string else None


def _resolve_reference(node: Node) -> Node:
    return node.get_object() if type(node) is generic.IndirectObject else node
