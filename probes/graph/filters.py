"""Decodes the general-purpose stream filters, so that no result depends on an engine's decoder."""

import base64
import re
import zlib
from itertools import accumulate
from typing import NamedTuple

from pdfprobe.probes.graph.model import Entries, Stream

MAX_DECODED_BYTES = 256 << 20

_WHITESPACE = b"\0\t\n\f\r "
_PILLOW_MODE_BY_PIXEL_BYTES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
_TIFF_PREDICTOR, _FIRST_PNG_PREDICTOR = 2, 10
_LZW_CLEAR, _LZW_END, _LZW_MAX_WIDTH = 256, 257, 12
_RUN_LENGTH_END = 128


class DecodeError(Exception):
    """A stream cannot be decoded. The message holds nothing from the document."""


class DecodedStream(NamedTuple):
    data: bytes
    codecs: list[tuple[str, Entries]]
    """The filters that remain to be applied to `data`, such as DCTDecode."""


def decode_stream(stream: Stream) -> DecodedStream:
    """Apply the filters of `stream` up to the first image codec. Raise DecodeError on damage."""
    data = stream.raw_data
    if data is None:
        raise DecodeError("the engine cannot read the stream")
    for index, (name, parameters) in enumerate(stream.filters):
        try:
            match name:
                case "FlateDecode" | "Fl":
                    data = _undo_predictor(_decode_flate(data), parameters)
                case "LZWDecode" | "LZW":
                    data = _undo_predictor(_decode_lzw(data, parameters), parameters)
                case "ASCII85Decode" | "A85":
                    digits = data.translate(None, _WHITESPACE).removeprefix(b"<~")
                    data = base64.a85decode(digits.partition(b"~")[0])
                case "ASCIIHexDecode" | "AHx":
                    data = decode_hex(data.partition(b">")[0])
                case "RunLengthDecode" | "RL":
                    data = _decode_run_length(data)
                case "Crypt":
                    pass  # The engine has decrypted the stream.
                case _:
                    return DecodedStream(data, stream.filters[index:])
        except (ValueError, TypeError, LookupError, ArithmeticError, zlib.error) as error:
            raise DecodeError("the stream cannot be decoded") from error
    return DecodedStream(data, [])


def decode_hex(digits: bytes) -> bytes:
    """Decode hexadecimal `digits`. A missing last digit is 0."""
    digits = re.sub(rb"[^0-9A-Fa-f]", b"", digits)
    return bytes.fromhex((digits + b"0" * (len(digits) % 2)).decode())


def _check_size(byte_count: int) -> None:
    if byte_count > MAX_DECODED_BYTES:
        raise DecodeError(f"the stream decodes to more than {MAX_DECODED_BYTES >> 20} MiB")


def _decode_flate(data: bytes) -> bytes:
    # Viewers ignore the zlib header and checksum, and use what a truncated stream has.
    decoded = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data[2:], MAX_DECODED_BYTES + 1)
    _check_size(len(decoded))
    return decoded


def _decode_lzw(data: bytes, parameters: Entries) -> bytes:
    early_change = parameters.get("EarlyChange", 1)
    initial_table = [bytes([code]) for code in range(_LZW_CLEAR)] + [b"", b""]
    table, previous, output = list(initial_table), b"", bytearray()
    bits = bit_count = 0
    for byte in data:
        bits, bit_count = bits << 8 | byte, bit_count + 8
        width = min((len(table) + early_change).bit_length(), _LZW_MAX_WIDTH)
        if bit_count < width:
            continue
        bit_count -= width
        code, bits = divmod(bits, 1 << bit_count)
        if code == _LZW_END:
            break
        if code == _LZW_CLEAR:
            table, previous = list(initial_table), b""
            continue
        entry = previous + previous[:1] if code == len(table) else table[code]
        if previous and len(table) < 1 << _LZW_MAX_WIDTH:
            table.append(previous + entry[:1])
        output += entry
        previous = entry
        _check_size(len(output))
    return bytes(output)


def _decode_run_length(data: bytes) -> bytes:
    output, offset = bytearray(), 0
    while offset < len(data) and (length := data[offset]) != _RUN_LENGTH_END:
        if length < _RUN_LENGTH_END:
            output += data[offset + 1 : offset + length + 2]
            offset += length + 2
        else:
            output += data[offset + 1 : offset + 2] * (257 - length)
            offset += 2
        _check_size(len(output))
    return bytes(output)


def _undo_predictor(data: bytes, parameters: Entries) -> bytes:
    predictor = parameters.get("Predictor", 1)
    if predictor < _TIFF_PREDICTOR or not data:
        return data
    component_bits = parameters.get("BitsPerComponent", 8)
    pixel_bits = parameters.get("Colors", 1) * component_bits
    pixel_bytes = (pixel_bits + 7) // 8
    row_bytes = (parameters.get("Columns", 1) * pixel_bits + 7) // 8
    _check_size(row_bytes)
    if predictor >= _FIRST_PNG_PREDICTOR:
        return _undo_png_predictor(data, pixel_bytes, row_bytes)
    if component_bits != 8:
        raise DecodeError("the TIFF predictor is supported for 8 bits per component only")
    output = bytearray(data)
    for row_start in range(0, len(data), row_bytes):
        for offset in range(row_start, row_start + pixel_bytes):
            channel = slice(offset, row_start + row_bytes, pixel_bytes)
            output[channel] = bytes(total & 0xFF for total in accumulate(data[channel]))
    return bytes(output)


def _undo_png_predictor(data: bytes, pixel_bytes: int, row_bytes: int) -> bytes:
    """Undo PNG row filters with Pillow's decoder, which is written in C."""
    from PIL import Image

    stride = row_bytes + 1
    row_count = -(-len(data) // stride)
    padded = data.ljust(row_count * stride, b"\0")
    if mode := _PILLOW_MODE_BY_PIXEL_BYTES.get(pixel_bytes):
        size = row_bytes // pixel_bytes, row_count
        output = Image.frombytes(mode, size, zlib.compress(padded, 0), "zip", mode).tobytes()
        return output[: len(data) - row_count]
    # Each byte of a pixel is predicted independently, so wider pixels are decoded by channel.
    channels = bytearray(row_count * row_bytes)
    for channel in range(pixel_bytes):
        rows = b"".join(
            padded[start : start + 1] + padded[start + 1 + channel : start + stride : pixel_bytes]
            for start in range(0, len(padded), stride)
        )
        channels[channel::pixel_bytes] = _undo_png_predictor(rows, 1, row_bytes // pixel_bytes)
    return bytes(channels[: len(data) - row_count])
