"""The parts of this machine that can change an answer: packages and pdfprobe's own code."""

import hashlib
import importlib.util
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

from pdfprobe.core import VERSION
from pdfprobe.core.isolation.worker_environment import get_module_search_path
from pdfprobe.core.model.documents import get_file_stamp

_ANSWERING_PACKAGES = "core", "corpus", "probes", "engines", "commands"
"""The packages whose code can change an observation or a judgement."""


@cache
def hash_own_code() -> str:
    """Hash the Python version and the source of `_ANSWERING_PACKAGES`, once per process."""
    hasher = hashlib.sha256(f"{VERSION} {sys.version_info[:3]}".encode())
    for package in _ANSWERING_PACKAGES:
        spec = importlib.util.find_spec(f"pdfprobe.{package}")
        assert spec and spec.origin
        for path in sorted(iter_files(os.path.dirname(spec.origin))):
            if path.endswith(".py"):
                with open(path, "rb") as file:
                    hasher.update(file.read())
    return hasher.hexdigest()


def normalize_distribution_name(distribution: str) -> str:
    """Return the PEP 503 form of a distribution name."""
    # `packaging.utils.canonicalize_name` would add its imports to every cached sweep.
    return re.sub(r"[-_.]+", "-", distribution).lower()


class InstalledPackages:
    """The distributions that a worker sees.

    Names and versions come from the `.dist-info` directory names, because `importlib.metadata`
    parses a file for each distribution.
    """

    def __init__(self, extra_paths: Sequence[str] = ()):
        self.search_path = [*extra_paths, *get_module_search_path()]
        self._info_directories: dict[str, Path] = {}
        for entry in filter(os.path.isdir, self.search_path):
            for directory in sorted(Path(entry).glob("*.dist-info")):
                name = normalize_distribution_name(directory.stem.partition("-")[0])
                self._info_directories.setdefault(name, directory)

    def list_names(self) -> list[str]:
        return sorted(self._info_directories)

    def get_version(self, distribution: str) -> str | None:
        directory = self._info_directories.get(normalize_distribution_name(distribution))
        return directory.stem.partition("-")[2] if directory else None

    def get_metadata_path(self, distribution: str) -> str:
        return str(self._info_directories[distribution] / "METADATA")

    def find_owners(self, paths: Iterable[str]) -> list[str]:
        """Return the distributions that installed the files at `paths`."""
        owners: set[str] = set()
        for path in paths:
            for entry in self.search_path:
                if path.startswith(entry + os.sep):
                    top_level_name = path[len(entry) + 1 :].partition(os.sep)[0]
                    owners.update(self._owners_by_entry.get((entry, top_level_name), ()))
        return sorted(owners)

    @cached_property
    def _owners_by_entry(self) -> dict[tuple[str, str], set[str]]:
        """The distributions that own each top-level name of each search path entry."""
        entries = {Path(entry): entry for entry in self.search_path}
        owners = defaultdict(set)
        for name, directory in self._info_directories.items():
            for top_level_name in _read_top_level_names(
                directory, get_file_stamp(directory / "RECORD")
            ):
                owners[entries[directory.parent], top_level_name].add(name)
        return owners


def get_installed_packages(extra_paths: Sequence[str] = ()) -> InstalledPackages:
    """Return `InstalledPackages`, which is built again only after a search directory changes."""
    search_path = (*extra_paths, *get_module_search_path())
    return _load_packages(tuple(extra_paths), search_path, tuple(map(get_file_stamp, search_path)))


@lru_cache(maxsize=16)
def _load_packages(extra_paths: tuple[str, ...], *_search_path_state: object) -> InstalledPackages:
    return InstalledPackages(extra_paths)


@lru_cache(maxsize=4096)
def _read_top_level_names(info_directory: Path, _record_stamp: object) -> set[str]:
    record = info_directory / "RECORD"
    text = record.read_text("utf-8", "replace") if record.exists() else ""
    return set(re.findall(r"^[^/,\n]+", text, re.MULTILINE))


def iter_files(root: str) -> Iterator[str]:
    """Yield the files at or under `root`, following each link to a directory once."""
    if os.path.isfile(root):
        yield root
    visited_targets = set()
    for directory, subdirectories, names in os.walk(root, followlinks=True):
        if os.path.islink(directory):
            target = os.path.realpath(directory)
            if target in visited_targets:
                subdirectories.clear()
                continue
            visited_targets.add(target)
        subdirectories[:] = sorted(name for name in subdirectories if name != "__pycache__")
        for name in names:
            yield f"{directory}{os.sep}{name}"
