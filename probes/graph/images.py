"""Compares the samples of two images whose encoded bytes differ."""

import io
import struct
import warnings
from typing import Literal

from PIL import Image, ImageChops, ImageStat

from pdfprobe.probes.graph.filters import DecodedStream, DecodeError
from pdfprobe.probes.graph.model import Entries, Stream, as_list

_LOSSY_CODECS = {"DCTDecode", "DCT", "JPXDecode"}
_FAX_CODECS = {"CCITTFaxDecode", "CCF"}
_MODE_BY_COMPONENT_COUNT = {1: "L", 3: "RGB", 4: "CMYK"}
# Quantization noise is small on average and cancels out within a block; an edit does neither.
_MAX_MEAN_ERROR = 6
_BLOCK_SIZE = 4
_MAX_BLOCK_ERROR = 16
_TIFF_LONG = 4


def compare_samples(
    streams: tuple[Stream, Stream], decoded: tuple[DecodedStream, DecodedStream]
) -> Literal["changed", "recompressed"] | None:
    """Return the kind of difference between two images, or None if their samples are equal."""
    if any(streams[0].get(key) != streams[1].get(key) for key in ("Width", "Height")):
        return "changed"
    left, right = map(_load_image, streams, decoded, strict=True)
    if not left or not right or left.size != right.size or left.mode != right.mode:
        return "changed"
    if left.tobytes() == right.tobytes():
        return None
    if not any(name in _LOSSY_CODECS for side in decoded for name, _ in side.codecs):
        return "changed"
    mean_error = max(ImageStat.Stat(ImageChops.difference(left, right)).mean)
    blocks = [image.convert("L").reduce(_BLOCK_SIZE) for image in (left, right)]
    block_error = max(ImageChops.difference(*blocks).tobytes())
    colour_blocks = [image.reduce(4 * _BLOCK_SIZE) for image in (left, right)]
    colour_error = max(ImageChops.difference(*colour_blocks).tobytes())
    is_noise = mean_error <= _MAX_MEAN_ERROR and max(block_error, colour_error) <= _MAX_BLOCK_ERROR
    return "recompressed" if is_noise else "changed"


def _load_image(stream: Stream, decoded: DecodedStream) -> Image.Image | None:
    """Return the samples, or None if they have no layout that Pillow can represent."""
    width, height = stream.get("Width"), stream.get("Height")
    if type(width) is not int or type(height) is not int or min(width, height) < 1:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            if not decoded.codecs:
                return _load_raw_samples(stream, decoded.data, (width, height))
            name, parameters = decoded.codecs[0]
            if name in _FAX_CODECS:
                return _load_fax_image(decoded.data, parameters, height)
            if name in _LOSSY_CODECS:
                image = Image.open(io.BytesIO(decoded.data), formats=("JPEG", "JPEG2000"))
                # Pillow inverts the samples of a CMYK JPEG. A PDF does that with /Decode.
                if image.mode == "CMYK" and image.format == "JPEG":
                    return ImageChops.invert(image)
                return image.copy()
    except (OSError, ValueError, struct.error, Image.DecompressionBombError) as error:
        raise DecodeError("the image cannot be decoded") from error
    raise DecodeError("the image has a codec that pdfprobe cannot decode")


def _load_raw_samples(stream: Stream, data: bytes, size: tuple[int, int]) -> Image.Image | None:
    bit_count = stream.get("BitsPerComponent", 1)
    if bit_count == 1 and len(data) // size[1] == (size[0] + 7) // 8:
        return Image.frombytes("1", size, data).convert("L")
    mode = _MODE_BY_COMPONENT_COUNT.get(len(data) // (size[0] * size[1]))
    is_indexed = as_list(stream.get("ColorSpace"))[:1] == ["/Indexed"]
    if bit_count != 8 or not mode:
        return None
    return Image.frombytes("P" if is_indexed else mode, size, data)


def _load_fax_image(data: bytes, parameters: Entries, height: int) -> Image.Image:
    """Decode CCITT `data` by wrapping it in a TIFF file."""
    k_parameter = parameters.get("K", 0)
    if type(k_parameter) is not int:
        raise ValueError("/K is not an integer")
    value_by_tag = {
        256: parameters.get("Columns", 1728),
        257: height,
        259: 4 if k_parameter < 0 else 3,  # The compression: group 4 or group 3.
        262: int(parameters.get("BlackIs1") is True),
        273: 8,  # The offset of `data`.
        279: len(data),
        292: int(k_parameter > 0),
    }
    directory = b"".join(
        struct.pack("<HHII", tag, _TIFF_LONG, 1, value) for tag, value in value_by_tag.items()
    )
    header = struct.pack("<2sHI", b"II", 42, 8 + len(data))
    tiff = header + data + struct.pack("<H", len(value_by_tag)) + directory + bytes(4)
    return Image.open(io.BytesIO(tiff), formats=("TIFF",)).convert("L")
