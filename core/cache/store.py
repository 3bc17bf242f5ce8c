"""The cache: typed values under string keys, in SQLite. A lost entry only costs time."""

import contextlib
import os
import sqlite3
import sys
import threading
import time
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import msgspec

DATABASE_NAME = "cache.sqlite"

# No fsync: a database that a power failure damages is rebuilt, and each value has a checksum.
_SCHEMA = """
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, check_sum INTEGER, value BLOB);
CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, time REAL, size INTEGER) WITHOUT ROWID;
"""
_BUSY_TIMEOUT_SECONDS = 60
_BUSY_RETRY_SECONDS = 0.05
_ACCESSES_PER_FLUSH = 2000
# Eviction runs after this fraction of the size limit is written, and frees as much again.
_EVICTION_DIVISOR = 20
_PRIMARY_CODE_MASK = 0xFF
_CORRUPTION_CODES = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR


class CacheWarning(UserWarning):
    """The cache was rebuilt or disabled. Results are not affected."""


def get_cache_directory() -> Path:
    """Return `PDFPROBE_CACHE_DIR`, or else the user's cache directory for pdfprobe."""
    if directory := os.environ.get("PDFPROBE_CACHE_DIR"):
        return Path(directory).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("pdfprobe")


def get_versions_directory() -> Path:
    """Return the directory that holds other versions of libraries."""
    return get_cache_directory() / "versions"


class Cache:
    """A cache that threads and processes can share. Without a directory it stores nothing."""

    def __init__(self, directory: Path | None, size: int | None = None):
        self._path = directory / DATABASE_NAME if directory else None
        self._max_size = size or sys.maxsize
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._accessed_keys: set[str] = set()
        self._bytes_since_eviction = 0
        self._was_rebuilt = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def enabled(self) -> bool:
        return self._path is not None

    def get_entry[T](self, key: str, value_type: type[T]) -> T | None:
        """Return the value of `key`, or None if it is absent, corrupt or of another type."""
        row = None
        with self._use_database() as database:
            if database:
                query = "SELECT check_sum, value FROM entries WHERE key = ?"
                row = database.execute(query, (key,)).fetchone()
                self._accessed_keys.add(key)
                if len(self._accessed_keys) > _ACCESSES_PER_FLUSH:
                    self._flush_access_times(database)
        if row is None:
            return None
        checksum, data = row
        # SQLite does not detect a flipped bit inside a value.
        if not isinstance(data, bytes) or checksum != _compute_checksum(key, data):
            return None
        try:
            return msgspec.msgpack.decode(data, type=value_type)
        except msgspec.DecodeError:
            return None

    def put_entry(self, key: str, value: object) -> None:
        if not self.enabled:
            return
        data = msgspec.msgpack.encode(value)
        with self._use_database() as database:
            if not database:
                return
            with database:
                entry = key, _compute_checksum(key, data), data
                database.execute("REPLACE INTO entries VALUES (?, ?, ?)", entry)
                database.execute(
                    "REPLACE INTO uses VALUES (?, ?, ?)", (key, time.time(), len(data))
                )
            self._bytes_since_eviction += len(data)
            if self._bytes_since_eviction > self._max_size // _EVICTION_DIVISOR:
                self._evict_lru_entries(database)

    def delete_entry(self, key: str) -> None:
        with self._use_database() as database:
            if database:
                _delete_entries(database, [key])

    def count_entries(self) -> dict[str, int]:
        """Return the number of entries by category, the part of a key before the colon."""
        query = """SELECT substr(key, 1, instr(key, ':') - 1) AS category, count(*)
                   FROM uses GROUP BY category ORDER BY category"""
        with self._use_database() as database:
            if database:
                return dict(database.execute(query))
        return {}

    def close(self) -> None:
        with self._lock:
            if self._connection:
                with self._use_database() as database:
                    assert database
                    self._evict_lru_entries(database)
            self._close_connection()
            self._path = None

    def _flush_access_times(self, database: sqlite3.Connection) -> None:
        now = time.time()
        with database:
            rows = [(now, key) for key in self._accessed_keys]
            database.executemany("UPDATE uses SET time = ? WHERE key = ?", rows)
        self._accessed_keys.clear()

    def _evict_lru_entries(self, database: sqlite3.Connection) -> None:
        """Delete the least recently used entries until the file is within its size limit."""
        self._flush_access_times(database)
        self._bytes_since_eviction = 0
        while (excess_bytes := _get_file_size(database) - self._max_size) > 0:
            evicted_keys = []
            for key, size in database.execute("SELECT key, size FROM uses ORDER BY time"):
                evicted_keys.append(key)
                excess_bytes -= size
                if excess_bytes < -self._max_size // _EVICTION_DIVISOR:
                    break
            if not evicted_keys:
                break
            _delete_entries(database, evicted_keys)
            database.executescript("PRAGMA incremental_vacuum")

    @contextlib.contextmanager
    def _use_database(self) -> Iterator[sqlite3.Connection | None]:
        """Yield the connection, or None. A SQLite error ends the block and is handled here."""
        with self._lock:
            while self._path and not self._connection:
                try:
                    self._connection = _open_database(self._path)
                except (OSError, sqlite3.Error) as error:
                    self._handle_error(error)
            try:
                yield self._connection
            except sqlite3.Error as error:
                self._handle_error(error)

    def _handle_error(self, error: Exception) -> None:
        """Rebuild a corrupt database once. After any other error, disable the cache."""
        assert self._path
        directory = self._path.parent
        self._close_connection()
        code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE_MASK
        if code in _CORRUPTION_CODES and not self._was_rebuilt:
            self._was_rebuilt = True
            with contextlib.suppress(OSError):
                remove_database(directory)
            message = f"the cache in {directory} was damaged and has been rebuilt"
        else:
            cause = getattr(error, "strerror", None) or error
            message = f"continuing without the cache in {directory}: {cause}"
            self._path = None
        warnings.warn(message, CacheWarning, stacklevel=1)

    def _close_connection(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


def remove_database(directory: Path) -> None:
    """Delete the cache database in `directory`, with its write-ahead log."""
    for suffix in "", "-wal", "-shm":
        (directory / (DATABASE_NAME + suffix)).unlink(missing_ok=True)


def _open_database(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Opening and closing an existing file would drop the POSIX locks of other connections.
    with contextlib.suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    deadline = time.monotonic() + _BUSY_TIMEOUT_SECONDS
    while True:
        connection = sqlite3.connect(path, timeout=_BUSY_TIMEOUT_SECONDS, check_same_thread=False)
        try:
            connection.executescript(_SCHEMA)
            return connection
        except sqlite3.Error as error:
            connection.close()
            # The switch to WAL ignores the busy timeout while another process does the same.
            is_busy = error.sqlite_errorcode & _PRIMARY_CODE_MASK == sqlite3.SQLITE_BUSY
            if not is_busy or time.monotonic() > deadline:
                raise
            time.sleep(_BUSY_RETRY_SECONDS)


def _get_file_size(database: sqlite3.Connection) -> int:
    [page_count] = database.execute("PRAGMA page_count").fetchone()
    [page_size] = database.execute("PRAGMA page_size").fetchone()
    return int(page_count * page_size)


def _delete_entries(database: sqlite3.Connection, keys: list[str]) -> None:
    with database:
        for table in "entries", "uses":
            database.executemany(f"DELETE FROM {table} WHERE key = ?", [(key,) for key in keys])


def _compute_checksum(key: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(key.encode()))
