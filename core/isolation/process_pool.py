"""Runs each task in a new process, `jobs` at a time, under the time and memory limits."""

import contextlib
import itertools
import json
import math
import os
import queue
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pdfprobe.core.config.run_config import Limits
from pdfprobe.core.errors import ProbeError
from pdfprobe.core.isolation.clock_check import ClockCheck
from pdfprobe.core.isolation.fork_server import (
    ExitQueue,
    ForkServer,
)
from pdfprobe.core.isolation.messages import (
    RunExited,
    ServerConfig,
)
from pdfprobe.core.isolation.process_result import ProcessResult, StartedRun, build_process_result
from pdfprobe.core.isolation.run_files import RunFiles
from pdfprobe.core.isolation.supervisor import STOPPED_MESSAGE, ForkServerSupervisor, ServerStore
from pdfprobe.core.isolation.temporary_directory import (
    LockedTemporaryDirectory,
    remove_abandoned_directories,
)
from pdfprobe.core.model.report import Failure

CLOCK_OFFSET_SECONDS = 24 * 3600 + 3600 + 60 + 1
"""Changes the day, the hour, the minute and the second of a timestamp."""

_POLL_INTERVAL_SECONDS = 0.1


class _SubmittedRun(Future[ProcessResult]):
    """The future of a run, with the arguments that it was submitted with."""

    def __init__(
        self,
        supervisor: ForkServerSupervisor,
        request: dict[str, Any],
        rank: int,
        resident_key: int | None,
    ):
        super().__init__()
        self.supervisor = supervisor
        self.request = request
        self.rank = rank
        self.resident_key = resident_key


@dataclass(order=True, kw_only=True)
class _QueueEntry:
    rank: float
    sequence_number: int
    run: _SubmittedRun | None = field(compare=False)
    """None stops the thread that takes this entry."""


class ProcessPool:
    """A queue of runs, which start in order of rank and then of submission."""

    def __init__(self, limits: Limits, jobs: int, store: ServerStore | None = None):
        self._store = store
        self._unfinished_run_count = 0
        self._has_sent_password = False
        self._limits = limits
        self._max_thread_count = jobs
        self._counter = itertools.count()
        self._queue: queue.PriorityQueue[_QueueEntry] = queue.PriorityQueue()
        self._supervisors: dict[tuple[str, str, int], ForkServerSupervisor] = {}
        self._used_supervisors: set[ForkServerSupervisor] = set()
        self._deferred_entries: dict[ForkServerSupervisor, list[_QueueEntry]] = {}
        self._clock_checks: dict[ForkServerSupervisor, ClockCheck] = {}
        self._lock = threading.RLock()
        self._threads: list[threading.Thread] = []
        self._temporary_directory: LockedTemporaryDirectory | None = None
        self._is_closed = False
        remove_abandoned_directories()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def allocate_path(self) -> Path:
        """Return an unused path in the pool's private temporary directory."""
        return self._get_temporary_directory() / str(next(self._counter))

    def get_supervisor(
        self, task_module: str, arguments: dict[str, Any], seed: int
    ) -> ForkServerSupervisor:
        """Return the supervisor whose workers run `Task(**arguments)` of `task_module`.

        `seed` is the workers' hash seed. With a seed above 1, their Python clock is also ahead by
        `CLOCK_OFFSET_SECONDS`, so that repeats under different seeds expose a timestamp.
        """
        key = task_module, json.dumps(arguments), seed
        with self._lock:
            if key not in self._supervisors:
                config = ServerConfig(
                    task_module=task_module,
                    task_arguments=arguments,
                    max_memory=self._limits.max_memory,
                    temporary_directory=str(
                        self._store.get_directory()
                        if self._store
                        else self._get_temporary_directory()
                    ),
                    use_fork=hasattr(os, "fork") and not os.environ.get("PDFPROBE_NO_FORK"),
                    clock_offset_seconds=CLOCK_OFFSET_SECONDS if seed > 1 else 0,
                )
                supervisor = ForkServerSupervisor(
                    config, hash_seed=seed, timeout=self._limits.timeout, store=self._store
                )
                self._supervisors[key] = supervisor
                self._clock_checks[supervisor] = ClockCheck(supervisor)
            return self._supervisors[key]

    def submit(
        self,
        supervisor: ForkServerSupervisor,
        request: dict[str, Any],
        rank: int,
        *,
        resident_key: int | None = None,
    ) -> Future[ProcessResult]:
        """Queue a call of `run_task(request)`. A lower `rank` starts earlier.

        Runs with the same `resident_key` may share a resident worker. None requires a fresh one.
        """
        run = _SubmittedRun(supervisor, request, rank, resident_key)
        with self._lock:
            self._check_open()
            self._unfinished_run_count += 1
            if len(self._threads) < self._max_thread_count:
                thread = threading.Thread(target=self._process_queue, daemon=True)
                self._threads.append(thread)
                thread.start()
            self._queue.put(_QueueEntry(rank=rank, sequence_number=next(self._counter), run=run))
        return run

    def add_clock_check(
        self,
        repeats: Sequence[Future[ProcessResult]],
        get_signature: Callable[[ProcessResult], str],
    ) -> list[Future[ProcessResult]]:
        """Return `repeats`, with the second confirmed in a later second: see `clock_check`.

        `repeats` are futures from `submit`. The first two must have different supervisors.
        """
        if len(repeats) < 2:
            return list(repeats)
        first, second, *remaining = repeats
        assert isinstance(second, _SubmittedRun)
        confirmed_second = self._clock_checks[second.supervisor].confirm_repeat(
            second,
            other_repeats=[first, *remaining],
            rerun=lambda: self.submit(second.supervisor, second.request, second.rank),
            get_signature=lambda result: None if result.failure else get_signature(result),
        )
        return [first, confirmed_second, *remaining]

    def close(self, *, release_servers: bool = False) -> None:
        """Kill every process and delete the temporary directory. Queued runs raise ProbeError.

        With `release_servers`, the servers go to the store if that is safe.
        """
        with self._lock:
            if self._is_closed:
                return
            self._is_closed = True
        # A password stays in the memory of each server that passed it on.
        if release_servers and not self._unfinished_run_count and not self._has_sent_password:
            for supervisor in self._supervisors.values():
                supervisor.release_server()
        for supervisor in self._supervisors.values():
            supervisor.request_shutdown()
        for _ in self._threads:
            self._queue.put(_QueueEntry(rank=math.inf, sequence_number=0, run=None))
        for supervisor in self._supervisors.values():
            supervisor.wait_for_exit()
        for thread in self._threads:
            thread.join()
        if self._temporary_directory:
            self._temporary_directory.remove()

    def _check_open(self) -> None:
        if self._is_closed:
            raise ProbeError(STOPPED_MESSAGE)

    def _get_temporary_directory(self) -> Path:
        with self._lock:
            self._check_open()
            if not self._temporary_directory:
                self._temporary_directory = LockedTemporaryDirectory(
                    self._store.get_directory() if self._store else None
                )
            return self._temporary_directory.path

    def _process_queue(self) -> None:
        while run := (entry := self._queue.get()).run:
            if self._defer_during_startup(entry, run.supervisor):
                continue
            try:
                result = self._execute_with_retry(run)
            except BaseException as error:
                run.set_exception(error)
                continue
            with self._lock:
                self._unfinished_run_count -= 1
            run.set_result(result)

    def _defer_during_startup(self, entry: _QueueEntry, supervisor: ForkServerSupervisor) -> bool:
        """Set `entry` aside if another thread is starting its server, so that no core is idle."""
        with self._lock:
            if supervisor in self._deferred_entries:
                self._deferred_entries[supervisor].append(entry)
                return True
            if supervisor not in self._used_supervisors:
                self._used_supervisors.add(supervisor)
                self._deferred_entries[supervisor] = []
            return False

    def _get_server(self, supervisor: ForkServerSupervisor) -> ForkServer:
        """Return the server of `supervisor`, and queue the entries that have waited for it."""
        try:
            return supervisor.get_server()
        finally:
            with self._lock:
                for entry in self._deferred_entries.pop(supervisor, ()):
                    self._queue.put(entry)

    def _execute_with_retry(self, run: _SubmittedRun) -> ProcessResult:
        # If the server dies, another run may have killed it, so this run gets a second attempt.
        for _ in range(2):
            if result := self._execute_request(self._get_server(run.supervisor), run):
                return result
        return ProcessResult("crash", failure=Failure("Crash", "the run killed its parent"))

    def _execute_request(self, server: ForkServer, run: _SubmittedRun) -> ProcessResult | None:
        """Execute `run` in a worker. Return None if `server` dies first."""
        run_id = next(self._counter)
        directory = str(self._get_temporary_directory())
        files = RunFiles(directory, run_id)
        password = run.request.get("options", {}).get("password")
        if password:
            self._has_sent_password = True
        started_run = StartedRun(directory, time.time_ns(), password, self._limits.max_memory)
        # A resident program could apply a password to a later document.
        resident_key = None if password else run.resident_key
        exit_queue = server.start_run(run_id, json.dumps(run.request), directory, resident_key)
        try:
            exit_event = _wait_for_exit(exit_queue, files, self._limits)
        except TimeoutError as error:
            server.kill_run(run_id)
            exit_event = exit_queue.get()
            is_reused = exit_event is not None and exit_event.is_reused
            return ProcessResult(
                "timeout", failure=Failure("Timeout", str(error)), is_reused=is_reused
            )
        finally:
            encoded_outcome = files.pop_result()
            log = files.pop_log()
        if exit_event is None:
            return None
        return build_process_result(server, started_run, exit_event, encoded_outcome, log)


def _wait_for_exit(exit_queue: ExitQueue, files: RunFiles, limits: Limits) -> RunExited | None:
    """Return the next item of `exit_queue`. Raise TimeoutError if the run exceeds `limits`."""
    start_time = last_progress_time = time.monotonic()
    last_result_size = 0
    while True:
        with contextlib.suppress(queue.Empty):
            return exit_queue.get(timeout=_POLL_INTERVAL_SECONDS)
        now = time.monotonic()
        result_size = files.get_result_size()
        if result_size > last_result_size:
            last_result_size = result_size
            last_progress_time = now
        if now - last_progress_time > limits.timeout:
            raise TimeoutError(f"no page for {limits.timeout:g} s (--timeout)")
        if now - start_time > limits.run_seconds:
            raise TimeoutError(f"not done after {limits.run_seconds:g} s")
        files.truncate_log()
