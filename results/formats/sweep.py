"""The records of `sweep.v1`, the reproducible summary of a run (`sweep.json`).

A key that is added to this format, at any depth, takes the default `msgspec.UNSET`. An older
archive is then written back as it was stored, and `audit` does not expect the key in it.
"""

from typing import Any, Literal

from msgspec import UNSET, UnsetType, field

from pdfprobe.core.model.report import Finding, Record, ReportOptions, RulesUsed
from pdfprobe.core.serialization import encode_json
from pdfprobe.results.formats.scorecard import ScorecardRow

type Mode = Literal["sweep", "diff", "replay", "pair"]
type AlertName = Literal["summary_mismatch", "distribution_drift", "residual_nonzero"]


class SizeStatistics(Record, frozen=True):
    """The sizes of a cluster's findings. `uniform` is true if `min` equals `max`."""

    min: int
    max: int
    total: int
    uniform: bool


class Cluster(Record, frozen=True):
    """The failing findings that have the same cluster key."""

    id: str
    domain: str
    kind: str
    field: str | None
    outliers: tuple[str, ...]
    """The outlier engines, or the single engine that failed or saved with a loss."""
    error: str | None
    direction: str | None
    suspect_rounding: bool
    count: int
    """The number of findings. A document can have several."""
    size: SizeStatistics
    common: dict[str, str]
    """The properties that all its documents share, such as the producer."""
    witness: str
    """The name of its smallest document."""
    example: Finding
    """The witness's largest finding."""
    command: str
    """Reproduces `example`, in the directory that document names are relative to."""
    documents: tuple[str, ...]
    new: tuple[str, ...] | None
    """The documents that the baseline does not accept. Null without a baseline."""


class EngineCounts(Record, frozen=True):
    """The documents on which an engine failed, was unstable, declined, and was an outlier."""

    name: str
    version: str | None
    failures: int = 0
    unstable: int = 0
    declined: int = 0
    outlier: int = 0


class Agreement(Record, frozen=True):
    """The documents that two engines both answered in a domain, and those on which they agree."""

    domain: str
    engines: tuple[str, str]
    compared: int
    agreed: int


class Alert(Record, frozen=True):
    """A warning about the whole run. The wording of `message` may change between releases."""

    name: AlertName
    message: str


class ClusterMember(Record, frozen=True):
    """A cluster's id and the name of one of its documents."""

    cluster: str
    document: str


class BaselineOutcome(Record, frozen=True):
    """How a run compares with its baseline, counted in pairs of a cluster and a document."""

    new: int
    known: int
    fixed: tuple[ClusterMember, ...]
    missing: tuple[ClusterMember, ...]


class FilledRecords(Record, frozen=True):
    """Archived records in which a missing field was filled from defaults. Not part of `rate`."""

    defaults: dict[str, Any]
    documents: tuple[str, ...]
    compared: int = 0
    matched: int = 0


class GridRegion(Record, frozen=True):
    """A condition under which every decided grid cell changed in the same way in one domain."""

    domain: str
    condition: str
    cells: int
    witness: str
    command: str
    right: Literal["old", "new", "both", "neither"] | None = None
    """The side that extracts the correct text for these cells, if the text changed."""
    suspect_rounding: bool = False
    isolated: bool = True
    """False if simpler cells did not confirm the condition, so that it may be a coincidence."""


class GridSummary(Record, frozen=True):
    """The number of grid cells with each outcome, and the regions that changed."""

    same: int
    different: int
    undecided: int
    impossible: int
    regions: tuple[GridRegion, ...]


class Sweep(Record, frozen=True, kw_only=True):
    """`sweep.v1`. The keys from `documents` to `out_of_reach` are computed from the reports."""

    schema: Literal["sweep.v1"]
    mode: Mode
    passed: bool = False
    reasons: tuple[str, ...] = ()
    """A message for each cause of failure. The wording may change between releases."""
    pdfprobe: str
    options: ReportOptions
    domains: tuple[str, ...]
    engines: tuple[EngineCounts, ...]
    engine_domains: dict[str, tuple[str, ...]] | UnsetType = UNSET
    """In `sweep`: those of `domains` that each engine implements."""
    declaration: tuple[str, ...] = ()
    """In `diff`: the domains and summary fields that the new side gained or lost."""
    dependencies: tuple[str, ...] = ()
    """In `diff`: the other distributions in which the two sides differ."""

    documents: int = 0
    """`compared` + `unanswered` + the sum of `excluded`."""
    compared: int = 0
    matched: int = 0
    rate: float | None = None
    unanswered: int = 0
    excluded: dict[str, int] = field(default_factory=dict)
    failing: dict[str, int] = field(default_factory=dict)
    """By threshold, the number of documents with a finding that the baseline does not accept."""
    verdicts: dict[str, dict[str, int]] = field(default_factory=dict)
    tolerated: dict[str, dict[str, int]] = field(default_factory=dict)
    """By domain and kind, the number of documents with a finding that passes."""
    agreement: tuple[Agreement, ...] = ()
    scorecard: tuple[ScorecardRow, ...] | UnsetType = UNSET
    """For each domain and reference, a row per engine, best first."""
    without_expected: dict[str, int] | UnsetType = UNSET
    """With `--expected`: by domain, the documents that were not judged against an expected file."""
    lost_expected: tuple[str, ...] | UnsetType = UNSET
    """The documents that have an expected file in the baseline, but not in this run."""
    clusters: tuple[Cluster, ...] = ()
    digest: str = ""
    """The SHA-256 of all signatures."""
    residual: dict[str, int] = field(default_factory=dict)
    """By invariant, the number of violations."""
    alerts: tuple[Alert, ...] = ()
    baseline: BaselineOutcome | None = None
    refused: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By reason, the documents that the old side answered and the new side does not."""
    newly_read: dict[str, tuple[str, ...]] = field(default_factory=dict)
    standing_errors: dict[str, tuple[str, ...]] = field(default_factory=dict)
    moved: tuple[str, ...] = ()
    out_of_reach: int = 0

    unprobed: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By reason, the inputs that could not be paired. They have no report, and are `excluded`."""
    replaced: tuple[str, ...] | UnsetType = UNSET
    """In `sweep`: the documents whose earlier content is gone. They count as missing."""
    filled: FilledRecords | None = None
    grid: GridSummary | None = None
    is_selection: bool | UnsetType = UNSET
    """True if every argument of `sweep` or `replay` is a single PDF: none can then be missing."""
    fail_on: Literal["regression"] | UnsetType = UNSET
    """In `diff`: fixes do not count against the thresholds."""
    is_archive_altered: bool | UnsetType = UNSET
    """True if the archive of a `replay` does not match its checksums."""
    strict: bool = False
    rules: RulesUsed

    def __bool__(self) -> bool:
        return self.passed

    @property
    def is_first_release(self) -> bool:
        """Whether pdfprobe 0.1.0 wrote this, so that `audit` must apply that release's rules."""
        return self.pdfprobe == "0.1.0"

    @property
    def equal(self) -> bool:
        """Whether there are documents, and all of them were compared and matched."""
        return self.documents > 0 and self.matched == self.documents

    def to_json(self) -> str:
        """Serialize the summary as in `sweep.json`."""
        return encode_json(self, pretty=True).decode()
