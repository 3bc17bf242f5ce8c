"""Stream filters, as encoders whose output is the same on every machine."""

import base64
import itertools
import struct
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pdfprobe.corpus.generate.objects import Entries

_ZLIB_HEADER = b"\x78\x01"
_MAX_STORED_BLOCK_BYTES = 0xFFFF
_PNG_UP_PREDICTOR, _PNG_UP_ROW_TAG = 12, b"\x02"
_LZW_CLEAR_CODE, _LZW_END_CODE, _LZW_FIRST_FREE_CODE = 256, 257, 258
_LZW_MAX_TABLE_SIZE = 3800  # Keeps every code within 12 bits.
_RUN_LENGTH_CHUNK_BYTES, _RUN_LENGTH_END = 4, b"\x80"
_LINE_WIDTH = 76


@dataclass(frozen=True)
class Filter:
    entries: Entries
    """The entries of the stream dictionary that declare the filter."""
    encode: Callable[[bytes], bytes]


def _split_chunks(data: bytes, size: int) -> list[bytes]:
    # For large chunks, slicing is much faster than `itertools.batched`.
    return [data[start : start + size] for start in range(0, len(data), size)]


def _encode_flate(data: bytes) -> bytes:
    # Stored blocks only, because zlib and zlib-ng compress the same input to different bytes.
    blocks = _split_chunks(data, _MAX_STORED_BLOCK_BYTES) or [b""]
    parts = [_ZLIB_HEADER]
    for block_number, block in enumerate(blocks, 1):
        is_final = block_number == len(blocks)
        parts += struct.pack("<BHH", is_final, len(block), len(block) ^ 0xFFFF), block
    parts.append(struct.pack(">I", zlib.adler32(data)))
    return b"".join(parts)


def _encode_flate_with_predictor(data: bytes) -> bytes:
    # Each row is one byte, so that data of any length needs no padding.
    rows = (
        _PNG_UP_ROW_TAG + bytes([(byte - previous_byte) % 256])
        for previous_byte, byte in itertools.pairwise(b"\0" + data)
    )
    return _encode_flate(b"".join(rows))


def _iter_lzw_codes(data: bytes) -> Iterator[tuple[int, int]]:
    """Yield each code with its width in bits, which increases one code early (/EarlyChange 1)."""
    table: dict[tuple[int, int], int] = {}

    def get_code_width(pending_entry_count: int = 0) -> int:
        return (_LZW_FIRST_FREE_CODE + len(table) + pending_entry_count).bit_length()

    yield _LZW_CLEAR_CODE, get_code_width()
    if data:
        prefix_code = data[0]
        for byte in data[1:]:
            if (prefix_code, byte) in table:
                prefix_code = table[prefix_code, byte]
                continue
            yield prefix_code, get_code_width()
            table[prefix_code, byte] = _LZW_FIRST_FREE_CODE + len(table)
            prefix_code = byte
            if len(table) == _LZW_MAX_TABLE_SIZE:
                yield _LZW_CLEAR_CODE, get_code_width()
                table.clear()
        yield prefix_code, get_code_width()
    yield _LZW_END_CODE, get_code_width(pending_entry_count=1)


def _encode_lzw(data: bytes) -> bytes:
    bits = "".join(f"{code:0{width}b}" for code, width in _iter_lzw_codes(data))
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8)


def _encode_run_length(data: bytes) -> bytes:
    encoded = bytearray()
    for chunk in _split_chunks(data, _RUN_LENGTH_CHUNK_BYTES):
        is_run = len(chunk) > 1 and len(set(chunk)) == 1
        if is_run:
            encoded += bytes([257 - len(chunk), chunk[0]])
        else:
            encoded += bytes([len(chunk) - 1]) + chunk
    return bytes(encoded) + _RUN_LENGTH_END


def _encode_hex(data: bytes) -> bytes:
    # A negative count groups the bytes from the left.
    return data.hex("\n", bytes_per_sep=-_LINE_WIDTH // 2).encode() + b">"


def _encode_ascii85(data: bytes) -> bytes:
    return base64.a85encode(data, wrapcol=_LINE_WIDTH) + b"~>"


def _encode_flate_then_ascii85(data: bytes) -> bytes:
    return _encode_ascii85(_encode_flate(data))


FILTERS = {
    "none": Filter({}, bytes),
    "flate": Filter({"Filter": "FlateDecode"}, _encode_flate),
    "predictor": Filter(
        {"Filter": "FlateDecode", "DecodeParms": {"Predictor": _PNG_UP_PREDICTOR}},
        _encode_flate_with_predictor,
    ),
    "lzw": Filter({"Filter": "LZWDecode"}, _encode_lzw),
    "run-length": Filter({"Filter": "RunLengthDecode"}, _encode_run_length),
    "hex": Filter({"Filter": "ASCIIHexDecode"}, _encode_hex),
    "ascii85": Filter({"Filter": "ASCII85Decode"}, _encode_ascii85),
    "chain": Filter({"Filter": ["ASCII85Decode", "FlateDecode"]}, _encode_flate_then_ascii85),
}
