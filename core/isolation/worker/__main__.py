"""The entry point of a fork server, which loads a task once and starts a worker for every run.

`messages` defines what it reads from stdin and writes to stdout.
"""

import os
import sys

from pdfprobe.core.isolation.messages import SINGLE_RUN_FLAG, ServerConfig, StartRun, decode_message
from pdfprobe.core.isolation.worker.forking import ForkingServer
from pdfprobe.core.isolation.worker.task_runner import TaskRunner
from pdfprobe.core.isolation.worker.watchdog import start_watchdog


def main() -> None:
    """Read the `ServerConfig`, and run the server or worker that it asks for."""
    command_fd = os.dup(sys.stdin.fileno())
    event_fd = os.dup(sys.stdout.fileno())
    # What a library prints during its import must not reach the event pipe.
    null_fd = os.open(os.devnull, os.O_RDWR)
    for standard_fd in 0, 1, 2:
        os.dup2(null_fd, standard_fd)
    commands = os.fdopen(command_fd, "rb")
    config = decode_message(commands.readline())
    assert isinstance(config, ServerConfig)

    if SINGLE_RUN_FLAG in sys.argv:
        command = decode_message(commands.readline())
        assert isinstance(command, StartRun)
        TaskRunner(config).run_and_exit(command)
    elif config.use_fork:
        start_watchdog(command_fd, config.temporary_directory)
        ForkingServer(config, command_fd=command_fd, event_fd=event_fd).serve_commands()
    else:
        # Imported here, because `subprocess` and `threading` would make every fork slower.
        from pdfprobe.core.isolation.worker.spawning import SpawningServer

        SpawningServer(config, event_fd=event_fd).serve_commands(commands)
    os._exit(0)


main()
