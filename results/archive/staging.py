"""Atomic output: a killed process or a full disk leaves nothing that looks complete."""

import contextlib
import hashlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from pdfprobe.core.errors import ProbeError, UsageError
from pdfprobe.core.file_locks import lock_directory


class StagingDirectory:
    """A directory under construction, with the SHA-256 of every file written through it."""

    def __init__(self, path: Path):
        self.path = path
        self.hashes: dict[str, str] = {}
        self._created_directories: set[str] = set()

    def write(self, name: str, content: bytes | Iterable[bytes], *, durable: bool = True) -> str:
        """Write `content` to the relative path `name`, and return its SHA-256.

        `durable=False` skips `fsync`, which would be slow for many small files.
        """
        # This runs once per evidence file, and os.path is faster than pathlib.
        path = os.path.join(self.path, name)
        directory = os.path.dirname(path)
        if directory not in self._created_directories:
            os.makedirs(directory, exist_ok=True)
            self._created_directories.add(directory)
        chunks = [content] if isinstance(content, bytes) else content
        content_hash = hashlib.sha256()
        with open(path, "wb") as file:
            for chunk in chunks:
                content_hash.update(chunk)
                file.write(chunk)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        self.hashes[name] = content_hash.hexdigest()
        return self.hashes[name]


@contextlib.contextmanager
def stage_directory(
    output_directory: Path, expected_names: Collection[str]
) -> Iterator[StagingDirectory]:
    """Yield a locked `OUTPUT_DIRECTORY.partial`, and rename it if the block succeeds.

    Entries that a killed run left there are removed in the order of `expected_names`. An entry
    with any other name raises UsageError.
    """
    _require_absent(output_directory)
    staging_path = output_directory.with_name(output_directory.name + ".partial")
    try:
        staging_path.mkdir(parents=True, exist_ok=True)
        with lock_directory(staging_path, wait=False):
            _remove_stale_entries(staging_path, expected_names)
            try:
                yield StagingDirectory(staging_path)
                _require_absent(output_directory)
                staging_path.rename(output_directory)
            except BaseException:
                shutil.rmtree(staging_path, ignore_errors=True)
                raise
    except OSError as error:
        raise ProbeError(f"cannot write {output_directory}: {error.strerror}") from None


def replace_file(path: Path, content: bytes) -> None:
    """Create or replace the file at `path` atomically, and keep its permissions."""
    path = path.resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".pdfprobe-") as directory:
            staging = StagingDirectory(Path(directory))
            staging.write(path.name, content)
            staged_file = staging.path / path.name
            if path.exists():
                shutil.copymode(path, staged_file)
            staged_file.replace(path)
    except OSError as error:
        raise ProbeError(f"cannot write {path}: {error.strerror}") from None


def _require_absent(output_directory: Path) -> None:
    if os.path.lexists(output_directory):
        raise UsageError(f"{output_directory} exists already; --out never overwrites")


def _remove_stale_entries(staging_path: Path, expected_names: Collection[str]) -> None:
    error_prefix = f"cannot use {staging_path} as a staging directory"
    unexpected_names = {path.name for path in staging_path.iterdir()}.difference(expected_names)
    if unexpected_names:
        raise UsageError(f"{error_prefix}: it contains the unknown entry {min(unexpected_names)!r}")
    if staging_path.is_symlink():
        raise UsageError(f"{error_prefix}: it is a symbolic link")
    for name in expected_names:
        path = staging_path / name
        if path.is_dir(follow_symlinks=False):
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
