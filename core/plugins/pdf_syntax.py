"""Decodes the names and strings of PDF syntax. Standard library only."""

import codecs
import re
from contextlib import suppress

_STRING_ESCAPE = re.compile(rb"\\([0-7]{1,3}|\r\n|.)", re.DOTALL)
_BYTES_BY_ESCAPE = {
    b"n": b"\n",
    b"r": b"\r",
    b"t": b"\t",
    b"b": b"\b",
    b"f": b"\f",
    **dict.fromkeys((b"\n", b"\r", b"\r\n"), b""),
}
_NAME_ESCAPE = re.compile(rb"#([0-9A-Fa-f]{2})")
_ENCODING_BY_BOM = {
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_BOMS = tuple(_ENCODING_BY_BOM)
# PDFDocEncoding. Its undefined codes keep their Latin-1 value, so that the mapping is injective.
_PDF_DOC_CHARACTERS = (
    "".join(map(chr, range(0x18)))
    + "\u02d8\u02c7\u02c6\u02d9\u02dd\u02db\u02da\u02dc"
    + "".join(map(chr, range(0x20, 0x80)))
    + "\u2022\u2020\u2021\u2026\u2014\u2013\u0192\u2044\u2039\u203a\u2212\u2030\u201e\u201c\u201d"
    + "\u2018\u2019\u201a\u2122\ufb01\ufb02\u0141\u0152\u0160\u0178\u017d\u0131\u0142\u0153\u0161"
    + "\u017e\x9f\u20ac"
    + "".join(map(chr, range(0xA1, 0x100)))
)


def decode_name(name: bytes) -> str:
    """Decode a `name` without its slash, as UTF-8 or else as Latin-1."""
    if b"#" in name:
        name = _NAME_ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), name)
    try:
        return name.decode()
    except UnicodeDecodeError:
        return name.decode("latin-1")


def decode_string(data: bytes) -> str:
    """Decode a PDF string by its byte order mark, or else as PDFDocEncoding."""
    if data.startswith(_BOMS):
        encoding = next(name for bom, name in _ENCODING_BY_BOM.items() if data.startswith(bom))
        with suppress(UnicodeDecodeError):
            return data.decode(encoding)
    return codecs.charmap_decode(data, "strict", _PDF_DOC_CHARACTERS)[0]


def unescape_string(source: bytes) -> bytes:
    """Return the bytes of a literal string, given its `source` without the outer parentheses."""
    return _STRING_ESCAPE.sub(_unescape_character, source) if b"\\" in source else source


def _unescape_character(match: re.Match[bytes]) -> bytes:
    escape = match[1]
    if escape[0] in b"01234567":
        return bytes([int(escape, 8) & 0xFF])
    return _BYTES_BY_ESCAPE.get(escape, escape)
