"""Thread helpers for code that waits on several worker processes at once."""

import threading
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import Future


def map_concurrently[T, U](function: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """Call `function` on each item in its own thread, and raise only after all calls return."""

    def run_call(item: T, future: Future[U]) -> None:
        try:
            future.set_result(function(item))
        except BaseException as error:
            future.set_exception(error)

    items = list(items)
    if len(items) < 2:
        return list(map(function, items))
    # ThreadPoolExecutor joins its threads on Ctrl-C, before the caller can stop the processes
    # that those threads wait for.
    calls: list[tuple[T, Future[U]]] = [(item, Future()) for item in items]
    threads = [threading.Thread(target=run_call, args=call, daemon=True) for call in calls]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return [future.result() for _, future in calls]


class KeyedMemoizer[V]:
    """A thread-safe mapping that computes the value of each key at most once."""

    def __init__(self) -> None:
        self._locks: dict[Hashable, threading.Lock] = {}
        self._values: dict[Hashable, V] = {}

    def get_or_compute(self, key: Hashable, compute: Callable[[], V]) -> V:
        """Return the value of `key`, calling `compute` if no thread has done so yet."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._values:
                self._values[key] = compute()
            return self._values[key]

    def get_value(self, key: Hashable) -> V | None:
        """Return the value of `key`, or None if it has not been computed."""
        return self._values.get(key)

    def set_value(self, key: Hashable, value: V) -> None:
        """Replace the value of `key`."""
        self._values[key] = value

    def list_values(self) -> list[V]:
        """Return the values that have been computed so far."""
        return list(self._values.values())
