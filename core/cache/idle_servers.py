"""Keeps fork servers between the calls of one process, while their inputs are unchanged."""

import atexit
import os
import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from pdfprobe.core.cache.environment import get_installed_packages
from pdfprobe.core.cache.file_states import describe_file_status, was_modified_since
from pdfprobe.core.cache.fonts import FontStamps
from pdfprobe.core.cache.snapshots import (
    InputSnapshot,
    hash_variables,
    is_snapshot_current,
    list_input_files,
    take_snapshot,
)
from pdfprobe.core.isolation.fork_server import ForkServer
from pdfprobe.core.isolation.temporary_directory import LockedTemporaryDirectory
from pdfprobe.core.isolation.worker_environment import get_worker_environment

IDLE_TIMEOUT_SECONDS = 60.0
MAX_IDLE_SERVERS = 24
# A server is not reused near its timeout, so that it cannot exit during a run.
_REUSABLE_FRACTION_OF_TIMEOUT = 0.9


@dataclass(frozen=True)
class _IdleServer:
    key: Hashable
    server: ForkServer
    expiry_time: float


class IdleServers:
    """A thread-safe `ServerStore`. It runs no thread, so the process can still fork safely."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: list[_IdleServer] = []
        """The least recently used server is first."""
        self._snapshots: WeakKeyDictionary[ForkServer, InputSnapshot] = WeakKeyDictionary()
        self._directory: LockedTemporaryDirectory | None = None
        self._font_stamps: FontStamps = ()
        self._font_change_time_ns = 0

    def set_font_stamps(self, font_stamps: FontStamps) -> None:
        """Note the installed fonts. Native code reads them unrecorded, when a server warms up."""
        if font_stamps != self._font_stamps:
            self._font_stamps, self._font_change_time_ns = font_stamps, time.time_ns()

    def get_directory(self) -> Path:
        with self._lock:
            if self._directory and not self._directory.path.is_dir():
                self._directory.remove()
                self._directory = None
            self._directory = self._directory or LockedTemporaryDirectory()
            return self._directory.path

    def take_server(self, key: Hashable) -> ForkServer | None:
        with self._lock:
            entry = next((entry for entry in reversed(self._entries) if entry.key == key), None)
            if entry is None:
                return None
            self._entries.remove(entry)
        server = entry.server
        environment = get_worker_environment()
        has_current_fonts = server.accesses.start_time_ns >= self._font_change_time_ns
        if (
            has_current_fonts
            and time.monotonic() < entry.expiry_time
            and is_snapshot_current(
                self._snapshots[server], hash_variables(environment), describe_file_status
            )
        ):
            server.resume_serving(environment)
            return server
        server.stop_process()
        return None

    def put_server(self, key: Hashable, server: ForkServer) -> None:
        if not self._take_snapshot(server) or not server.pause_serving(IDLE_TIMEOUT_SECONDS):
            server.stop_process()
            return
        now = time.monotonic()
        expiry_time = now + IDLE_TIMEOUT_SECONDS * _REUSABLE_FRACTION_OF_TIMEOUT
        with self._lock:
            entries = [*self._entries, _IdleServer(key, server, expiry_time)]
            self._entries = [
                entry for entry in entries[-MAX_IDLE_SERVERS:] if entry.expiry_time > now
            ]
            evicted_entries = [entry for entry in entries if entry not in self._entries]
        for entry in evicted_entries:
            entry.server.stop_process()

    def close(self) -> None:
        """Stop every idle server, and remove the temporary directory."""
        with self._lock:
            entries, self._entries = self._entries, []
            directory, self._directory = self._directory, None
        for entry in entries:
            entry.server.request_shutdown()
        for entry in entries:
            entry.server.wait_for_exit()
        if directory:
            directory.remove()

    def detach_from_parent(self) -> None:
        """In a forked child, release the parent's servers and directory without stopping them."""
        for server in list(self._snapshots):
            server.detach_pipes()
        if self._directory:
            self._directory.close_lock()
        self._lock = threading.Lock()
        self._entries, self._directory = [], None
        self._snapshots = WeakKeyDictionary()

    def _take_snapshot(self, server: ForkServer) -> bool:
        """Record the state of the server's inputs. Return False if it cannot be known."""
        if server in self._snapshots:
            return True
        accesses = server.accesses
        if accesses.untracked:
            return False
        paths = list_input_files(accesses, get_installed_packages(accesses.path_prefix))
        snapshot = take_snapshot(accesses, paths, describe_file_status)
        if any(was_modified_since(path, accesses.start_time_ns) for path in paths):
            return False
        with self._lock:
            self._snapshots[server] = snapshot
        return True


# Calls share servers without passing anything to each other, so this has to be process-wide.
IDLE_SERVERS = IdleServers()
atexit.register(IDLE_SERVERS.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=IDLE_SERVERS.detach_from_parent)
