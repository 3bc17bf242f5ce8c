"""The syntax of engine settings: the `[key=value,key=value]` of an engine spec or name."""

import json
import math
import re
from collections.abc import Mapping

from pdfprobe.core.errors import UsageError
from pdfprobe.core.plugins.contract import Setting

_KEY = r"[A-Za-z_][A-Za-z0-9_.-]*"
_VALUE = r"""(?:"(?:[^"\\]|\\.)*"\s*|'[^']*'\s*|[^,\[\]]*+)"""
_ASSIGNMENT = rf"\s*({_KEY})\s*=\s*+({_VALUE})(?=[,\]])"
_UNQUOTED_STRING = re.compile(r"[\w.+/-]+")

SETTINGS_PATTERN = rf"\[(?>{_ASSIGNMENT}(?:,|(?=\])))+\s*\]"


def parse_settings(text: str) -> dict[str, Setting]:
    """Parse `text`, which is empty or matches `SETTINGS_PATTERN`."""
    settings: dict[str, Setting] = {}
    for key, value_text in re.findall(_ASSIGNMENT, text):
        if key in settings:
            raise UsageError(f"the setting {key!r} is given twice")
        value = _parse_value(value_text.strip())
        if not value_text.strip():
            raise UsageError(f'the setting {key!r} has no value; for an empty string, write ""')
        if isinstance(value, float) and not math.isfinite(value):
            raise UsageError(f"the setting {key!r} must be a finite number, not {value}")
        if isinstance(value, str) and re.search("[\ud800-\udfff]", value):
            raise UsageError(f"the value of the setting {key!r} is not valid UTF-8")
        settings[key] = value
    return settings


def format_settings(settings: Mapping[str, Setting]) -> str:
    """Return the canonical text of `settings`, which is equal for all spellings and orders."""
    assignments = [f"{key}={_format_value(value)}" for key, value in sorted(settings.items())]
    return f"[{','.join(assignments)}]" if assignments else ""


def split_engine_name(name: str) -> tuple[str, str]:
    """Split an engine's name, as a report stores it, before the text of its settings."""
    match = re.fullmatch(rf"([^\[]*)({SETTINGS_PATTERN})", name)
    return (match[1], match[2]) if match else (name, "")


def _parse_value(text: str) -> Setting:
    """Return the TOML boolean, number or string that `text` is, and otherwise `text`."""
    import tomllib

    is_quoted = text.startswith(("'", '"'))
    if not is_quoted and not _UNQUOTED_STRING.fullmatch(text):
        return text
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except ValueError:
        if is_quoted:
            raise UsageError(f"the setting value {text!r} is not a valid TOML string") from None
        return text
    return value if isinstance(value, str | int | float) else text


def _format_value(value: Setting) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    if _UNQUOTED_STRING.fullmatch(value) and _parse_value(value) == value:
        return value
    characters = (
        character if character.isprintable() else f"\\U{ord(character):08x}"
        for character in json.dumps(value, ensure_ascii=False)
    )
    return "".join(characters)
