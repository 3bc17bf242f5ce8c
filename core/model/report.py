"""The records of `differential.v1`."""

from typing import Annotated, Any, Literal

import msgspec

from pdfprobe.core.model.scores import Scores
from pdfprobe.core.serialization import encode_json

Status = Literal["ok", "unstable", "error", "timeout", "crash", "unsupported"]
Verdict = Literal[
    "error", "unstable", "different", "unanswered", "recorded", "equivalent", "identical"
]
Sha256 = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]
Region = tuple[int, int, int, int]
"""Left, top, right and bottom, from the top left of the displayed page."""

FAILED_STATUSES: tuple[Status, ...] = ("error", "timeout", "crash")
FAILING_VERDICTS: tuple[Verdict, ...] = ("error", "unstable", "different")


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The base class of all immutable, serializable records."""


class Input(Record, frozen=True):
    """A document. Its hash is null only when the file could not be read."""

    name: str
    sha256: Sha256 | None
    bytes: int


class ReportOptions(Record, frozen=True):
    repeats: int
    dpi: int
    max_pages: int | None


class EngineInfo(Record, frozen=True, omit_defaults=True):
    """One side. In `pair`, each has its own input, and names the engine that read it."""

    name: str
    version: str | None
    input: Input | None = None
    engine: str | None = None


class Failure(Record, frozen=True):
    """Why there is no answer. The message contains no addresses or paths."""

    type: str
    message: str


class Observation(Record, frozen=True, omit_defaults=True):
    """The answer of one side for one document in one domain, merged over all repeats."""

    engine: str
    status: Status
    signature: str
    pages: tuple[dict[str, int | str], ...] | None = None
    summary: dict[str, Any] | None = None
    error: Failure | None = None
    signatures: tuple[str, ...] = ()
    """Every repeat's signature, when they were not all the same."""
    warnings: tuple[str, ...] = ()
    completed_pages: int = 0
    """The pages that the side answered before it raised `error` or crashed."""
    redacted: bool = False
    """Whether the document needed the password, so that its text and messages are omitted."""
    runs: int | None = None
    """In `pair`: the repeats that were made. 0 for a B that has the same bytes as A."""

    @property
    def has_failed(self) -> bool:
        return self.status in FAILED_STATUSES

    @property
    def is_declined(self) -> bool:
        return self.status == "unsupported"

    @property
    def is_unstable(self) -> bool:
        """Whether the repeats had different signatures, even if some of them failed."""
        return bool(self.signatures)


class ChangedLine(Record, frozen=True):
    """A line of text in each file of a pair. It is null in a file that does not have it."""

    a: str | None
    b: str | None


class MaskUsage(Record, frozen=True, omit_defaults=True):
    """What one mask hid in a pair."""

    mask: int
    """Its position in the rules' `masks`, counted from 1."""
    matches: int = 0
    """The matches of a pattern, or the words in a region, in the file that has more."""
    pages: tuple[int, ...] = ()
    """The pages of B on which it covers anything."""
    changed_pixels: int = 0
    items: int = 0
    """The changes that it hid in `graph`."""
    a: tuple[str, ...] = ()
    """The first distinct texts that it hid in A."""
    b: tuple[str, ...] = ()

    @property
    def has_matched(self) -> bool:
        return bool(self.matches or self.pages or self.items)


class ChangeSet(Record, frozen=True):
    """The changes between each of some pairs of sides, as hashes."""

    pairs: tuple[tuple[str, str], ...]
    """Each pair is sorted by name."""
    hashes: tuple[str, ...]


class Finding(Record, frozen=True, omit_defaults=True):
    """One located difference or failure."""

    kind: str
    engines: tuple[str, ...]
    outliers: tuple[str, ...]
    page: int | None
    field: str | None
    size: int
    """How large it is, in the kind's unit: pixels, characters, entries. Larger is worse."""
    passes: bool
    """True for a difference that is reported, but that the rules allow."""
    detail: str
    """What happened, in pdfprobe's words. Never holds anything from the document."""
    suspect_rounding: bool = False
    regions: tuple[Region, ...] = ()
    excerpt: str | None = None
    """A line of the document's content that shows the difference."""
    values: dict[str, Any] | None = None
    """Each side's value of the field."""
    pairs: tuple[tuple[str, str], ...] = ()
    """The pairs of sides that differ in this way."""
    error: Failure | None = None
    direction: Literal["toward", "away", "neither"] | None = None
    """In `diff`: where the new version moved, as seen from its peers."""
    completed_pages: int = 0
    """The pages that the engine answered before it raised `error` or crashed."""
    keyed_hash: str | None = None
    """In a document that needed the password: a hash of the content, keyed by that password."""
    changed_lines: tuple[ChangedLine, ...] = ()
    """In `pair`, on the first failing `text` finding of a page: all lines that changed on it."""
    mask_regions: tuple[Region, ...] = ()
    """In `pair`, on the first failing finding of a page: boxes in points around all its changes."""
    has_expected: bool = False
    """In `diff`: whether an expected file, and not the peers, gave the direction."""
    mask: int | None = None
    """In `pair`: the mask, counted from 1, because of which this `graph` finding passes."""
    change_sets: tuple[ChangeSet, ...] = ()
    """All changes that a failing finding stands for. The hashes are keyed by the document."""
    accepted_as: str | None = None
    """In a redacted finding: its cluster id before redaction, if the baseline has that entry."""
    is_document_fault: bool = False
    """Whether `engines` only detected the fault, which is in the document."""


class Fingerprint(Record, frozen=True, omit_defaults=True):
    """What identifies a finding within its cluster and document. It holds no text."""

    page: int | None
    size: int
    content: str | None
    """A hash of the excerpt, values and error. Null matches any content."""
    regions: tuple[Region, ...] = ()
    change_sets: tuple[ChangeSet, ...] = ()


class Unlisted(Record, frozen=True, omit_defaults=True):
    """The findings of one cluster beyond the `details` limit, represented by the largest."""

    largest: Finding
    count: int
    smallest_size: int
    total_size: int
    fingerprints: tuple[Fingerprint, ...] = ()
    """That of each finding, if they fail."""


class RoundTrip(Record, frozen=True):
    """The reference engine that read an engine's output in one domain, and the pages read."""

    engine: str
    domain: str
    referee: str | None
    pages: int


class DomainResult(Record, frozen=True, omit_defaults=True):
    domain: str
    verdict: Verdict
    observations: tuple[Observation, ...]
    findings: tuple[Finding, ...]
    finding_count: int
    """All findings, listed or not."""
    unlisted: tuple[Unlisted, ...] = ()
    round_trips: tuple[RoundTrip, ...] = ()
    masks: tuple[MaskUsage, ...] = ()
    """In `pair`. What the masks hid on the pages is listed in the first domain that has pages."""
    scores: Scores | None = None
    judges_every_answer: bool = False
    """Whether the domain checks each answer by itself, so that a single answer has a verdict."""
    rule_paths: dict[str, bool] = msgspec.field(default_factory=dict)
    """For each path in `ignore` that the judge applied to a graph, whether it matched."""


class RulesUsed(Record, frozen=True):
    """The rules with their defaults filled in, in the form of a JSON rules file."""

    sha256: Sha256
    exact: bool
    values: dict[str, Any]


class Report(Record, frozen=True):
    """`differential.v1`: the observations and findings for one document."""

    schema: Literal["differential.v1"]
    input: Input
    options: ReportOptions
    engines: tuple[EngineInfo, ...]
    equal: bool
    compared: tuple[str, ...]
    differing: tuple[str, ...]
    unstable: tuple[str, ...]
    errors: tuple[str, ...]
    domains: tuple[DomainResult, ...]
    rules: RulesUsed

    def __bool__(self) -> bool:
        """Return whether `compare` or `pair` would exit 0 for this report."""
        from pdfprobe.core.model.outcome import is_report_passing

        return is_report_passing(self)

    def to_json(self) -> str:
        """Return the report as one line of JSON, as in `documents.ndjson`."""
        return encode_json(self).decode()
