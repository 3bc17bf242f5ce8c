"""The options that the command line and the API share, and their validation."""

import contextlib
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypedDict

from pdfprobe.core.config.rules_validation import RulesSource
from pdfprobe.core.errors import UsageError, suggest_name

PathLike = str | os.PathLike[str]

_SIZE = re.compile(r"\s*(\d{1,18}(?:\.\d{1,9})?)\s*(?:([kmgt])i?)?b?\s*", re.IGNORECASE)
_BYTES_PER_UNIT = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
_MAX_SIZE = 1 << 62
# With less, libraries fail to load, with errors that appear to be the engines' own.
_MIN_MEMORY = 64 << 20


class ProbeOptions(TypedDict, total=False):
    """None selects the default. Sizes are bytes, or strings such as "512M" and "2GiB"."""

    engines: Sequence[PathLike] | None
    domains: Sequence[str] | None
    repeats: int | None
    dpi: int | None
    max_pages: int | None
    timeout: float | None
    max_memory: int | str | None
    max_input: int | str | None
    max_output: int | str | None
    max_evidence: int | str | None
    password: str | None
    locked_evidence: bool | None
    """Whether a document that needed the password gets evidence, and is quoted."""
    sign_key: PathLike | None
    """The OpenSSH key that signs the archive."""
    jobs: int | None
    rules: PathLike | Mapping[str, Any] | None
    exact: bool | None
    cache: bool | None
    cache_size: int | str | None
    recheck: float | None
    scheduler: str | None
    """The address of a Dask scheduler, whose workers then run the engines."""
    config: PathLike | None
    """A config file with defaults. The API does not search for one."""


@dataclass(frozen=True, kw_only=True, repr=False)
class UserOptions:
    """Validated `ProbeOptions`. None, or an empty tuple, means that the user did not set one."""

    engines: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    repeats: int | None = None
    dpi: int | None = None
    max_pages: int | None = None
    timeout: float | None = None
    max_memory: int | None = None
    max_input: int | None = None
    max_output: int | None = None
    max_evidence: int | None = None
    password: str | None = None
    locked_evidence: bool = False
    sign_key: PathLike | None = None
    jobs: int | None = None
    rules: RulesSource = None
    exact: bool | None = None
    cache: bool = True
    cache_size: int | None = None
    recheck: float | None = None
    scheduler: str | None = None

    def select_set_values(self, *names: str) -> dict[str, Any]:
        """Return the options among `names` that the user has set."""
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}


def validate_options(options: Mapping[str, Any], source: str | None = None) -> dict[str, Any]:
    """Return the parsed value of each option that is set. `source` names a config file."""
    prefix = f"{source}: " if source else ""
    values = {}
    for key, value in options.items():
        if key not in _PARSERS:
            raise UsageError(f"{prefix}unknown option {key!r}; {suggest_name(key, _PARSERS)}")
        is_list_option = key in ("engines", "domains")
        if value is None or (is_list_option and value == ()):
            continue
        try:
            values[key] = _PARSERS[key](value)
        except ValueError as expected:
            flag = key.removesuffix("s") if is_list_option else key.replace("_", "-")
            name = key if source else f"{key} (--{flag})"
            actual = "" if key == "password" else f", got {value!r:.60}"
            raise UsageError(f"{prefix}{name} must be {expected}{actual}") from None
    return values


# Each parser raises ValueError with a description of the expected value.


def _parse_integer(minimum: int, maximum: int, value: object) -> int:
    if type(value) is not int:
        raise ValueError(f"an integer from {minimum} to {maximum}")
    if not minimum <= value <= maximum:
        raise ValueError(f"from {minimum} to {maximum}")
    return value


def _parse_number(minimum: float, maximum: float, value: Any) -> float:
    number = math.nan
    if hasattr(value, "__float__") and not isinstance(value, bool):
        with contextlib.suppress(OverflowError):
            number = float(value)
    if not minimum <= number <= maximum:
        raise ValueError(f"a number from {minimum} to {maximum}")
    return number


def _parse_size(value: object) -> int:
    size = 0
    if match := _SIZE.fullmatch(str(value)):
        size = int(float(match[1]) * _BYTES_PER_UNIT[(match[2] or "").lower()])
    if not 0 < size < _MAX_SIZE:
        raise ValueError("a size such as 512M or 2GiB")
    return size


def _parse_memory_size(value: object) -> int:
    size = _parse_size(value)
    if size < _MIN_MEMORY:
        raise ValueError(f"at least {_MIN_MEMORY >> 20}M")
    return size


def _parse_names(value: object) -> tuple[str, ...]:
    names = [value] if isinstance(value, str | os.PathLike) else value
    if not isinstance(names, list | tuple) or not names:
        raise ValueError("a list of names")
    if not all(isinstance(name, str | os.PathLike) for name in names):
        raise ValueError("a list of names")
    return tuple(map(os.fspath, names))


def _parse_boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def _parse_string(value: object) -> object:
    if not isinstance(value, str | os.PathLike):
        raise ValueError("a string")
    return value


def _parse_rules(value: object) -> object:
    return value if isinstance(value, Mapping) else _parse_string(value)


_PARSERS: dict[str, Callable[[Any], object]] = {
    "engines": _parse_names,
    "domains": _parse_names,
    "repeats": partial(_parse_integer, 2, 64),
    "dpi": partial(_parse_integer, 1, 2400),
    "max_pages": partial(_parse_integer, 1, 10**9),
    "timeout": partial(_parse_number, 0.001, 10**6),
    "max_memory": _parse_memory_size,
    "max_input": _parse_size,
    "max_output": _parse_size,
    "max_evidence": _parse_size,
    "password": _parse_string,
    "locked_evidence": _parse_boolean,
    "sign_key": _parse_string,
    "jobs": partial(_parse_integer, 1, 1024),
    "rules": _parse_rules,
    "exact": _parse_boolean,
    "cache": _parse_boolean,
    "cache_size": _parse_size,
    "recheck": partial(_parse_number, 0, 100),
    "scheduler": _parse_string,
    "config": _parse_string,
}
