"""Installs the packages that an adapter file declares in a PEP 723 header."""

import platform
import re
from pathlib import Path

import tomli
from msgspec import Struct
from msgspec.structs import replace
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from pdfprobe.core.cache.environment import InstalledPackages
from pdfprobe.core.config.run_config import AdapterSpec
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import escape_filename
from pdfprobe.core.user_files import convert_table
from pdfprobe.engines.versions.distributions import list_modules_to_hide
from pdfprobe.engines.versions.programs import VersionUnavailableError, redact_credentials
from pdfprobe.engines.versions.store import ensure_requirements_installed

_OPENING_LINE = re.compile(r"^# /// script[ \t]*$", re.MULTILINE)
_BLOCK = re.compile(r"\n(?P<content>(?:#(?: .*)?\n)*)# ///[ \t]*$", re.MULTILINE)


class _Header(Struct, rename="kebab", forbid_unknown_fields=True):
    dependencies: tuple[str, ...] = ()
    requires_python: str = ""
    tool: dict[str, object] = {}
    """Never applied: `[tool.uv]` could name another index or source."""


def install_header_packages(adapter: AdapterSpec) -> AdapterSpec:
    """Return the file adapter `adapter` with the packages of its header on its search path."""
    file_name = escape_filename(adapter.spec)
    try:
        requirements = _read_requirements(adapter)
    except UsageError as error:
        raise UsageError(f"{file_name}: {redact_credentials(str(error))}") from None
    if not requirements:
        return adapter
    try:
        directory = ensure_requirements_installed(requirements)
    except (VersionUnavailableError, OSError) as error:
        raise VersionUnavailableError(
            f"cannot install the dependencies of {file_name}: {error}"
        ) from None
    return replace(adapter, path=(str(directory),), hidden=list_modules_to_hide(directory))


def list_pinned_requirements(adapter: AdapterSpec) -> list[str]:
    """Return the requirements in the header of `adapter`, each at its installed version."""
    packages = InstalledPackages(adapter.path)
    requirements = _read_requirements(adapter)
    for requirement in requirements:
        requirement.marker = None
        if version := packages.get_version(requirement.name):
            requirement.specifier = SpecifierSet(f"=={version}")
    return list(map(str, requirements))


def _read_requirements(adapter: AdapterSpec) -> list[Requirement]:
    assert adapter.file
    return parse_header_requirements(Path(adapter.file).read_text("utf-8-sig", "replace"))


def parse_header_requirements(source: str) -> list[Requirement]:
    """Return the requirements in the header of `source` that apply to this interpreter."""
    header = _parse_header(source)
    try:
        python_versions = SpecifierSet(header.requires_python)
        requirements = list(map(Requirement, header.dependencies))
    except (InvalidRequirement, InvalidSpecifier) as error:
        raise UsageError(f"script header: {str(error).splitlines()[0]}") from None
    python_version = platform.python_version().removesuffix("+")
    if not python_versions.contains(python_version, prereleases=True):
        raise UsageError(
            f"script header: requires-python is {header.requires_python!r}, "
            f"but pdfprobe runs on Python {python_version}"
        )
    for requirement in requirements:
        # uv reads a name such as `a.whl` as a path.
        if requirement.url or requirement.name.endswith((".whl", ".zip", ".tar.gz", ".tgz")):
            raise UsageError(
                f"script header: the dependency {requirement.name} names a URL or a file; "
                "expected a release on your package indexes"
            )
    return [
        requirement
        for requirement in requirements
        if not requirement.marker or requirement.marker.evaluate()
    ]


def _parse_header(source: str) -> _Header:
    openings = list(_OPENING_LINE.finditer(source))
    if not openings:
        return _Header()
    if len(openings) > 1:
        raise UsageError("script header: `# /// script` occurs more than once")
    block = _BLOCK.match(source, openings[0].end())
    if not block:
        raise UsageError("script header: expected lines that start with `# `, and then `# ///`")
    text = "\n".join(line[2:] for line in block["content"].split("\n"))
    try:
        table = tomli.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"script header: {error}") from None
    return convert_table(table, _Header, "script header")
