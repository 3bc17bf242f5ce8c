"""Corruption and eviction in the cache's database."""

import sqlite3

import pytest

from pdfprobe.core.cache.store import Cache, CacheWarning
from support import write_file


def test_corrupt_value_is_a_miss(tmp_path):
    with Cache(tmp_path) as cache:
        cache.put_entry("a:key", "value")
    with sqlite3.connect(tmp_path / "cache.sqlite") as database:
        database.execute("UPDATE entries SET value = ?", (b"\xa5valuf",))
    database.close()
    with Cache(tmp_path) as cache:
        assert cache.get_entry("a:key", str) is None


def test_size_limit_evicts_the_least_recently_used_entries(tmp_path):
    max_bytes = 1 << 20
    with Cache(tmp_path, size=max_bytes) as cache:
        for index in range(300):
            cache.put_entry(f"a:{index}", bytes(10_000))
            assert cache.get_entry("a:0", bytes)
        assert cache.get_entry("a:299", bytes)
        assert cache.get_entry("a:1", bytes) is None
    assert (tmp_path / "cache.sqlite").stat().st_size <= max_bytes


def test_corrupt_database_emits_a_cache_warning(tmp_path):
    write_file(tmp_path / "cache.sqlite", b"junk" * 999)
    with pytest.warns(CacheWarning), Cache(tmp_path) as cache:
        assert cache.get_entry("a:key", str) is None
