"""The records of `records.v1`, the report of the `records` command."""

from typing import Literal

from pdfprobe.core.comparison.fields import Reason
from pdfprobe.core.model.report import Input, Record, Sha256
from pdfprobe.core.serialization import encode_json
from pdfprobe.results.formats.records_rules import StreamRules, Timestamp

type FailureKind = Literal["field", "missing", "extra", "event"]


class WitnessSide(Record, frozen=True):
    """The record or event that one input contributes to a failure."""

    line: int
    """The line number, from 1. For an event, its number in the file's array."""
    time: Timestamp | None
    """Includes the offset. Null only under `--terse`."""
    value: str | None
    """JSON text, which keeps a number exact; truncated if long. Null if the value is missing."""


class FailureGroup(Record, frozen=True):
    """The failures that have the same kind, topic, path and reason."""

    kind: FailureKind
    topic: str | None
    """For events, the label."""
    path: str | None
    reason: Reason | None
    count: int
    smallest: str
    largest: str
    """Decimals: the distance between numbers or times, or else the count of differing entries."""
    baseline: WitnessSide | None
    candidate: WitnessSide | None
    """With `baseline`, the witness: the first failure of the largest size."""


class Excerpt(Record, frozen=True):
    """An evidence file: unmodified lines of one input."""

    path: str
    sha256: Sha256
    records: int
    left_out: int
    """The number of matching records that exceeded the file's size limit."""


class EvidenceCase(Record, frozen=True):
    """The excerpts of both inputs for the time range around one failure."""

    kind: FailureKind
    topic: str | None
    start: Timestamp | None
    end: Timestamp | None
    baseline: Excerpt
    candidate: Excerpt


class StreamCounts(Record, frozen=True):
    """The number of records in each input, of pairs, and of failures of each kind."""

    baseline: int
    candidate: int
    pairs: int
    field_failures: int
    missing: int
    extra: int
    event_pairs: int
    event_failures: int


class StreamInputs(Record, frozen=True):
    """The files that were read."""

    baseline: Input
    candidate: Input
    rules: Input | None = None
    baseline_events: Input | None = None
    candidate_events: Input | None = None


class StreamReport(Record, frozen=True):
    """`records.v1`: how a candidate stream differs from its baseline."""

    schema: Literal["records.v1"]
    passed: bool
    reasons: tuple[str, ...]
    """A message for each cause of failure."""
    inputs: StreamInputs
    counts: StreamCounts
    failures: tuple[FailureGroup, ...]
    """The largest groups, at most `rules.details` of them."""
    unlisted: int
    """The number of failures that are in no listed group."""
    evidence: tuple[EvidenceCase, ...]
    rules_sha256: Sha256
    rules: StreamRules
    """Includes the defaults."""

    def __bool__(self) -> bool:
        return self.passed

    def to_json(self) -> str:
        """Serialize the report as in `report.json`."""
        return encode_json(self, pretty=True).decode()
