"""Selects the cached documents that a sweep runs again, so that a rare instability still shows."""

import math
from collections.abc import Sequence

from pdfprobe.core.cache.keys import get_recheck_key
from pdfprobe.core.cache.store import Cache

_PREFIX_HEX_DIGITS = 8
_RING_SIZE = 1 << 4 * _PREFIX_HEX_DIGITS


class RecheckSampler:
    """A window on the ring of key hashes. Each sweep of a corpus continues after the last one."""

    def __init__(self, cache: Cache, corpus_paths: Sequence[str], percent: float):
        self._cache = cache
        self._cache_key = get_recheck_key(corpus_paths)
        self._window_size = math.ceil(_RING_SIZE * percent / 100) if cache.enabled else 0
        self._window_start = 0
        if self._window_size:
            self._window_start = cache.get_entry(self._cache_key, int) or 0

    def is_selected(self, job_key: str) -> bool:
        position = int(job_key[:_PREFIX_HEX_DIGITS], 16)
        return (position - self._window_start) % _RING_SIZE < self._window_size

    def advance_window(self) -> None:
        if self._window_size:
            next_start = (self._window_start + self._window_size) % _RING_SIZE
            self._cache.put_entry(self._cache_key, next_start)
