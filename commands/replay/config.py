"""Builds the `RunConfig` of a replay from the options and engines of its archive."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from pdfprobe.commands.options import validate_options
from pdfprobe.commands.session import LIMIT_OPTIONS, Session
from pdfprobe.core.config.run_config import AdapterSpec, Limits, RunConfig
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.report import ReportOptions
from pdfprobe.engines.specs import split_label, split_version
from pdfprobe.results.archive.layout import RUN_FILE, SWEEP_FILE, require_complete_archive
from pdfprobe.results.archive.load import read_record
from pdfprobe.results.archived_sides import ARCHIVED_SUFFIX
from pdfprobe.results.formats.sweep import Mode


class _ArchivedEngine(msgspec.Struct):
    name: str
    version: str | None


class ArchiveHeader(msgspec.Struct):
    """The fields of `sweep.json` that a replay needs."""

    mode: Mode
    options: ReportOptions
    domains: tuple[str, ...]
    engines: tuple[_ArchivedEngine, ...]


class _ArchivedRun(msgspec.Struct):
    limits: dict[str, float] = {}


def read_archive_header(archive: Path) -> ArchiveHeader:
    require_complete_archive(archive)
    header = read_record(archive / SWEEP_FILE, ArchiveHeader)
    if header.mode == "pair":
        raise UsageError(f"{archive} is an archive of `pair`, which cannot be replayed")
    engines = [engine for engine in header.engines if not engine.name.endswith(ARCHIVED_SUFFIX)]
    return replace(header, engines=tuple(engines))


def apply_archived_options(session: Session, archive: Path, header: ArchiveHeader) -> Session:
    """Return a session with the options of the archive that the answers depend on."""
    options = session.options
    archived_values = _read_archived_options(archive, header)
    changes = {
        name: value for name, value in archived_values.items() if getattr(options, name) is None
    }
    for name in "dpi", "max_pages":
        changes[name] = archived_values.get(name)
        if getattr(options, name) not in (None, changes[name]):
            session.add_notice(f"{name} stays {changes[name] or 'all'}, as in the archive")
    # The cache may hold the answers that were archived, and those always equal themselves.
    if options.recheck is None:
        changes["cache"] = False
    elif options.recheck < 100 and options.cache:
        session.add_notice(
            f"with recheck {options.recheck:g}, the cache may answer for the engines"
        )
    return session.replace_options(**changes)


def build_replay_config(session: Session, header: ArchiveHeader) -> RunConfig:
    names = [engine.name for engine in header.engines]
    if session.options.engines:
        engines = [_assign_archived_name(adapter, names) for adapter in session.select_engines()]
    else:
        session.require_registered_engines(names, "archive")
        engines = [session.resolve_engine(name) for name in names]
    for domain in session.options.domains:
        if domain not in header.domains:
            raise UsageError(
                f"the archive has no domain {domain!r}, only {', '.join(header.domains)}"
            )
    domains = session.select_domains(header.domains)
    return session.build_config(tuple(engines), domains=domains, exact_by_default=True)


def _read_archived_options(archive: Path, header: ArchiveHeader) -> dict[str, Any]:
    options = asdict(header.options)
    limits = read_record(archive / RUN_FILE, _ArchivedRun).limits
    for name in LIMIT_OPTIONS:
        if name in limits and limits[name] != getattr(Limits, name):
            # Sizes are stored as floats, whose `repr` may have an exponent.
            options[name] = limits[name] if name == "timeout" else f"{limits[name]:.0f}"
    try:
        return validate_options(options)
    except UsageError as error:
        raise UsageError(f"{archive}: {error}") from None


def _assign_archived_name(adapter: AdapterSpec, archived_names: list[str]) -> AdapterSpec:
    """Return `adapter` under the name of the archived engine that it is compared with."""
    if adapter.name in archived_names:
        return adapter
    default_adapter = adapter.strip_settings()
    label, unlabelled_spec = split_label(default_adapter.spec)
    version_parts = None if label else split_version(unlabelled_spec)
    base_name = version_parts.engine_name if version_parts else default_adapter.name
    for name in base_name + adapter.settings, base_name:
        if name in archived_names:
            return replace(adapter, name=name)
    raise UsageError(
        f"the archive has no engine {adapter.name!r}, only {', '.join(archived_names)}; "
        "name the one to compare it with as -e NAME=SPEC"
    )
