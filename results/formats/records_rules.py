"""The rules file of the `records` command, which is also stored in its report.

Times are decimal strings, because JSON readers round large numbers.
"""

import re
from typing import Annotated, Literal

from msgspec import Meta

from pdfprobe.core.comparison import json_pointer
from pdfprobe.core.comparison.fields import FieldRule
from pdfprobe.core.config.rules import CommonRules
from pdfprobe.core.model.report import Record
from pdfprobe.core.model.thresholds import Count, Minimum

MAX_TIME = 2**64 - 1
_MAX_LIST_LENGTH = 128
_TIMESTAMP_PATTERN = "[0-9]{1,20}"
_OFFSET_PATTERN = "[+-]?[0-9]{1,20}"

Timestamp = Annotated[str, Meta(extra_json_schema={"pattern": f"^{_TIMESTAMP_PATTERN}$"})]
TimeOffset = Annotated[str, Meta(extra_json_schema={"pattern": f"^{_OFFSET_PATTERN}$"})]
PointerString = Annotated[str, Meta(extra_json_schema={"pattern": json_pointer.PATTERN})]


def validate_time(key: str, text: str, *, signed: bool = False) -> None:
    """Raise ValueError unless `text` is a decimal integer of at most MAX_TIME in magnitude."""
    pattern = _OFFSET_PATTERN if signed else _TIMESTAMP_PATTERN
    if not re.fullmatch(pattern, text) or abs(int(text)) > MAX_TIME:
        raise ValueError(describe_invalid_time(key, text, minimum=-MAX_TIME if signed else 0))


def describe_invalid_time(key: str, text: str, minimum: int = 0) -> str:
    """Return the error message for the invalid value `text` of `key`."""
    return f"{key} must be an integer from {minimum} to {MAX_TIME}, got {text!r:.40}"


class TopicRule(FieldRule, frozen=True):
    """How to compare the value at one JSON Pointer into `data`."""

    topic: str | None = None
    """None applies the rule to every topic."""


class EventRules(Record, frozen=True):
    """Two event files, relative to the rules file, and how far an event may move."""

    baseline: str
    candidate: str
    tolerance: Timestamp = "0"

    def __post_init__(self) -> None:
        validate_time("tolerance", self.tolerance)


class StreamThresholds(Record, frozen=True):
    """The maximum number of failures of each kind, and the minimum number of pairs."""

    field_failures: Count = 0
    missing: Count = 0
    extra: Count = 0
    event_failures: Count = 0
    minimum_pairs: Minimum = 1


class EvidenceRules(Record, frozen=True):
    """Which records `--out` keeps around a failure."""

    pre: Timestamp = "0"
    post: Timestamp = "0"
    topics: Annotated[tuple[str, ...], Meta(max_length=_MAX_LIST_LENGTH)] = ()
    max_cases: Annotated[int, Meta(ge=0, le=32)] = 8

    def __post_init__(self) -> None:
        validate_time("pre", self.pre)
        validate_time("post", self.post)


class StreamRules(CommonRules, frozen=True):
    """How `records` pairs and compares two streams."""

    fields: Annotated[tuple[TopicRule, ...], Meta(max_length=_MAX_LIST_LENGTH)] = ()
    ignore: Annotated[tuple[PointerString, ...], Meta(max_length=_MAX_LIST_LENGTH)] = ()
    other_fields: Literal["exact", "ignore"] = "exact"
    time_tolerance: Timestamp = "0"
    baseline_offset: TimeOffset = "0"
    candidate_offset: TimeOffset = "0"
    consume: bool = True
    disk_bytes: Annotated[int, Meta(ge=1 << 14, le=1 << 42)] = 1 << 30
    events: EventRules | None = None
    thresholds: StreamThresholds = StreamThresholds()
    evidence: EvidenceRules = EvidenceRules()

    def __post_init__(self) -> None:
        validate_time("time_tolerance", self.time_tolerance)
        validate_time("baseline_offset", self.baseline_offset, signed=True)
        validate_time("candidate_offset", self.candidate_offset, signed=True)
        for pointer in self.ignore:
            if not json_pointer.JsonPointer.from_string(pointer).keys:
                raise ValueError(
                    'ignore must not contain the root pointer ""; '
                    'to compare only fields that have a rule, set other_fields = "ignore"'
                )
