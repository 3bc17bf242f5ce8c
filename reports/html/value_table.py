"""The values of a field as a table: a column for each side, a row for each entry that differs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from pdfprobe.reports.html.model import ValueRow, ValueTable

MAX_VALUE_ROWS = 40
_ABSENT = object()


def build_value_table(values_by_side: Mapping[str, Any]) -> ValueTable:
    """Return the first entries that differ, or one row of the complete values if none does."""
    values = list(values_by_side.values())
    rows = list(islice(_iter_differing_rows("", values), MAX_VALUE_ROWS + 1))
    if not rows:
        rows = [("", [encode_value(value) for value in values])]
    return ValueTable(
        sides=tuple(values_by_side),
        rows=rows[:MAX_VALUE_ROWS],
        is_truncated=len(rows) > MAX_VALUE_ROWS,
    )


def _iter_differing_rows(path: str, values: Sequence[Any]) -> Iterator[ValueRow]:
    """Yield the differing entries of `values`, recursing while all are lists or all are dicts."""
    encoded_values = list(map(encode_value, values))
    if len(set(encoded_values)) == 1:
        return
    if all(isinstance(value, list) for value in values):
        values = [dict(enumerate(value)) for value in values]
    if not all(isinstance(value, dict) for value in values):
        yield path, encoded_values
        return
    for key in dict.fromkeys(key for value in values for key in value):
        child_path = f"{path}/{key}" if path else str(key)
        yield from _iter_differing_rows(child_path, [value.get(key, _ABSENT) for value in values])


def encode_value(value: object) -> str | None:
    return None if value is _ABSENT else json.dumps(value, ensure_ascii=False, sort_keys=True)
