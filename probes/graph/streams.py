"""Compares two streams whose data is not byte for byte the same."""

from typing import Any

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.plugins.graph_format import STRING_PREFIX, UNREADABLE_PREFIX
from pdfprobe.probes.graph.changes import Kind
from pdfprobe.probes.graph.filters import DecodeError, decode_stream
from pdfprobe.probes.graph.harmless import CREATION_XMP_PROPERTIES, WRITER_XMP_PROPERTIES
from pdfprobe.probes.graph.model import Stream
from pdfprobe.probes.graph.xmp import parse_xmp

_MAX_QUOTED_BYTES = 1 << 16


def compare_stream_data(
    left: Stream, right: Stream, is_xmp: bool, keeps_creation_dates: bool
) -> tuple[Kind | None, Any, Any]:
    """Return the kind of change, and a value for each side.

    Without a kind, the values are XMP properties that remain to be compared, or None.
    """
    try:
        decoded = decode_stream(left), decode_stream(right)
        values = [_describe_data(side.data) for side in decoded]
        if left.get("Subtype") == right.get("Subtype") == "/Image":
            from pdfprobe.probes.graph.images import compare_samples

            kind = compare_samples((left, right), decoded)
            hashes = (_describe_binary_data(side.data) for side in decoded)
            return (kind, next(hashes), next(hashes)) if kind else (None, None, None)
    except DecodeError as error:
        return "unreadable", f"{UNREADABLE_PREFIX}{error}", f"{UNREADABLE_PREFIX}{error}"
    if is_xmp:
        ignored_properties = WRITER_XMP_PROPERTIES
        if not keeps_creation_dates:
            ignored_properties |= CREATION_XMP_PROPERTIES
        left_xmp, right_xmp = (parse_xmp(side.data, ignored_properties) for side in decoded)
        if left_xmp is not None and right_xmp is not None:
            return None, left_xmp, right_xmp
    return "changed", values[0], values[1]


def _describe_data(data: bytes) -> str:
    """Return `data` as a string value if it is short UTF-8 text, and otherwise its hash."""
    if len(data) > _MAX_QUOTED_BYTES or b"\0" in data:
        return _describe_binary_data(data)
    try:
        return STRING_PREFIX + data.decode()
    except UnicodeDecodeError:
        return _describe_binary_data(data)


def _describe_binary_data(data: bytes) -> str:
    return f"{STRING_PREFIX}{len(data)} bytes, sha256:{compute_sha256(data)[:16]}"
