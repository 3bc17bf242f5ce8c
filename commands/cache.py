"""The `cache info` and `cache clear` commands."""

import shutil
from pathlib import Path

from pdfprobe.core.cache.store import (
    DATABASE_NAME,
    Cache,
    get_cache_directory,
    get_versions_directory,
    remove_database,
)
from pdfprobe.core.model.documents import escape_filename
from pdfprobe.core.model.report import Record


class CacheInfo(Record, frozen=True):
    """The output of `cache info --format json`."""

    folder: str
    result_bytes: int
    version_bytes: int
    """The size of the installed library versions, which `--cache-size` does not count."""
    entries: dict[str, int]


def get_cache_info() -> CacheInfo:
    """Return the cache's location, size and entry counts, without creating it."""
    directory = get_cache_directory()
    database_path = directory / DATABASE_NAME
    with Cache(directory if database_path.exists() else None, size=None) as cache:
        entry_counts = cache.count_entries()
    return CacheInfo(
        folder=escape_filename(str(directory)),
        result_bytes=database_path.stat().st_size if database_path.exists() else 0,
        version_bytes=_sum_file_sizes(get_versions_directory()),
        entries=entry_counts,
    )


def clear_cache() -> int:
    """Delete the cached results and the installed library versions. Return the bytes freed."""
    info = get_cache_info()
    # The cache directory itself stays, because it may contain files of other programs.
    remove_database(get_cache_directory())
    versions_directory = get_versions_directory()
    if versions_directory.is_dir():
        shutil.rmtree(versions_directory)
    return info.result_bytes + info.version_bytes


def _sum_file_sizes(root: Path) -> int:
    return sum(
        (directory / name).lstat().st_size
        for directory, _, file_names in root.walk()
        for name in file_names
    )
