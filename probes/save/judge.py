"""The judge of the `save` domain: compares input and output as a reference engine reads them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import msgspec

from pdfprobe.core.comparison.fields import iter_differing_entries
from pdfprobe.core.comparison.json_pointer import parse_key_paths
from pdfprobe.core.comparison.votes import find_outliers
from pdfprobe.core.model.change_sets import build_change_sets
from pdfprobe.core.model.findings import make_finding
from pdfprobe.core.model.report import Failure, Finding
from pdfprobe.core.plugins.case import (
    Answer,
    Case,
    Exhibit,
    Judged,
    ReferenceResult,
)
from pdfprobe.core.serialization import encode_json
from pdfprobe.probes.conformance.judge import judge_saved_claims
from pdfprobe.probes.mapping.judge import describe_entries
from pdfprobe.probes.mapping.truncation import (
    MAX_ENTRY_COUNT,
    format_value,
    truncate_text,
    truncate_values,
)
from pdfprobe.probes.save.findings import apply_tolerance, build_change_finding
from pdfprobe.probes.save.graph_changes import GraphFindings, judge_graph
from pdfprobe.probes.save.page_changes import (
    KIND_BY_PAGED_DOMAIN,
    AnswerPair,
    find_first_differing_page_number,
    find_page_count_change,
    iter_changed_pages,
    judge_changed_page,
)
from pdfprobe.probes.save.security_changes import judge_security
from pdfprobe.probes.save.summary_changes import (
    SummaryChange,
    find_summary_changes,
)


def judge(case: Case) -> Iterator[Judged]:
    """Yield the findings of each engine's round trip and, if `case.exact`, of differing bytes."""
    results_by_engine: dict[str, list[ReferenceResult]] = defaultdict(list)
    for result in case.references:
        # An input without a valid claim gets no reference run in `conformance`.
        is_unneeded = result.request.domain == "conformance" and not result.input
        if not result.request.excluded_engine and not is_unneeded:
            results_by_engine[result.request.output_of or ""].append(result)
    for engine, results in results_by_engine.items():
        yield from _report_unchecked_domains(engine, results)
        answers_by_domain = {
            result.request.domain: AnswerPair(result.input, result.output)
            for result in results
            if result.input and result.output
        }
        yield from _judge_round_trip(case, engine, answers_by_domain)
    yield from judge_security(case)
    yield from judge_saved_claims(case)
    if case.exact:
        yield from _judge_saved_bytes(case.answers)


def _report_unchecked_domains(engine: str, results: Sequence[ReferenceResult]) -> Iterator[Judged]:
    """Yield an `error` finding per cause, regardless of how many domains the cause affects."""
    unreferenced_domains = [
        result.request.domain for result in results if result.input is None and not result.failure
    ]
    # The list enters the cluster id, and accepted findings were made without `graph`.
    if unreferenced_domains != ["graph"]:
        unreferenced_domains = [name for name in unreferenced_domains if name != "graph"]
    if unreferenced_domains:
        domain_list = ", ".join(unreferenced_domains)
        detail = f"not checked: no other engine can read the input in full ({domain_list})"
        yield Judged(make_finding("error", [engine], detail, error=Failure("NoReferee", detail)))
    for result in results:
        if result.failure or (result.input and not result.output):
            domain = result.request.domain
            detail = f"{result.referee} reads the input, but not the saved file ({domain})"
            error = result.failure or Failure("Unread", detail)
            yield Judged(make_finding("error", [engine], detail, error=error))
            break


def _judge_round_trip(
    case: Case, engine: str, answers_by_domain: Mapping[str, AnswerPair]
) -> Iterator[Judged]:
    """Yield a finding for each summary change and each changed page in the output of `engine`."""
    input_summary: Mapping[str, Any] = {}
    output_summary: Mapping[str, Any] = {}
    if parser_answers := answers_by_domain.get("parser"):
        input_summary = parser_answers.input.summary or {}
        output_summary = parser_answers.output.summary or {}
    paged_answers = {
        domain: answers_by_domain[domain]
        for domain in KIND_BY_PAGED_DOMAIN
        if domain in answers_by_domain
    }
    ignored_paths = parse_key_paths(getattr(case.settings, "ignore", ()))
    changes = list(find_summary_changes(input_summary, output_summary, ignored_paths))

    page_count_changed = input_summary.get("pages") != output_summary.get("pages")
    if not page_count_changed and (change := find_page_count_change(paged_answers.values())):
        changes.insert(0, change)
        page_count_changed = True

    graph_findings = GraphFindings()
    if graph_answers := answers_by_domain.get("graph"):
        graph_findings = judge_graph(case, engine, graph_answers, (input_summary, output_summary))
    if graph_findings.confirmation_request:
        case.request_reference(graph_findings.confirmation_request)
    for change in changes:
        page_number = None
        if change.field == "pages":
            page_number = find_first_differing_page_number(paged_answers.values())
        judged = _judge_summary_change(case, engine, change, page_number)
        if change.field == "annotations" and (example := graph_findings.annotation_finding):
            location = {"page": example.page, "excerpt": example.excerpt}
            judged = replace(judged, finding=msgspec.structs.replace(judged.finding, **location))
        yield judged
    for judged in graph_findings.unreported:
        is_invisible = judged.finding.kind == "recompressed"
        finding = apply_tolerance(case, judged.finding, is_invisible=is_invisible)
        yield Judged(msgspec.structs.replace(finding, engines=(engine,)), judged.evidence)
    for domain, answers in paged_answers.items():
        for input_page, output_page in iter_changed_pages(answers, realign=page_count_changed):
            yield judge_changed_page(case, engine, domain, input_page, output_page)


def _judge_summary_change(
    case: Case, engine: str, change: SummaryChange, page_number: int | None
) -> Judged:
    """Build the finding for `change`. Its values are truncated; its evidence is complete."""
    value_by_side = {"input": change.before, "output": change.after}

    def build_evidence() -> Iterator[Exhibit]:
        content = {"kind": change.kind, "field": change.field, **value_by_side}
        yield Exhibit("lost", ".json", encode_json(content, pretty=True), engine)

    entries = list(iter_differing_entries(change.before, change.after))
    # A list's entries are compared by name, so that one repaired entry does not shift the others.
    is_name_list = change.entry_names and isinstance(change.before, list)
    descriptions = change.entry_names if is_name_list else describe_entries(entries)
    name_list = ", ".join(map(format_value, change.entry_names[:MAX_ENTRY_COUNT]))
    finding = msgspec.structs.replace(
        build_change_finding(case, engine, change),
        page=page_number,
        excerpt=truncate_text(name_list) or None,
        values=truncate_values(value_by_side, (keys for keys, _, _ in entries)),
        change_sets=build_change_sets({("input", "output"): descriptions}),
    )
    return Judged(finding, build_evidence)


def _judge_saved_bytes(answers: Sequence[Answer]) -> Iterator[Judged]:
    """Yield a `bytes` finding if the signatures of `answers` differ."""
    differing_pairs = tuple(
        (left.engine, right.engine)
        for left, right in combinations(answers, 2)
        if left.signature != right.signature
    )
    if not differing_pairs:
        return
    library_by_engine = {answer.engine: answer.library for answer in answers}
    finding = Finding(
        kind="bytes",
        engines=tuple(library_by_engine),
        outliers=tuple(find_outliers(library_by_engine, differing_pairs)),
        page=None,
        field=None,
        size=1,
        passes=False,
        detail="the saved bytes differ",
        values={answer.engine: answer.signature for answer in answers},
        pairs=differing_pairs,
    )
    yield Judged(finding)
