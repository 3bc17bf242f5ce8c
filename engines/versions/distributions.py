"""Reads the metadata of installed distributions: their modules and their dependencies.

A *shared* distribution is one in the user's environment, as opposed to an install directory.
"""

import re
from collections.abc import Iterator
from importlib.metadata import PathDistribution
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from pdfprobe.core.cache.environment import InstalledPackages, normalize_distribution_name
from pdfprobe.engines.versions.programs import VersionUnavailableError

type RequirementsByName = dict[str, list[Requirement]]

_TOP_LEVEL_MODULE = re.compile(r"^(\w+)(?:/|\.py,|\.[\w.-]*(?:so|pyd),)", re.MULTILINE)
_NO_EXTRA = ""


def find_distributions(directory: Path) -> dict[str, PathDistribution]:
    """Return the distributions installed in `directory`, by normalized name."""
    return {
        normalize_distribution_name(dist_info.name.partition("-")[0]): PathDistribution(dist_info)
        for dist_info in directory.glob("*.dist-info")
        if (dist_info / "METADATA").is_file()
    }


def get_shared_distribution(shared_packages: InstalledPackages, name: str) -> PathDistribution:
    return PathDistribution(Path(shared_packages.get_metadata_path(name)).parent)


def list_recorded_modules(distribution: PathDistribution) -> set[str]:
    """Return the top-level modules in the RECORD file of `distribution`."""
    record = distribution.read_text("RECORD") or ""
    return set(_TOP_LEVEL_MODULE.findall(record)) - {"__pycache__"}


def list_present_modules(directory: Path) -> set[str]:
    """Return the module name of each entry in `directory`."""
    return {entry.name.partition(".")[0] for entry in directory.iterdir()}


def list_modules_to_hide(directory: Path) -> tuple[str, ...]:
    """Return the modules that only the environment's versions of `directory`'s packages have."""
    shared_packages = InstalledPackages()
    shared_modules: set[str] = set()
    for name in find_distributions(directory):
        if shared_packages.get_version(name):
            metadata = get_shared_distribution(shared_packages, name)
            shared_modules.update(list_recorded_modules(metadata))
            # The RECORD of an editable install lists no module.
            shared_modules.update((metadata.read_text("top_level.txt") or "").split())
    return tuple(sorted(shared_modules - list_present_modules(directory)))


def find_private_dependencies(
    directory: Path, library_name: str, shared_packages: InstalledPackages
) -> RequirementsByName:
    """Return the library's transitive dependencies that must be installed in `directory`.

    They are those that the environment lacks or has at an incompatible version. Each is mapped to
    every requirement on it.
    """
    private_distributions = find_distributions(directory)
    requirements_by_name: RequirementsByName = {}
    private_names: set[str] = set()
    visited = set()
    stack = [(library_name, _NO_EXTRA)]
    while stack:
        dependent, extra = stack.pop()
        if (dependent, extra) in visited:
            continue
        visited.add((dependent, extra))
        if dependent == library_name or dependent in private_names:
            distribution = private_distributions.get(dependent)
        else:
            distribution = get_shared_distribution(shared_packages, dependent)
        if distribution is None:
            continue
        for requirement in _iter_requirements(distribution, extra):
            name = normalize_distribution_name(requirement.name)
            if name == library_name:
                continue
            requirements_by_name.setdefault(name, []).append(requirement)
            if not is_satisfied(requirement, shared_packages.get_version(name)):
                private_names.add(name)
                stack.append((name, _NO_EXTRA))
            stack += ((name, required_extra) for required_extra in requirement.extras)
    return {name: requirements_by_name[name] for name in private_names}


def list_unmet_requirements(dependencies: RequirementsByName, directory: Path) -> list[str]:
    """Return every requirement on each of the `dependencies` that `directory` does not satisfy."""
    version_by_name = {
        name: distribution.version for name, distribution in find_distributions(directory).items()
    }
    unmet_requirements: list[str] = []
    for name, requirements in sorted(dependencies.items()):
        version = version_by_name.get(name)
        if not all(is_satisfied(requirement, version) for requirement in requirements):
            unmet_requirements += map(str, requirements)
    return unmet_requirements


def is_satisfied(requirement: Requirement, version: str | None) -> bool:
    return version is not None and requirement.specifier.contains(version, prereleases=True)


def _iter_requirements(distribution: PathDistribution, extra: str) -> Iterator[Requirement]:
    """Yield the requirements that apply to this interpreter and `extra`, without their markers."""
    for line in distribution.requires or ():
        try:
            requirement = Requirement(line)
        except InvalidRequirement:
            raise VersionUnavailableError(
                f"{distribution.name} has the malformed requirement {line!r}"
            ) from None
        if not requirement.marker or requirement.marker.evaluate({"extra": extra}):
            requirement.marker = None
            yield requirement
