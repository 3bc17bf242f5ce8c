"""The records of `history.v1`. They hold no name or content of a document."""

from typing import Literal

from pdfprobe.core.model.report import Record
from pdfprobe.results.formats.changes import SettingChange


class HistoryRun(Record, frozen=True, kw_only=True):
    """One archive. `archive` is the name of its directory."""

    archive: str
    started: str
    seconds: float
    passed: bool
    documents: int
    compared: int
    matched: int
    rate: float | None
    clusters: int
    findings: int
    """The number of pairs of a cluster and a document."""
    new: int
    """The number of those pairs that no baseline accepts."""
    engines: dict[str, str | None]
    changes: tuple[SettingChange, ...]
    """The differences from the preceding entry of `runs`, such as an upgrade."""
    document_changes: dict[str, int]
    """The numbers of documents added, removed, replaced and renamed since its `--previous`."""
    gap: Literal["unchained", "missing", "forked"] | None
    """Why it does not follow the preceding entry: it has no previous archive, or one that is not
    in the directory, or another one."""
    skipped_days: int
    """The days without a run before it, beyond the usual interval."""


class ClusterHistory(Record, frozen=True, kw_only=True):
    """The runs in which one cluster occurred. `first` and `last` name archives."""

    id: str
    domain: str
    kind: str
    field: str | None
    outliers: tuple[str, ...]
    error: str | None
    """The class of the exception."""
    first: str
    last: str
    spans: tuple[tuple[int, int], ...]
    """The first and last index into `runs` of each unbroken sequence of runs that have it."""
    documents: int
    """Its document count in `last`."""
    is_present: bool
    """Whether the newest run has it."""
    is_intermittent: bool
    """Whether it disappeared and came back."""


class History(Record, frozen=True, kw_only=True):
    """`history.v1`: the trend over a directory of archives."""

    schema: Literal["history.v1"]
    runs: tuple[HistoryRun, ...]
    """Oldest first."""
    clusters: tuple[ClusterHistory, ...]
    skipped: dict[str, str]
    """By directory name, why an archive is not in `runs`."""
