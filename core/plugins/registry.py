"""The installed engines and domains. A broken plugin stops only a run that needs it."""

import dataclasses
import functools
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from importlib import metadata

import pluggy

from pdfprobe.core.errors import UsageError, suggest_name
from pdfprobe.core.model.documents import get_file_stamp
from pdfprobe.core.plugins import hookspecs
from pdfprobe.core.plugins.contract import Domain, Engine, Extension

NAME = re.compile(r"[A-Za-z0-9][\w.-]*")


class RegistrationTable[T: (Engine, Domain)]:
    """The registered engines, or the registered domains, by name."""

    def __init__(self, noun: str, load_errors: list[str]):
        self._noun = noun
        self._load_errors = load_errors
        self._registrations: dict[str, T] = {}
        self._plugins_by_name: dict[str, list[str]] = defaultdict(list)

    def __contains__(self, name: str) -> bool:
        return name in self._registrations

    def __getitem__(self, name: str) -> T:
        """Return the registration of `name`. Raise UsageError if it is unknown or ambiguous."""
        if name not in self:
            raise UsageError(self._describe_unknown(name))
        if self._is_ambiguous(name):
            raise UsageError(self._describe_conflict(name))
        return self._registrations[name]

    def add_registration(self, registration: T, plugin: str) -> None:
        self._registrations[registration.name] = registration
        self._plugins_by_name[registration.name].append(plugin)

    def list_all(self) -> list[T]:
        """Return one registration for each name, sorted by name."""
        return [self._registrations[name] for name in self.list_names()]

    def list_names(self) -> list[str]:
        return sorted(self._registrations)

    def list_usable(self) -> list[T]:
        """Return the registrations whose name only one plugin uses, sorted by name."""
        return [entry for entry in self.list_all() if not self._is_ambiguous(entry.name)]

    def list_conflicts(self) -> list[str]:
        """Return a message for each name that several plugins use."""
        return [
            self._describe_conflict(name) for name in self.list_names() if self._is_ambiguous(name)
        ]

    def _is_ambiguous(self, name: str) -> bool:
        return len(self._plugins_by_name[name]) > 1

    def _describe_conflict(self, name: str) -> str:
        plugins = " and ".join(self._plugins_by_name[name])
        return f"the {self._noun} {name!r} is registered twice, by {plugins}"

    def _describe_unknown(self, name: str) -> str:
        selectable_names = [
            entry.name
            for entry in self.list_usable()
            if not (isinstance(entry, Domain) and entry.internal)
        ]
        hint = suggest_name(name, selectable_names)
        return "; ".join([f"unknown {self._noun} {name!r}", hint, *self._load_errors])


class Registry:
    """Everything that the `pdfprobe` entry points register."""

    def __init__(self) -> None:
        self.load_errors: list[str] = []
        """A message for each plugin that failed to load."""
        self.engines: RegistrationTable[Engine] = RegistrationTable("engine", self.load_errors)
        self.domains: RegistrationTable[Domain] = RegistrationTable("domain", self.load_errors)
        self._extensions: dict[str, dict[str, Extension]] = defaultdict(dict)

        engines: list[tuple[Engine, str]] = []
        # pluggy's own loader would stop at the first failed import, and skip a duplicate name.
        for entry_point in _find_entry_points(_describe_search_path()):
            plugin = f"{entry_point.name} ({entry_point.value})"
            try:
                engines += [(engine, plugin) for engine in self._load_plugin(entry_point, plugin)]
            except (Exception, SystemExit) as error:
                cause = " ".join(f"{type(error).__name__}: {error}".split())
                self.load_errors.append(f"the plugin {plugin} failed to load: {cause}")
        for engine, plugin in engines:
            extensions = tuple(self._extensions[engine.name].values())
            self.engines.add_registration(
                dataclasses.replace(engine, extensions=extensions), plugin
            )

    def list_problems(self) -> list[str]:
        """Return a message for each failed plugin and each name conflict."""
        return [*self.load_errors, *self.engines.list_conflicts(), *self.domains.list_conflicts()]

    def _load_plugin(self, entry_point: metadata.EntryPoint, plugin: str) -> list[Engine]:
        """Register a plugin's domains and extensions, and return its engines."""
        manager = pluggy.PluginManager("pdfprobe")
        manager.add_hookspecs(hookspecs)
        module = entry_point.load()
        manager.register(module, entry_point.name)
        manager.check_pending()
        if not manager.get_hookcallers(module):
            raise ValueError("it registers nothing; mark its hook with @pdfprobe.hookimpl")
        engines = _check_hook_results(manager.hook.pdfprobe_engines(), Engine)
        domains = _check_hook_results(manager.hook.pdfprobe_domains(), Domain)
        extensions = _check_hook_results(manager.hook.pdfprobe_extensions(), Extension)
        for name in [*(engine.name for engine in engines), *(domain.name for domain in domains)]:
            if not NAME.fullmatch(name):
                raise ValueError(f"{name!r} is not a name: use letters, digits, '_', '.' and '-'")

        for extension in extensions:
            if other := self._extensions[extension.engine].get(extension.domain):
                raise ValueError(
                    f"the engine {extension.engine!r} has the domain {extension.domain!r} "
                    f"from {other.module} already"
                )
        for extension in extensions:
            self._extensions[extension.engine][extension.domain] = extension
        for domain in domains:
            self.domains.add_registration(domain, plugin)
        return engines


def _describe_search_path() -> tuple[object, ...]:
    """Return a value that changes when a distribution is installed or removed."""
    return tuple((os.path.abspath(entry), get_file_stamp(entry or ".")) for entry in sys.path)


@functools.lru_cache(maxsize=1)
def _find_entry_points(_search_path_state: object) -> list[metadata.EntryPoint]:
    entry_points = metadata.entry_points(group="pdfprobe")
    return sorted(entry_points, key=lambda entry_point: entry_point.value)


def _check_hook_results[T](results: list[Iterable[object]], expected_type: type[T]) -> list[T]:
    registrations = []
    for result in results:
        for item in result:
            if not isinstance(item, expected_type):
                raise TypeError(f"its hook gave {item!r}, not a pdfprobe.{expected_type.__name__}")
            registrations.append(item)
    return registrations
