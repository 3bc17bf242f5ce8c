"""The report of the `records` command, built from `records.v1`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from msgspec import Struct
from msgspec.structs import asdict, replace

from pdfprobe.core.comparison.fields import REASON_DESCRIPTIONS
from pdfprobe.reports.formats import FORMAT_WRITERS
from pdfprobe.reports.formatting import format_count, format_count_label, format_named_counts
from pdfprobe.reports.junit_cases import iter_failing_row_cases
from pdfprobe.reports.view_model import JUnitCase, NextStep, ReportView, Row, Section, Severity
from pdfprobe.results.formats.records import (
    FailureGroup,
    StreamCounts,
    StreamInputs,
    StreamReport,
    WitnessSide,
)

# For each failure kind, the key of both its count and its threshold.
_COUNTER_KEYS = {
    "field": "field_failures",
    "missing": "missing",
    "extra": "extra",
    "event": "event_failures",
}


def write_records_view(
    report: StreamReport, output: TextIO, *, form: str, terse: bool, output_directory: Path | None
) -> None:
    """Write `report` to `output`.

    Args:
        form: A key of `FORMAT_WRITERS`.
        terse: Omit everything that comes from the records.
        output_directory: The directory in which the report was published, if any.
    """
    if terse:
        report = _redact_report(report)
    source = _RecordsSource(report=report, output_directory=output_directory, terse=terse)
    FORMAT_WRITERS[form](source, output)


class _RecordsSource(Struct, frozen=True, kw_only=True):
    """The `ReportSource` of a comparison of two record streams."""

    report: StreamReport
    output_directory: Path | None
    terse: bool

    def encode_json(self) -> str:
        return self.report.to_json()

    def build_view(self) -> ReportView:
        view = _build_records_view(self.report, self.output_directory)
        return view.redact_inputs() if self.terse else view

    def iter_junit_cases(self) -> Iterator[JUnitCase]:
        return iter_failing_row_cases(self.build_view())


def _build_records_view(report: StreamReport, output_directory: Path | None) -> ReportView:
    counts, thresholds = asdict(report.counts), asdict(report.rules.thresholds)
    failing_rows, allowed_rows = [], []
    for group in report.failures:
        counter_key = _COUNTER_KEYS[group.kind]
        if counts[counter_key] > thresholds[counter_key]:
            failing_rows.append(_build_group_row(group, Severity.FAIL))
        else:
            allowed_rows.append(_build_group_row(group, Severity.PLAIN))

    sections = []
    if failing_rows:
        title = f"{format_count(len(failing_rows), 'group')}, largest first"
        sections.append(Section(title=title, rows=tuple(failing_rows), severity=Severity.FAIL))
    if allowed_rows:
        sections.append(Section(title="Within the thresholds", rows=tuple(allowed_rows)))

    next_steps = []
    if output_directory and report.evidence:
        failures = format_count(len(report.evidence), "failure")
        text = f"The records around {failures} are in {output_directory / 'evidence'}"
        next_steps.append(NextStep(text=text))
    elif failing_rows and not output_directory:
        next_steps.append(NextStep(text="Add --out DIR to keep the records around each failure"))

    return ReportView(
        command_name="records",
        passed=report.passed,
        subject=f"{report.inputs.baseline.name} → {report.inputs.candidate.name}",
        headline=_format_headline(report.counts),
        failure_reasons=report.reasons,
        facts=tuple(_iter_facts(report)),
        sections=tuple(sections),
        next_steps=tuple(next_steps),
    )


def _format_headline(counts: StreamCounts) -> str:
    failures = []
    if counts.field_failures:
        failures.append(format_count(counts.field_failures, "field failure"))
    if counts.event_failures:
        failures.append(format_count(counts.event_failures, "event failure"))
    if counts.missing or counts.extra:
        failures.append(format_named_counts({"missing": counts.missing, "extra": counts.extra}))
    return f"{format_count(counts.pairs, 'pair')}; {', '.join(failures) or 'no failure'}"


def _iter_facts(report: StreamReport) -> Iterator[str]:
    counts = report.counts
    yield f"records: {counts.baseline:,} baseline, {counts.candidate:,} candidate"
    if report.rules.events:
        yield f"{format_count(counts.event_pairs, 'pair')} of events"
    if report.unlisted:
        yield f"{format_count(report.unlisted, 'failure')} past the cap of the list (details)"


def _build_group_row(group: FailureGroup, severity: Severity) -> Row:
    location = " ".join(filter(None, (group.topic, group.path)))
    description = _describe_failure(group)
    unit = "event" if group.kind == "event" else "line"
    examples = tuple(
        f"{side} {unit} {witness.line}, at {witness.time}: {witness.value or 'nothing'}"
        for side, witness in (("A", group.baseline), ("B", group.candidate))
        if witness
    )
    return Row(
        label=format_count_label(group.count),
        text=f"{location}: {description}" if location else description,
        severity=severity,
        examples=examples,
    )


def _describe_failure(group: FailureGroup) -> str:
    if not group.reason:
        return "missing from the candidate" if group.kind == "missing" else "only in the candidate"
    if group.kind == "event" and group.reason == "missing":
        return "an event has no partner"
    description = "an event moved" if group.kind == "event" else REASON_DESCRIPTIONS[group.reason]
    if group.smallest != group.largest:
        return f"{description}, by {group.smallest} to {group.largest}"
    # Except for a tolerance, the size counts the differing entries, and 1 is implied.
    if group.reason != "tolerance" and group.largest == "1":
        return description
    return f"{description}, by {group.largest}"


def _redact_report(report: StreamReport) -> StreamReport:
    """Return `report` with numbered topics, no values, and only the paths that the rules name."""
    topic_numbers: dict[str | None, int] = {}
    rule_paths = {rule.path for rule in report.rules.fields}

    def anonymize_topic(topic: str | None) -> str:
        return f"topic-{topic_numbers.setdefault(topic, len(topic_numbers) + 1)}"

    def redact_witness(witness: WitnessSide | None) -> WitnessSide | None:
        return witness and WitnessSide(line=witness.line, time=None, value=None)

    failures = tuple(
        replace(
            group,
            topic=anonymize_topic(group.topic),
            path=group.path if group.path in rule_paths else None,
            baseline=redact_witness(group.baseline),
            candidate=redact_witness(group.candidate),
        )
        for group in report.failures
    )
    evidence = tuple(
        replace(case, topic=anonymize_topic(case.topic), start=None, end=None)
        for case in report.evidence
    )
    inputs = {
        role: replace(input_file, name=role)
        for role, input_file in asdict(report.inputs).items()
        if input_file
    }
    return replace(report, inputs=StreamInputs(**inputs), failures=failures, evidence=evidence)
