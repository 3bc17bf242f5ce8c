"""The domain `signature`, from pdfsig. It checks no certificate, and so uses no network."""

import hashlib
import re
import tempfile
from collections.abc import Iterator
from functools import cache
from typing import IO

import pdfprobe
from pdfprobe_poppler import tools

_HEADING = re.compile(r"^Signature #\d+:$", re.MULTILINE)
_PROPERTY = re.compile(r"^  - ([^:\n]+): (.*)$", re.MULTILINE)
_HEX_STRING = re.compile(rb"<[0-9A-Fa-f\s]*>")
_UNSIGNED_FIELD = "  The signature form field is not signed."
_RANGE_OFFSET_COUNT = 4
_INTACT_BY_STATUS = {
    "Signature is Valid.": True,
    "Signature is Invalid.": False,
    "Digest Mismatch.": False,
    "Document isn't signed or corrupted data.": False,
}
# Any change to a glyph changes its antialiased pixels, so a low resolution is sufficient.
_RENDER_ARGUMENTS = ["-r", "36", "-cropbox", "-hide-annotations", "-"]


def describe_signatures(pdf: bytes, options: pdfprobe.Options) -> dict[str, object]:
    """Return the state of each digital signature in `pdf`."""

    @cache
    def hash_pages(byte_count: int) -> list[bytes]:
        revision = pdf[:byte_count]
        return list(
            tools.run_tool(
                "pdftoppm", _RENDER_ARGUMENTS, revision, options, parse_output=_hash_output
            )
        )

    signatures = []
    for block in _HEADING.split(_run_pdfsig(pdf, options))[1:]:
        if block.rstrip().endswith(_UNSIGNED_FIELD):
            continue
        # The document's own strings come first, so a name that imitates a line is overwritten.
        properties = dict(_PROPERTY.findall(block))
        description = _describe_signer(properties)
        offsets = list(map(int, re.findall(r"-?\d+", properties.get("Signed Ranges", ""))))
        if _has_signed_delimiters(pdf, offsets):
            # pdfsig reads no signature from such a gap, and reports that as a digest mismatch.
            description = {"field": description["field"]}
        coverage = description["coverage"] = _classify_coverage(pdf, offsets)
        if offsets:
            description["signed_bytes"] = offsets[-1]
        if coverage != "partial":
            is_changed = coverage == "revision" and hash_pages(offsets[-1]) != hash_pages(len(pdf))
            description["pages_changed"] = is_changed
        signatures.append(description)
    return {"format": "signature.v1", "signatures": signatures}


def _run_pdfsig(pdf: bytes, options: pdfprobe.Options) -> str:
    # pdfsig cannot read its stdin. If it has written a report, a nonzero exit code is no failure.
    with tempfile.NamedTemporaryFile(suffix=".pdf") as file:
        file.write(pdf)
        file.flush()
        lines: list[bytes] = []

        def collect_lines(output: IO[bytes]) -> Iterator[None]:
            lines.extend(output)
            return iter(())

        arguments = ["-nocert", "-no-ocsp", file.name]
        try:
            list(tools.run_tool("pdfsig", arguments, b"", options, parse_output=collect_lines))
        except tools.PopplerError:
            if not lines:
                raise
    return b"".join(lines).decode("utf-8", "replace")


def _describe_signer(properties: dict[str, str]) -> dict[str, object]:
    description: dict[str, object] = {"field": properties.get("Signature Field Name", "")}
    status = properties.get("Signature Validation", "")
    if status in _INTACT_BY_STATUS:
        description["intact"] = _INTACT_BY_STATUS[status]
    digest = properties.get("Signing Hash Algorithm", "unknown")
    if digest != "unknown":
        description["digest"] = digest.lower().replace("-", "")
        description["signer"] = properties.get("Signer Certificate Common Name", "")
    return description


def _has_signed_delimiters(pdf: bytes, offsets: list[int]) -> bool:
    """Return whether the gap between the ranges has only the digits of /Contents."""
    if len(offsets) != _RANGE_OFFSET_COUNT:
        return False
    return bool(_HEX_STRING.fullmatch(pdf, offsets[1] - 1, offsets[2] + 1))


def _classify_coverage(pdf: bytes, offsets: list[int]) -> str:
    """Classify the signed ranges, whose start and end offsets are `offsets`."""
    if len(offsets) != _RANGE_OFFSET_COUNT:
        return "partial"
    start, gap_start, gap_end, end = offsets
    is_gap_valid = _HEX_STRING.fullmatch(pdf, gap_start, gap_end) or _has_signed_delimiters(
        pdf, offsets
    )
    if start or end > len(pdf) or not is_gap_valid:
        return "partial"
    if end == len(pdf):
        return "file"
    return "revision" if pdf[:end].rstrip().endswith(b"%%EOF") else "partial"


def _hash_output(output: IO[bytes]) -> Iterator[bytes]:
    yield hashlib.file_digest(output, "sha256").digest()  # type: ignore[call-overload]
