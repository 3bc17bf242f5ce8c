"""Lists a library's releases on the user's indexes. uv has no command for that."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from packaging.utils import parse_wheel_filename
from packaging.version import Version

from pdfprobe.core.cache.environment import normalize_distribution_name
from pdfprobe.engines.versions.indexes import load_index_settings
from pdfprobe.engines.versions.programs import VersionUnavailableError

if TYPE_CHECKING:
    from unearth import Link

LATEST = "latest"
"""The version in `NAME==latest`."""


@dataclass(frozen=True, kw_only=True)
class Release:
    version: Version
    is_yanked: bool
    has_wheels: bool
    has_compatible_wheel: bool
    """Whether it has a wheel for this interpreter and platform."""
    is_compiled: bool
    """Whether it has wheels, and each is for a specific platform."""


def list_releases(distribution: str) -> list[Release]:
    """Return the releases of `distribution`, oldest first, including those not installable here."""
    # A run whose versions are in the cache does not pay for these imports.
    from unearth.evaluator import Evaluator

    from pdfprobe.engines.versions.index_client import list_links

    settings, name = load_index_settings(), normalize_distribution_name(distribution)
    evaluator = Evaluator(name, ignore_compatibility=True, allow_yanked=True)
    links_by_version: dict[Version, list[Link]] = defaultdict(list)

    def add_links(links: Iterable[Link]) -> None:
        for package in filter(None, map(evaluator.evaluate_link, links)):
            links_by_version[Version(package.version or "")].append(package.link)

    for index in settings.list_searched_indexes():
        add_links(list_links(index, name, settings.variables))
        if links_by_version and settings.strategy in (None, "first-index"):
            break
    for index in settings.find_links:
        add_links(list_links(index, name, settings.variables))

    compatibility_evaluator = Evaluator(name, allow_yanked=True)
    releases = []
    for version, links in sorted(links_by_version.items()):
        wheels = [link for link in links if link.is_wheel]
        platforms = {
            tag.platform for wheel in wheels for tag in parse_wheel_filename(wheel.filename)[-1]
        }
        releases.append(
            Release(
                version=version,
                is_yanked=all(link.yank_reason is not None for link in links),
                has_wheels=bool(wheels),
                has_compatible_wheel=any(map(compatibility_evaluator.evaluate_link, wheels)),
                is_compiled=bool(wheels) and "any" not in platforms,
            )
        )
    return releases


def find_latest_version(distribution: str) -> Version:
    """Return the newest version that is not yanked. It is a pre-release only if all of them are."""
    versions = [release.version for release in list_releases(distribution) if not release.is_yanked]
    if not versions:
        raise VersionUnavailableError(
            f"none of your package indexes lists a release of {distribution} that is not yanked"
        )
    return max(versions, key=lambda version: (not version.is_prerelease, version))
