"""A library's source on disk. It is built from a copy, since a build writes into its directory."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from pdfprobe.core.cache.store import get_cache_directory
from pdfprobe.engines.versions.programs import VersionUnavailableError, run_program

_BUILD_DIRECTORY_NAMES = "build", "dist"
_SUBMODULE_MODE = "160000"


class Checkout:
    """A project directory, a wheel or a source archive."""

    def __init__(self, path: Path):
        if not path.exists():
            raise VersionUnavailableError("no such file or directory")
        self._path = path.absolute()
        if path.is_dir():
            if not _is_project(path):
                raise VersionUnavailableError(
                    "the directory has neither pyproject.toml nor setup.py"
                )
            self._root = self._path
            files = sorted(_iter_source_files(self._path))
        else:
            self._root = self._path.parent
            files = [self._path]
        self._relative_paths = [file.relative_to(self._root) for file in files]
        self._submodule_entries = _list_submodule_entries(self._path)
        self.content_hash = self._hash_files(self._root)

    def copy_into(self, directory: Path) -> str:
        """Copy the source files into `directory`, and return the URL of the copy."""
        copy_root = directory / "source"
        for relative_path in self._relative_paths:
            destination = copy_root / relative_path
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self._root / relative_path, destination)
        if self._hash_files(copy_root) != self.content_hash:
            raise VersionUnavailableError("the source was modified while it was being copied")
        if (self._path / ".git").exists():  # Some builds take their version from git.
            git_directory = run_program("git", "-C", self._path, "rev-parse", "--absolute-git-dir")
            (copy_root / ".git").write_bytes(os.fsencode(f"gitdir: {git_directory}"))
        return (copy_root / self._path.relative_to(self._root)).as_uri()

    def _hash_files(self, root: Path) -> str:
        hasher = hashlib.sha256(os.fsencode("\0".join(self._submodule_entries)))
        for relative_path in self._relative_paths:
            with (root / relative_path).open("rb") as file:
                file_digest = hashlib.file_digest(file, "sha256").digest()
            hasher.update(os.fsencode(relative_path) + file_digest)
        return hasher.hexdigest()


def _is_project(directory: Path) -> bool:
    return (directory / "pyproject.toml").exists() or (directory / "setup.py").exists()


def _iter_source_files(directory: Path) -> Iterator[Path]:
    """Yield the files under `directory`, except generated files and pdfprobe's cache."""
    cache_directory = get_cache_directory()
    contains_cache = cache_directory.is_relative_to(directory)
    for path in _list_candidate_paths(directory):
        if contains_cache and path.is_relative_to(cache_directory):
            continue
        if path.is_file():
            yield path
        # A symbolic link to an ancestor would recurse without end.
        elif path.is_dir() and not directory.resolve().is_relative_to(path.resolve()):
            yield from _iter_source_files(path)


def _list_candidate_paths(directory: Path) -> set[Path]:
    """Return what git does not ignore. Outside git, return the entries except build output."""
    if (directory / ".git").exists():
        tracked_paths = _list_git_paths(directory, "--cached")
        other_paths = _list_git_paths(directory, "--others", "--exclude-standard")
    else:
        excluded_names = _BUILD_DIRECTORY_NAMES if _is_project(directory) else ()
        tracked_paths = set()
        other_paths = {
            path
            for path in directory.iterdir()
            if path.name not in excluded_names or path.is_file()
        }
    # A tracked path is source whatever its name, such as a submodule in a hidden directory.
    return tracked_paths | {path for path in other_paths if not _is_generated(path)}


def _list_git_paths(directory: Path, *options: str) -> set[Path]:
    output = run_program("git", "-C", directory, "ls-files", "-z", *options)
    return {directory / name for name in output.split("\0") if name}


def _list_submodule_entries(directory: Path) -> list[str]:
    """Return the index entry of each submodule. A build can fetch one that is not checked out."""
    if not (directory / ".git").exists():
        return []
    entries = run_program("git", "-C", directory, "ls-files", "-z", "--stage").split("\0")
    return [entry for entry in entries if entry.startswith(_SUBMODULE_MODE)]


def _is_generated(path: Path) -> bool:
    return (
        path.suffix == ".pyc"
        or (path.is_dir() and (path.name.startswith(".") or path.suffix == ".egg-info"))
        or (path / "pyvenv.cfg").exists()
    )
