"""Counting and grouping of failures in bounded memory."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, NamedTuple

import msgspec

from pdfprobe.commands.records.inputs import Row
from pdfprobe.core.comparison.fields import Mismatch, Reason
from pdfprobe.core.comparison.json_pointer import MISSING
from pdfprobe.probes.mapping.truncation import truncate_around_difference
from pdfprobe.results.formats.records import FailureGroup, FailureKind, WitnessSide

MAX_GROUPS_PER_KIND = 10_000
"""A failure that would start a further group is counted, but not listed."""
_UNPAIRED_SIZE = Decimal(1)
_encode_data = msgspec.json.Encoder(decimal_format="number").encode

type _EvidenceKey = tuple[bool, str | None, int, int]


class GroupKey(NamedTuple):
    """What the failures in one group have in common."""

    kind: FailureKind
    topic: str | None
    path: str | None = None
    reason: Reason | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Witness:
    """The details of one failure, and the time range that it spans."""

    key: GroupKey
    baseline: WitnessSide | None
    candidate: WitnessSide | None
    start: int
    end: int

    @property
    def evidence_key(self) -> _EvidenceKey:
        """A value that is equal for failures that would get the same evidence."""
        return self.key.kind == "event", self.key.topic, self.start, self.end


@dataclass(slots=True)
class _GroupState:
    witness: Witness
    smallest_size: Decimal
    largest_size: Decimal
    count: int = 1


class FailureCollector:
    """An accumulator that counts all failures, and keeps the details of only a few."""

    def __init__(self, max_evidence_cases: int):
        self.counts: Counter[FailureKind] = Counter()
        self._group_counts: Counter[FailureKind] = Counter()
        self._groups: dict[GroupKey, _GroupState] = {}
        self._max_evidence_cases = max_evidence_cases
        self._first_witnesses: dict[_EvidenceKey, Witness] = {}

    def add_field_failure(
        self, path: str, mismatch: Mismatch, baseline_row: Row, candidate_row: Row
    ) -> None:
        """Add a mismatch at the JSON Pointer `path` in a pair of rows."""
        key = GroupKey("field", baseline_row[2], path, mismatch.reason)
        needs_witness = self._count_failure(key, mismatch.size)
        if not needs_witness:
            return
        values = truncate_around_difference(
            {"baseline": _format_value(mismatch.left), "candidate": _format_value(mismatch.right)}
        )
        start, end = sorted((baseline_row[0], candidate_row[0]))
        witness = Witness(
            key=key,
            baseline=_make_witness_side(baseline_row, values.get("baseline")),
            candidate=_make_witness_side(candidate_row, values.get("candidate")),
            start=start,
            end=end,
        )
        self._store_witness(witness, mismatch.size)

    def add_unpaired_row(self, kind: Literal["missing", "extra"], row: Row) -> None:
        """Add a row that only the baseline has (`missing`), or only the candidate (`extra`)."""
        time, _, topic, data = row
        key = GroupKey(kind, topic)
        needs_witness = self._count_failure(key, _UNPAIRED_SIZE)
        if not needs_witness:
            return
        side = _make_witness_side(row, truncate_around_difference({"data": data.decode()})["data"])
        witness = Witness(
            key=key,
            baseline=side if kind == "missing" else None,
            candidate=side if kind == "extra" else None,
            start=time,
            end=time,
        )
        self._store_witness(witness, _UNPAIRED_SIZE)

    def add_failure(self, witness: Witness, size: Decimal) -> None:
        """Add a failure whose witness is already built."""
        needs_witness = self._count_failure(witness.key, size)
        if needs_witness:
            self._store_witness(witness, size)

    def build_groups(self) -> list[FailureGroup]:
        """Return the groups, largest first."""
        return [
            FailureGroup(
                **group.witness.key._asdict(),
                count=group.count,
                smallest=f"{group.smallest_size:f}",
                largest=f"{group.largest_size:f}",
                baseline=group.witness.baseline,
                candidate=group.witness.candidate,
            )
            for group in self._sort_groups()
        ]

    def select_evidence_cases(self) -> list[Witness]:
        """Return the failures that get evidence: each group's witness, then the first others."""
        witnesses = [group.witness for group in self._sort_groups()]
        witnesses += self._first_witnesses.values()
        unique_witnesses: dict[_EvidenceKey, Witness] = {}
        for witness in witnesses:
            unique_witnesses.setdefault(witness.evidence_key, witness)
        return list(unique_witnesses.values())[: self._max_evidence_cases]

    def _count_failure(self, key: GroupKey, size: Decimal) -> bool:
        """Count a failure, and return whether it needs a witness, which is expensive to build."""
        self.counts[key.kind] += 1
        group = self._groups.get(key)
        if group is None:
            return self._group_counts[key.kind] < MAX_GROUPS_PER_KIND
        group.count += 1
        if size < group.smallest_size:
            group.smallest_size = size
        return size > group.largest_size or len(self._first_witnesses) < self._max_evidence_cases

    def _store_witness(self, witness: Witness, size: Decimal) -> None:
        if len(self._first_witnesses) < self._max_evidence_cases:
            self._first_witnesses.setdefault(witness.evidence_key, witness)
        group = self._groups.get(witness.key)
        if group is None:
            self._group_counts[witness.key.kind] += 1
            self._groups[witness.key] = _GroupState(witness, smallest_size=size, largest_size=size)
        elif size > group.largest_size:
            group.witness = witness
            group.largest_size = size

    def _sort_groups(self) -> list[_GroupState]:
        return sorted(self._groups.values(), key=lambda group: (-group.count, group.witness.start))


def _make_witness_side(row: Row, value: str | None) -> WitnessSide:
    time, line_number, _, _ = row
    return WitnessSide(line=line_number, time=str(time), value=value)


def _format_value(value: Any) -> Any:
    """Return `value` as JSON text. MISSING is returned unchanged."""
    return value if value is MISSING else _encode_data(value).decode()
