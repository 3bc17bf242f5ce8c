"""The view of one document's findings, which `compare` and `pair` of two files print."""

from collections import defaultdict
from collections.abc import Sequence

from pdfprobe.core.model.cluster_key import ClusterKey
from pdfprobe.core.model.findings import PAGE_ORDER_KINDS
from pdfprobe.core.model.report import FAILING_VERDICTS, DomainResult, Report, Unlisted
from pdfprobe.core.model.scores import EXPECTED_SIDE
from pdfprobe.reports.change_sections import iter_leading_sections
from pdfprobe.reports.formatting import (
    describe_split,
    describe_verdict,
    format_conjunction,
    format_count_label,
    format_heading,
    format_page_list,
    get_extra_detail,
    get_finding_excerpt,
    get_finding_labels,
    get_finding_title,
)
from pdfprobe.reports.next_steps import TOLERANT_STEP, build_evidence_step, build_open_report_step
from pdfprobe.reports.pair_sections import (
    describe_runs,
    iter_changed_line_rows,
    iter_mask_sections,
    iter_region_sections,
)
from pdfprobe.reports.round_trip_wording import describe_recording, describe_round_trip_losses
from pdfprobe.reports.run_facts import describe_engines, describe_missing_expected, format_alerts
from pdfprobe.reports.scorecard_tables import build_scorecard_tables
from pdfprobe.reports.view_model import ReportView, Row, Section, Severity
from pdfprobe.results.clusters import iter_finding_groups, make_cluster_key_resolver
from pdfprobe.results.modes import TRAITS_BY_MODE
from pdfprobe.results.run_results import RunResults


def build_document_view(results: RunResults, report: Report) -> ReportView:
    """Return the view of `report`, with a section for each domain."""
    sweep = results.sweep
    traits = TRAITS_BY_MODE[sweep.mode]
    sections = list(iter_leading_sections(results))
    # Every domain repeats a `bad_document` finding, so the first is enough.
    rejection = next(
        (result for result in report.domains if _has_kind(result, ["bad_document"])), None
    )
    if rejection:
        headline = build_finding_rows(rejection)[0].text
        rows = build_finding_rows(rejection, report)[:1]
        sections.append(Section(title="document: error", rows=rows, severity=Severity.FAIL))
    else:
        headline = _format_headline(report, same_engine=not traits.compares_engines)
        pages_realigned = any(_has_kind(result, PAGE_ORDER_KINDS) for result in report.domains)
        for result in report.domains:
            sections.append(_build_domain_section(result, report, pages_realigned=pages_realigned))
        sections += iter_region_sections(report)
        sections += iter_mask_sections(
            report.rules.values.get("masks", ()), [report], is_single=True
        )

    next_steps = []
    if any(
        group.largest.suspect_rounding
        for result in report.domains
        for group in iter_finding_groups(result)
    ):
        next_steps.append(TOLERANT_STEP)
    if results.archive:
        next_steps.append(build_open_report_step(results.archive))
    elif report.differing and not rejection:
        next_steps.append(build_evidence_step(results, report))

    paired_names = [side.input.name for side in report.engines if side.input]
    return ReportView(
        command_name=traits.single_document_command,
        passed=sweep.passed,
        subject=" → ".join(paired_names) or report.input.name,
        headline=headline,
        # For one document, the counts against the thresholds would repeat the headline.
        failure_reasons=() if report.differing else sweep.reasons,
        facts=(
            *filter(None, [describe_engines(results), describe_runs([report])]),
            *describe_missing_expected(sweep),
        ),
        warnings=format_alerts(results),
        sections=tuple(sections),
        # For one document, the findings say more than a consensus.
        tables=build_scorecard_tables(results) if sweep.without_expected else (),
        next_steps=tuple(next_steps),
        fits_screen=not traits.compares_files,
    )


def build_finding_rows(result: DomainResult, report: Report | None = None) -> tuple[Row, ...]:
    """Return a row for each cluster key of `result`: the failing rows, then the allowed ones.

    Given the `report` of `result`, each failing row ends in its cluster id.
    """
    resolve_cluster_key = make_cluster_key_resolver(report.domains if report else ())
    failing_groups: defaultdict[ClusterKey, list[Unlisted]] = defaultdict(list)
    allowed_groups: defaultdict[ClusterKey, list[Unlisted]] = defaultdict(list)
    for group in iter_finding_groups(result):
        groups_by_key = allowed_groups if group.largest.passes else failing_groups
        groups_by_key[resolve_cluster_key(result.domain, group.largest)].append(group)
    finding_rows = [
        _build_finding_row(result.domain, cluster_key, groups, shows_id=report is not None)
        for cluster_key, groups in (*failing_groups.items(), *allowed_groups.items())
    ]
    return *finding_rows, *iter_changed_line_rows(result)


def _build_finding_row(
    domain: str, cluster_key: ClusterKey, groups: Sequence[Unlisted], *, shows_id: bool
) -> Row:
    findings = [group.largest for group in groups]
    largest = max(findings, key=lambda finding: finding.size)
    finding_count = sum(group.count for group in groups)
    title = get_finding_title(domain, largest)
    notes = get_finding_labels(largest)
    splits = set(map(describe_split, findings))
    if split := describe_split(largest):
        notes.append(split if len(splits) == 1 else f"for example {split}")
    pages = format_page_list(findings)
    if pages and pages not in title:
        # The pages of the findings past the `details` cap are not stored.
        notes.append(f"{pages}, …" if finding_count > len(findings) else pages)
    engines = cluster_key.suspects
    if largest.passes:
        text = format_heading(title, engines=engines, notes=notes)
        return Row(label="allowed", text=text)
    excerpt = get_finding_excerpt(largest)
    if not excerpt and (extra_detail := get_extra_detail(largest, title)):
        notes.append(extra_detail)
    heading = format_heading(title, engines=engines, notes=notes)
    return Row(
        label=format_count_label(finding_count),
        text=f"{heading} [{cluster_key.id}]" if shows_id else heading,
        severity=Severity.FAIL,
        examples=(excerpt,) if excerpt and not largest.changed_lines else (),
    )


def _has_kind(result: DomainResult, kinds: Sequence[str]) -> bool:
    return any(group.largest.kind in kinds for group in iter_finding_groups(result))


def _has_only_document_faults(result: DomainResult) -> bool:
    """Return whether the domain checks each answer, and no failing finding compares two."""
    findings = [group.largest for group in iter_finding_groups(result)]
    has_difference = any(finding.pairs and not finding.passes for finding in findings)
    return result.judges_every_answer and not has_difference


def _has_expected_side(result: DomainResult) -> bool:
    if result.scores is None or result.scores.reference != "expected":
        return False
    return any(observation.engine == EXPECTED_SIDE for observation in result.observations)


def _format_headline(report: Report, *, same_engine: bool) -> str:
    if not report.compared:
        if any(result.verdict == "recorded" for result in report.domains):
            return describe_recording(report)
        return "nothing was compared"
    expected_domains = {result.domain for result in report.domains if _has_expected_side(result)}
    checked_domains = {
        result.domain
        for result in report.domains
        if result.judges_every_answer and len(result.observations) == 1
    }
    if not report.differing:
        conclusion = "no change" if same_engine else "the engines agree"
        if checked_domains.issuperset(report.compared):
            conclusion = "no fault"
        if expected_domains.issuperset(report.compared):
            conclusion = "as expected"
        return f"{conclusion} in {format_conjunction(report.compared)}"
    phrases_by_verdict = {
        "different": "changed in" if same_engine else "the engines differ in",
        "error": "failed in",
        "unstable": "unstable in",
    }
    clause_by_domain = {} if same_engine else describe_round_trip_losses(report)
    for result in report.domains:
        if result.verdict == "different" and result.domain in expected_domains:
            clause_by_domain[result.domain] = f"not as expected in {result.domain}"
        elif (
            result.verdict == "different" and not same_engine and _has_only_document_faults(result)
        ):
            clause_by_domain[result.domain] = f"the document has a fault in {result.domain}"
    clauses = list(clause_by_domain.values())
    for verdict, phrase in phrases_by_verdict.items():
        domains = [
            result.domain
            for result in report.domains
            if result.verdict == verdict
            and (verdict != "different" or result.domain not in clause_by_domain)
        ]
        if domains:
            clauses.append(f"{phrase} {format_conjunction(domains)}")
    return "; ".join(clauses)


def _build_domain_section(
    result: DomainResult, report: Report, *, pages_realigned: bool
) -> Section:
    title = f"{result.domain}: {describe_verdict(result.domain, result.verdict)}"
    if pages_realigned and result.verdict == "equivalent":
        title += " on the pages that both have"
    declining_engines = [
        observation.engine
        for observation in result.observations
        if observation.status == "unsupported"
    ]
    if declining_engines:
        title += f" (declined by {', '.join(declining_engines)})"
    if result.verdict in FAILING_VERDICTS:
        severity = Severity.FAIL
    elif result.verdict == "unanswered":
        severity = Severity.WARN
    else:
        severity = Severity.PASS
    return Section(title=title, rows=build_finding_rows(result, report), severity=severity)
