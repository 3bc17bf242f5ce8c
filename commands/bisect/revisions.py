"""The releases or commits between two engine specs."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from packaging.version import InvalidVersion, Version

from pdfprobe.commands.bisect.model import Revision
from pdfprobe.core.cache.environment import InstalledPackages
from pdfprobe.core.errors import UsageError
from pdfprobe.core.plugins.registry import Registry
from pdfprobe.engines.specs import redact_spec, split_label, split_settings, split_version
from pdfprobe.engines.versions.releases import LATEST, find_latest_version, list_releases
from pdfprobe.engines.versions.repository import Repository

_SHORT_HASH_LENGTH = 7


@dataclass(frozen=True)
class RevisionRange:
    """The revisions from OLD to NEW, inclusive."""

    unit: Literal["release", "commit"]
    revisions: list[Revision]
    specs: list[str] = field(repr=False)
    """The engine spec of each revision. A URL in it may contain credentials."""


class _Endpoint(NamedTuple):
    """OLD or NEW, without its label."""

    spec: str
    engine_name: str
    operator: str
    """`==` or `@`. Empty for the installed version, as is `target`."""
    target: str
    """The version, URL or path after `operator`."""


def resolve_revision_range(old_spec: str, new_spec: str, registry: Registry) -> RevisionRange:
    """List the releases or commits from `old_spec` to `new_spec`, with their settings."""
    old_spec, settings = split_settings(split_label(old_spec)[1])
    new_spec, new_settings = split_settings(split_label(new_spec)[1])
    if settings != new_settings:
        raise UsageError(
            "`bisect` takes the same settings in OLD and NEW; `diff` compares settings"
        )
    revision_range = _list_range(_parse_endpoint(old_spec), _parse_endpoint(new_spec), registry)
    return replace(revision_range, specs=[spec + settings for spec in revision_range.specs])


def _list_range(old: _Endpoint, new: _Endpoint, registry: Registry) -> RevisionRange:
    name = old.engine_name
    if name != new.engine_name or name not in registry.engines:
        raise UsageError(
            "`bisect` takes two versions of one registered engine, "
            f"not {redact_spec(old.spec)} and {redact_spec(new.spec)}"
        )
    if old.target.startswith("git+") and new.target.startswith("git+"):
        return _list_commit_range(old, new)
    if "@" in (old.operator, new.operator):
        raise UsageError(
            "`bisect` takes two releases or two git revisions; "
            f"for a checkout, write {name}@git+file:///DIRECTORY@REVISION"
        )
    return _list_release_range(old, new, distribution=registry.engines[name].distribution or name)


def _parse_endpoint(spec: str) -> _Endpoint:
    engine_name, operator, target = split_version(spec) or (spec, "", "")
    return _Endpoint(spec, engine_name, operator, target)


def _resolve_version(endpoint: _Endpoint, distribution: str) -> Version:
    if endpoint.target == LATEST:
        return find_latest_version(distribution)
    version = endpoint.target or InstalledPackages().get_version(distribution)
    if not version:
        raise UsageError(f"{distribution} is not installed")
    try:
        return Version(version)
    except InvalidVersion:
        raise UsageError(f"invalid version {version!r}: expected one exact version") from None


def _list_release_range(old: _Endpoint, new: _Endpoint, distribution: str) -> RevisionRange:
    old_version = _resolve_version(old, distribution)
    new_version = _resolve_version(new, distribution)
    if old_version == new_version:
        raise UsageError(f"OLD and NEW are both {old.engine_name} {old_version}")
    releases = list_releases(distribution)
    available_versions = [release.version for release in releases]
    yanked_versions = {release.version for release in releases if release.is_yanked}
    # Without this, an index that hides the package would make NEW the first release every time.
    if not available_versions:
        raise UsageError(f"none of your package indexes lists {distribution}")
    lowest, highest = sorted((old_version, new_version))
    include_prereleases = old_version.is_prerelease or new_version.is_prerelease
    inner_versions = [
        version
        for version in available_versions
        if lowest < version < highest and (include_prereleases or not version.is_prerelease)
    ]
    inner_versions.sort(reverse=old_version > new_version)
    inner_specs = [f"{old.engine_name}=={version}" for version in inner_versions]
    versions = old_version, *inner_versions, new_version
    return RevisionRange(
        unit="release",
        revisions=[
            Revision(str(version), yanked=version in yanked_versions) for version in versions
        ],
        specs=[old.spec, *inner_specs, new.spec],
    )


def _list_commit_range(old: _Endpoint, new: _Endpoint) -> RevisionRange:
    old_repository, new_repository = Repository(old.target), Repository(new.target)
    old_commit = old_repository.resolve_commit()
    new_commit = new_repository.resolve_commit(with_history=True)
    if old_commit == new_commit:
        raise UsageError(f"OLD and NEW are both the commit {old_commit[:_SHORT_HASH_LENGTH]}")
    revisions = [Revision(old_commit)]
    for commit, subject in new_repository.list_commits(old_commit, new_commit):
        revisions.append(Revision(commit, subject))
    specs = [
        f"{old.engine_name}@{new_repository.get_remote_location(revision.name)}"
        for revision in revisions
    ]
    return RevisionRange(unit="commit", revisions=revisions, specs=specs)
