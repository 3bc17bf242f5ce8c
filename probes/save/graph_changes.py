"""Findings for the changes that a save makes to the object graph."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pdfprobe.core.model.report import Finding
from pdfprobe.core.plugins.case import Answer, Case, Judged, ReferenceRequest
from pdfprobe.probes.graph.features import find_subject
from pdfprobe.probes.graph.judge import compare_answers, judge_changes
from pdfprobe.probes.graph.overlap import (
    WRITER_DEFAULTS,
    list_summary_fields,
    remove_reported_changes,
)
from pdfprobe.probes.save.summary_changes import find_summary_changes

_SIDE_NAMES = "input", "output"


class GraphFindings(NamedTuple):
    unreported: Sequence[Judged] = ()
    """The findings for changes that the parser summary does not show."""
    annotation_finding: Finding | None = None
    """A description of the lost or added annotations, of which the summary has only the count."""
    confirmation_request: ReferenceRequest | None = None


def judge_graph(
    case: Case, engine: str, answers: tuple[Answer, Answer], summaries: Sequence[Mapping[str, Any]]
) -> GraphFindings:
    """Compare the `graph` answers for the input and the output, given their `summaries`."""
    if answers[0].signature == answers[1].signature:
        return GraphFindings()

    comparison = compare_answers(case, *answers, _SIDE_NAMES, is_round_trip=True)
    # The rules are not applied, so that a loss that they ignore in the summary stays ignored.
    summary_changes = list(find_summary_changes(summaries[0], summaries[1]))
    qualified_fields = {f"{change.field} {change.kind}" for change in summary_changes}
    reported_fields = qualified_fields | {change.field for change in summary_changes}
    reported_fields.add(WRITER_DEFAULTS)
    annotation_changes = [
        change for change in comparison.changes if qualified_fields & {*list_summary_fields(change)}
    ]
    annotation_findings = (item.finding for item in judge_changes(comparison, annotation_changes))
    unreported_changes = remove_reported_changes(comparison.changes, reported_fields)
    findings = list(judge_changes(comparison, unreported_changes))
    annotation_finding = next(annotation_findings, None)

    # A reference engine can misread a malformed input that the saving engine reads and repairs.
    request = ReferenceRequest(
        "graph", output_of=engine, keeps_content=True, excluded_engine=answers[0].engine
    )
    result = next((result for result in case.references if result.request == request), None)
    if result is None:
        return GraphFindings(findings, annotation_finding, request if findings else None)
    if result.input and result.output:
        confirmed_features = _list_changed_features(case, result.input, result.output)
        findings = [judged for judged in findings if judged.finding.field in confirmed_features]
    return GraphFindings(findings, annotation_finding)


def _list_changed_features(case: Case, input_answer: Answer, output_answer: Answer) -> set[str]:
    if input_answer.signature == output_answer.signature:
        return set()
    comparison = compare_answers(case, input_answer, output_answer, _SIDE_NAMES, is_round_trip=True)
    return {find_subject(change).feature for change in comparison.changes}
