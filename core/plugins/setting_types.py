"""Checks settings against an adapter's `accepted_settings`. Standard library only."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence

from pdfprobe.core.errors import find_similar_name
from pdfprobe.core.plugins.contract import Setting

type SettingType = type | str | Sequence[Setting]
"""`bool`, `int`, `float`, `str` or `object`, its name in JSON, or the allowed values."""

type SettingTypes = Mapping[str, SettingType]
"""The type of each key that one adapter function takes."""

_TYPE_BY_JSON_NAME = {
    "boolean": bool,
    "integer": int,
    "number": float,
    "string": str,
    "any": object,
}
_DESCRIPTION_BY_TYPE = {
    bool: "true or false",
    int: "an integer",
    float: "a number",
    str: "a string",
}


class SettingError(Exception):
    """A setting or a declaration is invalid. The message is for the user."""


def select_parameters(types: SettingTypes, *functions: Callable[..., object]) -> SettingTypes:
    """Return the `types` whose key is a named parameter of one of `functions`.

    Another release of a library may lack a parameter, and ignore it in `**kwargs`.
    """
    names = {name for function in functions for name in inspect.signature(function).parameters}
    return {key: setting_type for key, setting_type in types.items() if key in names}


def get_declared_types(module: object, domain: str) -> SettingTypes | None:
    """Return what `module` declares for `domain`, or None if it has no `accepted_settings`."""
    declaration = getattr(module, "accepted_settings", None)
    if declaration is None:
        return None
    if not isinstance(declaration, Mapping) or not all(
        isinstance(types, Mapping) for types in declaration.values()
    ):
        raise SettingError("its accepted_settings must have the form {DOMAIN: {KEY: TYPE}}")
    return dict(declaration.get(domain, {}))


def distribute_settings(
    settings: Mapping[str, Setting], types_by_domain: Mapping[str, SettingTypes | None]
) -> dict[str, dict[str, Setting]]:
    """Return the settings of each domain. A domain whose types are None gets all of them."""
    settings_by_domain = {
        domain: {key: value for key, value in settings.items() if types is None or key in types}
        for domain, types in types_by_domain.items()
    }
    for key, value in settings.items():
        if not any(key in selected for selected in settings_by_domain.values()):
            raise SettingError(_describe_unknown_key(key, types_by_domain))
        for types in filter(None, types_by_domain.values()):
            if key in types:
                _validate_value(key, value, types[key])
    return settings_by_domain


def _describe_unknown_key(key: str, types_by_domain: Mapping[str, SettingTypes | None]) -> str:
    keys = sorted({name for types in types_by_domain.values() for name in types or ()})
    if not keys:
        return f"it has no setting {key!r}: its adapter declares none in accepted_settings"
    similar_key = find_similar_name(key, keys)
    hint = f" (did you mean {similar_key!r}?)" if similar_key else ""
    return f"it has no setting {key!r}{hint}; it takes {', '.join(keys)}"


def _validate_value(key: str, value: Setting, setting_type: SettingType) -> None:
    if isinstance(setting_type, str):
        setting_type = _TYPE_BY_JSON_NAME.get(setting_type, setting_type)
    if setting_type is object:
        return
    if isinstance(setting_type, list | tuple):
        is_valid = any(type(value) is type(choice) and value == choice for choice in setting_type)
        expected = f"one of {', '.join(map(json.dumps, setting_type))}"
    elif isinstance(setting_type, type) and setting_type in _DESCRIPTION_BY_TYPE:
        is_valid = type(value) is setting_type or (setting_type is float and type(value) is int)
        expected = _DESCRIPTION_BY_TYPE[setting_type]
    else:
        raise SettingError(f"its accepted_settings gives {key!r} the unknown type {setting_type!r}")
    if not is_valid:
        raise SettingError(f"the setting {key!r} must be {expected}, not {json.dumps(value)}")
