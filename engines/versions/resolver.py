"""Points a registered adapter at another version of its library."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from msgspec.structs import replace
from packaging.utils import canonicalize_version
from packaging.version import InvalidVersion, Version

from pdfprobe.core.cache.environment import normalize_distribution_name
from pdfprobe.core.config.run_config import AdapterSpec
from pdfprobe.core.model.documents import escape_filename
from pdfprobe.engines.versions.checkout import Checkout
from pdfprobe.engines.versions.distributions import (
    find_distributions,
    list_modules_to_hide,
)
from pdfprobe.engines.versions.programs import VersionUnavailableError, redact_credentials
from pdfprobe.engines.versions.releases import LATEST, find_latest_version
from pdfprobe.engines.versions.repository import SHORT_HASH_LENGTH, Repository
from pdfprobe.engines.versions.store import ensure_installed


class _Installation(NamedTuple):
    directory: Path
    name_suffix: str
    """Appended to the engine's name, to distinguish this version."""


def resolve_version(
    registered_spec: AdapterSpec, operator: str, source: str, base: Path = Path()
) -> AdapterSpec:
    """Return `registered_spec` with the library that `operator` and `source` select.

    Together they are `==VERSION`, `@git+URL@REVISION` or `@PATH`, with PATH relative to `base`.
    The library is installed in the cache unless it is already there.
    """
    engine_name, distribution = registered_spec.name, registered_spec.distribution
    spec = f"{engine_name}{operator}{redact_credentials(source)}"
    try:
        if not distribution:
            raise VersionUnavailableError("its plugin does not set Engine.distribution")
        if operator == "==":
            if source == LATEST:
                source = str(find_latest_version(distribution))
                # A command that a report prints must select this release on any later day.
                spec = f"{engine_name}=={source}"
            installation = _install_release(distribution, source)
        elif source.startswith("git+"):
            installation = _install_commit(distribution, source)
        else:
            path = base / _parse_local_path(source)
            if base != Path():
                spec = f"{engine_name}@{path}"
            installation = _install_checkout(distribution, path)
    except (VersionUnavailableError, OSError) as error:
        raise VersionUnavailableError(f"cannot install {escape_filename(spec)}: {error}") from None
    return replace(
        registered_spec,
        name=re.sub(r"[^\w.-]", "_", f"{engine_name}-{installation.name_suffix}"),
        spec=spec,
        path=(str(installation.directory),),
        hidden=list_modules_to_hide(installation.directory),
    )


def _install_release(distribution: str, version_text: str) -> _Installation:
    try:
        version = Version(version_text)
    except InvalidVersion:
        raise VersionUnavailableError(
            f"invalid version {version_text!r}: "
            f"expected an exact version, such as 1.2.3, or {LATEST}"
        ) from None
    directory = ensure_installed(
        distribution, canonicalize_version(version), lambda _: f"{distribution}=={version}"
    )
    metadata = find_distributions(directory)[normalize_distribution_name(distribution)]
    return _Installation(directory, name_suffix=metadata.version)


def _install_commit(distribution: str, location: str) -> _Installation:
    repository = Repository(location)
    commit = repository.resolve_commit()

    def prepare_requirement(staging_directory: Path) -> str:
        project = repository.check_out_commit(commit, staging_directory / "source")
        return f"{distribution} @ {project.as_uri()}"

    directory = ensure_installed(distribution, commit + repository.fragment, prepare_requirement)
    return _Installation(directory, name_suffix=f"git-{commit[:SHORT_HASH_LENGTH]}")


def _install_checkout(distribution: str, path: Path) -> _Installation:
    checkout = Checkout(path)

    def prepare_requirement(staging_directory: Path) -> str:
        return f"{distribution} @ {checkout.copy_into(staging_directory)}"

    directory = ensure_installed(distribution, checkout.content_hash, prepare_requirement)
    return _Installation(
        directory, name_suffix=f"local-{checkout.content_hash[:SHORT_HASH_LENGTH]}"
    )


def _parse_local_path(source: str) -> str:
    if source.startswith("file://"):
        return url2pathname(urlsplit(source).path)
    if "://" in source:
        raise VersionUnavailableError("expected a repository URL to start with git+")
    return os.path.expanduser(source)
