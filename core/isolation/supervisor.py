"""Keeps one fork server available for a task and a hash seed."""

import copy
import threading
from collections.abc import Hashable
from pathlib import Path
from typing import Protocol

from pdfprobe.core.errors import ProbeError
from pdfprobe.core.isolation.fork_server import LOAD_TIMEOUT_SECONDS, ForkServer, StartupStage
from pdfprobe.core.isolation.messages import ServerConfig, StartupMode
from pdfprobe.core.isolation.worker_environment import get_module_search_path

MAX_WARM_UP_SECONDS = 10
STOPPED_MESSAGE = "the run was stopped"


class ServerStore(Protocol):
    """Holds fork servers while no pool uses them."""

    def get_directory(self) -> Path:
        """Return the temporary directory of all servers that the store may hold."""

    def take_server(self, key: Hashable) -> ForkServer | None:
        """Remove and return a server with `key`, if one is idle and its inputs are unchanged."""

    def put_server(self, key: Hashable, server: ForkServer) -> None:
        """Take over `server`, which has no run in progress."""


class ForkServerSupervisor:
    """The owner of a fork server, which it starts on first use and again if it dies."""

    def __init__(
        self,
        config: ServerConfig,
        *,
        hash_seed: int,
        timeout: float,
        store: ServerStore | None = None,
    ):
        self._store = store if config.use_fork else None
        self._store_key = repr(config), hash_seed, tuple(get_module_search_path())
        self._config = config
        self._hash_seed = hash_seed
        self._warm_up_timeout = min(timeout, MAX_WARM_UP_SECONDS)
        self._lock = threading.Lock()
        self._server: ForkServer | None = None
        self._replaced_servers: list[ForkServer] = []
        self._is_shut_down = False

    def get_server(self) -> ForkServer:
        """Return a ready server, and start one if necessary."""
        with self._lock:
            if self._server and self._server.is_alive:
                return self._server
            if self._store and not (self._server or self._replaced_servers or self._is_shut_down):
                self._server = self._store.take_server(self._store_key)
                if self._server:
                    return self._server
            while not self._is_shut_down:
                if self._server:
                    self._server.stop_process()
                self._server = ForkServer(self._config, self._hash_seed)
                stage = self._server.wait_until_ready(self._warm_up_timeout)
                if stage is StartupStage.READY:
                    return self._server
                self._config = copy.replace(self._config, startup_mode=self._get_fallback(stage))
            raise ProbeError(STOPPED_MESSAGE)

    def replace_server(self) -> None:
        """Make later runs use a new server. The current one completes the runs that it has."""
        with self._lock:
            if self._server:
                self._replaced_servers.append(self._server)
                self._server = None

    def release_server(self) -> None:
        """Hand the idle server to the store, unless it has died or failed to warm up."""
        with self._lock:
            server = self._server
            is_warm = self._config.startup_mode is StartupMode.WARM
            if self._store and server and server.is_alive and is_warm:
                self._server = None
                self._store.put_server(self._store_key, server)

    def request_shutdown(self) -> None:
        """Ask the servers to exit, and start no more."""
        # Without the lock: `get_server` holds it while a server hangs in its startup.
        self._is_shut_down = True
        for server in self._list_servers():
            server.request_shutdown()

    def wait_for_exit(self) -> None:
        """Wait until the servers have exited."""
        with self._lock:
            for server in self._list_servers():
                server.stop_process()

    def _list_servers(self) -> list[ForkServer]:
        return [server for server in (self._server, *self._replaced_servers) if server]

    def _get_fallback(self, stage: StartupStage) -> StartupMode:
        """Return the mode to try after a server has failed in `stage`."""
        if self._config.startup_mode is StartupMode.BARE:
            raise ProbeError(
                f"the worker for {self._config.task_module} exited during startup, "
                f"or was not ready after {LOAD_TIMEOUT_SECONDS} s"
            )
        if stage is StartupStage.LOADED and self._config.startup_mode is StartupMode.WARM:
            return StartupMode.COLD
        # Each worker then repeats the failed import, and reports the error as its result.
        return StartupMode.BARE
