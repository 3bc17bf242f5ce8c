"""The records in the shards of the HTML report. `assets/data.js` decodes them.

Records that occur many times are encoded as arrays, to keep the shards small.
"""

from typing import get_args

from msgspec import Struct, field

from pdfprobe.core.model.report import Region, Verdict

VERDICT_NAMES: tuple[Verdict, ...] = get_args(Verdict)

type ValueRow = tuple[str, list[str | None]]
"""The path of an entry, and its value on each side as JSON text, or None where it is absent."""


class ValueTable(Struct, frozen=True):
    """The values of a field. They are text, because JavaScript would round large integers."""

    sides: tuple[str, ...]
    rows: list[ValueRow]
    is_truncated: bool = field(name="cut")


class EvidenceLink(Struct, frozen=True, array_like=True):
    """An evidence file. `path` is relative to the page."""

    role: str
    engine: str | None
    path: str


class FindingEntry(Struct, frozen=True, omit_defaults=True):
    """A finding, with its title and evidence."""

    key: str
    """Identifies the finding among those of its document and domain, in the report of any run."""
    title: str
    detail: str
    size: int
    engines: tuple[str, ...]
    passes: bool
    outliers: tuple[str, ...] = ()
    page: int | None = None
    labels: tuple[str, ...] = field(default=(), name="marks")
    cluster_index: int | None = field(default=None, name="cluster")
    """The index in `Sweep.clusters`, or None for a finding that passes."""
    is_new: bool = field(default=False, name="new")
    count: int = 1
    """Greater than 1 if this entry represents the findings past the `details` cap."""
    error: tuple[str, str] | None = None
    """The exception class and the message."""
    excerpt: str | None = None
    table: ValueTable | None = None
    regions: tuple[Region, ...] = ()
    files: tuple[EvidenceLink, ...] = ()
    page_widths: dict[str, int | str] | None = field(default=None, name="widths")
    """The page width for each engine, in the pixels of `regions`."""
    exhibit_texts: dict[str, str] = field(default={}, name="texts")
    """The content of evidence files by role, which a page on file:// cannot fetch."""
    graph_changes: ValueTable | None = field(default=None, name="graph")


class ObservationEntry(Struct, frozen=True, omit_defaults=True):
    """The result of one side in one domain."""

    engine: str
    status: str
    signature: str
    page_count: int | None = field(default=None, name="pages")
    error: str | None = None
    warnings: tuple[str, ...] = ()
    scores: str | None = None


class DomainEntry(Struct, frozen=True, omit_defaults=True):
    """The results of one document in one domain."""

    name: str
    verdict: Verdict
    observations: tuple[ObservationEntry, ...] = field(name="sides")
    findings: tuple[FindingEntry, ...]
    command: str | None = None
    """The shell command that reproduces the failing findings."""


class DocumentEntry(Struct, frozen=True):
    """One item of a `documents-N` shard."""

    name: str
    bytes: int
    sha256: str | None
    domains: tuple[DomainEntry, ...]


class IndexRow(Struct, frozen=True, array_like=True):
    """One item of an `index-N` shard: the data for searching and filtering documents."""

    name: str
    verdict_digits: str
    """For each domain, the index of its verdict in `VERDICT_NAMES`."""
    cluster_indexes: list[int]
    new_cluster_indexes: list[int]


class ClusterExample(Struct, frozen=True, rename="camel"):
    """The finding that illustrates a cluster on the overview."""

    document_number: int
    document_name: str
    finding: FindingEntry
