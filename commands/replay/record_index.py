"""The records of a replayed archive: indexed by hash in one pass, then read one at a time."""

import codecs
import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.report import Observation, Record, ReportOptions, Sha256
from pdfprobe.results.archive.load import MAX_LINE_BYTES

_SHA256_FIELD = re.compile(rb'"sha256":\s*"([0-9a-f]{64})"')
# msgspec reports a missing field only through the text of its ValidationError.
_MSGSPEC_MISSING_FIELD = "Object missing required field "
_DECODE_ERRORS = msgspec.DecodeError, UnicodeDecodeError, RecursionError

type Coverage = frozenset[tuple[str, str]]
"""The (domain, engine) pairs that have an observation."""
type ObservationsByDomain = dict[str, tuple[Observation, ...]]


class _MissingFieldError(ValueError):
    """A record lacks a field that a replay needs."""


# These have only the fields that a replay needs, and ignore all others.
class _Input(msgspec.Struct):
    name: str
    sha256: Sha256 | None


class _Domain(msgspec.Struct):
    domain: str
    observations: tuple[Observation, ...]


class _Report(msgspec.Struct):
    schema: Literal["differential.v1"]
    input: _Input
    domains: tuple[_Domain, ...]
    options: dict[str, int | None] = {}


_REPORT_DECODER = msgspec.json.Decoder(_Report)


class RecordLocation(Record, frozen=True):
    """The position of a record. Items hold this, and not the record, to keep memory constant."""

    path: bytes
    offset: int
    length: int
    content_hash: bytes

    def read_observations(self) -> ObservationsByDomain:
        try:
            with open(self.path, "rb") as file:
                file.seek(self.offset)
                report = _REPORT_DECODER.decode(file.read(self.length))
        except (OSError, *_DECODE_ERRORS):
            report = None
        if not report or _hash_content(report) != self.content_hash:
            raise UsageError(f"{os.fsdecode(self.path)} changed during the replay")
        return {domain.domain: domain.observations for domain in report.domains}

    def __reduce__(self) -> tuple[object, ...]:
        # A Dask worker cannot read the file, so it receives the observations.
        return _InlineRecord, (self.read_observations(),)


class _InlineRecord(Struct, frozen=True):
    observations: ObservationsByDomain

    def read_observations(self) -> ObservationsByDomain:
        return self.observations


class IndexedRecord(Struct, frozen=True):
    location: RecordLocation
    coverage: Coverage
    uses_defaults: bool
    """Whether one of its options came from the defaults."""


class RecordIndex(Struct):
    records_by_hash: dict[str, dict[str, IndexedRecord]] = field(default_factory=dict)
    """For each document hash, its records by document name."""
    unusable: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By reason, a description of each line that cannot be replayed."""
    unusable_hashes: set[str] = field(default_factory=set)
    coverage: Coverage = frozenset()


def index_records(path: Path, options: ReportOptions, defaults: Mapping[str, Any]) -> RecordIndex:
    """Index the `documents.ndjson` at `path`, whose records must have the given `options`."""
    try:
        return _build_index(path, options, defaults)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None


def _build_index(path: Path, options: ReportOptions, defaults: Mapping[str, Any]) -> RecordIndex:
    index = RecordIndex()
    encoded_path = os.fsencode(path.absolute())
    expected_options = msgspec.structs.asdict(options)
    interned_coverages: dict[Coverage, Coverage] = {}
    for line_number, offset, line in _iter_lines(path):
        try:
            report = _decode_report(line)
            _validate_report(report, expected_options, defaults)
        except (*_DECODE_ERRORS, ValueError) as error:
            reason = "lacks_field" if isinstance(error, _MissingFieldError) else "broken_line"
            index.unusable[reason].append(f"line {line_number}: {error!s:.200}")
            if match := _SHA256_FIELD.search(line):
                index.unusable_hashes.add(match[1].decode())
            continue
        if not report.input.sha256:
            index.unusable["never_read"].append(report.input.name)
            continue
        records_by_name = index.records_by_hash.setdefault(report.input.sha256, {})
        if report.input.name in records_by_name:
            index.unusable["broken_line"].append(
                f"line {line_number}: a second record of its document"
            )
            continue

        location = RecordLocation(encoded_path, offset, len(line), _hash_content(report))
        first_record = next(iter(records_by_name.values()), None)
        if first_record and first_record.location.content_hash == location.content_hash:
            # With equal payloads, the scheduler runs identical files once.
            location = first_record.location
        coverage = frozenset(
            (domain.domain, observation.engine)
            for domain in report.domains
            for observation in domain.observations
        )
        records_by_name[report.input.name] = IndexedRecord(
            location=location,
            coverage=interned_coverages.setdefault(coverage, coverage),
            uses_defaults=not expected_options.keys() <= report.options.keys(),
        )
    index.coverage = index.coverage.union(*interned_coverages)
    return index


def _decode_report(line: bytes) -> _Report:
    try:
        return _REPORT_DECODER.decode(line)
    except msgspec.ValidationError as error:
        if str(error).startswith(_MSGSPEC_MISSING_FIELD):
            raise _MissingFieldError(
                str(error).replace(_MSGSPEC_MISSING_FIELD, "no field ")
            ) from None
        raise


def _validate_report(
    report: _Report, options: Mapping[str, Any], defaults: Mapping[str, Any]
) -> None:
    """Raise ValueError if `report` cannot be replayed with the archive's `options`."""
    for name, expected in options.items():
        if name not in report.options and name not in defaults:
            raise _MissingFieldError(f"no field `{name}` - at `$.options`")
        if name != "repeats" and report.options.get(name, defaults.get(name)) != expected:
            raise ValueError(f"its {name} is not the archive's")
    for domain in report.domains:
        for observation in domain.observations:
            subject = f"the observation of {observation.engine}"
            if observation.status == "ok":
                if observation.error or observation.signatures:
                    raise ValueError(f"{subject} is ok and not ok")
            elif observation.status == "unstable":
                if not observation.signatures:
                    raise _MissingFieldError(f"no field `signatures` - at {subject}")
            elif not observation.error:
                raise _MissingFieldError(f"no field `error` - at {subject}")


def _hash_content(report: _Report) -> bytes:
    return hashlib.sha256(msgspec.json.encode([report.input.sha256, report.domains])).digest()


def _iter_lines(path: Path) -> Iterator[tuple[int, int, bytes]]:
    """Yield the number, offset and content of each line that is not blank."""
    line_number, end_offset = 1, 0
    with path.open("rb") as file:
        while raw_line := file.readline(MAX_LINE_BYTES):
            end_offset += len(raw_line)
            line = raw_line.removeprefix(codecs.BOM_UTF8)
            if line.strip():
                yield line_number, end_offset - len(line), line
            line_number += raw_line.endswith(b"\n")
