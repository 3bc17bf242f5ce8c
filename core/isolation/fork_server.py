"""The main process's handle on a fork server: the process that starts one worker per run."""

import contextlib
import os
import queue
import subprocess
import sys
import threading
import time
from enum import Enum, auto

from pdfprobe.core.errors import ProbeError
from pdfprobe.core.isolation.accesses import Accesses
from pdfprobe.core.isolation.messages import (
    WORKER_MODULE,
    Command,
    KillRun,
    Pause,
    RunExited,
    ServerConfig,
    ServerReady,
    Shutdown,
    StartRun,
    TaskLoaded,
    decode_message,
    encode_message,
)
from pdfprobe.core.isolation.worker_environment import (
    get_module_search_path,
    get_worker_environment,
)

type ExitQueue = queue.SimpleQueue[RunExited | None]
"""Receives the exit of one run, or None if the fork server dies first."""

LOAD_TIMEOUT_SECONDS = 60
_PAUSE_TIMEOUT_SECONDS = 5

_DETACHED_PROCESSES: list[subprocess.Popen[bytes]] = []


class StartupStage(Enum):
    """How far a fork server has come."""

    STARTED = auto()
    LOADED = auto()
    READY = auto()


class ForkServer:
    """One fork server process. All methods are thread-safe."""

    def __init__(self, config: ServerConfig, hash_seed: int):
        self.environment = get_worker_environment()
        self.accesses = Accesses(start_time_ns=time.time_ns(), environment=self.environment)
        self.is_alive = True
        self._environment_changes: dict[str, str | None] = {}
        self._uses_fork = config.use_fork
        self._stdin_lock = threading.Lock()
        self._stages: queue.SimpleQueue[StartupStage | None] = queue.SimpleQueue()
        self._exit_queues: dict[int, ExitQueue] = {}
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", WORKER_MODULE],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=_build_environment(self.environment, config, hash_seed),
                # Ctrl-C or a kill of the main process group must not prevent its cleanup.
                start_new_session=True,
            )
        except OSError as error:
            raise ProbeError(f"cannot start a worker: {error.strerror}") from None
        self._send_message(config)
        self._start_event_reader()

    def wait_until_ready(self, warm_up_timeout: float) -> StartupStage:
        """Wait until the server is ready, dies or times out, and return the last stage reached."""
        stage = StartupStage.STARTED
        while stage is not StartupStage.READY:
            timeout = warm_up_timeout if stage is StartupStage.LOADED else LOAD_TIMEOUT_SECONDS
            try:
                next_stage = self._stages.get(timeout=timeout)
            except queue.Empty:
                break
            if next_stage is None:
                break
            stage = next_stage
        return stage

    def start_run(
        self, run_id: int, request_json: str, temporary_directory: str, resident_key: int | None
    ) -> ExitQueue:
        """Start a worker, and return the queue that receives its exit."""
        exit_queue: ExitQueue = queue.SimpleQueue()
        self._exit_queues[run_id] = exit_queue
        self._send_message(
            StartRun(
                run_id=run_id,
                request_json=request_json,
                temporary_directory=temporary_directory,
                environment_changes=self._environment_changes,
                resident_key=resident_key,
            )
        )
        if not self.is_alive:
            exit_queue.put(None)
        return exit_queue

    def kill_run(self, run_id: int) -> None:
        """Kill the worker of `run_id`. Its exit is reported as usual."""
        self._send_message(KillRun(run_id=run_id))

    def pause_serving(self, timeout_seconds: float) -> bool:
        """Have the idle server exit after a timeout, and end the thread that reads its events."""
        self._send_message(Pause(timeout_seconds=timeout_seconds))
        self._event_reader.join(_PAUSE_TIMEOUT_SECONDS)
        return self.is_alive and not self._event_reader.is_alive()

    def resume_serving(self, environment: dict[str, str]) -> None:
        """Prepare a paused server for runs that get `environment`."""
        initial_environment = self.accesses.environment
        changed_names = {name for name, _ in initial_environment.items() ^ environment.items()}
        self._environment_changes = {name: environment.get(name) for name in changed_names}
        self.environment = environment
        self._start_event_reader()

    def detach_pipes(self) -> None:
        """In a forked child, release the pipes, so that the server still ends with its owner."""
        assert self._process.stdin and self._process.stdout
        with open(os.devnull, "r+b") as null_device:
            for pipe in self._process.stdin, self._process.stdout:
                if not pipe.closed:
                    os.dup2(null_device.fileno(), pipe.fileno(), inheritable=False)
        # The server is no child of this process, and finalizers would warn about it and its pipes.
        _DETACHED_PROCESSES.append(self._process)

    def stop_process(self) -> None:
        """Shut the server down, and wait until it has exited."""
        self.request_shutdown()
        self.wait_for_exit()

    def request_shutdown(self) -> None:
        """Ask the server to kill its workers and exit."""
        if self._uses_fork:
            self._process.terminate()
        else:
            self._send_message(Shutdown())

    def wait_for_exit(self) -> None:
        """Wait until the server has exited, and close its pipes."""
        self._process.wait()
        self._event_reader.join()
        assert self._process.stdin and self._process.stdout
        self._process.stdout.close()
        with self._stdin_lock, contextlib.suppress(OSError):
            self._process.stdin.close()

    def _send_message(self, message: ServerConfig | Command) -> None:
        assert self._process.stdin
        line = encode_message(message)
        # `_read_events` detects a dead server, so a failed write needs no handling.
        with self._stdin_lock, contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(line)
            self._process.stdin.flush()

    def _start_event_reader(self) -> None:
        self._event_reader = threading.Thread(target=self._read_events, daemon=True)
        self._event_reader.start()

    def _read_events(self) -> None:
        assert self._process.stdout
        for line in self._process.stdout:
            if not line.endswith(b"\n"):
                break  # The server was killed during the write.
            match decode_message(line):
                case RunExited() as event:
                    self._exit_queues.pop(event.run_id).put(event)
                case Pause():
                    return
                case TaskLoaded():
                    self._stages.put(StartupStage.LOADED)
                case ServerReady(accesses=lists):
                    self.accesses = Accesses.from_lists(
                        lists, self.accesses.start_time_ns, self.environment, is_shared=True
                    )
                    self._stages.put(StartupStage.READY)
        self.is_alive = False
        self._stages.put(None)
        for exit_queue in list(self._exit_queues.values()):
            exit_queue.put(None)


def _build_environment(
    shared: dict[str, str], config: ServerConfig, hash_seed: int
) -> dict[str, str]:
    return shared | {
        "PYTHONHASHSEED": str(hash_seed),
        "PYTHONPATH": os.pathsep.join(get_module_search_path()),
        "TMPDIR": config.temporary_directory,
    }
