"""Collects the observations of one job, from the cache or by running the engines."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from pdfprobe.core.cache.dependencies import UNCACHEABLE, Dependencies, merge_dependencies
from pdfprobe.core.concurrency import KeyedMemoizer, map_concurrently
from pdfprobe.core.model.documents import Document
from pdfprobe.core.pipeline.confirmation import confirm_failed_runs
from pdfprobe.core.pipeline.engine_runner import EngineRunner
from pdfprobe.core.pipeline.observation import (
    InputFile,
    ObservationHandle,
    ObservationRequest,
    PendingObservation,
)
from pdfprobe.core.pipeline.observation_cache import ObservationCache
from pdfprobe.core.pipeline.repeats import (
    get_run_signature,
    has_equal_pages,
    mark_unstable,
)
from pdfprobe.core.pipeline.workspace import Workspace


class UnstableOutputError(Exception):
    """An observation proved unstable or was replaced after its use, so the comparison restarts."""


class ObservationCollector:
    def __init__(
        self, workspace: Workspace, recheck_signatures: Mapping[tuple[str, str], str] | None = None
    ):
        self.workspace = workspace
        self._runner = EngineRunner(workspace)
        self._cache = ObservationCache(workspace)
        self.usage = self._runner.usage
        self._context = workspace.context
        self._recheck_signatures = recheck_signatures
        self._paths: KeyedMemoizer[Path] = KeyedMemoizer()
        self._pending: KeyedMemoizer[PendingObservation] = KeyedMemoizer()
        self._handles: KeyedMemoizer[ObservationHandle] = KeyedMemoizer()
        self._repeat_signatures: KeyedMemoizer[list[str]] = KeyedMemoizer()
        self._confirmations: KeyedMemoizer[bool] = KeyedMemoizer()

    @property
    def used_password(self) -> bool:
        """Whether any observation so far needed the password."""
        return any(handle.used_password for handle in self._handles.list_values())

    @property
    def dependencies(self) -> Dependencies:
        """The dependencies of all observations so far."""
        return merge_dependencies(handle.dependencies for handle in self._handles.list_values())

    def get_input_file(self, document: Document) -> InputFile:
        sha256 = document.input.sha256
        assert sha256
        write_file = partial(self.workspace.write_input, document.data)
        return InputFile(sha256, lambda: self._paths.get_or_compute(sha256, write_file))

    def get_output_file(self, handle: ObservationHandle) -> InputFile:
        """Return the file that `handle`'s engine wrote, as the input of another engine."""
        return InputFile(f"output {handle.signature}", lambda: self.get_content_path(handle))

    def start_observation(
        self, request: ObservationRequest, repeat_count: int, *, keep_content: bool
    ) -> PendingObservation:
        """Queue the runs for `request`, unless an earlier call did or the cache has the result."""
        start = partial(self._start_observation, request, repeat_count, keep_content)
        wait = self._pending.get_or_compute(request, start)
        return lambda: self._handles.get_or_compute(request, wait)

    def has_spooled_answer(self, request: ObservationRequest) -> bool:
        """Return whether `request` was started and kept a stable answer. Waits for its runs."""
        wait = self._pending.get_value(request)
        if not wait:
            return False
        handle = self._handles.get_or_compute(request, wait)
        return handle.is_ok and handle.content_path is not None

    def get_content_path(self, handle: ObservationHandle) -> Path:
        """Return the spool file of `handle`. If none was kept, run the engine once more."""
        if handle.content_path:
            return handle.content_path
        return self._paths.get_or_compute(handle.request, lambda: self._fetch_content(handle))

    def confirm_observations(self, handles: Iterable[ObservationHandle]) -> None:
        """Run the unconfirmed `handles` in fresh processes. Raise if an answer is replaced."""
        unconfirmed_handles = [handle for handle in handles if handle.is_unconfirmed]
        if not all(map_concurrently(self._confirm_observation, unconfirmed_handles)):
            raise UnstableOutputError

    def add_repeats(
        self, request: ObservationRequest, repeat_count: int, page_indices: tuple[int, ...] | None
    ) -> None:
        """Bring the single run of `request` to `repeat_count` runs. Raise if they disagree.

        With `page_indices`, the repeats may leave out the other pages.
        """
        wait = self.start_observation(request, 1, keep_content=False)
        signatures = self._repeat_signatures.get_or_compute(
            request, lambda: self._run_remaining_repeats(wait(), repeat_count, page_indices)
        )
        handle = wait()
        if set(signatures) != {handle.signature} and not handle.observation.is_unstable:
            self.confirm_observations([handle])
            for signature in signatures:
                handle = self._invalidate_handle(handle, signature)
            self._handles.set_value(request, handle)
            raise UnstableOutputError

    def _confirm_observation(self, handle: ObservationHandle) -> bool:
        """Return whether a fresh process gives the answer of `handle`. If not, replace it."""
        request = handle.request
        assert request

        def rerun_and_compare() -> bool:
            collected_handle = self._handles.get_or_compute(request, lambda: handle)
            content_path = self.workspace.allocate_path()
            runs = self._runner.run_fresh(request, content_path, range(1))
            is_confirmed = get_run_signature(runs[0]) == collected_handle.signature
            if not is_confirmed:
                runs += self._runner.run_fresh(
                    request, None, range(1, self._context.config.repeats)
                )
            fresh_handle = self._runner.build_handle(request, runs, content_path, handle.cache_key)
            if is_confirmed:
                fresh_handle = replace(fresh_handle, observation=collected_handle.observation)
            elif handle.cache_key:
                self.workspace.delete_cache_entry(handle.cache_key)
            self._cache.store_handle(fresh_handle, handle.cache_key)
            self._handles.set_value(request, fresh_handle)
            return is_confirmed

        return self._confirmations.get_or_compute(request, rerun_and_compare)

    def _run_remaining_repeats(
        self, handle: ObservationHandle, repeat_count: int, page_indices: tuple[int, ...] | None
    ) -> list[str]:
        """Return the signatures of the repeats after the one that `handle` holds."""
        assert handle.request
        request = replace(handle.request, page_indices=page_indices)
        cache_key = self._cache.get_key(request, repeat_count)
        if not handle.dependencies.is_cacheable or self._recheck_signatures is not None:
            cache_key = None
        if cache_key and (cached_handle := self._cache.load_handle(request, cache_key)):
            return [cached_handle.signature] * (repeat_count - 1)
        password = self._context.config.options.password if handle.used_password else None
        futures = self._runner.submit_runs(
            request, repeat_count, None, password, first_index=1, is_fresh=True
        )
        runs = self._runner.wait_for_runs(futures)
        if page_indices is None:
            signatures = list(map(get_run_signature, runs))
        elif all(has_equal_pages(run, handle.observation, page_indices) for run in runs):
            signatures = [handle.signature] * len(runs)
        else:
            # A page can depend on the pages before it, so only complete runs prove instability.
            return self._run_remaining_repeats(handle, repeat_count, None)
        if set(signatures) == {handle.signature}:
            self._cache.store_handle(handle, cache_key)
        return signatures

    def _start_observation(
        self, request: ObservationRequest, repeat_count: int, keep_content: bool
    ) -> PendingObservation:
        cache_key = self._cache.get_key(request, repeat_count)
        cached_handle = self._cache.load_handle(request, cache_key) if cache_key else None
        if cached_handle and self._recheck_signatures is None:
            self.usage.cached_count += 1
            return lambda: self._retry_with_password(cached_handle, repeat_count)

        expected_signature = cached_handle.signature if cached_handle else None
        if not expected_signature and self._recheck_signatures and repeat_count > 1:
            expected_signature = self._recheck_signatures.get((request.domain, request.side_name))
        content_path = self.workspace.allocate_path() if keep_content else None
        futures = self._runner.submit_runs(
            request, repeat_count, content_path, is_fresh=bool(expected_signature)
        )
        run_fresh = partial(self._runner.run_fresh, request, content_path)

        def wait_for_observation() -> ObservationHandle:
            runs = confirm_failed_runs(self._runner.wait_for_runs(futures), run_fresh)
            handle = self._runner.build_handle(request, runs, content_path, cache_key)
            if expected_signature and expected_signature != handle.signature:
                handle = self._invalidate_handle(handle, expected_signature)
            self._cache.store_handle(handle, cache_key)
            return self._retry_with_password(handle, repeat_count)

        return wait_for_observation

    def _retry_with_password(
        self, handle: ObservationHandle, repeat_count: int
    ) -> ObservationHandle:
        """Rerun a failed observation with `options.password`."""
        # The empty password goes first: engines reject a wrong one even for an unencrypted file.
        password = self._context.config.options.password
        observation = handle.observation
        if not password or observation.status != "error" or observation.is_unstable:
            return handle
        assert handle.request
        content_path = self.workspace.allocate_path()
        futures = self._runner.submit_runs(handle.request, repeat_count, content_path, password)
        runs = self._runner.wait_for_runs(futures)
        retried_handle = self._runner.build_handle(
            handle.request, runs, content_path, cache_key=None
        )
        if retried_handle.signature == handle.signature:
            return replace(handle, dependencies=UNCACHEABLE)
        return replace(retried_handle, used_password=True)

    def _fetch_content(self, handle: ObservationHandle) -> Path:
        request = handle.request
        assert request
        content_path = self.workspace.allocate_path()
        [run] = self._runner.run_fresh(request, content_path, range(1))
        collected_handle = self._handles.get_or_compute(request, lambda: handle)
        signature = get_run_signature(run)
        if signature != collected_handle.signature:
            self.confirm_observations([collected_handle])
            self._handles.set_value(request, self._invalidate_handle(collected_handle, signature))
            raise UnstableOutputError
        return content_path

    def _invalidate_handle(
        self, handle: ObservationHandle, other_signature: str
    ) -> ObservationHandle:
        """Delete the cache entry of `handle`, and return it as an unstable observation."""
        if handle.cache_key:
            self.workspace.delete_cache_entry(handle.cache_key)
        observation = mark_unstable(handle.observation, other_signature)
        return replace(handle, observation=observation, dependencies=UNCACHEABLE)
