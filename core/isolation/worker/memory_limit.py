"""The memory limit of a worker."""

import contextlib
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def limit_memory(max_memory: int) -> Iterator[None]:
    """Limit the writable private memory of this process and of each child, and disable core dumps.

    RLIMIT_AS would also count inaccessible reservations, which can be many times the real use.
    """
    if sys.platform == "win32":
        yield
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
    if soft_limit != resource.RLIM_INFINITY:
        max_memory = min(max_memory, soft_limit)
    with contextlib.suppress(ValueError):  # macOS rejects this limit.
        resource.setrlimit(resource.RLIMIT_DATA, (max_memory, hard_limit))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft_limit, hard_limit))
