"""Schedules many documents: each distinct one once, largest first, from the cache if possible."""

import queue
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pdfprobe.core.cache.dependencies import Dependencies
from pdfprobe.core.cache.keys import get_document_key
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import Source, load_document
from pdfprobe.core.model.evidence import list_evidence_names
from pdfprobe.core.model.report import Failure, Input, Record
from pdfprobe.core.pipeline.compare_document import build_rejection_result
from pdfprobe.core.pipeline.context import ExecutionContext, LoadedEngine
from pdfprobe.core.pipeline.executor import Executor, LocalExecutor
from pdfprobe.core.pipeline.expected import read_expected_pages
from pdfprobe.core.pipeline.job import DocumentResult, Job, JobResult, Usage
from pdfprobe.core.pipeline.judging import load_cached_evidence
from pdfprobe.core.pipeline.strategy import ComparisonStrategy
from pdfprobe.core.serialization import hash_json


class WorkItem(Struct, frozen=True):
    """A `Job` whose documents have not been read yet."""

    sources: tuple[Source, ...]
    payload: Any = None
    domains: tuple[str, ...] | None = None
    expected_files: Mapping[str, Path] | None = None
    """By domain, the path of the document's expected file."""


class CompletedItem(Struct, frozen=True):
    item: WorkItem
    inputs: tuple[Input, ...]
    job_key: str
    """Equal for items that must have the same result."""
    job_result: JobResult | None
    """None for a duplicate: another item with this `job_key` carries the result."""
    was_rechecked: bool = False


class _CacheEntry(Record, frozen=True):
    result: DocumentResult
    dependencies: Dependencies


class Scheduler:
    def __init__(
        self,
        context: ExecutionContext,
        strategy: ComparisonStrategy,
        executor: Executor | None = None,
    ):
        self._context = context
        self._strategy = strategy
        self._executor = executor or LocalExecutor(context)
        config = context.config
        engines_and_peers = context.load_engines(config.engines + config.peers)
        for engine in engines_and_peers:
            self._check_has_domain(engine)
        self.engines = engines_and_peers[: len(config.engines)]
        self._batch_hash = None
        if self._executor.uses_local_cache and all(
            engine.cache_hash for engine in engines_and_peers
        ):
            self._batch_hash = context.cache_keys.hash_batch(
                strategy,
                [(engine.name, engine.cache_hash) for engine in engines_and_peers],
                [context.get_metadata_key(adapter) for adapter in config.reference_engines],
            )

    def run_items(
        self, items: Iterable[WorkItem], should_recheck: Callable[[str], bool] = lambda _: False
    ) -> Generator[CompletedItem]:
        """Yield each item as it completes. `should_recheck` selects by key the jobs to rerun."""
        # Largest first, so that a long document does not finish the batch alone on one core.
        sorted_items = sorted(items, key=lambda item: -sum(source.size for source in item.sources))
        rank_by_key: dict[str, int] = {}
        completed: queue.SimpleQueue[Future[CompletedItem]] = queue.SimpleQueue()
        max_pending = 2 * self._executor.capacity
        with ThreadPoolExecutor(self._executor.capacity) as threads:
            try:
                for rank, item in enumerate(sorted_items):
                    future = threads.submit(self._run_item, item, rank, rank_by_key, should_recheck)
                    future.add_done_callback(completed.put)
                    if rank >= max_pending:
                        yield completed.get().result()
                for _ in range(min(max_pending, len(sorted_items))):
                    yield completed.get().result()
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                self._executor.abort_jobs()
                raise

    def build_rejection(self, failure: Failure) -> DocumentResult:
        """Return the result for a document that is rejected because of `failure`."""
        sides_by_domain = {
            domain: [engine.name for engine in self.engines if domain in engine.metadata.domains]
            for domain in self._context.config.domains
        }
        return build_rejection_result(failure, sides_by_domain)

    def _check_has_domain(self, engine: LoadedEngine) -> None:
        # A registered engine may implement only the domain of a plugin that is not installed.
        if not engine.metadata.domains and not engine.adapter.registered:
            names = ", ".join(self._context.config.catalog.exclude_internal())
            raise UsageError(f"the engine {engine.name!r} has no domain; expected one of {names}")

    def _run_item(
        self,
        item: WorkItem,
        rank: int,
        rank_by_key: dict[str, int],
        should_recheck: Callable[[str], bool],
    ) -> CompletedItem:
        max_input = self._context.config.limits.max_input
        documents = tuple(load_document(source, max_input) for source in item.sources)
        inputs = tuple(document.input for document in documents)
        identities = [(document.input.sha256, document.rejection) for document in documents]
        expected_pages = {
            domain: read_expected_pages(path, self._context.config.catalog[domain])
            for domain, path in (item.expected_files or {}).items()
        }
        job_key = hash_json([identities, item.payload, item.domains, *expected_pages.items()])
        # `setdefault` is atomic, so exactly one thread claims each key.
        if rank_by_key.setdefault(job_key, rank) != rank:
            return CompletedItem(item, inputs, job_key, job_result=None)
        is_recheck = should_recheck(job_key)
        if failure := self._strategy.find_rejection(documents):
            job_result = JobResult(self.build_rejection(failure))
        else:
            job = Job(documents, rank, item.payload, item.domains, expected_pages=expected_pages)
            job_result = self._get_job_result(job, job_key, is_recheck)
        return CompletedItem(item, inputs, job_key, job_result, is_recheck)

    def _get_job_result(self, job: Job, job_key: str, is_recheck: bool) -> JobResult:
        cache_key = get_document_key(self._batch_hash, job_key) if self._batch_hash else None
        cached_result = self._load_cached(cache_key) if cache_key else None
        if is_recheck:
            job = replace(job, recheck_signatures=_map_signatures(cached_result))
        elif cached_result:
            return cached_result
        job_result = self._executor.run_job(self._strategy, job)
        if cache_key and job_result.dependencies.is_cacheable:
            entry = _CacheEntry(job_result.result, job_result.dependencies)
            self._context.cache.put_entry(cache_key, entry)
        elif cache_key and cached_result:
            self._context.cache.delete_entry(cache_key)
        return job_result

    def _load_cached(self, cache_key: str) -> JobResult | None:
        cache = self._context.cache
        entry = cache.get_entry(cache_key, _CacheEntry)
        if not entry or not self._context.tracker.is_current(entry.dependencies):
            return None
        files = load_cached_evidence(cache, list_evidence_names(entry.result.evidence))
        if files is None:
            return None
        usage = Usage(cached_count=sum(len(result.observations) for result in entry.result.domains))
        return JobResult(entry.result, files, usage, entry.dependencies)


def _map_signatures(job_result: JobResult | None) -> dict[tuple[str, str], str]:
    if not job_result:
        return {}
    return {
        (domain_result.domain, observation.engine): observation.signature
        for domain_result in job_result.result.domains
        for observation in domain_result.observations
    }
