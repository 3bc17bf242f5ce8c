"""Computes the fingerprint of an adapter that wraps a program. Standard library only."""

import hashlib
import os
from collections.abc import Iterator


def fingerprint_of(*paths: str | os.PathLike[str]) -> str:
    """Return a hash that changes when a file at or under `paths` is changed, added or removed."""
    file_states = []
    for path in paths:
        for file in _iter_files(os.path.realpath(path)):
            stat = os.stat(file)
            # Package managers give every version of a file the same mtime, but cannot set ctime.
            file_states.append((file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return hashlib.sha256(ascii(file_states).encode()).hexdigest()


def _iter_files(path: str) -> Iterator[str]:
    """Yield `path` if it is a file, and otherwise the files under it, in sorted order."""
    candidates = [path]
    for directory, _, names in os.walk(path):
        candidates.extend(os.path.join(directory, name) for name in names)
    return filter(os.path.isfile, sorted(candidates))
