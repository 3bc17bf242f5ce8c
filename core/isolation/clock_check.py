"""Detects output that depends on a clock that `worker/clock.py` cannot shift.

Native code and external programs read the real clock, and repeats usually run within one second.
So if all repeats agree, one of them runs again in a later second. It runs on a new fork server,
because a library may read the clock only when it is imported: PyMuPDF 1.28 seeds its /ID so.

An engine whose delayed repeat agrees is not delayed again. An engine whose delayed repeat differs
is checked on every document whose repeats agree.
"""

import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from enum import Enum, auto

from pdfprobe.core.isolation.supervisor import ForkServerSupervisor

# C's time() reads a coarse clock, which lags by up to one timer tick.
_COARSE_CLOCK_LAG_SECONDS = 0.02


class ClockDependence(Enum):
    """What the delayed repeats of an engine have shown so far."""

    UNKNOWN = auto()
    INDEPENDENT = auto()
    DEPENDENT = auto()


class ClockCheck:
    """The delayed repeats of the engine that `supervisor` runs."""

    def __init__(self, supervisor: ForkServerSupervisor):
        self._supervisor = supervisor
        self._lock = threading.Lock()
        self._dependence = ClockDependence.UNKNOWN
        self._has_replaced_server = False

    def confirm_repeat[Result](
        self,
        repeat: Future[Result],
        *,
        other_repeats: Sequence[Future[Result]],
        rerun: Callable[[], Future[Result]],
        get_signature: Callable[[Result], str | None],
    ) -> Future[Result]:
        """Return a future for the result of `repeat`, or of its delayed `rerun` if that differs.

        `get_signature` returns None for a failed run, which needs no confirmation.
        """
        if self._dependence is ClockDependence.INDEPENDENT:
            return repeat
        confirmed_repeat: Future[Result] = Future()

        def select_result() -> Result:
            signatures = {get_signature(other.result()) for other in other_repeats}
            later_second = math.floor(time.time()) + 1 + _COARSE_CLOCK_LAG_SECONDS
            signature = get_signature(repeat.result())
            if signature is None or signatures != {signature}:
                return repeat.result()
            if self._dependence is ClockDependence.INDEPENDENT:
                return repeat.result()
            time.sleep(max(0, later_second - time.time()))
            self._replace_server_once()
            delayed_result = rerun().result()
            has_changed = get_signature(delayed_result) != signature
            self._record_dependence(has_changed)
            return delayed_result if has_changed else repeat.result()

        def resolve_future() -> None:
            try:
                confirmed_repeat.set_result(select_result())
            except BaseException as error:
                confirmed_repeat.set_exception(error)

        # On its own thread, so that the delay occupies none of the pool's jobs.
        threading.Thread(target=resolve_future, daemon=True).start()
        return confirmed_repeat

    def _replace_server_once(self) -> None:
        with self._lock:
            if not self._has_replaced_server:
                self._has_replaced_server = True
                self._supervisor.replace_server()

    def _record_dependence(self, has_changed: bool) -> None:
        with self._lock:
            if has_changed:
                self._dependence = ClockDependence.DEPENDENT
            elif self._dependence is ClockDependence.UNKNOWN:
                self._dependence = ClockDependence.INDEPENDENT
