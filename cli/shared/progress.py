"""The progress display on stderr."""

import sys
import time
from typing import TYPE_CHECKING, override

from pdfprobe.cli.shared.console import escape_line, print_notice
from pdfprobe.commands.session import ProgressListener

if TYPE_CHECKING:
    from rich.progress import Progress

_BAR_DELAY_SECONDS = 0.5
_BAR_REFRESHES_PER_SECOND = 4
_LOG_INTERVAL_SECONDS = 30
_MAX_STATUS_LENGTH = 78
_ERASE_LINE = "\r\x1b[K"


class ConsoleListener(ProgressListener):
    """A progress bar on a terminal, once a run is slow enough; elsewhere a periodic log line."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._last_log_time = time.monotonic()
        self._status_message = ""

    @override
    def show_notice(self, message: str) -> None:
        self._clear_status()
        print_notice(message)

    @override
    def show_status(self, message: str) -> None:
        if sys.stderr.isatty() and message != self._status_message and not self._bar:
            line = escape_line(message)[:_MAX_STATUS_LENGTH]
            print(f"{_ERASE_LINE}{line}\r", end="", file=sys.stderr, flush=True)
            self._status_message = message

    @override
    def show_progress(self, completed_count: int, total_count: int) -> None:
        elapsed_seconds = time.monotonic() - self._last_log_time
        if completed_count == total_count:
            self.close()
        elif self._bar:
            self._bar.update(self._bar.task_ids[0], completed=completed_count, total=total_count)
        elif sys.stderr.isatty() and elapsed_seconds > _BAR_DELAY_SECONDS:
            self._clear_status()
            self._bar = _start_progress_bar(completed_count, total_count)
        elif elapsed_seconds > _LOG_INTERVAL_SECONDS:
            self._last_log_time = time.monotonic()
            print_notice(f"{completed_count} of {total_count} documents done")

    def close(self) -> None:
        """Remove the progress bar and the status line."""
        if self._bar:
            self._bar.stop()
        self._bar = None
        self._clear_status()

    def _clear_status(self) -> None:
        self.show_status("")


def _start_progress_bar(completed_count: int, total_count: int) -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    bar = Progress(
        "probing",
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=_BAR_REFRESHES_PER_SECOND,
    )
    bar.add_task("", total=total_count, completed=completed_count)
    bar.start()
    return bar
