"""Runs `uv pip install` under a configuration that has only index and connection settings."""

import os
import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import tomli_w
from packaging.requirements import Requirement
from uv import find_uv_bin

from pdfprobe.core.cache.environment import normalize_distribution_name
from pdfprobe.engines.versions.index_model import IndexSettings
from pdfprobe.engines.versions.indexes import load_index_settings
from pdfprobe.engines.versions.programs import (
    ProgramFailedError,
    VersionUnavailableError,
    run_program,
    split_credentials,
)
from pdfprobe.engines.versions.releases import Release, list_releases
from pdfprobe.engines.versions.uv_settings import is_true

_MISSING_WHEEL_HINT = re.compile(r"Wheels are required for `([\w.-]+)`")


def install_requirements(
    requirements: Sequence[Requirement], target: Path, *, with_dependencies: bool = False
) -> None:
    """Install `requirements` into `target`.

    A requirement with a URL is built. A release without a wheel is built if it is pure Python.
    """
    options = [] if with_dependencies else ["--no-deps"]
    if not any(requirement.url for requirement in requirements):
        options += "--only-binary", ":all:"
    built_names: set[str] = set()
    while True:
        try:
            _run_uv_install(requirements, target, options)
            return
        except ProgramFailedError as error:
            names = set(_MISSING_WHEEL_HINT.findall(error.stderr)) - built_names
            if not names:
                raise
        for name in sorted(names):
            _check_source_build(name, requirements)
            options += "--no-binary", name
        built_names |= names


def _check_source_build(name: str, requirements: Sequence[Requirement]) -> None:
    """Raise VersionUnavailableError unless the required release of `name` is pure Python."""
    releases = list_releases(name)
    candidates = versions = [release.version for release in releases]
    for requirement in requirements:
        if normalize_distribution_name(requirement.name) == name:
            candidates = list(requirement.specifier.filter(candidates))
    if not candidates:
        raise VersionUnavailableError(f"none of your package indexes lists that release of {name}")
    version = max(candidates)
    nearest_first = _sort_by_distance(releases, versions.index(version))
    # A release with only a source archive is assumed to be like the nearest one that has wheels.
    if not next((release.is_compiled for release in nearest_first if release.has_wheels), False):
        return
    alternatives = (
        release.version
        for release in nearest_first
        if release.has_compatible_wheel and not (release.is_yanked or release.version.is_prerelease)
    )
    alternative = next(alternatives, None)
    advice = (
        f"the nearest release that has one is {alternative}"
        if alternative
        else "no release has one"
    )
    raise VersionUnavailableError(
        f"{name} {version} is compiled, and has no wheel for Python "
        f"{sys.version_info.major}.{sys.version_info.minor} on this platform; {advice}"
    )


def _sort_by_distance(releases: list[Release], origin_index: int) -> list[Release]:
    """Sort `releases` by their distance from `origin_index`, with the newer one first in a tie."""
    indexes = sorted(range(len(releases)), key=lambda index: (abs(index - origin_index), -index))
    return [releases[index] for index in indexes]


def _run_uv_install(
    requirements: Sequence[Requirement], target: Path, options: Sequence[str]
) -> None:
    config, variables = _build_uv_config(load_index_settings())
    # uv's cache would hide a release of the last minutes, and a rebuilt file in `find-links`.
    if is_true((os.environ | variables).get("UV_OFFLINE", "")):
        refresh_options = []
    else:
        refresh_options = [f"--refresh-package={requirement.name}" for requirement in requirements]
    # Error output is parsed line by line.
    variables["UV_NO_WRAP"] = "1"
    with tempfile.TemporaryDirectory(dir=target.parent) as config_directory:
        # With this file, uv reads no other config file.
        config_path = Path(config_directory, "uv.toml")
        config_path.write_text(tomli_w.dumps(config), "utf-8")
        run_program(
            *(find_uv_bin(), "pip", "install", "--config-file", config_path),
            *("--quiet", "--color", "never", "--python", sys.executable, "--target", target),
            *("--compile-bytecode", "--no-sources", "--inexact", *options, *refresh_options),
            *("--", *map(str, requirements)),
            variables=variables,
        )


def _build_uv_config(settings: IndexSettings) -> tuple[dict[str, object], dict[str, str]]:
    """Return the content of a `uv.toml`, and the environment variables, which have the secrets."""
    variables = dict(settings.variables)
    index_tables = []
    for number, index in enumerate(settings.list_searched_indexes()):
        url, username, password = split_credentials(index.url)
        name = f"index{number}"
        index_tables.append(
            {**index.attributes, "name": name, "url": url, "default": index.is_default}
        )
        for part, value in ("USERNAME", username), ("PASSWORD", password):
            if value:
                variables[f"UV_INDEX_{name.upper()}_{part}"] = value
    if settings.find_links:
        variables["UV_FIND_LINKS"] = ",".join(index.url for index in settings.find_links)
    config = {
        "index": index_tables,
        "no-index": settings.no_index,
        "index-strategy": settings.strategy or "first-index",
    }
    return config, variables
