"""The flow of `records`: load the rules, compare events and streams, and write the report."""

import contextlib
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from pdfprobe.commands.records.candidate_index import open_candidate_index
from pdfprobe.commands.records.duplicate_keys import require_unique_keys
from pdfprobe.commands.records.events import compare_events, read_events
from pdfprobe.commands.records.evidence import write_evidence
from pdfprobe.commands.records.failures import FailureCollector
from pdfprobe.commands.records.field_comparison import RecordComparator
from pdfprobe.commands.records.inputs import WatchedFile, iter_rows
from pdfprobe.commands.records.matching import match_rows
from pdfprobe.core.config.rules_validation import convert_rules, read_rules
from pdfprobe.core.model.thresholds import find_threshold_violations
from pdfprobe.core.serialization import hash_json
from pdfprobe.results.archive.layout import EVIDENCE_DIRECTORY
from pdfprobe.results.archive.staging import StagingDirectory, stage_directory
from pdfprobe.results.formats.records import EvidenceCase, StreamCounts, StreamInputs, StreamReport
from pdfprobe.results.formats.records_rules import StreamRules

REPORT_FILE = "report.json"

type _InputFiles = dict[str, WatchedFile]
"""The keys are the field names of `StreamInputs`."""


def compare_records(
    baseline_path: Path,
    candidate_path: Path,
    rules_source: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    output_directory: Path | None = None,
) -> StreamReport:
    """Compare two NDJSON streams. `rules_source` is the path or the content of a rules file."""
    files: _InputFiles = {}
    rules_directory = Path()
    if isinstance(rules_source, str | os.PathLike):
        rules_source = Path(rules_source)
        rules_directory = rules_source.parent
        files["rules"] = WatchedFile(rules_source)
    rules_table, source_name = read_rules(rules_source)
    rules = convert_rules(rules_table, StreamRules, source_name)

    with contextlib.ExitStack() as stack:
        staging = None
        if output_directory:
            output_names = (REPORT_FILE, EVIDENCE_DIRECTORY)
            staging = stack.enter_context(stage_directory(output_directory, output_names))
        files["baseline"] = WatchedFile(baseline_path)
        files["candidate"] = WatchedFile(candidate_path)
        if rules.events:
            files["baseline_events"] = WatchedFile(rules_directory / rules.events.baseline)
            files["candidate_events"] = WatchedFile(rules_directory / rules.events.candidate)
        report = _build_report(files, rules, staging)
        for file in files.values():
            file.require_unchanged()
        if staging:
            staging.write(REPORT_FILE, report.to_json().encode())
    return report


def _build_report(
    files: _InputFiles, rules: StreamRules, staging: StagingDirectory | None
) -> StreamReport:
    """Run the comparison, and write the evidence to `staging` if it is given."""
    failures = FailureCollector(max_evidence_cases=rules.evidence.max_cases if staging else 0)
    comparator = RecordComparator(rules, files["baseline"].path, files["candidate"].path)
    event_pair_count = _compare_event_files(files, rules, failures)
    pair_count, candidate_count = _compare_streams(files, rules, comparator, failures)
    counts = StreamCounts(
        baseline=pair_count + failures.counts["missing"],
        candidate=candidate_count,
        pairs=pair_count,
        field_failures=failures.counts["field"],
        missing=failures.counts["missing"],
        extra=failures.counts["extra"],
        event_pairs=event_pair_count,
        event_failures=failures.counts["event"],
    )
    reasons = (
        *find_threshold_violations(rules.thresholds, asdict(counts)),
        *_describe_unused_topics(rules, comparator.compared_topics),
    )
    listed_groups = tuple(failures.build_groups()[: rules.details])
    return StreamReport(
        schema="records.v1",
        passed=not reasons,
        reasons=reasons,
        inputs=StreamInputs(**{role: file.input for role, file in files.items()}),
        counts=counts,
        failures=listed_groups,
        unlisted=failures.counts.total() - sum(group.count for group in listed_groups),
        evidence=_extract_evidence(files, rules, failures, staging) if staging else (),
        rules_sha256=hash_json(rules),
        rules=rules,
    )


def _compare_event_files(files: _InputFiles, rules: StreamRules, failures: FailureCollector) -> int:
    """Compare the event files, if the rules name any, and return the number of pairs."""
    if not rules.events:
        return 0
    baseline_events = read_events(files["baseline_events"].path, int(rules.baseline_offset))
    candidate_events = read_events(files["candidate_events"].path, int(rules.candidate_offset))
    return compare_events(baseline_events, candidate_events, int(rules.events.tolerance), failures)


def _compare_streams(
    files: _InputFiles, rules: StreamRules, comparator: RecordComparator, failures: FailureCollector
) -> tuple[int, int]:
    """Pair and compare the records. Return the number of pairs and of candidate records."""
    for role in "baseline", "candidate":
        require_unique_keys(files[role].path)
    baseline_rows = iter_rows(
        files["baseline"].path, int(rules.baseline_offset), require_sorted=True
    )
    candidate_rows = iter_rows(files["candidate"].path, int(rules.candidate_offset))
    find_mismatches = comparator.find_mismatches
    pair_count = 0
    with open_candidate_index(candidate_rows, rules.disk_bytes) as index:
        matches = match_rows(
            baseline_rows, index, tolerance=int(rules.time_tolerance), consume=rules.consume
        )
        for baseline_row, candidate_row in matches:
            if baseline_row and candidate_row:
                pair_count += 1
                for path, mismatch in find_mismatches(baseline_row, candidate_row):
                    failures.add_field_failure(path, mismatch, baseline_row, candidate_row)
            elif baseline_row:
                failures.add_unpaired_row("missing", baseline_row)
            elif candidate_row:
                failures.add_unpaired_row("extra", candidate_row)
        return pair_count, index.row_count


def _extract_evidence(
    files: _InputFiles, rules: StreamRules, failures: FailureCollector, staging: StagingDirectory
) -> tuple[EvidenceCase, ...]:
    """Read both streams again, and write the records around the selected failures."""
    baseline_rows = iter_rows(files["baseline"].path, int(rules.baseline_offset), whole_lines=True)
    candidate_rows = iter_rows(
        files["candidate"].path, int(rules.candidate_offset), whole_lines=True
    )
    return write_evidence(
        staging,
        failures.select_evidence_cases(),
        rules.evidence,
        baseline_rows=baseline_rows,
        candidate_rows=candidate_rows,
    )


def _describe_unused_topics(rules: StreamRules, compared_topics: Collection[str]) -> list[str]:
    """Return a failure reason for each topic that has a required field but occurred in no pair."""
    # If only fields with a rule are compared, a mistyped topic would let any data pass.
    if rules.other_fields != "ignore":
        return []
    required_topics = {rule.topic for rule in rules.fields if rule.topic and rule.missing == "fail"}
    return [
        f"a field rule names the topic {topic!r}, which no pair has"
        for topic in sorted(required_topics.difference(compared_topics))
    ]
