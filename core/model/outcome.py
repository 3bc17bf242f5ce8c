"""What one report contributes to the thresholds of a run."""

from typing import Literal

import msgspec

from pdfprobe.core.model.declines import DeclineCounter
from pdfprobe.core.model.report import Failure, Finding, Report
from pdfprobe.core.model.thresholds import Thresholds, find_threshold_violations

type FailureCategory = Literal["errors", "unstable", "different"]


def get_failure_category(finding: Finding) -> FailureCategory:
    """Return the threshold that a failing finding counts against."""
    if finding.kind == "unstable":
        return "unstable"
    # The error of a `newly_read` finding is that of the old side.
    if finding.error and finding.kind != "newly_read":
        return "errors"
    return "different"


def is_fix(finding: Finding) -> bool:
    """Return whether a change in `diff` is toward the peers, or a document that is newly read."""
    return finding.direction == "toward" or finding.kind == "newly_read"


def list_report_findings(report: Report) -> list[Finding]:
    """Return the listed findings of all domains, and the largest of each unlisted group."""
    findings: list[Finding] = []
    for result in report.domains:
        findings += result.findings
        findings += (group.largest for group in result.unlisted)
    return findings


def find_input_error(findings: list[Finding]) -> Failure | None:
    """Return the error of the first `bad_document` finding, or None."""
    return next((finding.error for finding in findings if finding.kind == "bad_document"), None)


def is_report_answered(report: Report, findings: list[Finding]) -> bool:
    """Return whether the input is valid, and at least one domain has an answer or a failure."""
    if find_input_error(findings):
        return False
    return any(result.verdict != "unanswered" for result in report.domains)


def is_report_compared(report: Report, findings: list[Finding]) -> bool:
    """Return whether the input is valid, and its sides either matched or failed to match."""
    if find_input_error(findings):
        return False
    # A domain that fails only as it did before is neither a match nor a mismatch.
    if all(finding.passes for finding in findings):
        return any(result.verdict in ("identical", "equivalent") for result in report.domains)
    return bool(report.compared)


def is_report_passing(report: Report) -> bool:
    """Return whether a run of only this document, without a baseline, would exit 0."""
    findings = list_report_findings(report)
    counts: dict[str, int] = {"errors": 0, "unstable": 0, "different": 0, "missing": 0}
    for finding in findings:
        if not finding.passes:
            counts[get_failure_category(finding)] = 1
    # A single engine has nothing to be compared with, so its answer counts instead.
    if len(report.engines) == 1:
        counts["compared"] = is_report_answered(report, findings)
    else:
        counts["compared"] = is_report_compared(report, findings)
    thresholds = msgspec.convert(report.rules.values["thresholds"], Thresholds)
    declines = DeclineCounter()
    declines.add_report(report)
    return not (
        find_threshold_violations(thresholds, counts) or declines.list_violations(report.rules)
    )
