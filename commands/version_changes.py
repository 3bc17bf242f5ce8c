"""The findings that `diff` and `replay` share: one engine's status before and after."""

from collections.abc import Sequence

from msgspec.structs import replace

from pdfprobe.core.model.cluster_key import get_error_template
from pdfprobe.core.model.documents import INPUT_CHANGED, Document
from pdfprobe.core.model.findings import make_failure_finding, make_finding
from pdfprobe.core.model.report import Failure, Finding, Input, Observation, Report
from pdfprobe.core.pipeline.observation import ObservationHandle
from pdfprobe.core.plugins.domain_spec import DomainSpec


def find_status_changes(old: Observation, new: Observation, *, exact: bool) -> list[Finding]:
    """Return the findings that need no judge: changes in stability, failure and warnings."""
    if old.is_unstable or new.is_unstable:
        unstable_sides = [side for side in (old, new) if side.is_unstable]
        findings = [
            make_failure_finding("unstable", [side.engine], None) for side in unstable_sides
        ]
        if old.status == "ok" and new.has_failed:
            findings.append(_make_refused_finding(new))
        return findings
    if old.error and new.error:
        return _compare_errors(old, old.error, new, new.error, exact)
    if new.error:
        return [_make_refused_finding(new)]
    if old.error:
        detail = "it was refused before, and is answered now"
        return [make_finding("newly_read", [new.engine], detail, error=old.error)]
    if old.signature == new.signature and old.warnings != new.warnings:
        detail = "the same answer, with other warnings"
        finding = make_finding("moved", [old.engine, new.engine], detail, passes=True)
        return [replace(finding, values={side.engine: list(side.warnings) for side in (old, new)})]
    return []


def needs_round_trip(domain: DomainSpec, old: ObservationHandle, new: ObservationHandle) -> bool:
    """Return whether only a round trip can show a loss, because a side's bytes are unstable."""
    is_unstable = old.observation.is_unstable or new.observation.is_unstable
    return bool(domain.list_round_trips) and is_unstable and has_output(new)


def has_output(handle: ObservationHandle) -> bool:
    """Return whether every repeat of a side answered, with equal answers or not."""
    return handle.observation.status in ("ok", "unstable")


def make_standing_error(error: Failure, engines: Sequence[str]) -> Finding:
    """Return the passing finding for a failure that is the same before and after."""
    return make_finding(
        "standing_error", engines, "it fails as it did before", passes=True, error=error
    )


def add_document_defect(
    findings: Sequence[Finding], document: Document, engines: Sequence[str]
) -> list[Finding]:
    """Report a truncated `document` as the only standing error. Other `findings` remain."""
    if not document.defect or not engines:
        return list(findings)
    other_findings = [finding for finding in findings if finding.kind != "standing_error"]
    return [*other_findings, make_standing_error(document.defect, engines)]


def mark_standing_errors(report: Report, inputs: Sequence[Input]) -> Report:
    """Turn `bad_document` findings into standing errors: the file was as bad before."""
    # A file that was not read, or that changed during the run, may hide a change.
    if not inputs[-1].sha256:
        return report

    def convert_finding(finding: Finding) -> Finding:
        if finding.kind == "bad_document" and finding.error and finding.error != INPUT_CHANGED:
            return make_standing_error(finding.error, finding.engines)
        return finding

    domains = [
        replace(result, findings=tuple(map(convert_finding, result.findings)))
        for result in report.domains
    ]
    return replace(report, domains=tuple(domains))


def _compare_errors(
    old: Observation, old_error: Failure, new: Observation, new_error: Failure, exact: bool
) -> list[Finding]:
    has_same_template = get_error_template(old_error) == get_error_template(new_error)
    if exact and not (has_same_template and old.status == new.status):
        detail = "there is still no answer, but for another reason"
        values = {
            old.engine: f"{old_error.type}: {old_error.message}",
            new.engine: f"{new_error.type}: {new_error.message}",
        }
        return [
            replace(
                make_finding("other_error", [new.engine], detail, error=new_error), values=values
            )
        ]
    if old.has_failed or new.has_failed:
        error = new_error if new.has_failed else old_error
        return [make_standing_error(error, [old.engine, new.engine])]
    return []


def _make_refused_finding(new: Observation) -> Finding:
    outcome = "is declined" if new.is_declined else "fails"
    detail = f"it was answered before, and {outcome} now"
    return make_finding("refused", [new.engine], detail, error=new.error)
