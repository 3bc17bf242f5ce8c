"""Submits the runs of an observation, and builds its handle from their results."""

import dataclasses
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

from pdfprobe.core.cache.dependencies import UNCACHEABLE
from pdfprobe.core.isolation.engine_messages import EngineRequest
from pdfprobe.core.isolation.process_result import ProcessResult
from pdfprobe.core.model.report import Observation
from pdfprobe.core.pipeline.confirmation import are_all_reused
from pdfprobe.core.pipeline.job import Usage
from pdfprobe.core.pipeline.observation import (
    ObservationHandle,
    ObservationRequest,
)
from pdfprobe.core.pipeline.repeats import (
    get_response,
    get_run_signature,
    mask_run_secrets,
    measure_cost,
    merge_repeats,
)
from pdfprobe.core.pipeline.workspace import Workspace

# These depend on the state of the machine more than on the document, so they are never cached.
_TRANSIENT_ERRORS = {
    "BlockingIOError",
    "BrokenPipeError",
    "FileNotFoundError",
    "ImportError",
    "MemoryError",
    "ModuleNotFoundError",
    "OSError",
    "PermissionError",
}


class EngineRunner:
    """Runs the engines for one job, and counts the runs in `usage`."""

    def __init__(self, workspace: Workspace):
        self.usage = Usage()
        self._workspace = workspace
        self._context = workspace.context

    def submit_runs(
        self,
        request: ObservationRequest,
        repeat_count: int,
        content_path: Path | None,
        password: str | None = None,
        first_index: int = 0,
        is_fresh: bool = False,
    ) -> list[Future[ProcessResult]]:
        config = self._context.config
        adapter = request.engine.adapter
        input_path = str(request.input_file.get_path())
        self.usage.run_count += repeat_count - first_index
        futures = []
        for repeat_index in range(first_index, repeat_count):
            run_request = EngineRequest(
                domain=request.domain,
                input_path=input_path,
                options=dataclasses.replace(
                    config.options, password=password, page_indices=request.page_indices
                ),
                max_output=config.limits.max_output,
                spool_path=str(content_path) if content_path and repeat_index == 0 else None,
            )
            futures.append(
                self._context.submit_engine_run(
                    adapter, run_request, repeat_index, self._workspace.rank, is_fresh=is_fresh
                )
            )
        # The built-in adapters are tested to write no timestamp, so they need no delayed repeat.
        if config.catalog[request.domain].may_embed_time and not adapter.is_builtin:
            return self._context.pool.add_clock_check(futures, get_run_signature)
        return futures

    def wait_for_runs(self, futures: Sequence[Future[ProcessResult]]) -> list[ProcessResult]:
        runs = [future.result() for future in futures]
        responses = filter(None, map(get_response, runs))
        seconds = sum(response.seconds for response in responses)
        self.usage.engine_seconds += seconds
        return runs

    def run_fresh(
        self, request: ObservationRequest, content_path: Path | None, indices: range
    ) -> list[ProcessResult]:
        futures = self.submit_runs(
            request, indices.stop, content_path, first_index=indices.start, is_fresh=True
        )
        return self.wait_for_runs(futures)

    def build_handle(
        self,
        request: ObservationRequest,
        runs: Sequence[ProcessResult],
        content_path: Path | None,
        cache_key: str | None,
    ) -> ObservationHandle:
        engine = request.engine
        runs = [mask_run_secrets(run, engine.adapter.secrets) for run in runs]
        observation = merge_repeats(request.side_name, runs)
        dependencies = UNCACHEABLE
        if cache_key and _is_reproducible(observation):
            dependencies = engine.dependencies | self._context.tracker.record_accesses(
                [accesses for run in runs for accesses in run.accesses],
                has_fingerprint=engine.metadata.fingerprint is not None,
            )
        return ObservationHandle(
            observation=observation,
            library=engine.metadata.library,
            request=request,
            content_path=content_path,
            cost=measure_cost(runs),
            traceback=next((run.traceback for run in runs if run.failure), ""),
            cache_key=cache_key,
            dependencies=dependencies,
            is_unconfirmed=are_all_reused(runs),
        )


def _is_reproducible(observation: Observation) -> bool:
    if observation.is_unstable or observation.status in ("timeout", "crash"):
        return False
    return observation.error is None or observation.error.type not in _TRANSIENT_ERRORS
