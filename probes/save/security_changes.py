"""Findings for a save that breaks a digital signature, or that weakens the encryption."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from pdfprobe.core.comparison.json_pointer import parse_key_paths
from pdfprobe.core.model.report import Finding
from pdfprobe.core.model.stored_text import DETAIL_NOTE_END, DETAIL_NOTE_START
from pdfprobe.core.plugins.case import Case, Judged
from pdfprobe.probes.save.findings import build_change_finding
from pdfprobe.probes.save.signature import BROKEN_SIGNATURE, KINDS
from pdfprobe.probes.save.summary_changes import SummaryChange

type Summary = Mapping[str, Any]


def judge_security(case: Case) -> Iterator[Judged]:
    """Yield each engine's changes to the encryption, and one finding for all broken signatures."""
    ignored_paths = parse_key_paths(getattr(case.settings, "ignore", ()))
    decrypting_engines = {result.request.output_of for result in case.references if result.decrypts}
    broken_count_by_engine = {}
    for engine, (before, after) in _merge_summaries(case).items():
        if broken_count := _count_broken_signatures(before, after):
            broken_count_by_engine[engine] = broken_count
        if engine in decrypting_engines:
            continue
        for change in _find_encryption_changes(before, after):
            if (change.field,) not in ignored_paths:
                yield Judged(build_change_finding(case, engine, change))
    if broken_count_by_engine:
        yield Judged(_build_signature_finding(case, broken_count_by_engine))


def _merge_summaries(case: Case) -> dict[str, tuple[Summary, Summary]]:
    """Return the `parser` and `security` fields of the input and of the output, by engine."""
    summaries: dict[str, tuple[Summary, Summary]] = defaultdict(lambda: ({}, {}))
    for result in case.references:
        if result.request.domain in ("parser", "security") and result.input and result.output:
            engine = result.request.output_of or ""
            before, after = summaries[engine]
            summaries[engine] = (
                {**before, **(result.input.summary or {})},
                {**after, **(result.output.summary or {})},
            )
    return summaries


def _count_broken_signatures(before: Summary, after: Summary) -> int:
    revisions = set(before.get("signed_revisions", ()))
    missing_count = len(revisions.difference(after.get("signed_revisions", ())))
    if not missing_count:
        return 0
    # A signature that is gone altogether is reported as a lost `signatures` already.
    removed_count: int = max(before.get("signatures", 0) - after.get("signatures", 0), 0)
    return max(missing_count - removed_count, 0)


def _find_encryption_changes(before: Summary, after: Summary) -> Iterator[SummaryChange]:
    if not _is_encrypted(before):
        return
    if not _is_encrypted(after):
        detail = "the encryption was removed; an adapter that intends this declares `decrypts`"
        yield SummaryChange(kind="lost", field="encrypted", detail=detail, before=True, after=False)
        return
    if before.get("needs_password") and not after["needs_password"]:
        detail = "the saved file opens without a password"
        yield SummaryChange(kind="lost", field="password", detail=detail, before=True, after=False)
    old_bits, new_bits = before.get("key_bits", 0), after.get("key_bits", 0)
    if new_bits < old_bits:
        detail = "the encryption key is shorter"
        yield SummaryChange(
            kind="changed", field="key_bits", detail=detail, before=old_bits, after=new_bits
        )
    old_denied, new_denied = before.get("denied", []), after.get("denied", [])
    if old_denied != new_denied:
        is_lost = not set(old_denied) <= set(new_denied)
        yield SummaryChange(
            kind="lost" if is_lost else "changed",
            field="permissions",
            detail=f"the saved file denies {'fewer' if is_lost else 'more'} operations",
            before={"denied": old_denied},
            after={"denied": new_denied},
            size=len(set(old_denied) ^ set(new_denied)),
        )


def _is_encrypted(summary: Summary) -> bool:
    return bool(summary.get("key_bits", summary.get("encrypted")))


def _build_signature_finding(case: Case, broken_count_by_engine: Mapping[str, int]) -> Finding:
    engines = tuple(broken_count_by_engine)
    note = "it no longer covers its bytes"
    if len(engines) > 1:
        note += f" in the output of {', '.join(engines)}"
    return Finding(
        kind=BROKEN_SIGNATURE,
        engines=engines,
        outliers=(),
        page=None,
        field=None,
        size=max(broken_count_by_engine.values()),
        passes=case.is_allowed_by_rule(BROKEN_SIGNATURE),
        detail=f"{KINDS[BROKEN_SIGNATURE]}{DETAIL_NOTE_START}{note}{DETAIL_NOTE_END}",
    )
