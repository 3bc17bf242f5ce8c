"""Identifies the content of files, hashing each one again only if its status has changed."""

import os
import stat
import time
from functools import cached_property
from itertools import islice

from pdfprobe.core.cache.store import Cache
from pdfprobe.core.hashing import hash_file

_MEMO_KEY = "files:"
_MAX_MEMO_ENTRIES = 20_000
_MAX_HASHED_BYTES = 1 << 30
# A file system may give two edits within this time the same timestamps.
_TIMESTAMP_RESOLUTION_NS = 2_000_000_000

type _Stamp = tuple[int, int, int, int]
type _Memo = dict[bytes, tuple[_Stamp, str]]

_PROCESS_MEMO: _Memo = {}
"""Spares later calls in this process the decoding of the stored hashes."""


class FileStates:
    """Thread-safe. The hashes persist in the cache after `save_hashes`."""

    def __init__(self, cache: Cache):
        self._cache = cache
        self._new_memo: _Memo = {}

    @cached_property
    def _stored_memo(self) -> _Memo:
        return self._cache.get_entry(_MEMO_KEY, dict[bytes, tuple[_Stamp, str]]) or {}

    def describe_file(self, path: bytes) -> str:
        """Return a string that changes with the content, type or existence of `path`."""
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_HASHED_BYTES:
                return describe_file_status(path)
            stamp = _get_stamp(status)
            entry = _PROCESS_MEMO.get(path)
            if entry and entry[0] == stamp:
                return entry[1]
            entry = self._stored_memo.get(path)
            if entry and entry[0] == stamp:
                _remember_hash(path, entry)
                return entry[1]
            is_settled = has_settled_timestamp(status.st_ctime_ns)
            content_hash = hash_file(path)
        except OSError:
            return describe_file_status(path)
        if is_settled:
            self._new_memo[path] = stamp, content_hash
            _remember_hash(path, (stamp, content_hash))
        return content_hash

    def save_hashes(self) -> None:
        """Store the new hashes, and as many of the earlier ones as the limit allows."""
        if self._new_memo:
            entries = (self._new_memo | self._stored_memo | self._new_memo).items()
            self._cache.put_entry(_MEMO_KEY, dict(islice(entries, _MAX_MEMO_ENTRIES)))


def has_settled_timestamp(change_time_ns: int) -> bool:
    """Return whether an edit now would give a file with `change_time_ns` another timestamp."""
    return time.time_ns() - change_time_ns > _TIMESTAMP_RESOLUTION_NS


def _remember_hash(path: bytes, entry: tuple[_Stamp, str]) -> None:
    if len(_PROCESS_MEMO) >= _MAX_MEMO_ENTRIES:
        _PROCESS_MEMO.clear()
    _PROCESS_MEMO[path] = entry


def describe_file_status(path: bytes) -> str:
    """Return a string that changes whenever `path` does, without reading the file."""
    try:
        status = os.stat(path)
    except OSError as error:
        return f"error {error.errno}"
    if not stat.S_ISREG(status.st_mode):
        return f"type {stat.S_IFMT(status.st_mode)}"
    return str(_get_stamp(status))


def _get_stamp(status: os.stat_result) -> _Stamp:
    # A program can restore the modification time, but not the change time.
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def was_modified_since(path: str, time_ns: int) -> bool:
    """Return whether the file at `path` was written, replaced or created after `time_ns`."""
    try:
        status = os.stat(path)
    except OSError:
        return False
    if not stat.S_ISREG(status.st_mode) or status.st_ctime_ns < time_ns:
        return False
    # An installer that links the file into another environment also updates the change time.
    return status.st_nlink == 1 or status.st_mtime_ns >= time_ns
