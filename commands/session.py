"""`Session`: resolves one command's options into engines, domains and a `RunConfig`."""

import copy
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from pdfprobe.commands.config_file import resolve_options
from pdfprobe.commands.options import ProbeOptions
from pdfprobe.commands.rules import TopLevelRules
from pdfprobe.core.config.engine_settings import split_engine_name
from pdfprobe.core.config.rules import load_rules
from pdfprobe.core.config.run_config import (
    DEFAULT_CACHE_SIZE,
    DEFAULT_REPEATS,
    AdapterSpec,
    Limits,
    RunConfig,
)
from pdfprobe.core.errors import UsageError
from pdfprobe.core.plugins.contract import Options
from pdfprobe.core.plugins.domain_spec import DomainCatalog
from pdfprobe.core.plugins.registry import Registry
from pdfprobe.engines.specs import make_registered_spec, redact_spec, resolve_engine_spec

LIMIT_OPTIONS = "timeout", "max_memory", "max_input", "max_output"


class ProgressListener:
    """Receives the progress of a command. This base class, which the API uses, discards it."""

    def show_notice(self, message: str) -> None:
        """Show a message that stays visible."""

    def show_status(self, message: str) -> None:
        """Show the current activity, replacing the previous one."""

    def show_progress(self, completed_count: int, total_count: int) -> None:
        """Show how many documents are complete."""


class Session:
    def __init__(
        self,
        options: ProbeOptions,
        listener: ProgressListener | None = None,
        *,
        keeps_servers: bool = True,
    ):
        self._keeps_servers = keeps_servers
        self.options, self.config_file = resolve_options(options)
        self.listener = listener or ProgressListener()
        self.registry = Registry()
        self.notices: list[str] = []
        self.skipped_paths: dict[str, set[str]] = {}
        """By reason, the entries of directories and ZIP files that are not documents."""

    @property
    def limits(self) -> Limits:
        return Limits(**self.options.select_set_values(*LIMIT_OPTIONS))

    def replace_options(self, **changes: Any) -> Self:
        """Return a session with other options, which shares this one's listener and notices."""
        session = copy.copy(self)
        session.options = copy.replace(self.options, **changes)
        return session

    def add_notice(self, message: str) -> None:
        """Show `message`, and record it for `run.json`."""
        self.notices.append(message)
        self.listener.show_notice(message)

    def resolve_engine(self, spec: str, base_directory: Path = Path()) -> AdapterSpec:
        """Resolve one engine `spec`, which may install another version of its library."""
        password = self.options.password
        self.listener.show_status(f"preparing {redact_spec(spec, password)}")
        adapter = resolve_engine_spec(spec, self.registry, base_directory, self.limits, password)
        self.listener.show_status("")
        return adapter

    def select_engines(self, default_names: Iterable[str] | None = None) -> tuple[AdapterSpec, ...]:
        """Resolve the engines of `-e`, or else `default_names`, or else all registered engines."""
        specs: Iterable[str] = self.options.engines
        if not specs:
            if load_errors := self.registry.load_errors:
                hint = "repair or uninstall the plugin, or name the engines with -e"
                raise UsageError("; ".join([*load_errors, hint]))
            specs = self.list_default_engines() if default_names is None else default_names
        return tuple(
            self.resolve_engine(spec, self.config_file.get_base_directory(spec)) for spec in specs
        )

    def list_default_engines(self) -> list[str]:
        """Return the registered engines, except those that declare no selected domain."""
        domains = self.select_domains()
        unneeded_names = {
            engine.name
            for engine in self.registry.engines.list_usable()
            if not any(map(engine.may_have_domain, domains))
        }
        return [name for name in self.registry.engines.list_names() if name not in unneeded_names]

    def require_registered_engines(self, names: Iterable[str], source: str) -> None:
        """Raise unless each name that `source` stores is registered: data never selects code."""
        for name in names:
            if split_engine_name(name)[0] not in self.registry.engines:
                raise UsageError(
                    f"the {source} has the engine {name!r}, which is not installed; "
                    "name the engines with -e"
                )

    def select_domains(self, default_names: Sequence[str] = ()) -> tuple[str, ...]:
        """Return the domains of `-d`, or else the default ones, in their fixed order."""
        table = self.registry.domains
        names = self.options.domains or default_names
        if not names:
            names = [domain.name for domain in table.list_all() if domain.default]
        domains = sorted(
            {table[name] for name in names}, key=lambda domain: (domain.rank, domain.name)
        )
        for domain in domains:
            if domain.internal:
                raise UsageError(f"the domain {domain.name!r} is internal, and cannot be chosen")
        return tuple(domain.name for domain in domains)

    def list_selectable_domains(self) -> tuple[str, ...]:
        """Return every domain that `-d` accepts, in their fixed order."""
        names = [
            domain.name for domain in self.registry.domains.list_usable() if not domain.internal
        ]
        return self.replace_options(domains=()).select_domains(names)

    def build_config(
        self,
        engines: tuple[AdapterSpec, ...],
        *,
        domains: tuple[str, ...] | None = None,
        peers: tuple[AdapterSpec, ...] = (),
        exact_by_default: bool = False,
        with_evidence: bool = False,
    ) -> RunConfig:
        """Combine `engines` with the options. `--exact` and `--tolerant` override the default."""
        for name, count in Counter(adapter.name for adapter in engines + peers).items():
            if count > 1:
                raise UsageError(f"two engines are called {name!r}; rename one with LABEL=SPEC")
        options = self.options
        catalog = DomainCatalog(self.registry.domains.list_usable())
        registered_engines = self.registry.engines.list_usable()
        return RunConfig(
            engines=engines,
            domains=domains or self.select_domains(),
            uses_default_domains=not (domains or options.domains),
            catalog=catalog,
            rules=load_rules(options.rules, catalog.exclude_internal(), TopLevelRules),
            options=Options(**options.select_set_values("dpi", "max_pages", "password")),
            limits=self.limits,
            repeats=options.repeats or DEFAULT_REPEATS,
            exact=exact_by_default if options.exact is None else options.exact,
            exact_requested=bool(options.exact),
            tolerant_requested=options.exact is False,
            evidence=with_evidence,
            reveals_locked_content=options.locked_evidence,
            peers=peers,
            reference_engines=tuple(
                make_registered_spec(engine) for engine in registered_engines if engine.referee
            ),
            library_by_distribution=tuple(
                (engine.distribution, engine.library)
                for engine in registered_engines
                if engine.distribution and engine.library
            ),
            jobs=options.jobs,
            keeps_servers=self._keeps_servers,
            cache_size=(options.cache_size or DEFAULT_CACHE_SIZE) if options.cache else None,
        )

    def list_reproduction_flags(self) -> list[str]:
        """Return the flags that a finding can depend on, and that no report records."""
        flags: list[str] = []
        for name, value in self.options.select_set_values("rules", *LIMIT_OPTIONS).items():
            if isinstance(value, str | os.PathLike | int | float):
                flags += f"--{name.replace('_', '-')}", str(value)
        return flags
