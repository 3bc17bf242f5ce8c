"""Time and memory limits for the benchmarks that run PDF libraries on unknown files."""

import multiprocessing
import resource
import signal
from collections.abc import Callable

TIMEOUT_SECONDS = 120
MAX_MEMORY_BYTES = 4 << 30


def apply_limits() -> None:
    """Limit the wall time and the memory of the current process."""
    signal.alarm(TIMEOUT_SECONDS)
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def run_limited[Result](function: Callable[..., Result], *arguments: object) -> Result | None:
    """Call `function` in a fork with limits. Return None if it raises, crashes or times out."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def send_result() -> None:
        apply_limits()
        sender.send(function(*arguments))

    process = context.Process(target=send_result)
    # With the parent's copy closed, the child's exit ends the pipe.
    with sender:
        process.start()
    try:
        # The result is read before `join`, since a large one blocks the child until then.
        result: Result = receiver.recv()
    except EOFError, OSError:
        return None
    finally:
        receiver.close()
        process.join()
    return result
