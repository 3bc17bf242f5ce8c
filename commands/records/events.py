"""Reading and comparison of event files, which list labelled time intervals."""

from collections import defaultdict
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from pdfprobe.commands.records.failures import FailureCollector, GroupKey, Witness
from pdfprobe.commands.records.inputs import describe_time_out_of_range
from pdfprobe.core.comparison.fields import Reason
from pdfprobe.core.config.rules_validation import convert_rules
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.report import Record
from pdfprobe.core.user_files import read_user_json
from pdfprobe.results.formats.records import WitnessSide
from pdfprobe.results.formats.records_rules import MAX_TIME, validate_time

MAX_EVENTS = 10_000
MAX_EVENT_FILE_BYTES = 4 << 20


class _EventEntry(Record, frozen=True):
    """An event as it is written in the file."""

    start: str
    end: str
    label: str | None = None

    def __post_init__(self) -> None:
        validate_time("start", self.start)
        validate_time("end", self.end)
        if int(self.end) < int(self.start):
            raise ValueError(f"end must be >= start, got start={self.start}, end={self.end}")
        if self.label:
            self.label.encode()  # Rejects a lone surrogate, which the report could not encode.


class Event(NamedTuple):
    """An interval with the offset added, and its number in the file, counted from 1."""

    start: int
    end: int
    number: int


type EventsByLabel = dict[str, list[Event]]
"""Each list is sorted. Events without a label are under the empty string."""


def read_events(path: Path, offset: int) -> EventsByLabel:
    """Read an event file, and add `offset` to its times. Raise UsageError if it is invalid."""
    entries = read_user_json(path, MAX_EVENT_FILE_BYTES)
    if isinstance(entries, dict):
        entries = entries.get("events")
    if not isinstance(entries, list):
        raise UsageError(f'{path}: expected an array of events, or {{"events": [...]}}')
    if len(entries) > MAX_EVENTS:
        raise UsageError(f"{path}: more than the limit of {MAX_EVENTS} events: {len(entries)}")
    events_by_label: EventsByLabel = defaultdict(list)
    for number, table in enumerate(entries, start=1):
        location = f"{path}, event {number}"
        entry = convert_rules(table, _EventEntry, location)
        event = Event(start=int(entry.start) + offset, end=int(entry.end) + offset, number=number)
        if event.start < 0:
            raise UsageError(f"{location}: {describe_time_out_of_range(event.start, offset)}")
        if event.end > MAX_TIME:
            raise UsageError(f"{location}: {describe_time_out_of_range(event.end, offset)}")
        events_by_label[entry.label or ""].append(event)
    return {label: sorted(events) for label, events in events_by_label.items()}


def compare_events(
    baseline: EventsByLabel, candidate: EventsByLabel, tolerance: int, failures: FailureCollector
) -> int:
    """Pair each label's events in order, and return the number of pairs.

    An event that is unpaired, or moved by more than `tolerance`, is added to `failures`.
    """
    pair_count = 0
    for label in sorted(baseline.keys() | candidate.keys()):
        for left, right in zip_longest(baseline.get(label, ()), candidate.get(label, ())):
            if left is None or right is None:
                failures.add_failure(_make_witness(label, "missing", left, right), size=Decimal(1))
                continue
            pair_count += 1
            distance = max(abs(left.start - right.start), abs(left.end - right.end))
            if distance > tolerance:
                witness = _make_witness(label, "tolerance", left, right)
                failures.add_failure(witness, size=Decimal(distance))
    return pair_count


def _make_witness(
    label: str, reason: Reason, baseline: Event | None, candidate: Event | None
) -> Witness:
    events = [event for event in (baseline, candidate) if event]
    return Witness(
        key=GroupKey("event", label, reason=reason),
        baseline=_make_witness_side(baseline) if baseline else None,
        candidate=_make_witness_side(candidate) if candidate else None,
        start=min(event.start for event in events),
        end=max(event.end for event in events),
    )


def _make_witness_side(event: Event) -> WitnessSide:
    interval = f"[{event.start}, {event.end}]"
    return WitnessSide(line=event.number, time=str(event.start), value=interval)
