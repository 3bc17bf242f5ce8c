"""The messages between the main process, a fork server and its workers. Standard library only.

A message is one line of JSON: its class name and its fields. A fork server reads a `ServerConfig`
and then commands from stdin, and writes events to stdout. A worker writes one outcome to its
result file.
"""

import json
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

WORKER_MODULE = "pdfprobe.core.isolation.worker"
"""The module that a fork server runs with `python -m`."""
SINGLE_RUN_FLAG = "--single-run"
"""Makes that module a worker for one `StartRun`, instead of a server."""

ALL_VARIABLES = "="
"""Stands for an iteration over the environment. No variable can have this name."""

type AccessLists = dict[str, list[str]]
"""What a process has read: the nonempty fields of an `Accesses`."""


class StartupMode(StrEnum):
    """How much a fork server does before its first run. The rest is left to each worker."""

    WARM = auto()
    """Load the task and warm it up."""
    COLD = auto()
    """Load the task."""
    BARE = auto()
    """Do not load the task."""


@dataclass(frozen=True, kw_only=True)
class ServerConfig:
    """What a fork server runs, and how."""

    task_module: str
    task_arguments: dict[str, Any]
    max_memory: int
    temporary_directory: str
    use_fork: bool
    clock_offset_seconds: int
    startup_mode: StartupMode = StartupMode.WARM

    def __post_init__(self) -> None:
        # JSON decodes an enum member as a plain string.
        object.__setattr__(self, "startup_mode", StartupMode(self.startup_mode))


@dataclass(frozen=True, kw_only=True)
class StartRun:
    """The command to start a worker."""

    run_id: int
    request_json: str
    """Decoded only by the worker, under its memory limit."""
    temporary_directory: str
    """Holds the run's files. It is the server's directory, or one below it."""
    environment_changes: dict[str, str | None]
    """The variables that were set or removed after the server started."""
    resident_key: int | None = None
    """Runs with equal keys may share a resident worker. With None, a new worker exits after it."""


@dataclass(frozen=True, kw_only=True)
class KillRun:
    """The command to kill a worker and its descendants."""

    run_id: int


@dataclass(frozen=True)
class Shutdown:
    """The command to kill all workers and exit. A server that forks gets SIGTERM instead."""


@dataclass(frozen=True, kw_only=True)
class Pause:
    """The command to exit unless another command follows in time. The server echoes it."""

    timeout_seconds: float


@dataclass(frozen=True)
class TaskLoaded:
    """The event that the task is loaded and the warm-up, if any, begins."""


@dataclass(frozen=True, kw_only=True)
class ServerReady:
    """The event that the server accepts commands."""

    accesses: AccessLists


@dataclass(frozen=True, kw_only=True)
class RunExited:
    """The event that a worker and all its descendants have exited, or a resident one is idle."""

    run_id: int
    exit_code: int
    """Negative if a signal killed the worker."""
    peak_memory: int
    is_reused: bool = False
    """Whether the worker had served an earlier run."""


@dataclass(frozen=True, kw_only=True)
class TaskReturned:
    """The outcome of a task that returned `value`."""

    value: Any
    accesses: AccessLists


@dataclass(frozen=True, kw_only=True)
class TaskRaised:
    """The outcome of a task that raised an exception."""

    error_type: str
    error_message: str
    traceback: str = ""
    accesses: AccessLists


@dataclass(frozen=True, kw_only=True)
class SpoolFailed:
    """The outcome of a task that could not use the temporary directory."""

    reason: str


type Command = StartRun | KillRun | Pause | Shutdown
type Event = TaskLoaded | ServerReady | RunExited | Pause
type Outcome = TaskReturned | TaskRaised | SpoolFailed
type Message = ServerConfig | Command | Event | Outcome

_MESSAGE_CLASSES: dict[str, type[Message]] = {
    message_class.__name__: message_class
    for message_class in (
        ServerConfig,
        StartRun,
        KillRun,
        Pause,
        Shutdown,
        TaskLoaded,
        ServerReady,
        RunExited,
        TaskReturned,
        TaskRaised,
        SpoolFailed,
    )
}


def encode_message(message: Message) -> bytes:
    """Return `message` as one line, with its newline."""
    return json.dumps([type(message).__name__, vars(message)]).encode() + b"\n"


def decode_message(line: bytes) -> Message:
    """Return the message in `line`. Raise ValueError if `line` is empty or truncated."""
    class_name, fields = json.loads(line)
    return _MESSAGE_CLASSES[class_name](**fields)
