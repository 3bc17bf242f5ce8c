"""Headlines for a round trip, which compares an engine's output with its input."""

from pdfprobe.core.model.report import DomainResult, Report
from pdfprobe.reports.formatting import format_conjunction, format_name_list, get_finding_title
from pdfprobe.results.clusters import iter_finding_groups

_TITLE_PREFIX = "saving "


def describe_recording(report: Report) -> str:
    """Return the headline of a report in which each domain had at most one engine."""
    recorded_results = [result for result in report.domains if result.verdict == "recorded"]
    round_trip_results = [result for result in recorded_results if result.round_trips]
    clauses = []
    if any(result.finding_count for result in round_trip_results):
        clauses.append("the round trip changed only what the rules allow")
    elif round_trip_results:
        clauses.append("the round trip lost nothing")
    if len(round_trip_results) < len(recorded_results):
        clauses.append("recorded, with no other engine to compare")
    return "; ".join(clauses)


def describe_round_trip_losses(report: Report) -> dict[str, str]:
    """Return "saving with X loses ..." for each domain whose findings are all of a round trip."""
    return {
        result.domain: description
        for result in report.domains
        if result.round_trips and (description := _describe_losses(result))
    }


def _describe_losses(result: DomainResult) -> str | None:
    engines: dict[str, None] = {}
    objects_by_verb: dict[str, dict[str, None]] = {}
    for group in iter_finding_groups(result):
        finding = group.largest
        if finding.passes or finding.error or finding.kind == "unstable":
            continue
        title = get_finding_title(result.domain, finding)
        if not title.startswith(_TITLE_PREFIX):
            return None
        verb, _, changed_object = title.removeprefix(_TITLE_PREFIX).partition(" ")
        objects_by_verb.setdefault(verb, {})[changed_object] = None
        engines |= dict.fromkeys(finding.engines)
    if not engines:
        return None
    if len(engines) > 1 and sum(map(len, objects_by_verb.values())) > 1:
        return f"saving with {format_conjunction(list(engines))} changes the document"
    predicates = [
        f"{verb} {format_name_list(list(objects))}" for verb, objects in objects_by_verb.items()
    ]
    return f"saving with {format_conjunction(list(engines))} {', and '.join(predicates)}"
