"""The library installs in the cache. Each is a directory, created atomically and never modified.

A directory holds the library, and only those dependencies that the user's environment cannot
supply. So two versions use the same Pillow, cryptography and fontTools if both are compatible.
"""

import contextlib
import itertools
import shutil
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from packaging.requirements import Requirement

from pdfprobe.core.cache.environment import InstalledPackages, normalize_distribution_name
from pdfprobe.core.cache.store import get_versions_directory
from pdfprobe.core.serialization import hash_json
from pdfprobe.engines.versions.distributions import (
    find_distributions,
    find_private_dependencies,
    is_satisfied,
    list_present_modules,
    list_recorded_modules,
    list_unmet_requirements,
)
from pdfprobe.engines.versions.indexes import load_index_settings
from pdfprobe.engines.versions.installer import install_requirements
from pdfprobe.engines.versions.programs import VersionUnavailableError

_STAGING_PREFIX = "partial-"
_MAX_STAGING_AGE_SECONDS = 24 * 3600


def ensure_installed(
    distribution: str, identity: str, prepare_requirement: Callable[[Path], str]
) -> Path:
    """Return a directory that has `distribution` installed, installing it if there is none.

    Equal values of `identity` must imply equal code. `prepare_requirement` is called with a
    temporary directory, and returns the requirement for uv to install.
    """
    name = normalize_distribution_name(distribution)
    shared_packages = InstalledPackages()

    def install_library(target: Path) -> None:
        _install_library(Requirement(prepare_requirement(target.parent)), target)
        _install_dependencies(name, target, shared_packages)

    return _ensure_directory(
        f"{name}-{_compute_install_key(identity, [name])}",
        is_usable=lambda directory: _is_usable(directory, name, shared_packages),
        install=install_library,
    )


def ensure_requirements_installed(requirements: Sequence[Requirement]) -> Path:
    """Return a directory that has `requirements` and all their dependencies installed."""
    identity = " ".join(sorted(map(str, requirements)))
    names = sorted(normalize_distribution_name(requirement.name) for requirement in requirements)

    def is_usable(directory: Path) -> bool:
        return _is_intact(directory) and find_distributions(directory).keys() >= set(names)

    return _ensure_directory(
        f"adapter-{_compute_install_key(identity, names)}",
        is_usable=is_usable,
        install=lambda target: install_requirements(requirements, target, with_dependencies=True),
    )


def _compute_install_key(identity: str, distribution_names: Sequence[str]) -> str:
    # A private index may have different code under the number of a public release.
    index_identity = load_index_settings().compute_identity(distribution_names)
    interpreter = sys.implementation.cache_tag, sysconfig.get_platform()
    return hash_json([identity, index_identity, *interpreter])[:20]


def _ensure_directory(
    prefix: str, *, is_usable: Callable[[Path], bool], install: Callable[[Path], None]
) -> Path:
    """Return a usable directory whose name starts with `prefix`. `install` creates a new one."""
    # One prefix may have several directories: environments that share a cache may each lack
    # different dependencies.
    for index in itertools.count():
        directory = get_versions_directory() / f"{prefix}-{index}"
        if not directory.exists():
            break
        if is_usable(directory):
            return directory
    with _create_staging_directory() as staging_directory:
        target = staging_directory / "target"
        install(target)
        try:
            target.rename(directory)
        except OSError:
            if not directory.exists():
                raise
            # Another process created the directory first, probably with an equivalent install.
            return _ensure_directory(prefix, is_usable=is_usable, install=install)
    return directory


def _is_usable(directory: Path, library_name: str, shared_packages: InstalledPackages) -> bool:
    """Return whether `directory` is intact and has exactly the packages the environment lacks."""
    dependencies = find_private_dependencies(directory, library_name, shared_packages)
    return (
        _is_intact(directory)
        and find_distributions(directory).keys() == {library_name, *dependencies}
        and not list_unmet_requirements(dependencies, directory)
    )


def _is_intact(directory: Path) -> bool:
    # A module that was deleted from the directory would be imported from the environment instead.
    present_modules = list_present_modules(directory)
    return all(
        list_recorded_modules(distribution) <= present_modules
        for distribution in find_distributions(directory).values()
    )


def _install_library(library: Requirement, target: Path) -> None:
    install_requirements([library], target)
    distribution = find_distributions(target).get(normalize_distribution_name(library.name))
    if not distribution or not is_satisfied(library, distribution.version):
        raise VersionUnavailableError(f"uv installed another version than {library}")


def _install_dependencies(
    library_name: str, target: Path, shared_packages: InstalledPackages
) -> None:
    previous_attempts: list[list[str]] = []
    while True:
        dependencies = find_private_dependencies(target, library_name, shared_packages)
        requirements = list_unmet_requirements(dependencies, target)
        if not requirements:
            return
        if requirements in previous_attempts:
            raise VersionUnavailableError(
                f"its dependencies cannot be satisfied: {', '.join(requirements)}"
            )
        previous_attempts.append(requirements)
        install_requirements(list(map(Requirement, requirements)), target)


@contextlib.contextmanager
def _create_staging_directory() -> Iterator[Path]:
    """Create a temporary directory beside the installs, and delete stale ones."""
    root = get_versions_directory()
    root.mkdir(parents=True, exist_ok=True)
    for directory in root.glob(f"{_STAGING_PREFIX}*"):
        with contextlib.suppress(OSError):
            if time.time() - directory.stat().st_mtime > _MAX_STAGING_AGE_SECONDS:
                shutil.rmtree(directory)
    # A directory is never reused: the uv of a killed run may still be writing to its own.
    with tempfile.TemporaryDirectory(
        prefix=_STAGING_PREFIX, dir=root, ignore_cleanup_errors=True
    ) as staging_path:
        yield Path(staging_path)
