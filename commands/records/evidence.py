"""Extraction of the records around selected failures from both inputs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pdfprobe.commands.records.failures import Witness
from pdfprobe.commands.records.inputs import Row
from pdfprobe.results.archive.layout import EVIDENCE_DIRECTORY
from pdfprobe.results.archive.staging import StagingDirectory
from pdfprobe.results.formats.records import EvidenceCase, Excerpt, WitnessSide
from pdfprobe.results.formats.records_rules import MAX_TIME, EvidenceRules

MAX_EXCERPT_BYTES = 1 << 20


@dataclass(kw_only=True)
class _ExcerptBuffer:
    """The lines of one input that are in the time range and topics of one failure."""

    start: int
    end: int
    topics: frozenset[str] | None
    """None selects all topics."""
    failing_line_number: int | None
    """This line is kept even past MAX_EXCERPT_BYTES."""
    lines: list[bytes] = field(default_factory=list)
    byte_count: int = 0
    omitted_count: int = 0

    def add_line(self, line_number: int, topic: str, line: bytes) -> None:
        """Keep a line from the time range if its topic is selected and the size limit allows."""
        if self.topics is not None and topic not in self.topics:
            return
        self.byte_count += len(line)
        if self.byte_count <= MAX_EXCERPT_BYTES or line_number == self.failing_line_number:
            self.lines.append(line.rstrip(b"\r\n") + b"\n")
        else:
            self.omitted_count += 1


def write_evidence(
    staging: StagingDirectory,
    witnesses: Sequence[Witness],
    rules: EvidenceRules,
    *,
    baseline_rows: Iterable[Row],
    candidate_rows: Iterable[Row],
) -> tuple[EvidenceCase, ...]:
    """Write an excerpt of each input for each witness. The rows must have whole lines."""
    if not witnesses:
        return ()
    baseline_buffers = [_make_buffer(witness, witness.baseline, rules) for witness in witnesses]
    candidate_buffers = [_make_buffer(witness, witness.candidate, rules) for witness in witnesses]
    _fill_buffers(baseline_buffers, baseline_rows)
    _fill_buffers(candidate_buffers, candidate_rows)
    cases = []
    for index, witness in enumerate(witnesses):
        baseline_buffer = baseline_buffers[index]
        candidate_buffer = candidate_buffers[index]
        prefix = f"{EVIDENCE_DIRECTORY}/{index + 1:02}"
        cases.append(
            EvidenceCase(
                kind=witness.key.kind,
                topic=witness.key.topic,
                start=str(baseline_buffer.start),
                end=str(baseline_buffer.end),
                baseline=_write_excerpt(staging, f"{prefix}-baseline.ndjson", baseline_buffer),
                candidate=_write_excerpt(staging, f"{prefix}-candidate.ndjson", candidate_buffer),
            )
        )
    return tuple(cases)


def _make_buffer(
    witness: Witness, side: WitnessSide | None, rules: EvidenceRules
) -> _ExcerptBuffer:
    if witness.key.kind == "event":
        # An event's label is not a topic, and its number is not a line of the stream.
        topics = frozenset(rules.topics) or None
        failing_line_number = None
    else:
        topics = frozenset([witness.key.topic or "", *rules.topics])
        failing_line_number = side.line if side else None
    return _ExcerptBuffer(
        start=max(witness.start - int(rules.pre), 0),
        end=min(witness.end + int(rules.post), MAX_TIME),
        topics=topics,
        failing_line_number=failing_line_number,
    )


def _fill_buffers(buffers: Sequence[_ExcerptBuffer], rows: Iterable[Row]) -> None:
    """Distribute `rows` to all `buffers` in one pass."""
    overall_start = min(buffer.start for buffer in buffers)
    overall_end = max(buffer.end for buffer in buffers)
    for time, line_number, topic, line in rows:
        if overall_start <= time <= overall_end:
            for buffer in buffers:
                if buffer.start <= time <= buffer.end:
                    buffer.add_line(line_number, topic, line)


def _write_excerpt(staging: StagingDirectory, path: str, buffer: _ExcerptBuffer) -> Excerpt:
    sha256 = staging.write(path, buffer.lines)
    return Excerpt(
        path=path, sha256=sha256, records=len(buffer.lines), left_out=buffer.omitted_count
    )
