"""The records of `run.v1`, the part of a run that is not reproducible (`run.json`)."""

from typing import Literal

from msgspec import field

from pdfprobe.core.model.report import Record, Sha256
from pdfprobe.results.formats.changes import RunChanges


class DomainCost(Record, frozen=True):
    """An engine's resources in one domain, on the scored documents that it answered."""

    seconds: float = 0
    pages: int = 0
    peak_memory: int = 0


class EngineRun(Record, frozen=True):
    """How an engine was selected, what it imported, and the resources that it used."""

    name: str
    spec: str
    version: str | None
    distributions: dict[str, str | None]
    seconds: float
    """The engine's own CPU time for one pass over the documents."""
    peak_memory: int
    domains: dict[str, DomainCost] = field(default_factory=dict)


class Slowdown(Record, frozen=True):
    """A document on which the new side of a `diff` is slower than the old side."""

    document: str
    old_seconds: float
    new_seconds: float


class ArchiveLink(Record, frozen=True):
    """A reference to the previous archive. `path` is relative to this archive's parent."""

    path: str
    digest: Sha256


class WorkCounts(Record, frozen=True):
    """How much of a run was executed, and how much was reused."""

    runs: int
    """The number of engine processes started."""
    cached: int
    """The number of observations served from the cache."""
    rechecked: int
    duplicates: int
    engine_seconds: float
    """The CPU time spent inside adapters."""


class RunInfo(Record, frozen=True, kw_only=True):
    """`run.v1`: everything that varies between two runs on the same inputs."""

    schema: Literal["run.v1"]
    started: str
    seconds: float
    host: str
    platform: str
    python: str
    fonts: Sha256
    folder: str
    """The working directory, against which relative paths and engine specs are resolved."""
    paths: tuple[str, ...]
    engines: tuple[EngineRun, ...]
    peers: tuple[str, ...] = ()
    limits: dict[str, float]
    jobs: int
    work: WorkCounts
    flags: tuple[str, ...] = ()
    """The options that a command needs to reproduce a finding, besides those in `sweep.json`."""
    baseline_file: str | None = None
    replayed: str | None = None
    previous: ArchiveLink | None = None
    changes: RunChanges | None = None
    """The differences from `previous`, if both runs are sweeps."""
    is_signed: bool = False
    notices: tuple[str, ...] = ()
    slowed: tuple[Slowdown, ...] = ()
    skipped: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By reason, the paths in directories and ZIP files that are not documents."""
    locations: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The path, or a pair's two paths, of each document with a failing finding."""
    expected_directories: dict[str, str] = field(default_factory=dict)
    """For the documents in `locations` that have expected files, the directory of those files."""
    expected_hashes: dict[str, dict[str, str]] = field(default_factory=dict)
    """By document and domain, a hash of the content of the expected file."""
