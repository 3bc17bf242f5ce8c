"""An `Executor` that runs jobs on an existing Dask cluster."""

import contextlib
import logging
import time
import uuid
from collections.abc import Callable
from typing import Any, Self

import distributed
from distributed.comm.addressing import get_address_host

from pdfprobe.core.distributed.file_transfer import pack_files
from pdfprobe.core.distributed.machine import describe_machine
from pdfprobe.core.distributed.remote_session import (
    RemoteRunSpec,
    check_worker,
    close_session,
    run_remote_job,
)
from pdfprobe.core.errors import ProbeError, UsageError
from pdfprobe.core.pipeline.context import ExecutionContext
from pdfprobe.core.pipeline.job import Job, JobResult
from pdfprobe.core.pipeline.strategy import ComparisonStrategy
from pdfprobe.core.serialization import hash_json

CONNECT_TIMEOUT_SECONDS = 10
NO_WORKER_TIMEOUT_SECONDS = 120
_POLL_SECONDS = 1


class _Client(distributed.Client):
    def __del__(self) -> None:
        """Skip Dask's finalizer, which hangs at exit if the client never connected."""


class DaskExecutor:
    # Only a worker can tell whether the files that it read have changed, so it uses its own cache.
    uses_local_cache = False

    def __init__(self, address: str, context: ExecutionContext):
        self._address = address
        self._config = config = context.config
        self._is_aborted = False
        self._spec = RemoteRunSpec(uuid.uuid4().hex, config, describe_machine(context))

    def __enter__(self) -> Self:
        # Dask's errors also arrive as exceptions, which are reported once.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client: Any = _Client(  # type: ignore[no-untyped-call]
                self._address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise UsageError(f"cannot reach the scheduler {self._address}: {error}") from None
        try:
            self._prepare_workers()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        # A worker that misses this call closes its session after the idle timeout.
        with contextlib.suppress(Exception):
            self._client.run(close_session, self._spec.session_id, on_error="ignore")
        self._client.close()

    @property
    def capacity(self) -> int:
        # The next document is transferred while the previous one runs.
        return 2 * self.job_count

    def run_job(self, strategy: ComparisonStrategy, job: Job) -> JobResult:
        # Rendezvous hashing sends a document to the host that cached it in an earlier run.
        hashes = [document.input.sha256 for document in job.documents]
        hosts = sorted(self._hosts, key=lambda host: hash_json([host, hashes]))[:1]
        future = self._submit_task(
            run_remote_job,
            strategy,
            job,
            workers=hosts or None,
            allow_other_workers=True,
            priority=-job.rank,
        )
        job_result: JobResult = self._wait_for_result(future)
        return job_result

    def abort_jobs(self) -> None:
        self._is_aborted = True

    def _prepare_workers(self) -> None:
        """Send the adapter files, and check every worker before any job runs."""
        self._bundle = self._client.submit(dict, list(pack_files(self._config).items()), pure=False)
        # This waits until the cluster has a worker.
        self._wait_for_result(self._client.submit(len, self._bundle))
        thread_counts: dict[str, int] = self._client.nthreads()
        checks = {
            address: self._submit_task(check_worker, workers=[address]) for address in thread_counts
        }
        for address, check in checks.items():
            self._wait_for_result(check, worker_address=address)
        self.job_count = max(1, sum(thread_counts.values()))
        self._hosts = {get_address_host(address) for address in thread_counts}

    def _submit_task(
        self, function: Callable[..., object], *arguments: object, **options: Any
    ) -> Any:
        return self._client.submit(
            function, self._spec, self._bundle, *arguments, pure=False, **options
        )

    def _wait_for_result(self, future: Any, *, worker_address: str | None = None) -> Any:
        """Return the result of `future`, or None if the worker at `worker_address` has left."""
        last_worker_time = time.monotonic()
        while not self._is_aborted:
            try:
                with contextlib.suppress(TimeoutError):
                    return future.result(_POLL_SECONDS)
                workers = self._client.nthreads()
            except ProbeError:
                raise
            except Exception as error:
                address = worker_address or self._address
                cause = f"{type(error).__name__}: {error}"
                raise ProbeError(f"the cluster at {address} failed: {cause}") from None
            if worker_address and worker_address not in workers:
                return None
            if workers:
                last_worker_time = time.monotonic()
            elif time.monotonic() - last_worker_time > NO_WORKER_TIMEOUT_SECONDS:
                raise ProbeError(
                    f"{self._address} has had no worker for {NO_WORKER_TIMEOUT_SECONDS} s"
                )
        raise ProbeError("the run was stopped")
