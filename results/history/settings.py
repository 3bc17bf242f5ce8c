"""Comparison of the engines, dependencies, fonts, rules and options of two runs."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import asdict

from pdfprobe.results.formats.changes import SettingCategory, SettingChange
from pdfprobe.results.formats.run import EngineRun, RunInfo
from pdfprobe.results.run_results import RunResults

UNKNOWN_VERSION = "unversioned"
_HASH_LENGTH = 8


def list_setting_changes(old: RunResults, new: RunResults) -> tuple[SettingChange, ...]:
    """Return every difference between two runs, except those in their documents."""
    old_fonts, new_fonts = ({"fonts": side.run.fonts[:_HASH_LENGTH]} for side in (old, new))
    old_rules, new_rules = (_flatten_rules(side.sweep.rules.values) for side in (old, new))
    if old.sweep.pdfprobe != new.sweep.pdfprobe:
        # A release adds rules with default values, which the user has not changed.
        new_rules = {name: value for name, value in new_rules.items() if name in old_rules}
    return (
        *_iter_engine_changes(old.run, new.run),
        *_iter_changes("fonts", old_fonts, new_fonts),
        *_iter_changes("rules", old_rules, new_rules),
        *_iter_changes("option", _get_options(old), _get_options(new)),
        *_iter_changes("runtime", _get_runtime_versions(old), _get_runtime_versions(new)),
    )


def pair_engines(old: RunInfo, new: RunInfo) -> list[tuple[EngineRun, EngineRun]]:
    """Return the engines of both runs, matched by name, or else by name without a version."""
    unmatched = {engine.name: engine for engine in old.engines}
    pairs = [
        (unmatched.pop(engine.name), engine) for engine in new.engines if engine.name in unmatched
    ]
    matched_names = {engine.name for _, engine in pairs}
    by_library = {_get_library_name(engine): engine for engine in unmatched.values()}
    for engine in new.engines:
        library = _get_library_name(engine)
        if engine.name not in matched_names and library in by_library:
            pairs.append((by_library.pop(library), engine))
    return pairs


def _get_library_name(engine: EngineRun) -> str:
    """Return `pypdf` for `pypdf-5.9.0`, the name that the spec `pypdf==5.9.0` gives."""
    return engine.name.replace(f"-{engine.version}", "")


def _iter_engine_changes(old: RunInfo, new: RunInfo) -> Iterator[SettingChange]:
    pairs = pair_engines(old, new)
    engines_by_dependency: dict[tuple[str, str | None, str | None], list[str]] = defaultdict(list)
    for before, after in pairs:
        library = _get_library_name(after)
        versions = before.version or UNKNOWN_VERSION, after.version or UNKNOWN_VERSION
        if before.version != after.version:
            yield SettingChange("engine", library, *versions, engines=(after.name,))
        elif before.name != after.name:
            yield SettingChange("engine", library, before.name, after.name, engines=(after.name,))
        elif before.spec != after.spec:
            # A spec can be a path or a command, which `--terse` and `history` must not show.
            yield SettingChange("spec", library, None, None, engines=(after.name,))
        for change in _iter_changes("dependency", before.distributions, after.distributions):
            # The engine's own distribution would repeat the change of its version.
            if (change.old, change.new) != versions:
                engines_by_dependency[change.name, change.old, change.new].append(after.name)
    for engine in new.engines:
        if all(engine is not after for _, after in pairs):
            yield SettingChange("engine", engine.name, None, engine.version or UNKNOWN_VERSION)
    for engine in old.engines:
        if all(engine is not before for before, _ in pairs):
            yield SettingChange("engine", engine.name, engine.version or UNKNOWN_VERSION, None)
    for dependency, engines in engines_by_dependency.items():
        yield SettingChange("dependency", *dependency, engines=tuple(engines))


def _iter_changes(
    category: SettingCategory, old: Mapping[str, Any], new: Mapping[str, Any]
) -> Iterator[SettingChange]:
    for name in sorted({*old, *new}):
        if old.get(name) != new.get(name):
            yield SettingChange(
                category, name, _format_value(old.get(name)), _format_value(new.get(name))
            )


def _format_value(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value, ensure_ascii=False)


def _flatten_rules(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return the rules by dotted name, with tuples as the lists that an archive stores."""
    rules: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            rules |= _flatten_rules(value, f"{prefix}{name}.")
        else:
            rules[prefix + name] = json.loads(json.dumps(value))
    return rules


def _get_options(results: RunResults) -> dict[str, Any]:
    sweep = results.sweep
    return {
        **asdict(sweep.options),
        **results.run.limits,
        "domains": ", ".join(sweep.domains),
        "exact": sweep.rules.exact,
        "expected": bool(sweep.without_expected),
        "strict": sweep.strict,
    }


def _get_runtime_versions(results: RunResults) -> dict[str, str]:
    return {"pdfprobe": results.sweep.pdfprobe, "Python": results.run.python}
