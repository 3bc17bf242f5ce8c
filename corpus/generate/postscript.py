"""Builds Type 1 and CFF font files of the project's typeface."""

import itertools
import struct
from collections.abc import Callable, Mapping, Sequence

from pdfprobe.corpus.generate.glyphs import FAMILY_NAME, FONT_BBOX, Glyph, get_glyph
from pdfprobe.corpus.generate.objects import Stream, format_numbers

_DIGIT_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_GLYPH_NAMES = {
    " ": "space",
    ",": "comma",
    "-": "hyphen",
    ".": "period",
    "ß": "germandbls",
    "ç": "ccedilla",
    "è": "egrave",
    "é": "eacute",
    "ñ": "ntilde",
    "ü": "udieresis",
    "ﬁ": "fi",
    "ﬂ": "fl",
    **dict(zip("0123456789", _DIGIT_NAMES, strict=True)),
}

# Charstring operators.
_RMOVETO, _RLINETO, _CLOSEPATH, _HSBW, _ENDCHAR = b"\x15", b"\x05", b"\x09", b"\x0d", b"\x0e"

_TYPE1_INT32_PREFIX = 255
_TYPE1_TRAILER = (b"0" * 64 + b"\n") * 8 + b"cleartomark\n"
_EEXEC_KEY, _CHARSTRING_KEY = 55665, 4330
_CIPHER_MULTIPLIER, _CIPHER_INCREMENT, _CIPHER_PREFIX = 52845, 22719, bytes(4)

_CFF_HEADER = b"\x01\x00\x04\x04"
_CFF_INT16_PREFIX = 28
_CFF_OFFSET_BYTES = 4
_CFF_EMPTY_INDEX = bytes(2)
_CFF_RANGE_CHARSET_FORMAT = 2
_CFF_FIRST_CUSTOM_SID = 391
# CFF DICT operators.
_FONT_BBOX_KEY, _CHARSET_KEY, _CHARSTRINGS_KEY = b"\x05", b"\x0f", b"\x11"
_PRIVATE_KEY, _DEFAULT_WIDTH_KEY = b"\x12", b"\x14"


def get_glyph_name(character: str) -> str:
    """Return a glyph name that the Adobe Glyph List rules map to `character`."""
    if character.isascii() and character.isalpha():
        return character
    prefix = "uni" if character <= "\uffff" else "u"
    return _GLYPH_NAMES.get(character, f"{prefix}{ord(character):04X}")


def build_type1_file(codes: Mapping[str, int]) -> Stream:
    """Return a /FontFile whose built-in encoding is `codes`."""
    encoding = "".join(
        f"dup {code} /{get_glyph_name(character)} put\n" for character, code in codes.items()
    )
    cleartext = (
        f"%!PS-AdobeFont-1.0: {FAMILY_NAME}\n10 dict begin\n/FontName /{FAMILY_NAME} def\n"
        "/FontType 1 def\n/PaintType 0 def\n/FontMatrix [0.001 0 0 0.001 0 0] readonly def\n"
        f"/FontBBox {{{format_numbers(*FONT_BBOX)}}} readonly def\n"
        "/Encoding 256 array\n0 1 255 {1 index exch /.notdef put} for\n"
        f"{encoding}readonly def\ncurrentdict end\ncurrentfile eexec\n"
    ).encode()
    glyph_by_name = {".notdef": get_glyph(" ")}
    glyph_by_name |= {get_glyph_name(character): get_glyph(character) for character in codes}
    private = (
        b"dup /Private 8 dict dup begin\n"
        b"/RD {string currentfile exch readstring pop} executeonly def\n"
        b"/ND {noaccess def} executeonly def\n"
        b"/BlueValues [] def\n/MinFeature {16 16} def\n/password 5839 def\n"
        b"2 index /CharStrings %d dict dup begin\n" % len(glyph_by_name)
    )
    for name, glyph in glyph_by_name.items():
        metrics = _encode_type1_numbers(0, glyph.advance) + _HSBW
        outline = _encode_outline(glyph, _encode_type1_numbers, close_operator=_CLOSEPATH)
        charstring = _encrypt_type1(_CHARSTRING_KEY, metrics + outline)
        private += b"/%b %d RD %b ND\n" % (name.encode(), len(charstring), charstring)
    private += b"end\nend\nreadonly put\nnoaccess put\n"
    private += b"dup /FontName get exch definefont pop\nmark currentfile closefile\n"
    sections = cleartext, _encrypt_type1(_EEXEC_KEY, private), _TYPE1_TRAILER
    lengths = {f"Length{number}": len(section) for number, section in enumerate(sections, 1)}
    return Stream(b"".join(sections), lengths)


def build_cff_file(characters: str) -> Stream:
    """Return a /FontFile3 whose glyphs are selected by name."""
    glyphs = map(get_glyph, " " + characters)  # Glyph 0 is .notdef, which is blank.
    charstrings = _encode_cff_index(
        [
            _encode_cff_numbers(glyph.advance) + _encode_outline(glyph, _encode_cff_numbers)
            for glyph in glyphs
        ]
    )
    strings = _encode_cff_index([get_glyph_name(character).encode() for character in characters])
    charset = struct.pack(
        ">BHH", _CFF_RANGE_CHARSET_FORMAT, _CFF_FIRST_CUSTOM_SID, len(characters) - 1
    )
    private = _encode_cff_numbers(0) + _DEFAULT_WIDTH_KEY  # The Private DICT must not be empty.

    def encode_preamble(charset_offset: int) -> bytes:
        private_offset = charset_offset + len(charset)
        top_dict = (
            (_encode_cff_numbers(*FONT_BBOX) + _FONT_BBOX_KEY)
            + (_encode_cff_numbers(charset_offset) + _CHARSET_KEY)
            + (_encode_cff_numbers(len(private), private_offset) + _PRIVATE_KEY)
            + (_encode_cff_numbers(private_offset + len(private)) + _CHARSTRINGS_KEY)
        )
        names = _encode_cff_index([FAMILY_NAME.encode()])
        return _CFF_HEADER + names + _encode_cff_index([top_dict]) + strings + _CFF_EMPTY_INDEX

    # Numbers have a fixed size, so the preamble's length does not depend on the offsets in it.
    preamble_length = len(encode_preamble(charset_offset=0))
    preamble = encode_preamble(charset_offset=preamble_length)
    return Stream(preamble + charset + private + charstrings, {"Subtype": "Type1C"})


def _encode_outline(
    glyph: Glyph, encode_numbers: Callable[..., bytes], close_operator: bytes = b""
) -> bytes:
    charstring = b""
    x = y = 0
    for left, bottom, right, top in glyph.boxes:
        charstring += encode_numbers(left - x, bottom - y) + _RMOVETO
        for delta in (right - left, 0), (0, top - bottom), (left - right, 0):
            charstring += encode_numbers(*delta) + _RLINETO
        charstring += close_operator
        x, y = left, top
    return charstring + _ENDCHAR


def _encode_type1_numbers(*values: int) -> bytes:
    return b"".join(struct.pack(">Bi", _TYPE1_INT32_PREFIX, value) for value in values)


def _encode_cff_numbers(*values: int) -> bytes:
    return b"".join(struct.pack(">Bh", _CFF_INT16_PREFIX, value) for value in values)


def _encode_cff_index(items: Sequence[bytes]) -> bytes:
    offsets = itertools.accumulate(map(len, items), initial=1)
    header = struct.pack(f">HB{len(items) + 1}I", len(items), _CFF_OFFSET_BYTES, *offsets)
    return header + b"".join(items)


def _encrypt_type1(key: int, data: bytes) -> bytes:
    ciphertext = bytearray()
    for byte in _CIPHER_PREFIX + data:
        cipher_byte = byte ^ (key >> 8)
        ciphertext.append(cipher_byte)
        key = ((cipher_byte + key) * _CIPHER_MULTIPLIER + _CIPHER_INCREMENT) & 0xFFFF
    return bytes(ciphertext)
