"""Builds the findings of a round trip, and decides whether they pass."""

import msgspec

from pdfprobe.core.model.report import Finding
from pdfprobe.core.plugins.case import Case
from pdfprobe.probes.save.summary_changes import SummaryChange


def apply_tolerance(case: Case, finding: Finding, *, is_invisible: bool) -> Finding:
    """Set `passes` by the rules. An invisible change also passes with an explicit `--tolerant`."""
    if is_invisible and case.tolerant_requested and case.is_allowed(finding.kind, True):
        return msgspec.structs.replace(finding, passes=True, suspect_rounding=False)
    return msgspec.structs.replace(
        finding,
        passes=case.is_allowed_by_rule(finding.kind),
        suspect_rounding=finding.suspect_rounding or is_invisible,
    )


def build_change_finding(case: Case, engine: str, change: SummaryChange) -> Finding:
    """Return the finding for `change` in the output of `engine`, with its complete values."""
    return Finding(
        kind=change.kind,
        engines=(engine,),
        outliers=(),
        page=None,
        field=change.field,
        size=change.size,
        passes=case.is_allowed_by_rule(change.kind),
        detail=change.detail,
        values={"input": change.before, "output": change.after},
    )
