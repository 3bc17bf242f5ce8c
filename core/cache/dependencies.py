"""Tracks the inputs that produced a cached value, and checks that they are unchanged.

The files, modules and variables that a run reads are known only afterwards, so they cannot be part
of a cache key. Each entry lists snapshots of them instead, and is valid while all are current.
"""

import threading
from collections.abc import Iterable
from functools import cached_property
from importlib.machinery import PathFinder
from weakref import WeakKeyDictionary

from pdfprobe.core.cache.environment import InstalledPackages, get_installed_packages
from pdfprobe.core.cache.file_states import FileStates, was_modified_since
from pdfprobe.core.cache.keys import get_snapshot_key
from pdfprobe.core.cache.snapshots import (
    InputSnapshot,
    hash_variables,
    is_snapshot_current,
    list_input_files,
    take_snapshot,
)
from pdfprobe.core.cache.store import Cache
from pdfprobe.core.isolation.accesses import Accesses
from pdfprobe.core.isolation.worker_environment import get_worker_environment
from pdfprobe.core.model.report import Record


class Dependencies(Record, frozen=True):
    """What a value depends on beyond its cache key. Every pipeline step returns one."""

    keys: frozenset[str] = frozenset()
    """The keys of the input snapshots."""
    is_cacheable: bool = True

    def __or__(self, other: Dependencies) -> Dependencies:
        return Dependencies(self.keys | other.keys, self.is_cacheable and other.is_cacheable)


NO_DEPENDENCIES = Dependencies()
UNCACHEABLE = Dependencies(is_cacheable=False)

type _KeyedSnapshot = tuple[str, InputSnapshot]

# A server can outlive a tracker, and is reused only while its inputs are unchanged.
_SERVER_SNAPSHOTS: WeakKeyDictionary[Accesses, _KeyedSnapshot | None] = WeakKeyDictionary()
# `invalidate_caches` raises KeyError if two threads call it at once.
_IMPORT_CACHE_LOCK = threading.Lock()


def merge_dependencies(parts: Iterable[Dependencies]) -> Dependencies:
    """Return the dependencies of a value that is computed from all `parts`."""
    merged = NO_DEPENDENCIES
    for part in parts:
        merged |= part
    return merged


class DependencyTracker:
    """Stores input snapshots in the cache, and validates each once per command. Thread-safe."""

    def __init__(self, cache: Cache, file_states: FileStates):
        self._cache = cache
        self._file_states = file_states
        self._lock = threading.RLock()
        self._packages: dict[tuple[str, ...], InstalledPackages] = {}
        self._is_current_by_key: dict[str, bool] = {}
        # Python caches which path entries exist, possibly from an earlier call in this process.
        with _IMPORT_CACHE_LOCK:
            PathFinder.invalidate_caches()

    def get_packages(self, extra_paths: tuple[str, ...] = ()) -> InstalledPackages:
        """Return the distributions that a worker with `extra_paths` sees."""
        with self._lock:
            if extra_paths not in self._packages:
                self._packages[extra_paths] = get_installed_packages(extra_paths)
            return self._packages[extra_paths]

    def record_accesses(
        self, all_accesses: Iterable[Accesses], *, has_fingerprint: bool = False
    ) -> Dependencies:
        """Store the state of what a run read. A fingerprint covers its untracked inputs."""
        if not self._cache.enabled:
            return UNCACHEABLE
        dependencies = NO_DEPENDENCIES
        with self._lock:
            for accesses in all_accesses:
                if accesses.untracked and not has_fingerprint:
                    return UNCACHEABLE
                dependencies |= self._store_snapshot(accesses)
        return dependencies

    def is_current(self, dependencies: Dependencies) -> bool:
        """Return whether a run would read the same inputs now."""
        with self._lock:
            return dependencies.is_cacheable and all(map(self._is_key_current, dependencies.keys))

    @cached_property
    def _variable_hashes(self) -> dict[bytes, str]:
        return hash_variables(get_worker_environment())

    def _store_snapshot(self, accesses: Accesses) -> Dependencies:
        if not accesses.is_shared:
            keyed_snapshot = self._take_snapshot(accesses)
        elif accesses in _SERVER_SNAPSHOTS:
            keyed_snapshot = _SERVER_SNAPSHOTS[accesses]
        else:
            keyed_snapshot = _SERVER_SNAPSHOTS[accesses] = self._take_snapshot(accesses)
        if keyed_snapshot is None:
            return UNCACHEABLE
        key, snapshot = keyed_snapshot
        if not self._is_current_by_key.get(key):
            self._cache.put_entry(key, snapshot)
            self._is_current_by_key[key] = True
        return Dependencies(frozenset([key]))

    def _take_snapshot(self, accesses: Accesses) -> _KeyedSnapshot | None:
        """Return None if one of the files may have changed after it was read."""
        paths = list_input_files(accesses, self.get_packages(accesses.path_prefix))
        snapshot = take_snapshot(accesses, paths, self._file_states.describe_file)
        if any(was_modified_since(path, accesses.start_time_ns) for path in paths):
            return None
        return get_snapshot_key(snapshot), snapshot

    def _is_key_current(self, key: str) -> bool:
        if key not in self._is_current_by_key:
            snapshot = self._cache.get_entry(key, InputSnapshot)
            self._is_current_by_key[key] = snapshot is not None and is_snapshot_current(
                snapshot, self._variable_hashes, self._file_states.describe_file
            )
        return self._is_current_by_key[key]
