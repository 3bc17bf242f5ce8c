"""Reads a rules table, and explains the mistakes that users commonly make in one."""

import functools
import math
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from msgspec import inspect

from pdfprobe.core.errors import UsageError, suggest_name
from pdfprobe.core.user_files import convert_table, read_user_table

type RulesSource = str | os.PathLike[str] | Mapping[str, Any] | None

_MAX_DEPTH = 16

_get_type_info: Callable[[Any], inspect.Type] = functools.cache(inspect.type_info)


def read_rules(source: RulesSource) -> tuple[dict[str, Any], str]:
    """Return the top-level table of a rules file or mapping, and its name for error messages."""
    if isinstance(source, str | os.PathLike):
        table, source_name = read_user_table(Path(source)), str(source)
    else:
        table, source_name = {} if source is None else source, "rules"
    if not isinstance(table, Mapping):
        raise UsageError(
            f"{source_name}: the rules must be a table of keys, got {type(table).__name__}"
        )
    table = _copy_as_json(table, source_name, key_path="")
    # Editors use `$schema` to locate the schema of a JSON file.
    table.pop("$schema", None)
    return table, source_name


def convert_rules[T](table: object, record_type: type[T], source: str, key_path: str = "") -> T:
    """Convert `table` to `record_type`, with a hint for a mistyped key or value."""
    _check_common_mistakes(table, _get_type_info(record_type), source, key_path)
    return convert_table(table, record_type, f"{source}: [{key_path}]" if key_path else source)


def reject_unknown_names(
    noun: str, names: Iterable[str], known_names: Collection[str], source: str, key_path: str = ""
) -> None:
    """Raise UsageError for the first of `names` that is not in `known_names`."""
    for name in names:
        if name not in known_names:
            location = f" in `{key_path}`" if key_path else ""
            hint = suggest_name(name, known_names)
            raise UsageError(f"{source}: unknown {noun} {name[:100]!r}{location}; {hint}")


def _copy_as_json(value: Any, source: str, key_path: str, depth: int = 0) -> Any:
    """Copy `value` into dicts and lists, rejecting values that a report could not record."""
    if depth > _MAX_DEPTH:
        raise UsageError(f"{source}: nested too deeply")
    if isinstance(value, Mapping):
        table = {}
        for key, item in value.items():
            name = _copy_as_json(str(key), source, key_path)
            table[name] = _copy_as_json(item, source, _join_key(key_path, name), depth + 1)
        return table
    if isinstance(value, list | tuple):
        return [
            _copy_as_json(item, source, f"{key_path}[{index}]", depth + 1)
            for index, item in enumerate(value)
        ]
    if isinstance(value, str) and value != value.encode(errors="replace").decode():
        raise UsageError(f"{source}: {value!a:.60} contains a lone surrogate")
    if isinstance(value, float | Decimal) and not math.isfinite(float(value)):
        raise UsageError(f"{source}: {key_path!r} must be a finite number")
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        raise UsageError(f"{source}: {key_path!r} does not fit 64 bits")
    return value


def _check_common_mistakes(
    value: object, expected_type: inspect.Type, source: str, key_path: str
) -> None:
    """Raise for an unknown key or choice, and for a number where a decimal string is expected."""
    match expected_type:
        case inspect.Metadata():
            _check_common_mistakes(value, expected_type.type, source, key_path)
        case inspect.UnionType():
            members = [
                member for member in expected_type.types if not isinstance(member, inspect.NoneType)
            ]
            if len(members) == 1:
                _check_common_mistakes(value, members[0], source, key_path)
        case inspect.StructType() | inspect.DataclassType() if isinstance(value, dict):
            field_types = {field.encode_name: field.type for field in expected_type.fields}
            reject_unknown_names("key", value, field_types, source, key_path)
            for key, item in value.items():
                _check_common_mistakes(item, field_types[key], source, _join_key(key_path, key))
        case inspect.CollectionType() if isinstance(value, list):
            for index, item in enumerate(value):
                _check_common_mistakes(
                    item, expected_type.item_type, source, f"{key_path}[{index}]"
                )
        case inspect.LiteralType() if isinstance(value, str):
            choices = list(map(str, expected_type.values))
            reject_unknown_names("value", [value], choices, source, key_path)
        case inspect.StrType() if type(value) in (int, float, Decimal):
            raise UsageError(f'{source}: `{key_path}` must be a string; write "{value}" in quotes')


def _join_key(key_path: str, key: str) -> str:
    return f"{key_path}.{key}" if key_path else key
