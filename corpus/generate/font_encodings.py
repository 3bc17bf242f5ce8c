"""Assigns character codes for a font, and builds the entries that map them back to Unicode."""

import itertools
import unicodedata
from collections.abc import Mapping

from pdfprobe.corpus.generate.objects import Stream, Value
from pdfprobe.corpus.generate.postscript import get_glyph_name

type CodeMap = Mapping[str, int]
"""The code of each character."""

_CODEC_BY_ENCODING = {"WinAnsiEncoding": "cp1252", "MacRomanEncoding": "mac_roman"}
_FIRST_NON_ASCII_CODE = 128
_MAX_SIMPLE_FONT_CODE = 255
_MAX_BFCHAR_ENTRIES = 100


class UnrepresentableError(ValueError):
    """PDF cannot represent the requested combination of font, text and spacing."""


def expand_presentation_forms(text: str) -> str:
    """Replace each ligature or other presentation form in `text` by its letters."""
    return "".join(
        unicodedata.normalize("NFKC", character) if _is_presentation_form(character) else character
        for character in text
    )


def assign_ascii_codes(characters: str) -> CodeMap:
    """Give ASCII characters their own codes, and the others consecutive codes above them."""
    free_codes = itertools.count(_FIRST_NON_ASCII_CODE)
    codes = {
        character: ord(character) if character.isascii() else next(free_codes)
        for character in characters
    }
    _check_single_byte(codes)
    return codes


def assign_consecutive_codes(characters: str, first_code: int) -> CodeMap:
    """Give `characters` single-byte codes in order, starting at `first_code`."""
    codes = {character: code for code, character in enumerate(characters, first_code)}
    _check_single_byte(codes)
    return codes


def assign_standard_codes(characters: str, encoding: str) -> CodeMap:
    """Give `characters` their codes in `encoding`: WinAnsiEncoding or MacRomanEncoding."""
    codes = {}
    for character in characters:
        encoded = character.encode(_CODEC_BY_ENCODING[encoding], "ignore")
        if not encoded:
            raise UnrepresentableError(f"{encoding} has no code for U+{ord(character):04X}")
        codes[character] = encoded[0]
    return codes


def make_differences(codes: CodeMap) -> list[Value]:
    """Return the /Differences array that maps each code to its glyph name."""
    differences: list[Value] = []
    for character, code in codes.items():
        differences += code, get_glyph_name(character)
    return differences


def make_to_unicode(codes: CodeMap, code_length: int = 1) -> Stream:
    """Return the /ToUnicode CMap for `codes`, which are `code_length` bytes long."""
    mappings = []
    for character, code in codes.items():
        text = expand_presentation_forms(character).encode("utf-16-be")
        mappings.append(f"<{code.to_bytes(code_length).hex()}> <{text.hex()}>")
    lines = [
        "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def\n/CMapType 2 def",
        f"1 begincodespacerange\n<{'00' * code_length}> <{'ff' * code_length}>\nendcodespacerange",
    ]
    for batch in itertools.batched(mappings, _MAX_BFCHAR_ENTRIES, strict=False):
        lines += f"{len(batch)} beginbfchar", *batch, "endbfchar"
    lines.append("endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend")
    return Stream("\n".join(lines).encode())


def _is_presentation_form(character: str) -> bool:
    return "\ufb00" <= character <= "\ufdff" or "\ufe70" <= character <= "\ufefc"


def _check_single_byte(codes: CodeMap) -> None:
    if max(codes.values()) > _MAX_SIMPLE_FONT_CODE:
        raise UnrepresentableError("a simple font has too few codes for these characters")
