"""The fork server proper: it loads and warms up a task, and every worker is a fork of it."""

import contextlib
import gc
import os
import select
import signal
import sys
from dataclasses import dataclass

from pdfprobe.core.isolation.messages import (
    Event,
    KillRun,
    Pause,
    RunExited,
    ServerConfig,
    ServerReady,
    StartRun,
    StartupMode,
    TaskLoaded,
    decode_message,
    encode_message,
)
from pdfprobe.core.isolation.worker import process_tree
from pdfprobe.core.isolation.worker.residency import RESIDENCY, measure_program_peak_memory
from pdfprobe.core.isolation.worker.task_runner import TaskRunner

# ru_maxrss is in bytes on macOS and in KiB elsewhere.
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
_READ_BYTES = 1 << 16
_RESIDENT_IDLE_TIMEOUT_SECONDS = 60


@dataclass
class _Worker:
    run_id: int | None
    """None while a resident worker is idle."""
    command_fd: int
    """The pipe on which a resident worker receives its later runs."""
    resident_key: int | None
    is_reused: bool = False


class ForkingServer:
    """A server that forks itself for each run. It is single-threaded, as `fork` requires."""

    def __init__(self, config: ServerConfig, *, command_fd: int, event_fd: int):
        # A collection writes to every object, which would copy the pages that the forks share.
        gc.disable()
        self._command_fd = command_fd
        self._event_fd = event_fd
        self._runner = TaskRunner(config)
        self._worker_by_pid: dict[int, _Worker] = {}
        self._prepare_task(config.startup_mode)
        self._send_event(ServerReady(accesses=self._runner.recorder.collect_accesses()))
        gc.freeze()
        # The processes that the task started during its import serve all runs.
        self._helper_pids = process_tree.list_child_pids()
        self._sigchld_fd = process_tree.open_signal_pipe(signal.SIGCHLD)
        # Resident workers report the end of each run on this pipe, in atomic writes.
        self._idle_read_fd, self._idle_write_fd = os.pipe()

    def serve_commands(self) -> None:
        """Execute commands until the pipe closes or a pause expires, then kill the workers."""
        partial_line = b""
        idle_timeout = None
        while True:
            watched_fds = [self._command_fd, self._sigchld_fd, self._idle_read_fd]
            readable_fds, _, _ = select.select(watched_fds, [], [], idle_timeout)
            if not readable_fds:
                break
            if self._idle_read_fd in readable_fds:
                self._receive_idle_events()
            if self._sigchld_fd in readable_fds:
                os.read(self._sigchld_fd, _READ_BYTES)
                self._reap_workers()
            if self._command_fd in readable_fds:
                data = os.read(self._command_fd, _READ_BYTES)
                if not data:
                    break
                *lines, partial_line = (partial_line + data).split(b"\n")
                idle_timeout = None
                for line in lines:
                    match decode_message(line):
                        case StartRun() as command:
                            self._start_run(command)
                        case KillRun(run_id=run_id):
                            self._kill_worker(run_id)
                        case Pause() as command:
                            idle_timeout = command.timeout_seconds
                            self._stop_idle_workers()
                            self._send_event(command)
        for pid in self._worker_by_pid:
            process_tree.kill_process_group(pid)

    def _prepare_task(self, startup_mode: StartupMode) -> None:
        if startup_mode is StartupMode.BARE:
            return
        self._runner.load_task()
        self._send_event(TaskLoaded())
        if startup_mode is StartupMode.WARM:
            helper_pids = process_tree.list_child_pids()
            self._runner.warm_up_task()
            process_tree.kill_descendants(excluded_pids=helper_pids)
        self._runner.configure_logging()

    def _start_run(self, command: StartRun) -> None:
        idle_workers = [
            worker
            for worker in self._worker_by_pid.values()
            if worker.run_id is None and worker.resident_key == command.resident_key
        ]
        if not idle_workers:
            self._fork_worker(command)
            return
        worker = idle_workers[0]
        worker.run_id, worker.is_reused = command.run_id, True
        # If the worker has just died, `_reap_workers` reports the run.
        with contextlib.suppress(BrokenPipeError):
            os.write(worker.command_fd, encode_message(command))

    def _fork_worker(self, command: StartRun) -> None:
        read_fd, write_fd = os.pipe()
        pid = os.fork()
        if pid:
            os.close(read_fd)
            self._worker_by_pid[pid] = _Worker(command.run_id, write_fd, command.resident_key)
            return
        try:
            os.setpgid(0, 0)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            wakeup_fd = signal.set_wakeup_fd(-1)
            server_fds = [self._command_fd, self._event_fd, self._sigchld_fd, wakeup_fd]
            server_fds += self._idle_read_fd, write_fd
            server_fds += (worker.command_fd for worker in self._worker_by_pid.values())
            for server_fd in server_fds:
                # `wakeup_fd` is -1 if the task imported asyncio, whose at-fork hook resets it.
                if server_fd >= 0:
                    os.close(server_fd)
            self._serve_runs(command, read_fd)
            os._exit(0)
        finally:
            os._exit(1)

    def _serve_runs(self, first_command: StartRun, command_fd: int) -> None:
        """In a worker, run `first_command`, and then later ones if the task retains the worker."""
        RESIDENCY.is_allowed = first_command.resident_key is not None
        self._runner.prepare_worker(first_command)
        self._runner.run_command(first_command)
        if not RESIDENCY.is_requested:
            return
        with open(command_fd, "rb") as commands:
            while True:
                os.write(
                    self._idle_write_fd, b"%d %d\n" % (os.getpid(), measure_program_peak_memory())
                )
                if not select.select([commands], [], [], _RESIDENT_IDLE_TIMEOUT_SECONDS)[0]:
                    return
                command = decode_message(commands.readline())
                assert isinstance(command, StartRun)
                self._runner.run_command(command)

    def _receive_idle_events(self) -> None:
        for line in os.read(self._idle_read_fd, _READ_BYTES).splitlines():
            pid, peak_memory = map(int, line.split())
            if worker := self._worker_by_pid.get(pid):
                self._finish_run(worker, exit_code=0, peak_memory=peak_memory)

    def _stop_idle_workers(self) -> None:
        for pid, worker in list(self._worker_by_pid.items()):
            if worker.run_id is None:
                process_tree.kill_process_group(pid)
                os.waitpid(pid, 0)
                self._remove_worker(pid)

    def _kill_worker(self, run_id: int) -> None:
        for pid, worker in self._worker_by_pid.items():
            if worker.run_id == run_id:
                process_tree.kill_process_group(pid)

    def _reap_workers(self) -> None:
        for pid, worker in list(self._worker_by_pid.items()):
            exited_pid, wait_status, usage = os.wait4(pid, os.WNOHANG)
            if not exited_pid:
                continue
            self._remove_worker(pid)
            self._finish_run(
                worker,
                exit_code=os.waitstatus_to_exitcode(wait_status),
                peak_memory=usage.ru_maxrss * _BYTES_PER_RSS_UNIT,
            )

    def _remove_worker(self, pid: int) -> None:
        """Kill what the reaped worker `pid` has left running."""
        os.close(self._worker_by_pid.pop(pid).command_fd)
        process_tree.kill_process_group(pid)
        process_tree.kill_descendants(excluded_pids=self._helper_pids.union(self._worker_by_pid))

    def _finish_run(self, worker: _Worker, *, exit_code: int, peak_memory: int) -> None:
        if worker.run_id is None:
            return
        run_id, worker.run_id = worker.run_id, None
        self._send_event(
            RunExited(
                run_id=run_id,
                exit_code=exit_code,
                peak_memory=peak_memory,
                is_reused=worker.is_reused,
            )
        )

    def _send_event(self, event: Event) -> None:
        os.write(self._event_fd, encode_message(event))
