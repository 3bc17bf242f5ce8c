"""Parses a content stream into operators and their operands."""

import re
from collections.abc import Iterator
from typing import Any

from pdfprobe.core.plugins.graph_format import NAME_PREFIX, STRING_PREFIX
from pdfprobe.core.plugins.pdf_syntax import decode_name, decode_string, unescape_string
from pdfprobe.probes.graph.filters import decode_hex
from pdfprobe.probes.graph.model import Entries, make_stream

_REGULAR = rb"[^\s\0()<>\[\]{}/%]"
NAME_PATTERN = re.compile(rb"/(%s*+)" % _REGULAR)
_TOKEN = re.compile(
    rb"(?P<number>[-+]?(?:\d++\.?\d*+|\.\d++))"
    rb"|(?P<keyword>%s++)"
    rb"|/(?P<name>%s*+)"
    rb"|\((?P<string>(?:[^\\()]++|\\.)*+)\)"
    rb"|(?P<open><<|\[)|(?P<close>>>|\])"
    rb"|<(?P<hex>[^<>]*+)>"
    rb"|(?P<nested_string>\()"
    rb"|%%[^\r\n]*+" % (_REGULAR, _REGULAR),
    re.DOTALL,
)
_STRING_DELIMITER = re.compile(rb"\\.|[()]", re.DOTALL)
# Binary image data can contain " EI ", but is unlikely to continue with text.
_INLINE_IMAGE_END = re.compile(rb"[\s\0]?EI(?=\s[\s -~]{10}|\s[\s -~]{0,9}\Z|\Z)")
_CONSTANTS = {b"true": True, b"false": False, b"null": None}
_KEY_BY_ABBREVIATION = {
    "BPC": "BitsPerComponent",
    "CS": "ColorSpace",
    "D": "Decode",
    "DP": "DecodeParms",
    "F": "Filter",
    "H": "Height",
    "IM": "ImageMask",
    "I": "Interpolate",
    "W": "Width",
}
_COLOUR_SPACE_BY_ABBREVIATION = {"/G": "/DeviceGray", "/RGB": "/DeviceRGB", "/CMYK": "/DeviceCMYK"}
_MAX_NESTING_DEPTH = 100


def iter_operators(data: bytes) -> Iterator[tuple[bytes, list[Any]]]:
    """Yield each operator with its operands: floats, `bytes` for strings, and prefixed names.

    An inline image is the operator `BI`, whose operand is a `Stream`.
    """
    operands: list[Any] = []
    outer_operands: list[list[Any]] = []
    offset = 0
    while match := _TOKEN.search(data, offset):
        offset = match.end()
        match match.lastgroup:
            case "number":
                operands.append(float(match[0]))
            case "keyword" if match[0] in _CONSTANTS:
                operands.append(_CONSTANTS[match[0]])
            case "keyword" if match[0] == b"ID":
                end = _INLINE_IMAGE_END.search(data, offset + 1)
                image_data = data[offset + 1 : end.start() if end else None]
                yield b"BI", [make_stream(_build_image_entries(operands), image_data)]
                offset, operands = end.end() if end else len(data), []
            case "keyword":
                if match[0] != b"BI":
                    yield match[0], operands
                operands, outer_operands = [], []
            case "name":
                operands.append(NAME_PREFIX + decode_name(match["name"]))
            case "string":
                operands.append(unescape_string(match["string"]))
            case "hex":
                operands.append(decode_hex(match["hex"]))
            case "nested_string":
                stop = _find_string_end(data, offset)
                operands.append(unescape_string(data[offset:stop]))
                offset = stop + 1
            case "open" if len(outer_operands) < _MAX_NESTING_DEPTH:
                outer_operands.append(operands)
                operands = []
            case "close" if outer_operands:
                container = operands if match[0] == b"]" else _build_dictionary(operands)
                operands = outer_operands.pop()
                operands.append(container)


def _build_dictionary(items: list[Any]) -> Entries:
    pairs = zip(items[::2], items[1::2], strict=False)
    return {key[1:]: value for key, value in pairs if isinstance(key, str)}


def _build_image_entries(operands: list[Any]) -> Entries:
    entries: Entries = {"Subtype": "/Image"}
    for key, value in _build_dictionary(operands).items():
        entries[_KEY_BY_ABBREVIATION.get(key, key)] = convert_operand(value)
    if isinstance(colour_space := entries.get("ColorSpace"), str):
        entries["ColorSpace"] = _COLOUR_SPACE_BY_ABBREVIATION.get(colour_space, colour_space)
    return entries


def convert_operand(operand: Any) -> Any:
    """Convert `operand` to the representation of a `Graph` value."""
    match operand:
        case bytes():
            return STRING_PREFIX + decode_string(operand)
        case float() if operand.is_integer():
            return int(operand)
        case list():
            return list(map(convert_operand, operand))
        case dict():
            return {key: convert_operand(value) for key, value in operand.items()}
    return operand


def _find_string_end(data: bytes, offset: int) -> int:
    depth = 1
    for match in _STRING_DELIMITER.finditer(data, offset):
        depth += (match[0] == b"(") - (match[0] == b")")
        if not depth:
            return match.start()
    return len(data)
