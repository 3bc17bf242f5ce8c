"""The functions that run on a Dask worker. They use the same pipeline as a local run."""

import contextlib
import dataclasses
import threading
from collections.abc import Iterator
from dataclasses import dataclass

import distributed

from pdfprobe.core.config.run_config import RunConfig
from pdfprobe.core.distributed.file_transfer import FileBundle, unpack_files
from pdfprobe.core.distributed.machine import describe_machine, list_machine_differences
from pdfprobe.core.errors import UsageError
from pdfprobe.core.pipeline.compare_document import compare_document
from pdfprobe.core.pipeline.context import ExecutionContext
from pdfprobe.core.pipeline.job import Job, JobResult
from pdfprobe.core.pipeline.strategy import ComparisonStrategy

_IDLE_TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class RemoteRunSpec:
    """Sent with every task of one command, so that a worker can join at any time."""

    session_id: str
    config: RunConfig
    machine: dict[str, str]
    """The `describe_machine` result of the machine that runs the command."""


def check_worker(spec: RemoteRunSpec, bundle: FileBundle) -> None:
    """Raise UsageError if this worker would not give the same answers."""
    with _use_context(spec, bundle):
        pass


def run_remote_job(
    spec: RemoteRunSpec, bundle: FileBundle, strategy: ComparisonStrategy, job: Job
) -> JobResult:
    with _use_context(spec, bundle) as context:
        return compare_document(context, strategy, job)


def close_session(session_id: str) -> None:
    with _sessions_lock:
        session = _sessions.pop(session_id, None)
    if session:
        session.close()


class _RemoteSession:
    """One command's `ExecutionContext` on this worker. It closes itself after an idle timeout."""

    def __init__(self, spec: RemoteRunSpec, bundle: FileBundle):
        worker = distributed.get_worker()
        self._session_id = spec.session_id
        self._active_task_count = 0
        self._idle_timer: threading.Timer | None = None
        config = dataclasses.replace(
            unpack_files(spec.config, bundle), jobs=worker.state.nthreads, keeps_servers=False
        )
        with contextlib.ExitStack() as stack:
            self.context = stack.enter_context(ExecutionContext(config))
            try:
                problems = list_machine_differences(describe_machine(self.context), spec.machine)
            except UsageError as error:
                problems = [str(error)]
            if problems:
                raise UsageError(f"the worker {worker.name} is refused: {'; '.join(problems)}")
            self._exit_stack = stack.pop_all()

    def begin_task(self) -> None:
        self._active_task_count += 1
        self._cancel_timer()

    def end_task(self) -> None:
        self._active_task_count -= 1
        if not self._active_task_count:
            self._idle_timer = threading.Timer(
                _IDLE_TIMEOUT_SECONDS, close_session, [self._session_id]
            )
            self._idle_timer.daemon = True
            self._idle_timer.start()

    def close(self) -> None:
        self._cancel_timer()
        self._exit_stack.close()

    def _cancel_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()


# Dask calls plain functions, so the state between two tasks has to live in the module.
_sessions_lock = threading.Lock()
_sessions: dict[str, _RemoteSession] = {}


@contextlib.contextmanager
def _use_context(spec: RemoteRunSpec, bundle: FileBundle) -> Iterator[ExecutionContext]:
    with _sessions_lock:
        if spec.session_id not in _sessions:
            _sessions[spec.session_id] = _RemoteSession(spec, bundle)
        session = _sessions[spec.session_id]
        session.begin_task()
    try:
        yield session.context
    finally:
        with _sessions_lock:
            session.end_task()
