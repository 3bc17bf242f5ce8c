"""Builds a TrueType font file of the project's typeface."""

import itertools
import struct
from collections.abc import Mapping, Sequence

from pdfprobe.corpus.generate.glyphs import (
    ASCENT,
    DESCENT,
    FAMILY_NAME,
    FONT_BBOX,
    UNITS_PER_EM,
    Glyph,
    get_glyph,
)
from pdfprobe.corpus.generate.objects import Stream

_NOTDEF_GLYPH = Glyph(advance=500, boxes=())
_VERSION_1, _VERSION_3 = 1 << 16, 3 << 16  # 16.16 fixed-point numbers.
_HEAD_MAGIC = 0x5F0F3CF5
_FILE_CHECKSUM = 0xB1B0AFBA
_CHECKSUM_ADJUSTMENT_OFFSET = 8  # Within the `head` table.
_FILE_HEADER_BYTES, _TABLE_RECORD_BYTES = 12, 16
_POINTS_PER_CONTOUR = 4
_ON_CURVE_FLAG = b"\x01"
_WINDOWS_PLATFORM, _SYMBOL_ENCODING, _UNICODE_ENCODING = 3, 0, 1
_SYMBOL_CODE_BASE = 0xF000
_CMAP_HEADER_BYTES, _CMAP_FORMAT, _CMAP_END_CODE = 12, 4, 0xFFFF
_NAME_HEADER_BYTES, _NAME_RECORD_BYTES = 6, 12
_NAME_IDS = 1, 4, 6  # The family name, the full name and the PostScript name.
_US_ENGLISH = 0x409


def build_truetype_file(characters: str, symbol_codes: Mapping[str, int] | None = None) -> Stream:
    """Return a /FontFile2 whose glyph N is the Nth of `characters`, counting from 1.

    With `symbol_codes` it is a symbol font, and otherwise a Unicode font.
    """
    glyphs = [_NOTDEF_GLYPH, *map(get_glyph, characters)]
    outlines = [_encode_outline(glyph) for glyph in glyphs]
    offsets = list(itertools.accumulate(map(len, outlines), initial=0))
    tables = {
        b"cmap": _build_cmap_table(characters, symbol_codes),
        b"glyf": b"".join(outlines),
        b"head": _build_head_table(),
        b"hhea": _build_hhea_table(len(glyphs)),
        b"hmtx": b"".join(map(_encode_horizontal_metrics, glyphs)),
        b"loca": struct.pack(f">{len(offsets)}I", *offsets),
        b"maxp": _build_maxp_table(glyphs),
        b"name": _build_name_table(),
        b"post": struct.pack(">I28x", _VERSION_3),
    }
    font_file = _assemble_tables(tables)
    return Stream(font_file, {"Length1": len(font_file)})


def _build_head_table() -> bytes:
    return struct.pack(
        ">4I2H16x4h5H",
        _VERSION_1,
        _VERSION_1,  # fontRevision
        0,  # checksumAdjustment, set by `_assemble_tables`
        _HEAD_MAGIC,
        1,  # flags: the baseline is at y = 0
        UNITS_PER_EM,
        *FONT_BBOX,
        0,  # macStyle
        8,  # lowestRecPPEM
        2,  # fontDirectionHint
        1,  # indexToLocFormat: 32-bit offsets
        0,  # glyphDataFormat
    )


def _build_hhea_table(glyph_count: int) -> bytes:
    _, _, max_width, _ = FONT_BBOX
    return struct.pack(
        ">I8h14xH",
        _VERSION_1,
        ASCENT,
        DESCENT,
        0,  # lineGap
        max_width,  # advanceWidthMax
        0,  # minLeftSideBearing
        0,  # minRightSideBearing
        max_width,  # xMaxExtent
        1,  # caretSlopeRise
        glyph_count,
    )


def _build_maxp_table(glyphs: Sequence[Glyph]) -> bytes:
    max_contour_count = max(len(glyph.boxes) for glyph in glyphs)
    return struct.pack(
        ">I6H16x",
        _VERSION_1,
        len(glyphs),
        _POINTS_PER_CONTOUR * max_contour_count,
        max_contour_count,
        0,  # maxCompositePoints
        0,  # maxCompositeContours
        1,  # maxZones
    )


def _build_cmap_table(characters: str, symbol_codes: Mapping[str, int] | None) -> bytes:
    """Return a table with one format 4 subtable, which has a segment for each character."""
    glyph_id_by_code = {_CMAP_END_CODE: 0}
    for glyph_id, character in enumerate(characters, 1):
        code = _SYMBOL_CODE_BASE + symbol_codes[character] if symbol_codes else ord(character)
        if code < _CMAP_END_CODE:
            glyph_id_by_code[code] = glyph_id
    codes = sorted(glyph_id_by_code)
    words = [
        0,  # language
        2 * len(codes),  # segCountX2
        *_compute_search_parameters(len(codes), entry_size=2),
        *codes,  # endCode
        0,  # reservedPad
        *codes,  # startCode
        *((glyph_id_by_code[code] - code) & 0xFFFF for code in codes),  # idDelta
        *(0 for _ in codes),  # idRangeOffset
    ]
    encoding = _SYMBOL_ENCODING if symbol_codes else _UNICODE_ENCODING
    version, subtable_count = 0, 1
    header = struct.pack(
        ">4HI", version, subtable_count, _WINDOWS_PLATFORM, encoding, _CMAP_HEADER_BYTES
    )
    word_count = len(words) + 2  # Including the format and the length.
    return header + struct.pack(f">{word_count}H", _CMAP_FORMAT, 2 * word_count, *words)


def _build_name_table() -> bytes:
    name = FAMILY_NAME.encode("utf-16-be")
    records = [
        struct.pack(">6H", _WINDOWS_PLATFORM, _UNICODE_ENCODING, _US_ENGLISH, name_id, len(name), 0)
        for name_id in _NAME_IDS
    ]
    storage_offset = _NAME_HEADER_BYTES + _NAME_RECORD_BYTES * len(records)
    return struct.pack(">3H", 0, len(records), storage_offset) + b"".join(records) + name


def _compute_bounds(glyph: Glyph) -> tuple[int, int, int, int]:
    if not glyph.boxes:
        return 0, 0, 0, 0
    lefts, bottoms, rights, tops = zip(*glyph.boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def _encode_horizontal_metrics(glyph: Glyph) -> bytes:
    left_side_bearing, *_ = _compute_bounds(glyph)
    return struct.pack(">Hh", glyph.advance, left_side_bearing)


def _encode_outline(glyph: Glyph) -> bytes:
    if not glyph.boxes:
        return b""
    xs, ys = [0], [0]
    for left, bottom, right, top in glyph.boxes:
        xs += left, left, right, right
        ys += bottom, top, top, bottom
    point_count = _POINTS_PER_CONTOUR * len(glyph.boxes)
    contour_ends = range(_POINTS_PER_CONTOUR - 1, point_count, _POINTS_PER_CONTOUR)
    instruction_length = 0
    header = _pack_int16s(
        len(glyph.boxes), *_compute_bounds(glyph), *contour_ends, instruction_length
    )
    deltas = [end - start for axis in (xs, ys) for start, end in itertools.pairwise(axis)]
    return _pad_to_word(header + _ON_CURVE_FLAG * point_count + _pack_int16s(*deltas))


def _assemble_tables(tables: Mapping[bytes, bytes]) -> bytes:
    search_parameters = _compute_search_parameters(len(tables), entry_size=_TABLE_RECORD_BYTES)
    directory = struct.pack(">I4H", _VERSION_1, len(tables), *search_parameters)
    body_offset = _FILE_HEADER_BYTES + _TABLE_RECORD_BYTES * len(tables)
    body = b""
    offset_by_tag = {}
    for tag, table in tables.items():
        offset = offset_by_tag[tag] = body_offset + len(body)
        directory += struct.pack(">4s3I", tag, _compute_checksum(table), offset, len(table))
        body += _pad_to_word(table)
    adjustment = (_FILE_CHECKSUM - _compute_checksum(directory + body)) & 0xFFFFFFFF
    font_file = bytearray(directory + body)
    adjustment_offset = offset_by_tag[b"head"] + _CHECKSUM_ADJUSTMENT_OFFSET
    struct.pack_into(">I", font_file, adjustment_offset, adjustment)
    return bytes(font_file)


def _compute_search_parameters(entry_count: int, entry_size: int) -> tuple[int, int, int]:
    """Return searchRange, entrySelector and rangeShift, for a binary search over the entries."""
    entry_selector = entry_count.bit_length() - 1
    search_range = entry_size << entry_selector
    return search_range, entry_selector, entry_count * entry_size - search_range


def _pack_int16s(*values: int) -> bytes:
    return struct.pack(f">{len(values)}h", *values)


def _pad_to_word(data: bytes) -> bytes:
    """Pad `data` with zeros to a multiple of 32 bits."""
    return data + bytes(-len(data) % 4)


def _compute_checksum(data: bytes) -> int:
    padded_data = _pad_to_word(data)
    words: tuple[int, ...] = struct.unpack(f">{len(padded_data) // 4}I", padded_data)
    return sum(words) & 0xFFFFFFFF
