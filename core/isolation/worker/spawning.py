"""The server for systems without `fork`: every worker is a new interpreter."""

import os
import shutil
import subprocess
import sys
import threading
from typing import BinaryIO

from pdfprobe.core.isolation.messages import (
    SINGLE_RUN_FLAG,
    WORKER_MODULE,
    KillRun,
    RunExited,
    ServerConfig,
    ServerReady,
    Shutdown,
    StartRun,
    decode_message,
    encode_message,
)
from pdfprobe.core.isolation.worker import process_tree


class SpawningServer:
    """A server that spawns an interpreter for each run, and never loads the task itself."""

    def __init__(self, config: ServerConfig, *, event_fd: int):
        self._config = config
        self._event_fd = event_fd
        self._pid_by_run_id: dict[int, int] = {}
        # Held while a worker starts, so that it is not killed as an orphan before it is recorded.
        self._lock = threading.Lock()

    def serve_commands(self, commands: BinaryIO) -> None:
        """Execute `commands` until `Shutdown` or the end of the pipe, and then kill the workers."""
        process_tree.become_subreaper()
        os.write(self._event_fd, encode_message(ServerReady(accesses={})))
        has_main_process_died = True
        for line in commands:
            if not line.endswith(b"\n"):
                break
            match decode_message(line):
                case StartRun() as command:
                    self._spawn_worker(command)
                case KillRun(run_id=run_id):
                    self._kill_worker(run_id)
                case Shutdown():
                    has_main_process_died = False
                    break
        with self._lock:
            for pid in self._pid_by_run_id.values():
                process_tree.kill_process_group(pid)
            process_tree.kill_descendants()
        if has_main_process_died:
            shutil.rmtree(self._config.temporary_directory, ignore_errors=True)

    def _spawn_worker(self, command: StartRun) -> None:
        with self._lock:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", WORKER_MODULE, SINGLE_RUN_FLAG],
                stdin=subprocess.PIPE,
                start_new_session=True,
            )
            self._pid_by_run_id[command.run_id] = process.pid
        threading.Thread(target=self._wait_for_worker, args=(process, command), daemon=True).start()

    def _wait_for_worker(self, process: subprocess.Popen[bytes], command: StartRun) -> None:
        process.communicate(encode_message(self._config) + encode_message(command))
        with self._lock:
            process_tree.kill_process_group(self._pid_by_run_id.pop(command.run_id))
            process_tree.kill_descendants(excluded_pids=self._pid_by_run_id.values())
        event = RunExited(run_id=command.run_id, exit_code=process.returncode, peak_memory=0)
        os.write(self._event_fd, encode_message(event))

    def _kill_worker(self, run_id: int) -> None:
        with self._lock:
            if pid := self._pid_by_run_id.get(run_id):
                process_tree.kill_process_group(pid)
