"""The files through which a worker reports to the main process. Standard library only."""

import os

MAX_LOG_BYTES = 64 << 10


class RunFiles:
    """The two files of one run. A worker that dies early may not have created them."""

    def __init__(self, temporary_directory: str, run_id: int):
        self.result_path = f"{temporary_directory}/{run_id}.result"
        """Gets a newline for each page, which shows progress, and then the outcome."""
        self.log_path = f"{temporary_directory}/{run_id}.log"
        """Gets the worker's stdout and stderr."""

    def get_result_size(self) -> int:
        """Return the size of the result file, which grows with each page."""
        return _get_file_size(self.result_path)

    def truncate_log(self) -> None:
        """Truncate the log to `MAX_LOG_BYTES`, so that a worker cannot fill the disk with it."""
        if _get_file_size(self.log_path) > MAX_LOG_BYTES:
            os.truncate(self.log_path, MAX_LOG_BYTES)

    def pop_result(self) -> bytes:
        """Read and delete the result file."""
        return _read_and_delete(self.result_path)

    def pop_log(self) -> bytes:
        """Read the first `MAX_LOG_BYTES` of the log, and delete it."""
        return _read_and_delete(self.log_path, max_bytes=MAX_LOG_BYTES)


def _get_file_size(path: str) -> int:
    try:
        return os.stat(path).st_size
    except FileNotFoundError:
        return 0


def _read_and_delete(path: str, max_bytes: int = -1) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            content = file.read(max_bytes)
        os.unlink(path)
    except FileNotFoundError:
        return b""
    return content
