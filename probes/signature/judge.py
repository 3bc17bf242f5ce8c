"""The judge of the `signature` domain: each signature's faults, and the engines' differences."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from pdfprobe.core.plugins.case import Case, Judged
from pdfprobe.probes.mapping.validation import (
    Fault,
    compare_fields,
    exclude_faults,
    index_summaries_by_engine,
    report_faults,
)
from pdfprobe.probes.signature.signature import FORMAT, KINDS

type Summary = Mapping[str, Any]

_KINDS_BY_SEVERITY = (
    "broken_signature",
    "partial_coverage",
    "changed_page",
    "disallowed_change",
    "unverified",
)


def judge(case: Case) -> Iterator[Judged]:
    """Yield the faults that any engine reports. In `pair`, yield those that only B has."""
    summary_by_engine = index_summaries_by_engine(case, FORMAT)
    verified_fields = {
        entry["field"]
        for summary in summary_by_engine.values()
        for entry in summary["signatures"]
        if _is_verified(entry)
    }
    faults_by_engine = {
        engine: list(_iter_faults(summary, verified_fields))
        for engine, summary in summary_by_engine.items()
    }
    if case.options.for_pair and len(faults_by_engine) == 2:
        (_, faults_a), (side_b, faults_b) = faults_by_engine.items()
        faults_by_engine = {side_b: exclude_faults(faults_b, faults_a)}
    else:
        faults_by_engine = _keep_most_severe_faults(faults_by_engine)
    yield from report_faults(case, faults_by_engine)
    # A version that omits a key has changed, but another library may never have had it.
    keeps_all_keys = len({answer.library for answer in case.answers}) == 1
    yield from compare_fields(case, FORMAT, partial(_select_fields, keeps_all_keys=keeps_all_keys))


def _keep_most_severe_faults(faults_by_engine: Mapping[str, list[Fault]]) -> dict[str, list[Fault]]:
    """Return only one kind for each signature, since engines can name one fault differently."""
    all_faults = [fault for faults in faults_by_engine.values() for fault in faults]
    kind_by_field: dict[str, str] = {}
    for fault in sorted(all_faults, key=lambda fault: _KINDS_BY_SEVERITY.index(fault.kind)):
        kind_by_field.setdefault(fault.subject, fault.kind)
    return {
        engine: [fault for fault in faults if fault.kind == kind_by_field[fault.subject]]
        for engine, faults in faults_by_engine.items()
    }


def _is_verified(entry: Summary) -> bool:
    """Return whether `entry` decides both integrity and, for an earlier revision, page changes."""
    knows_pages = entry.get("coverage") in ("file", "partial") or "pages_changed" in entry
    return entry.get("intact") is False or ("intact" in entry and knows_pages)


def _iter_faults(summary: Summary, verified_fields: set[str]) -> Iterator[Fault]:
    for entry in summary["signatures"]:
        if kind := _classify_signature(entry, is_verified=entry["field"] in verified_fields):
            excerpt = f"field {entry['field']}"
            if entry.get("signer"):
                excerpt += f", signed by {entry['signer']}"
            yield Fault(kind=kind, detail=KINDS[kind], subject=entry["field"], excerpt=excerpt)


def _classify_signature(entry: Summary, *, is_verified: bool) -> str | None:
    """Return the kind of the most severe fault of a signature, or None."""
    if entry.get("intact") is False:
        return "broken_signature"
    if entry.get("coverage") == "partial":
        return "partial_coverage"
    if entry.get("pages_changed"):
        return "changed_page"
    if entry.get("changes_permitted") is False:
        return "disallowed_change"
    return None if is_verified else "unverified"


def _select_fields(
    summary: Summary, summaries: Sequence[Summary], *, keeps_all_keys: bool
) -> Summary:
    """Return `summary` without the keys that another engine omits for the same signature."""
    if keeps_all_keys:
        return summary
    signatures = []
    for entry in summary["signatures"]:
        counterparts = [
            other
            for other_summary in summaries
            for other in other_summary["signatures"]
            if other["field"] == entry["field"]
        ]
        common_keys = set(entry).intersection(*counterparts)
        signatures.append({key: value for key, value in entry.items() if key in common_keys})
    return {**summary, "signatures": sorted(signatures, key=lambda entry: entry["field"])}
