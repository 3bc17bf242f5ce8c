"""The judge of answers that are mappings: a finding per field, with each engine's value."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Any

from pdfprobe.core.comparison.fields import (
    REASON_DESCRIPTIONS,
    DifferingEntry,
    FieldCheck,
    Mismatch,
    compare_exactly,
    iter_differing_entries,
)
from pdfprobe.core.comparison.json_pointer import (
    MISSING,
    JsonPointer,
    KeyPath,
    is_in_subtree,
    parse_key_paths,
)
from pdfprobe.core.comparison.votes import EnginePair, find_outliers
from pdfprobe.core.model.change_sets import build_change_sets, describe_change
from pdfprobe.core.model.report import Finding
from pdfprobe.core.plugins.case import Answer, Case, Judged
from pdfprobe.probes.mapping.truncation import format_differing_entry, truncate_values

_PRESENCE_KINDS = ("missing", "disjoint")
_VALUE_KINDS = ("field", "changed")
_MAX_SIZE = 2**53
"""The largest integer that every JSON parser represents exactly."""


@dataclass(frozen=True, kw_only=True)
class _FieldDifference:
    """A difference between two answers in a single field."""

    keys: KeyPath
    kind: str
    detail: str
    size: int = 1
    entries: Sequence[DifferingEntry] = ()
    is_within_rule: bool = False


def judge(case: Case) -> Iterator[Judged]:
    """Yield a finding for each field and kind in which any two answers differ."""
    ignored_paths = parse_key_paths(getattr(case.settings, "ignore", ()))
    checks = [
        check
        for check in map(FieldCheck, case.fields)
        if not is_in_subtree(check.pointer.keys, ignored_paths)
    ]
    groups: dict[tuple[KeyPath, str], dict[EnginePair, _FieldDifference]] = {}
    for left, right in combinations(case.answers, 2):
        for difference in _compare_answers(left, right, checks, ignored_paths, exact=case.exact):
            difference_by_pair = groups.setdefault((difference.keys, difference.kind), {})
            difference_by_pair.setdefault((left.engine, right.engine), difference)
    for (keys, kind), difference_by_pair in sorted(groups.items()):
        # Two engines agree on a value only if they have no difference of either value kind.
        voting_kinds = (kind,) if kind in _PRESENCE_KINDS else _VALUE_KINDS
        differing_pairs = [
            pair for voting_kind in voting_kinds for pair in groups.get((keys, voting_kind), ())
        ]
        yield Judged(_build_finding(case, difference_by_pair, differing_pairs))


def _compare_answers(
    left: Answer,
    right: Answer,
    checks: Sequence[FieldCheck],
    ignored_paths: set[KeyPath],
    *,
    exact: bool,
) -> Iterator[_FieldDifference]:
    """Compare the fields that `checks` cover by their rules, and all other fields exactly."""
    left_summary, right_summary = _get_summary(left), _get_summary(right)
    if all((field,) in ignored_paths for field in left_summary.keys() & right_summary.keys()):
        detail = "the answers have no field in common to compare"
        yield _FieldDifference(keys=(), kind="disjoint", detail=detail)
    entries = [
        entry
        for entry in iter_differing_entries(left_summary, right_summary)
        if not is_in_subtree(entry[0], ignored_paths)
    ]
    # A library that stops reporting a field has changed; another library may never have had it.
    report_omissions = exact and left.library == right.library

    for check in checks:
        keys = check.pointer.keys
        field_entries = [entry for entry in entries if entry[0][: len(keys)] == keys]
        if mismatch := check(left_summary, right_summary):
            if difference := _describe_rule_violation(check, mismatch, field_entries):
                yield difference
        elif exact and field_entries and (report_omissions or not _is_omission(field_entries[0])):
            yield _FieldDifference(
                keys=keys,
                kind="changed",
                detail="the field differs, within its rule",
                size=_describe_exact_difference(keys, field_entries).size,
                entries=field_entries,
                is_within_rule=True,
            )

    for keys, field_entries in _group_unchecked_entries(entries, checks).items():
        if not _is_omission(field_entries[0]):
            yield _describe_exact_difference(keys, field_entries)
        elif report_omissions:
            detail = "only one side answers the field"
            yield _FieldDifference(keys=keys, kind="missing", detail=detail)


def _group_unchecked_entries(
    entries: Sequence[DifferingEntry], checks: Sequence[FieldCheck]
) -> dict[KeyPath, list[DifferingEntry]]:
    """Group the `entries` that none of the `checks` covers by their top-level field."""
    checked_paths = {check.pointer.keys for check in checks}
    entries_by_field: dict[KeyPath, list[DifferingEntry]] = defaultdict(list)
    for entry in entries:
        keys = entry[0]
        if not is_in_subtree(keys, checked_paths):
            entries_by_field[keys[:1]].append(entry)
    return entries_by_field


def _describe_rule_violation(
    check: FieldCheck, mismatch: Mismatch, entries: Sequence[DifferingEntry]
) -> _FieldDifference | None:
    """Describe `mismatch`. Return None if an exact rule fails only on ignored entries."""
    keys = check.pointer.keys
    if mismatch.reason == "missing":
        detail = "a rule asks for the field, and it is missing"
        return _FieldDifference(keys=keys, kind="missing", detail=detail)
    if check.rule.kind == "number":
        return _FieldDifference(
            keys=keys,
            kind="field",
            detail=f"the field {REASON_DESCRIPTIONS[mismatch.reason]}",
            size=_compute_size(mismatch),
            entries=entries,
        )
    return _describe_exact_difference(keys, entries) if entries else None


def _describe_exact_difference(
    keys: KeyPath, entries: Sequence[DifferingEntry]
) -> _FieldDifference:
    """Describe the differing `entries` of the field at `keys`."""
    first_keys, left, right = entries[0]
    if first_keys == keys and (mismatch := compare_exactly(left, right)):
        size, detail = _compute_size(mismatch), "the field differs"
    else:
        size = len(entries)
        detail = "1 entry differs" if size == 1 else f"{size} entries differ"
    return _FieldDifference(keys=keys, kind="field", detail=detail, size=size, entries=entries)


def _build_finding(
    case: Case,
    difference_by_pair: Mapping[EnginePair, _FieldDifference],
    differing_pairs: Sequence[EnginePair],
) -> Finding:
    """Merge the differences of a field and kind. `differing_pairs` determines the outliers."""
    largest = max(difference_by_pair.values(), key=lambda difference: difference.size)
    pointer, depth = JsonPointer(largest.keys), len(largest.keys)
    value_by_engine = {
        answer.engine: value
        for answer in case.answers
        if (value := pointer.get_value(_get_summary(answer))) is not MISSING
    }
    # An engine that omits the field votes on its presence, but not on its value.
    library_by_engine = {
        answer.engine: answer.library
        for answer in case.answers
        if largest.kind in _PRESENCE_KINDS or answer.engine in value_by_engine
    }
    outliers = find_outliers(library_by_engine, differing_pairs)
    involved_engines = set(chain.from_iterable(difference_by_pair))

    field, values = None, None
    if largest.kind != "disjoint":
        field = largest.keys[0] if depth == 1 else str(pointer)
        # The largest difference goes first, so that truncation keeps its entries.
        relative_paths = dict.fromkeys(
            keys[depth:]
            for difference in (largest, *difference_by_pair.values())
            for keys, _, _ in difference.entries
        )
        values = truncate_values(value_by_engine, relative_paths)

    is_tolerated = largest.is_within_rule or case.is_allowed(largest.kind, False)
    return Finding(
        kind=largest.kind,
        engines=tuple(engine for engine in library_by_engine if engine in involved_engines),
        outliers=tuple(engine for engine in outliers if engine in involved_engines),
        page=None,
        field=field,
        size=largest.size,
        passes=is_tolerated and not case.exact,
        detail=largest.detail,
        suspect_rounding=is_tolerated and case.exact,
        excerpt=_format_excerpt(largest),
        values=values,
        pairs=tuple(difference_by_pair),
        change_sets=build_change_sets(
            {
                pair: describe_entries(difference.entries)
                for pair, difference in difference_by_pair.items()
            }
        ),
    )


def describe_entries(entries: Iterable[DifferingEntry]) -> Iterator[str]:
    """Yield the string of each differing entry, for `build_change_sets`."""
    for keys, *values in entries:
        yield describe_change(keys, (value for value in values if value is not MISSING))


def _format_excerpt(difference: _FieldDifference) -> str | None:
    """Format the first differing entry if it is nested in the field, or return None."""
    if not difference.entries:
        return None
    keys, left, right = difference.entries[0]
    relative_keys = keys[len(difference.keys) :]
    return format_differing_entry(relative_keys, left, right) if relative_keys else None


def _get_summary(answer: Answer) -> dict[str, Any]:
    return dict(answer.summary or {})


def _is_omission(entry: DifferingEntry) -> bool:
    """Return whether `entry` is a top-level field that only one of the two answers has."""
    keys, left, right = entry
    return len(keys) == 1 and (left is MISSING or right is MISSING)


def _compute_size(mismatch: Mismatch) -> int:
    return min(math.ceil(mismatch.size), _MAX_SIZE)
