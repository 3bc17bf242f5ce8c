"""Shifts the wall clock that Python code reads, so that a timestamp differs between repeats.

Monotonic and CPU clocks are unchanged. So is the clock of native code and of child processes,
which `clock_check` covers.
"""

import datetime
import functools
import gc
import sys
import time
from collections.abc import Callable
from typing import Any

_NANOSECONDS_PER_SECOND = 1_000_000_000


def shift_clock(offset_seconds: int) -> None:
    """Add `offset_seconds` to the current time in `time` and `datetime`, for the whole process."""
    _shift_time_module(offset_seconds)
    _redirect_datetime_module()


def _shift_time_module(offset_seconds: int) -> None:
    offset_nanoseconds = offset_seconds * _NANOSECONDS_PER_SECOND
    _wrap_time_function("time", lambda original: original() + offset_seconds)
    _wrap_time_function("time_ns", lambda original: original() + offset_nanoseconds)

    def read_clock(offset: int, original: Callable[[int], float], clock_id: int) -> float:
        return original(clock_id) + (offset if clock_id == time.CLOCK_REALTIME else 0)

    if hasattr(time, "clock_gettime"):
        _wrap_time_function("clock_gettime", functools.partial(read_clock, offset_seconds))
        _wrap_time_function("clock_gettime_ns", functools.partial(read_clock, offset_nanoseconds))

    # These read the system clock themselves if their last argument is omitted.
    def convert_seconds(
        original: Callable[[float], object], seconds: float | None = None
    ) -> object:
        return original(time.time() if seconds is None else seconds)

    def format_time(original: Callable[..., str], time_format: str, *time_tuple: object) -> str:
        return original(time_format, *(time_tuple or [time.localtime()]))

    def format_default(original: Callable[..., str], *time_tuple: object) -> str:
        return original(*(time_tuple or [time.localtime()]))

    for name in "ctime", "gmtime", "localtime":
        _wrap_time_function(name, convert_seconds)
    _wrap_time_function("strftime", format_time)
    _wrap_time_function("asctime", format_default)


def _wrap_time_function(name: str, wrapper: Callable[..., object]) -> None:
    """Replace `time.<name>` by `wrapper`, which gets the original as its first argument."""
    original = getattr(time, name)
    replacement = functools.update_wrapper(functools.partial(wrapper, original), original)
    # Like a built-in function, it must not bind as a class attribute, as in `logging.Formatter`.
    setattr(time, name, staticmethod(replacement))


def _redirect_datetime_module() -> None:
    """Make the constructors that read the system clock in C read `time.time` instead."""

    def get_now(cls: type[datetime.datetime], tz: datetime.tzinfo | None = None) -> object:
        return cls.fromtimestamp(time.time(), tz)

    def get_utc_now(cls: type[datetime.datetime]) -> object:
        return cls.fromtimestamp(time.time(), datetime.UTC).replace(tzinfo=None)

    def get_today(cls: type[datetime.date]) -> object:
        return cls.fromtimestamp(time.time())

    _set_class_method(datetime.datetime, "now", get_now)
    _set_class_method(datetime.datetime, "utcnow", get_utc_now)
    _set_class_method(datetime.date, "today", get_today)


def _set_class_method(builtin_class: type, name: str, function: Callable[..., Any]) -> None:
    # A built-in class rejects `setattr`, and replacing it by a subclass would break type checks
    # in libraries. So this writes to the dictionary behind the read-only `__dict__`.
    [namespace] = gc.get_referents(builtin_class.__dict__)
    namespace[name] = classmethod(function)
    sys._clear_internal_caches()
