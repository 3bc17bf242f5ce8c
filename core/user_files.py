"""The readers of the text, TOML and JSON files that users write."""

import json
import os
import re
import stat
import sys
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec

from pdfprobe.core.errors import UsageError

MAX_FILE_BYTES = 4 << 20
# tomllib needs time and memory that are quadratic in the number of parts of a dotted key.
_DEEPLY_DOTTED_KEY = re.compile(
    r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){100}"""
)


def read_user_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """Read a UTF-8 file of at most `limit` bytes. Raise UsageError with the path and the cause."""
    try:
        with open(path, "rb", opener=_open_without_blocking) as file:
            data = file.read(limit + 1)
            if not data and stat.S_ISFIFO(os.fstat(file.fileno()).st_mode):
                raise ValueError("a pipe that nothing was written to")
        if len(data) > limit:
            raise ValueError(f"larger than the limit of {limit} bytes")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: not UTF-8 at byte {error.start}; save it as UTF-8") from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def read_user_table(path: Path, limit: int = MAX_FILE_BYTES) -> Any:
    """Parse a `.json` file as JSON and any other file as TOML. Fractions become Decimal."""
    if path.suffix.lower() == ".json":
        return read_user_json(path, limit)
    return _parse_file(path, limit, _parse_toml)


def read_user_json(path: Path, limit: int = MAX_FILE_BYTES) -> Any:
    """Parse a JSON file, rejecting duplicate keys. Fractions become Decimal."""
    return _parse_file(path, limit, _parse_json)


def convert_table[T](table: object, record_type: type[T], source: object) -> T:
    """Convert `table` to `record_type`. The UsageError names `source` and the invalid key."""
    try:
        return msgspec.convert(table, record_type)
    except msgspec.ValidationError as error:
        raise UsageError(f"{source}: {error}") from None


def reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a dict from `pairs`, and raise ValueError for a key that occurs twice."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {key!r} is given twice")
        table[key] = value
    return table


def _open_without_blocking(path: str, flags: int) -> int:
    if sys.platform == "win32":
        return os.open(path, flags)
    # A blocking open of a FIFO that has no writer never returns.
    descriptor = os.open(path, flags | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return descriptor


def _parse_file(path: Path, limit: int, parse_text: Callable[[str], Any]) -> Any:
    text = read_user_text(path, limit)
    try:
        return parse_text(text)
    except (ValueError, ArithmeticError) as error:
        raise UsageError(f"{path}: {error}") from None
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply") from None


def _parse_toml(text: str) -> Any:
    import tomllib

    if _DEEPLY_DOTTED_KEY.search(text):
        raise ValueError("a key is nested too deeply")
    return tomllib.loads(text, parse_float=Decimal)


def _parse_json(text: str) -> Any:
    return json.loads(text, parse_float=Decimal, object_pairs_hook=reject_duplicate_keys)
