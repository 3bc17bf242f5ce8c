"""Loads a task, and runs one request inside a worker: under the limits, into the run's files."""

import contextlib
import gc
import importlib
import json
import os
import sys
import warnings
from collections.abc import Callable
from typing import Any, NoReturn, Protocol

from pdfprobe.core.isolation.messages import (
    AccessLists,
    Outcome,
    ServerConfig,
    SpoolFailed,
    StartRun,
    TaskRaised,
    TaskReturned,
    encode_message,
)
from pdfprobe.core.isolation.run_files import RunFiles
from pdfprobe.core.isolation.worker.access_recorder import AccessRecorder
from pdfprobe.core.isolation.worker.memory_limit import limit_memory
from pdfprobe.core.isolation.worker.process_tree import become_subreaper
from pdfprobe.core.isolation.worker.residency import RESIDENCY
from pdfprobe.core.isolation.worker.traceback_text import format_traceback
from pdfprobe.core.plugins.spool import SpoolError

_PAGES_PER_GARBAGE_COLLECTION = 8
# Most runs end before the first collection, and long runs still stay small.
_GC_THRESHOLDS = 100_000, 5, 5
_STDOUT_FD, _STDERR_FD = 1, 2


class Task(Protocol):
    """The interface of a task module's class `Task`, which is built from the task's arguments."""

    def warm_up(self) -> None:
        """Do, once in the fork server, the work that every run would repeat."""

    def run_task(self, request: dict[str, Any], progress: Callable[[], None]) -> object:
        """Return a JSON-serializable value. Each call of `progress` restarts the timeout."""


class TaskRunner:
    """The holder of the task, which the fork server loads if it can, and otherwise each worker."""

    def __init__(self, config: ServerConfig):
        self._config = config
        self._task: Task | None = None
        self._is_logging_configured = False
        self._worker_accesses: AccessLists = {}
        self._retained_log_path: str | None = None
        if config.clock_offset_seconds:
            from pdfprobe.core.isolation.worker.clock import shift_clock

            # Before the task's imports, which may bind the functions or read the clock.
            shift_clock(config.clock_offset_seconds)
        self.recorder = AccessRecorder(config.temporary_directory)
        self.recorder.install_hooks()

    def load_task(self) -> Task:
        """Return the task, and import and build it on the first call."""
        if self._task is None:
            module = importlib.import_module(self._config.task_module)
            self._task = module.Task(**self._config.task_arguments)
        return self._task

    def warm_up_task(self) -> None:
        """Warm up the task under the memory limit."""
        with limit_memory(self._config.max_memory):
            self.load_task().warm_up()

    def configure_logging(self) -> None:
        """Make warnings and log records print only their message, without a source location.

        A fork server does this once for all its workers, because a fork copies each memory page
        that it writes to.
        """
        if self._is_logging_configured:
            return
        self._is_logging_configured = True
        warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
        # A new filter also resets Python's record of the warnings that the warm-up has issued.
        warnings.filterwarnings("ignore", category=ResourceWarning)
        if logging := sys.modules.get("logging"):
            logging.basicConfig(format="%(message)s")
        sys.stdout.flush()
        sys.stderr.flush()

    def run_and_exit(self, command: StartRun) -> NoReturn:
        """Run the request of `command`, write its outcome, and exit the process."""
        self.prepare_worker(command)
        self.run_command(command)
        os._exit(0)

    def prepare_worker(self, first_command: StartRun) -> None:
        """Set up this process as a worker. Call it once, before `run_command`."""
        become_subreaper()
        self._adopt_environment(first_command)
        RESIDENCY.is_worker = True

    def run_command(self, command: StartRun) -> None:
        """Run the request of `command`, and write its outcome."""
        files = RunFiles(command.temporary_directory, command.run_id)
        result_fd = _open_for_appending(files.result_path)
        worker_pid = os.getpid()
        page_count = 0

        def report_progress() -> None:
            nonlocal page_count
            page_count += 1
            if page_count % _PAGES_PER_GARBAGE_COLLECTION == 0:
                gc.collect(1)
            os.write(result_fd, b"\n")

        outcome: Outcome
        try:
            task = self.load_task()
            self.configure_logging()
            self._redirect_output(files.log_path)
            gc.set_threshold(*_GC_THRESHOLDS)
            gc.enable()
            with limit_memory(self._config.max_memory):
                value = task.run_task(json.loads(command.request_json), report_progress)
        except SpoolError as error:
            outcome = SpoolFailed(reason=str(error))
        except BaseException as error:
            outcome = TaskRaised(
                error_type=type(error).__name__,
                traceback=format_traceback(error),
                error_message=str(error).encode("utf-8", "backslashreplace").decode(),
                accesses=self._collect_worker_accesses(),
            )
        else:
            outcome = TaskReturned(value=value, accesses=self._collect_worker_accesses())
        # If the adapter forked and its child also returned here, only one of them may answer.
        if os.getpid() != worker_pid:
            os._exit(0)
        for stream in sys.stdout, sys.stderr:
            with contextlib.suppress(Exception):
                stream.flush()
        os.write(result_fd, encode_message(outcome))
        os.close(result_fd)
        if RESIDENCY.is_requested and not self._retained_log_path:
            self._retained_log_path = f"{files.log_path}.resident"
            os.link(files.log_path, self._retained_log_path)

    def _redirect_output(self, log_path: str) -> None:
        if self._retained_log_path:
            # A resident program has inherited the first log file, so every run uses that inode.
            os.truncate(self._retained_log_path, 0)
            os.link(self._retained_log_path, log_path)
            return
        log_fd = _open_for_appending(log_path)
        os.dup2(log_fd, _STDOUT_FD)
        os.dup2(log_fd, _STDERR_FD)

    def _collect_worker_accesses(self) -> AccessLists:
        """Return what this worker has read in all its runs."""
        for name, values in self.recorder.collect_accesses().items():
            earlier_values = self._worker_accesses.get(name, [])
            self._worker_accesses[name] = list(dict.fromkeys(earlier_values + values))
        return self._worker_accesses

    def _adopt_environment(self, command: StartRun) -> None:
        """Switch to the variables and directories of the call, which the server may predate."""
        for name, value in command.environment_changes.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
        if working_directory := command.environment_changes.get("PWD"):
            os.chdir(working_directory)
            self.recorder.working_directory = working_directory
        if command.temporary_directory != self._config.temporary_directory:
            os.environ["TMPDIR"] = command.temporary_directory
            if tempfile := sys.modules.get("tempfile"):
                vars(tempfile)["tempdir"] = command.temporary_directory


def _open_for_appending(path: str) -> int:
    return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
