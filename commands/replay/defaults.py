"""Reads `--defaults`: values for the options and summary fields that a record may lack."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pdfprobe.core.errors import UsageError, suggest_name
from pdfprobe.core.user_files import read_user_table
from pdfprobe.probes.mapping.signature import normalize_summary
from pdfprobe.probes.parser.signature import FIELD_VALIDATORS


def _is_positive_integer(value: object) -> bool:
    return type(value) is int and value > 0


_VALIDATORS: Mapping[str, Callable[[Any], bool]] = {
    "repeats": _is_positive_integer,
    "dpi": _is_positive_integer,
    "max_pages": lambda value: value is None or _is_positive_integer(value),
    **FIELD_VALIDATORS,
}


def read_defaults(source: Path | Mapping[str, Any]) -> dict[str, Any]:
    """Read and validate the defaults in a file or mapping."""
    table = read_user_table(source) if isinstance(source, Path) else source
    source_name = source if isinstance(source, Path) else "defaults"
    if not isinstance(table, Mapping) or not table:
        raise UsageError(f"{source_name}: the defaults must be a table with a value for some field")
    try:
        defaults = normalize_summary(table)
    except (TypeError, ValueError) as error:
        raise UsageError(f"{source_name}: {error}") from None
    for key, value in defaults.items():
        if key not in _VALIDATORS:
            raise UsageError(
                f"{source_name}: unknown field {key[:100]!r}; {suggest_name(key, _VALIDATORS)}"
            )
        if not _VALIDATORS[key](value):
            raise UsageError(f"{source_name}: invalid value {value!r:.60} for the field {key!r}")
    return defaults
