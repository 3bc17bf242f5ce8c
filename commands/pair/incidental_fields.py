"""The summary fields that `pair` ignores."""

from collections.abc import Mapping
from typing import Any

from pdfprobe.core.hashing import encode_canonical_json

INCIDENTAL_FIELDS = (
    "/info/CreationDate",
    "/info/ModDate",
    "/info/Producer",
    "/info/PTEX.Fullbanner",
    "/version",
    # A writer that merges equal objects or drops unused ones changes all four counts.
    "/objects",
    "/fonts",
    "/forms",
    "/images",
)
"""The summary fields that describe how and when a file was written."""


def are_equal_summaries(left: Mapping[str, Any], right: Mapping[str, Any]) -> bool:
    """Return whether two summaries are identical apart from `INCIDENTAL_FIELDS`."""
    left_json, right_json = (
        encode_canonical_json(_remove_incidental_fields(summary, "")) for summary in (left, right)
    )
    return left_json == right_json


def _remove_incidental_fields(entries: Mapping[str, Any], path: str) -> dict[str, Any]:
    remaining_entries = {}
    for key, value in entries.items():
        if "/" not in key and f"{path}/{key}" in INCIDENTAL_FIELDS:
            continue
        if not path and isinstance(value, Mapping):
            value = _remove_incidental_fields(value, f"/{key}")
        remaining_entries[key] = value
    return remaining_entries
