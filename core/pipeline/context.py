"""`ExecutionContext`: the process pool, cache and loaded engines that run one `RunConfig`."""

from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import asdict, replace
from typing import Self

import msgspec
from msgspec import Struct

from pdfprobe.core.cache.dependencies import Dependencies, DependencyTracker
from pdfprobe.core.cache.file_states import FileStates
from pdfprobe.core.cache.fonts import scan_installed_fonts
from pdfprobe.core.cache.idle_servers import IDLE_SERVERS
from pdfprobe.core.cache.keys import CacheKeys, hash_adapter
from pdfprobe.core.cache.store import Cache, get_cache_directory
from pdfprobe.core.concurrency import KeyedMemoizer, map_concurrently
from pdfprobe.core.config.engine_settings import parse_settings
from pdfprobe.core.config.run_config import AdapterSpec, RunConfig
from pdfprobe.core.errors import UsageError
from pdfprobe.core.isolation.engine_client import get_engine_supervisor
from pdfprobe.core.isolation.engine_messages import (
    EngineDescription,
    EngineRequest,
    SettingsRequest,
)
from pdfprobe.core.isolation.job_count import get_default_job_count
from pdfprobe.core.isolation.judge_messages import JUDGE_TASK, JudgeRequest
from pdfprobe.core.isolation.process_pool import ProcessPool
from pdfprobe.core.isolation.process_result import ProcessResult
from pdfprobe.core.isolation.supervisor import ForkServerSupervisor
from pdfprobe.core.model.report import EngineInfo, Record
from pdfprobe.core.pipeline.repeats import mask_run_secrets
from pdfprobe.core.plugins.contract import Setting
from pdfprobe.core.serialization import hash_json

_DESCRIPTION_RANK = -1
_MIN_HASH_SEEDS, _MAX_HASH_SEEDS = 2, 4
# Each resident repeat holds a program's memory, so later repeats start a process per run.
_MAX_RESIDENT_REPEATS = 5


class AdapterMetadata(Record, frozen=True):
    """What a loaded adapter declares."""

    version: str | None
    domains: tuple[str, ...]
    fields: tuple[str, ...] | None
    fingerprint: str | None
    library: str
    function_names: tuple[str, ...]
    value_names: tuple[str, ...]
    settings_by_domain: dict[str, dict[str, Setting]]
    decrypts: bool = False


class _MetadataEntry(Record, frozen=True):
    metadata: AdapterMetadata
    distributions: dict[str, str | None]
    dependencies: Dependencies


class LoadedEngine(Struct, frozen=True, eq=False):
    adapter: AdapterSpec
    metadata: AdapterMetadata
    distributions: dict[str, str | None]
    """The version of each distribution that the adapter imports or declares as optional."""
    dependencies: Dependencies
    cache_hash: str | None
    """Identifies the engine in cache keys. None if its answers must not be cached."""

    @property
    def name(self) -> str:
        return self.adapter.name

    @property
    def info(self) -> EngineInfo:
        return EngineInfo(self.name, self.metadata.version)


class ExecutionContext:
    """A context manager that owns one machine's worker processes and cache connection."""

    def __init__(self, config: RunConfig):
        self.config = config
        self.job_count = config.jobs or get_default_job_count(config.limits.max_memory)
        cache_directory = None if config.cache_size is None else get_cache_directory()
        self.cache = Cache(cache_directory, config.cache_size)
        self.fonts = scan_installed_fonts()
        self._file_states = FileStates(self.cache)
        self.cache_keys = CacheKeys(config, self.fonts, self._file_states)
        self.tracker = DependencyTracker(self.cache, self._file_states)
        if config.keeps_servers:
            IDLE_SERVERS.set_font_stamps(self.fonts.stamps)
        server_store = IDLE_SERVERS if config.keeps_servers else None
        self.pool = ProcessPool(config.limits, self.job_count, server_store)
        self._engines: KeyedMemoizer[LoadedEngine] = KeyedMemoizer()
        self._domain_modules = {
            name: domain.module for name, domain in config.catalog.registrations.items()
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self.cache:
            self.pool.close(release_servers=error_type is None)
            self._file_states.save_hashes()

    def load_engine(self, adapter: AdapterSpec) -> LoadedEngine:
        """Return the metadata of `adapter`. Raise UsageError if it cannot be loaded."""
        return self._engines.get_or_compute(adapter, lambda: self._load_engine(adapter))

    def load_engines(self, adapters: Iterable[AdapterSpec]) -> list[LoadedEngine]:
        return map_concurrently(self.load_engine, adapters)

    def get_settings(self, adapter: AdapterSpec, domain: str) -> dict[str, Setting]:
        """Return the settings of `adapter` that its function for `domain` takes."""
        return self.load_engine(adapter).metadata.settings_by_domain.get(domain, {})

    def get_metadata_key(self, adapter: AdapterSpec) -> str:
        return self.cache_keys.get_metadata_key(adapter, self.tracker.get_packages(adapter.path))

    def submit_engine_run(
        self,
        adapter: AdapterSpec,
        request: EngineRequest,
        repeat_index: int,
        rank: int,
        *,
        is_fresh: bool = False,
    ) -> Future[ProcessResult]:
        """Queue one run of `adapter`. A lower `rank` starts earlier."""
        if adapter.settings:
            options = replace(request.options, settings=self.get_settings(adapter, request.domain))
            request = replace(request, options=options)
        supervisor = self._get_supervisor(adapter, repeat_index)
        resident_key = None if is_fresh or repeat_index >= _MAX_RESIDENT_REPEATS else repeat_index
        return self.pool.submit(supervisor, asdict(request), rank, resident_key=resident_key)

    def submit_judge_run(self, request: JudgeRequest, rank: int) -> Future[ProcessResult]:
        """Queue one run of a domain's judge."""
        return self.pool.submit(self._get_judge_supervisor(), msgspec.to_builtins(request), rank)

    def start_judge_server(self, rank: int) -> Future[ProcessResult]:
        """Queue an empty run, so that the judges' server starts while other work is in progress."""
        return self.pool.submit(self._get_judge_supervisor(), {}, rank)

    def _get_judge_supervisor(self) -> ForkServerSupervisor:
        catalog = self.config.catalog
        setup = {"judge_modules": [catalog[name].judge_module for name in self.config.domains]}
        return self.pool.get_supervisor(JUDGE_TASK, setup, 1)

    def _get_supervisor(self, adapter: AdapterSpec, repeat_index: int) -> ForkServerSupervisor:
        # A fork inherits its server's hash seed, so the repeats are spread over several servers.
        seed_count = max(_MIN_HASH_SEEDS, min(self.config.repeats // 2, _MAX_HASH_SEEDS))
        return get_engine_supervisor(
            self.pool,
            adapter,
            hash_seed=1 + repeat_index % seed_count,
            domain_modules=self._domain_modules,
            warmup_domains=self._list_warmup_domains(),
        )

    def _list_warmup_domains(self) -> tuple[str, ...]:
        domains = self.config.domains
        requested = (
            name for domain in domains for name in self.config.catalog[domain].warmup_domains
        )
        return tuple(dict.fromkeys((*domains, *requested)))

    def _load_engine(self, adapter: AdapterSpec) -> LoadedEngine:
        key = self.get_metadata_key(adapter)
        entry = self.cache.get_entry(key, _MetadataEntry)
        if not entry or not self.tracker.is_current(entry.dependencies):
            entry = self._query_metadata(adapter)
            # A fingerprint describes an external program, which can change while no module does.
            if adapter.distribution and entry.metadata.fingerprint is None:
                self.cache.put_entry(key, entry)
        metadata = entry.metadata
        if self.config.uses_default_domains:
            domains = [name for name in metadata.domains if name not in adapter.explicit_domains]
            metadata = msgspec.structs.replace(metadata, domains=tuple(domains))
        is_identifiable = adapter.registered or metadata.fingerprint is not None
        is_cacheable = self.cache.enabled and is_identifiable
        return LoadedEngine(
            adapter=adapter,
            metadata=metadata,
            distributions=entry.distributions,
            dependencies=entry.dependencies,
            cache_hash=hash_json([key, metadata]) if is_cacheable else None,
        )

    def _query_metadata(self, adapter: AdapterSpec) -> _MetadataEntry:
        # Two sides with one adapter share its two fork servers. This starts both concurrently.
        repeat_index = 1 if adapter in self.config.engines[1:] else 0
        supervisor = self._get_supervisor(adapter, repeat_index)
        result = self.pool.submit(supervisor, {}, _DESCRIPTION_RANK).result()
        result = mask_run_secrets(result, adapter.secrets)
        if result.failure:
            cause = " ".join(f"{result.failure.type}: {result.failure.message}".split())
            raise UsageError(f"the engine {adapter.name!r} could not be loaded: {cause}")

        description = EngineDescription(**result.value)
        settings_result = self._query_settings(adapter, supervisor)
        metadata = AdapterMetadata(
            version=description.version,
            domains=tuple(description.domains),
            fields=None if description.fields is None else tuple(description.fields),
            fingerprint=description.fingerprint,
            function_names=tuple(description.function_names),
            value_names=tuple(description.value_names),
            library=self._identify_library(adapter.strip_settings(), description),
            settings_by_domain=settings_result.value,
            decrypts=description.decrypts,
        )
        packages = self.tracker.get_packages(adapter.path)
        owners = packages.find_owners(
            path for accesses in result.accesses for path in accesses.module_files
        )
        names = sorted({*owners, *adapter.optional} - {"pdfprobe"})
        distributions = {name: packages.get_version(name) for name in names}
        dependencies = self.tracker.record_accesses(
            result.accesses + settings_result.accesses,
            has_fingerprint=metadata.fingerprint is not None,
        )
        return _MetadataEntry(metadata, distributions, dependencies)

    def _query_settings(
        self, adapter: AdapterSpec, supervisor: ForkServerSupervisor
    ) -> ProcessResult:
        """Have a worker distribute the settings. Raise UsageError if `adapter` rejects one."""
        if not adapter.settings:
            return ProcessResult("ok", value={})
        request = SettingsRequest(
            settings=parse_settings(adapter.settings), requires_declaration=adapter.registered
        )
        result = self.pool.submit(supervisor, asdict(request), _DESCRIPTION_RANK).result()
        result = mask_run_secrets(result, adapter.secrets)
        if result.failure:
            cause = " ".join(result.failure.message.split())
            raise UsageError(f"invalid settings for the engine {adapter.name!r}: {cause}")
        return result

    def _identify_library(self, adapter: AdapterSpec, description: EngineDescription) -> str:
        """Return the declared library, else the one known library it imports, else a unique id."""
        if declared_library := description.library or adapter.library:
            return declared_library
        imported_libraries = [
            library
            for distribution, library in self.config.library_by_distribution
            if distribution in description.imported_modules
        ]
        return imported_libraries[0] if len(imported_libraries) == 1 else hash_adapter(adapter)
