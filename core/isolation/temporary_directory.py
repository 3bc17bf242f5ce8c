"""Private temporary directories, which a later run removes if their owner was killed."""

import contextlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

from pdfprobe.core.errors import ProbeError

_PREFIX = "pdfprobe-"
_LOCK_NAME = ".pdfprobe-lock"


class LockedTemporaryDirectory:
    """A directory whose lock file is held until `remove`, or until this process dies."""

    def __init__(self, parent: Path | None = None):
        try:
            self.path = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
            self._lock_fd, unlocked_path = tempfile.mkstemp(dir=self.path)
        except OSError as error:
            raise ProbeError(f"cannot write to the temporary directory: {error.strerror}") from None
        # The file gets its name only once it is locked, so no other run takes it for abandoned.
        if _try_lock(self._lock_fd):
            os.rename(unlocked_path, self.path / _LOCK_NAME)

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self.close_lock()

    def close_lock(self) -> None:
        os.close(self._lock_fd)


def remove_abandoned_directories() -> None:
    """Remove this user's temporary directories whose lock no process holds."""
    with contextlib.suppress(OSError), os.scandir(tempfile.gettempdir()) as entries:
        for entry in entries:
            if entry.name.startswith(_PREFIX):
                with contextlib.suppress(OSError):
                    _remove_if_abandoned(entry)


def _remove_if_abandoned(entry: os.DirEntry[str]) -> None:
    if sys.platform == "win32" or entry.stat(follow_symlinks=False).st_uid != os.getuid():
        return
    with open(os.path.join(entry.path, _LOCK_NAME), "rb") as lock_file:
        if _try_lock(lock_file.fileno()):
            shutil.rmtree(entry.path, ignore_errors=True)


def _try_lock(descriptor: int) -> bool:
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
