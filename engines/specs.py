"""Resolves an engine spec, the argument of `-e`, to the `AdapterSpec` that a worker loads."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from pdfprobe.core.config.engine_settings import SETTINGS_PATTERN, format_settings, parse_settings
from pdfprobe.core.config.run_config import AdapterSpec, Limits
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import escape_filename
from pdfprobe.core.plugins.contract import Engine
from pdfprobe.core.plugins.registry import NAME, Registry
from pdfprobe.engines.external.credentials import redact_command
from pdfprobe.engines.external.spec import EXEC_PREFIX, resolve_program_spec
from pdfprobe.engines.packages import PACKAGED_ENGINES, describe_installation
from pdfprobe.engines.versions.programs import redact_credentials

_LABELLED_SPEC = re.compile(rf"({NAME.pattern})=(?!=)(.*)", re.DOTALL)
_VERSIONED_SPEC = re.compile(rf"({NAME.pattern})\s*(==|@)\s*(.*)", re.DOTALL)
_NAME_OR_RELEASE = re.compile(rf"{NAME.pattern}(\s*==\s*[\w.+!-]+)?")
_TRAILING_SETTINGS = re.compile(rf"{SETTINGS_PATTERN}\Z")
_SETTINGS_BEFORE_VERSION = re.compile(
    rf"(?P<name>{NAME.pattern})\s*(?P<settings>{SETTINGS_PATTERN})\s*(?P<version>(==|@).*)",
    re.DOTALL,
)
_NAME_AND_BRACKET = re.compile(rf"{NAME.pattern}(\s*==\s*[\w.+!-]+)?\s*\[")
_SECRET_KEY = re.compile(r"(password|passwd|passphrase|secret|api_?key|_pw)\Z", re.IGNORECASE)
_VERSION_OR_RANGE = re.compile(rf"\d+\.\d|{NAME.pattern}\s*[<>~!]")


class VersionedSpec(NamedTuple):
    """The parts of `NAME==VERSION` or `NAME@SOURCE`."""

    engine_name: str
    operator: str
    source: str


def resolve_engine_spec(
    spec: str,
    registry: Registry,
    base: Path = Path(),
    limits: Limits | None = None,
    password: str | None = None,
) -> AdapterSpec:
    """Resolve `spec`, whose paths are relative to `base`.

    An `exec:` program is started under `limits`, to query its name. The result's `spec` has
    neither `password` nor another secret of the command.
    """
    label, unlabelled_spec = split_label(spec)
    unlabelled_spec, settings = split_settings(unlabelled_spec)
    _reject_secret_settings(settings, password)
    if unlabelled_spec.startswith(EXEC_PREFIX):
        adapter_spec = resolve_program_spec(unlabelled_spec, base, limits or Limits(), password)
    else:
        adapter_spec = _resolve_python_adapter(unlabelled_spec, registry, base)
    name, resolved_spec = adapter_spec.name + settings, adapter_spec.spec + settings
    adapter_spec = replace(adapter_spec, name=name, spec=resolved_spec, settings=settings)
    if label:
        return replace(adapter_spec, name=label, spec=f"{label}={adapter_spec.spec}")
    return adapter_spec


def split_label(spec: str) -> tuple[str | None, str]:
    """Split `LABEL=SPEC`. The label is None if there is none, or if `spec` names a file."""
    match = _LABELLED_SPEC.fullmatch(spec.strip())
    if match and not os.path.isfile(spec):
        return match[1], match[2]
    return None, spec.strip()


def split_settings(unlabelled_spec: str) -> tuple[str, str]:
    """Return the spec without its settings, and their canonical text, which may be empty.

    Settings end the spec, or stand before a version as the extras of a requirement do.
    """
    if match := _SETTINGS_BEFORE_VERSION.fullmatch(unlabelled_spec):
        bare_spec, text = match["name"] + match["version"], match["settings"]
    elif match := _TRAILING_SETTINGS.search(unlabelled_spec):
        bare_spec, text = unlabelled_spec[: match.start()].rstrip(), match[0]
    else:
        return unlabelled_spec, ""
    return bare_spec, format_settings(parse_settings(text))


def split_version(unlabelled_spec: str) -> VersionedSpec | None:
    """Split `NAME==VERSION` or `NAME@SOURCE`. Return None for any other spec."""
    match = _VERSIONED_SPEC.fullmatch(unlabelled_spec)
    return VersionedSpec(*match.groups()) if match else None


def redact_spec(spec: str, password: str | None = None) -> str:
    """Return `spec` for a message, without the credentials of a URL or a command."""
    label, prefix, command_line = spec.partition(EXEC_PREFIX)
    return redact_credentials(label) + prefix + redact_command(command_line, password)


def describe_custom_code(spec: str) -> str | None:
    """Describe how `spec` could run code from outside the user's environment and package index.

    Return None if it cannot.
    """
    unlabelled_spec, _ = split_settings(split_label(spec)[1])
    if _is_adapter_file(unlabelled_spec) or not _NAME_OR_RELEASE.fullmatch(unlabelled_spec):
        return "runs code"
    if "==" in unlabelled_spec:
        from pdfprobe.engines.versions.uv_settings import find_project_settings

        if settings_path := find_project_settings():
            return f"runs code that {escape_filename(os.path.relpath(settings_path))} can choose"
    return None


def make_registered_spec(engine: Engine) -> AdapterSpec:
    """Return the spec that loads `engine` with the installed version of its library."""
    return AdapterSpec(
        name=engine.name,
        spec=engine.name,
        module=engine.module,
        distribution=engine.distribution,
        library=engine.library,
        optional=engine.optional,
        registered=True,
        slow=engine.slow,
        explicit_domains=engine.explicit_domains,
        extensions=tuple((extension.domain, extension.module) for extension in engine.extensions),
    )


def _reject_secret_settings(settings: str, password: str | None) -> None:
    for key, value in parse_settings(settings).items():
        if value == password or (_SECRET_KEY.search(key) and not isinstance(value, bool)):
            raise UsageError(
                f"the setting {key!r} is a secret, and reports show settings; "
                "use --password, or have the adapter read an environment variable"
            )


def _is_adapter_file(spec: str) -> bool:
    return spec.lower().endswith(".py")


def _resolve_python_adapter(spec: str, registry: Registry, base: Path) -> AdapterSpec:
    if _is_adapter_file(spec):
        return _make_file_spec(base / os.path.expanduser(spec))
    if _NAME_AND_BRACKET.match(spec):
        raise UsageError(
            f"invalid engine spec {spec!r}: expected NAME[key=value,key=value], "
            "with double quotes around a value that has a comma or a bracket"
        )
    if versioned_spec := split_version(spec):
        from pdfprobe.engines.versions.resolver import resolve_version

        registered_spec = make_registered_spec(_get_engine(registry, versioned_spec.engine_name))
        return resolve_version(
            registered_spec, versioned_spec.operator, versioned_spec.source, base
        )
    if _VERSION_OR_RANGE.match(spec) and spec not in registry.engines.list_names():
        raise UsageError(f"invalid engine spec {spec!r}: expected NAME==VERSION")
    if os.path.isfile(base / spec) and spec not in registry.engines.list_names():
        raise UsageError(
            f"invalid engine spec {escape_filename(spec)}: "
            "expected an adapter file that ends in .py, or exec:COMMAND for a program"
        )
    return make_registered_spec(_get_engine(registry, spec))


def _get_engine(registry: Registry, name: str) -> Engine:
    try:
        return registry.engines[name]
    except UsageError as error:
        if name in PACKAGED_ENGINES and name not in registry.engines:
            raise UsageError(f"{error}; to install it, {describe_installation(name)}") from None
        raise


def _make_file_spec(path: Path) -> AdapterSpec:
    if not path.is_file():
        raise UsageError(f"{escape_filename(str(path))}: no such adapter file")
    name = re.sub(r"[^\w.-]+", "_", escape_filename(path.stem))
    adapter_spec = AdapterSpec(name=name, spec=str(path), file=str(path.absolute()))
    # The worker reports a file that cannot be read.
    if os.access(path, os.R_OK) and b"# /// script" in path.read_bytes():
        from pdfprobe.engines.versions.adapter_header import install_header_packages

        return install_header_packages(adapter_spec)
    return adapter_spec
