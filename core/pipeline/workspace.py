"""The temporary files and the cache writes of one job."""

import shutil
from pathlib import Path

from pdfprobe.core.concurrency import KeyedMemoizer
from pdfprobe.core.errors import ProbeError
from pdfprobe.core.pipeline.context import ExecutionContext


class Workspace:
    def __init__(self, context: ExecutionContext, rank: int):
        self.context = context
        self.rank = rank
        self._directory: KeyedMemoizer[Path] = KeyedMemoizer()
        self._deferred_writes: dict[str, object] = {}

    def allocate_path(self) -> Path:
        """Return an unused path in the job's directory, which is created on first use."""
        directory = self._directory.get_or_compute(None, self._create_job_directory)
        return directory / self.context.pool.allocate_path().name

    def create_directory(self) -> Path:
        directory = self.allocate_path()
        directory.mkdir()
        return directory

    def write_input(self, data: bytes) -> Path:
        """Write `data` to a read-only file for the workers, and return its path."""
        path = self.allocate_path()
        try:
            path.write_bytes(data)
        except OSError as error:
            raise ProbeError(f"cannot write to the temporary directory: {error.strerror}") from None
        path.chmod(0o400)
        return path

    def put_cache_entry(self, key: str, value: object) -> None:
        """Cache `value`. With a password, defer that until the document proves not to need it."""
        if self.context.config.options.password:
            self._deferred_writes[key] = value
        else:
            self.context.cache.put_entry(key, value)

    def delete_cache_entry(self, key: str) -> None:
        self._deferred_writes.pop(key, None)
        self.context.cache.delete_entry(key)

    def commit_deferred_writes(self) -> None:
        for key, value in self._deferred_writes.items():
            self.context.cache.put_entry(key, value)

    def close(self) -> None:
        for directory in self._directory.list_values():
            shutil.rmtree(directory, ignore_errors=True)

    def _create_job_directory(self) -> Path:
        directory = self.context.pool.allocate_path()
        directory.mkdir()
        return directory
