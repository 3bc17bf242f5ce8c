"""The watchdog: the parent of a fork server, which cleans up however pdfprobe ends.

A fork server that hangs inside a library cannot detect that the main process has died. The
watchdog runs no library code, so it always does.
"""

import os
import select
import signal
from typing import NoReturn

from pdfprobe.core.isolation.worker import process_tree

_GRACE_PERIOD_SECONDS = 0.2


def start_watchdog(command_fd: int, temporary_directory: str) -> None:
    """Fork, and return in the child. The calling process becomes the watchdog."""
    watched_signals = signal.SIGCHLD, signal.SIGTERM
    process_tree.become_subreaper()
    # Blocked until the handlers are installed, so that no signal is lost.
    signal.pthread_sigmask(signal.SIG_BLOCK, watched_signals)
    server_pid = os.fork()
    if server_pid:
        signal_fd = process_tree.open_signal_pipe(*watched_signals)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, watched_signals)
        _supervise_server(
            server_pid,
            signal_fd=signal_fd,
            command_fd=command_fd,
            temporary_directory=temporary_directory,
        )
    signal.pthread_sigmask(signal.SIG_UNBLOCK, watched_signals)
    os.setpgid(0, 0)
    process_tree.become_subreaper()


def _supervise_server(
    server_pid: int, *, signal_fd: int, command_fd: int, temporary_directory: str
) -> NoReturn:
    """Wait for a signal or the death of the main process, kill all descendants, and exit."""
    poller = select.poll()
    poller.register(signal_fd, select.POLLIN)
    poller.register(command_fd, select.POLLHUP)
    poller.poll()
    if not process_tree.list_child_pids():
        # Without /proc only the server knows its workers, so it needs time to kill them.
        select.select([], [], [], _GRACE_PERIOD_SECONDS)
    process_tree.kill_process_group(server_pid)
    process_tree.kill_descendants()
    has_main_process_died = command_fd in dict(poller.poll(0))
    if has_main_process_died:
        import shutil

        shutil.rmtree(temporary_directory, ignore_errors=True)
    os._exit(0)
