"""Truncation of the values in a finding that preserves the part in which they differ."""

import json
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from pdfprobe.core.comparison.json_pointer import MISSING, JsonPointer, KeyPath
from pdfprobe.probes.text.tokens import get_common_prefix_length

MAX_ENTRY_COUNT = 16
_MAX_UNTRUNCATED_JSON_LENGTH = 1000
_MAX_TEXT_LENGTH = 120
_CONTEXT_LENGTH = 20


def truncate_values(
    value_by_side: Mapping[str, Any], differing_paths: Iterable[KeyPath]
) -> dict[str, Any]:
    """Return the values unchanged if all are small, and otherwise truncated.

    A truncated container holds its entries at the first `differing_paths`, keyed by JSON Pointer.
    """
    json_lengths = (len(format_value(value)) for value in value_by_side.values())
    if all(length <= _MAX_UNTRUNCATED_JSON_LENGTH for length in json_lengths):
        return dict(value_by_side)
    key_paths = list(islice(differing_paths, MAX_ENTRY_COUNT))
    if not key_paths or () in key_paths:
        return truncate_around_difference(value_by_side)
    entries_by_side: dict[str, Any] = {side: {} for side in value_by_side}
    for keys in key_paths:
        pointer = JsonPointer(keys)
        entry_by_side = {side: pointer.get_value(value) for side, value in value_by_side.items()}
        for side, entry in truncate_around_difference(entry_by_side).items():
            entries_by_side[side][truncate_text(str(pointer))] = entry
    return entries_by_side


def truncate_around_difference(value_by_side: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values unchanged if all are short, and otherwise as truncated strings.

    All strings start at the same offset, shortly before their first difference. Sides whose value
    is MISSING are omitted.
    """
    present_values = {side: value for side, value in value_by_side.items() if value is not MISSING}
    text_by_side = {
        side: value if isinstance(value, str) else format_value(value)
        for side, value in present_values.items()
    }
    if all(len(text) <= _MAX_TEXT_LENGTH for text in text_by_side.values()):
        return present_values
    distinct_texts = list(set(text_by_side.values()))
    start = 0
    if len(distinct_texts) > 1:
        prefix_length = get_common_prefix_length(min(distinct_texts), max(distinct_texts))
        start = max(0, prefix_length - _CONTEXT_LENGTH)
    return {side: truncate_text(text, start) for side, text in text_by_side.items()}


def truncate_text(text: str, start: int = 0) -> str:
    """Return a bounded slice of `text` from `start`, with an ellipsis at each truncated end."""
    stop = start + _MAX_TEXT_LENGTH
    prefix = "…" if start > 0 else ""
    suffix = "…" if stop < len(text) else ""
    return prefix + text[start:stop] + suffix


def format_differing_entry(keys: KeyPath, left: Any, right: Any) -> str:
    """Format an entry on a single line, such as `/Title: "Draft" ≠ "Final"`."""
    value_by_side = truncate_around_difference({"left": left, "right": right})
    left_text, right_text = (
        format_value(value_by_side[side]) if side in value_by_side else "nothing"
        for side in ("left", "right")
    )
    return f"{truncate_text(str(JsonPointer(keys)))}: {left_text} ≠ {right_text}"


def format_value(value: Any) -> str:
    """Return `value` as JSON, without escaping non-ASCII characters."""
    return json.dumps(value, ensure_ascii=False)
