"""Stores observations in the cache, and loads those whose dependencies are current."""

from msgspec.structs import replace

from pdfprobe.core.cache.dependencies import Dependencies
from pdfprobe.core.model.report import Observation, Record
from pdfprobe.core.pipeline.job import Cost
from pdfprobe.core.pipeline.observation import (
    ObservationHandle,
    ObservationRequest,
)
from pdfprobe.core.pipeline.workspace import Workspace


class _CacheEntry(Record, frozen=True):
    observation: Observation
    cost: Cost
    dependencies: Dependencies
    traceback: str
    is_unconfirmed: bool = False


class ObservationCache:
    def __init__(self, workspace: Workspace):
        self._workspace = workspace
        self._context = workspace.context

    def get_key(self, request: ObservationRequest, repeat_count: int) -> str | None:
        if not request.engine.cache_hash:
            return None
        return self._context.cache_keys.get_observation_key(
            request.engine.cache_hash,
            request.input_file.id,
            request.domain,
            repeat_count,
            request.page_indices,
        )

    def load_handle(self, request: ObservationRequest, cache_key: str) -> ObservationHandle | None:
        entry = self._context.cache.get_entry(cache_key, _CacheEntry)
        if not entry or not self._context.tracker.is_current(entry.dependencies):
            return None
        return ObservationHandle(
            observation=replace(entry.observation, engine=request.side_name),
            library=request.engine.metadata.library,
            request=request,
            cost=entry.cost,
            traceback=entry.traceback,
            cache_key=cache_key,
            dependencies=entry.dependencies | request.engine.dependencies,
            is_unconfirmed=entry.is_unconfirmed,
        )

    def store_handle(self, handle: ObservationHandle, cache_key: str | None) -> None:
        if cache_key and handle.dependencies.is_cacheable:
            entry = _CacheEntry(
                handle.observation,
                handle.cost,
                handle.dependencies,
                handle.traceback,
                handle.is_unconfirmed,
            )
            self._workspace.put_cache_entry(cache_key, entry)
