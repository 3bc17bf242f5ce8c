"""`ProcessResult`, and how it follows from a worker's exit and files."""

import shutil
import signal
import tempfile
from dataclasses import dataclass
from typing import Any, NamedTuple

from pdfprobe.core.errors import ProbeError
from pdfprobe.core.isolation.accesses import Accesses
from pdfprobe.core.isolation.fork_server import (
    ForkServer,
)
from pdfprobe.core.isolation.messages import (
    RunExited,
    SpoolFailed,
    TaskRaised,
    TaskReturned,
    decode_message,
)
from pdfprobe.core.model.report import Failure, Status
from pdfprobe.core.model.sanitization import extract_warnings, sanitize_message

_STATUS_BY_ERROR_TYPE: dict[str, Status] = {"Unsupported": "unsupported", "Crash": "crash"}


@dataclass(frozen=True)
class ProcessResult:
    """The result of one run."""

    status: Status
    value: Any = None
    failure: Failure | None = None
    warnings: tuple[str, ...] = ()
    accesses: tuple[Accesses, ...] = ()
    """What the fork server read, and what the worker read in addition."""
    memory: int = 0
    """The peak resident memory in bytes."""
    traceback: str = ""
    completed_pages: int = 0
    """The pages that a run produced before it raised or crashed. 0 after a MemoryError."""
    is_reused: bool = False
    """Whether a resident worker made the run after an earlier one."""


class StartedRun(NamedTuple):
    """What the main process knows of a run before it ends."""

    directory: str
    start_time_ns: int
    password: str | None
    max_memory: int


def build_process_result(
    server: ForkServer, run: StartedRun, exit_event: RunExited, encoded_outcome: bytes, log: bytes
) -> ProcessResult:
    is_reused, password = exit_event.is_reused, run.password
    start_time_ns = server.accesses.start_time_ns if is_reused else run.start_time_ns
    outcome = _decode_outcome(encoded_outcome, run.directory)
    warnings = extract_warnings(log, password)
    completed_pages = len(encoded_outcome) - len(encoded_outcome.lstrip(b"\n"))
    if outcome is None:
        failure = Failure("Crash", describe_exit_code(exit_event.exit_code))
        return ProcessResult(
            "crash",
            failure=failure,
            warnings=warnings,
            completed_pages=completed_pages,
            is_reused=is_reused,
        )
    accesses = [server.accesses]
    if outcome.accesses:
        accesses.append(
            Accesses.from_lists(
                outcome.accesses, start_time_ns, server.environment, is_shared=False
            )
        )
    if isinstance(outcome, TaskReturned):
        return ProcessResult(
            "ok",
            value=outcome.value,
            warnings=warnings,
            accesses=tuple(accesses),
            memory=exit_event.peak_memory,
            is_reused=is_reused,
        )
    message = outcome.error_message
    if outcome.error_type == "MemoryError":
        message = f"more than {run.max_memory} bytes of memory (--max-memory)"
        completed_pages = 0
    return ProcessResult(
        _STATUS_BY_ERROR_TYPE.get(outcome.error_type, "error"),
        failure=Failure(outcome.error_type, sanitize_message(message, password)),
        traceback=outcome.traceback,
        warnings=warnings,
        accesses=tuple(accesses),
        completed_pages=completed_pages,
        is_reused=is_reused,
    )


def _decode_outcome(encoded_outcome: bytes, directory: str) -> TaskReturned | TaskRaised | None:
    """Return None if the worker wrote no outcome. Raise ProbeError if the disk is at fault."""
    try:
        outcome = decode_message(encoded_outcome)
    except ValueError:
        if shutil.disk_usage(directory).free:
            return None
        outcome = SpoolFailed(reason="no space left")
    if isinstance(outcome, SpoolFailed):
        raise ProbeError(
            f"cannot write to the temporary directory {tempfile.gettempdir()}: {outcome.reason}"
        )
    assert isinstance(outcome, TaskReturned | TaskRaised)
    return outcome


def describe_exit_code(exit_code: int) -> str:
    """Return the failure message for a worker that exited without an outcome."""
    if exit_code >= 0:
        return f"exited with code {exit_code} and no answer"
    try:
        return f"killed by {signal.Signals(-exit_code).name}"
    except ValueError:
        return f"killed by signal {-exit_code}"
