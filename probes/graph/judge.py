"""The judge of the `graph` domain: one finding for each feature and kind of change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Any

import msgspec
from msgspec.structs import replace

from pdfprobe.core.boxes import round_outward
from pdfprobe.core.comparison.json_pointer import MISSING, JsonPointer, KeyPath, parse_key_paths
from pdfprobe.core.comparison.votes import EnginePair, find_outliers
from pdfprobe.core.model.change_sets import build_change_sets, describe_change
from pdfprobe.core.model.findings import make_finding
from pdfprobe.core.model.report import Finding, Region
from pdfprobe.core.plugins.case import Answer, Case, Exhibit, Judged
from pdfprobe.core.serialization import encode_json
from pdfprobe.probes.graph.changes import WILDCARD, Change
from pdfprobe.probes.graph.differ import find_changes
from pdfprobe.probes.graph.features import find_subject
from pdfprobe.probes.graph.model import Graph, load_graph
from pdfprobe.probes.graph.overlap import remove_consequences, remove_reported_changes
from pdfprobe.probes.graph.signature import is_graph_path
from pdfprobe.probes.graph.wording import convert_value, describe_changes
from pdfprobe.probes.mapping.truncation import (
    MAX_ENTRY_COUNT,
    format_differing_entry,
    truncate_around_difference,
    truncate_text,
)
from pdfprobe.probes.pairing.graph_masking import GraphMasker
from pdfprobe.probes.pairing.masks import GraphMasks

MAX_EVIDENCE_CHANGE_COUNT = 1000
_MAX_COORDINATE = 10**7


@dataclass(frozen=True)
class Comparison:
    """Two graphs with the names of their sides, and the changes from the first to the second."""

    side_names: tuple[str, str]
    left: Graph
    right: Graph
    changes: Sequence[Change]


def judge(case: Case) -> Iterator[Judged]:
    """Compare each pair of distinct answers.

    In `pair`, `case.context` has the page alignment as `source_indexes`, the summary fields
    that differ as `reported_fields`, and the `masks`.
    """
    groups: dict[tuple[str | None, str], dict[EnginePair, Judged]] = defaultdict(dict)
    for left, right in combinations(case.answers, 2):
        if left.signature == right.signature:
            continue
        for judged in _judge_pair(case, left, right):
            if judged.finding.mask:
                yield judged
                continue
            groups[judged.finding.field, judged.finding.kind][left.engine, right.engine] = judged

    library_by_engine = {answer.engine: answer.library for answer in case.answers}
    for (feature, kind), judged_by_pair in groups.items():
        # Whether an item is lost or added depends on the order of the sides, so all kinds vote.
        differing_pairs = [pair for key in groups if key[0] == feature for pair in groups[key]]
        involved_engines = set(chain.from_iterable(judged_by_pair))
        largest = max(judged_by_pair.values(), key=lambda judged: judged.finding.size)
        is_tolerated = case.is_allowed(kind, kind == "recompressed")
        finding = replace(
            largest.finding,
            engines=tuple(engine for engine in library_by_engine if engine in involved_engines),
            outliers=tuple(find_outliers(library_by_engine, differing_pairs)),
            pairs=tuple(judged_by_pair),
            change_sets=tuple(
                chain.from_iterable(item.finding.change_sets for item in judged_by_pair.values())
            ),
            passes=is_tolerated and not case.exact,
            suspect_rounding=is_tolerated and case.exact,
        )
        yield Judged(finding, largest.evidence)


def _judge_pair(case: Case, left: Answer, right: Answer) -> Iterator[Judged]:
    side_names = left.engine, right.engine
    if left.content is None or right.content is None:
        yield Judged(make_finding("changed", side_names, "the graph differs from the stored one"))
        return
    comparison = compare_answers(case, left, right, side_names)
    changes = remove_reported_changes(comparison.changes, case.context.get("reported_fields", ()))
    masks = msgspec.convert(case.context.get("masks", {}), GraphMasks)
    masker = GraphMasker(masks, comparison.left, comparison.right)
    changes_by_mask: dict[int | None, list[Change]] = defaultdict(list)
    for change in changes:
        changes_by_mask[masker.find_mask(change) if masks.masks else None].append(change)
    for mask, group in changes_by_mask.items():
        for judged in judge_changes(comparison, group):
            yield Judged(replace(judged.finding, passes=True, mask=mask)) if mask else judged


def compare_answers(
    case: Case,
    left: Answer,
    right: Answer,
    side_names: tuple[str, str],
    *,
    is_round_trip: bool = False,
) -> Comparison:
    """Return the changes from `left` to `right`, apart from the ignored paths of `case`."""
    assert left.content is not None
    assert right.content is not None
    left_graph, right_graph = load_graph(left.content), load_graph(right.content)
    ignored_paths = parse_key_paths(getattr(case.settings, "ignore", ()))
    ignored_locations: set[KeyPath] = set()
    changes = find_changes(
        left_graph,
        right_graph,
        ignored_paths=ignored_paths,
        source_indexes=case.context.get("source_indexes", ()),
        is_round_trip=is_round_trip,
        record_ignored=ignored_locations.add,
    )
    for keys in filter(is_graph_path, ignored_paths):
        # A path below another ignored path is never reached, and counts as matched.
        has_matched = any(
            all(
                key in (actual_key, WILDCARD)
                for key, actual_key in zip(keys, location, strict=False)
            )
            for location in ignored_locations
        )
        case.record_rule_path(str(JsonPointer(keys)), has_matched)
    return Comparison(side_names, left_graph, right_graph, remove_consequences(changes))


def judge_changes(comparison: Comparison, changes: Sequence[Change]) -> Iterator[Judged]:
    """Yield a failing finding for each feature and kind among `changes`."""
    groups: dict[tuple[str, str], list[Change]] = defaultdict(list)
    for change in changes:
        groups[find_subject(change).feature, change.kind].append(change)
    for (feature, _), group in sorted(groups.items()):
        yield _judge_group(comparison, feature, group)


def _judge_group(comparison: Comparison, feature: str, changes: Sequence[Change]) -> Judged:
    def convert_values(change: Change) -> dict[str, Any]:
        left_value = convert_value(change.location.left, comparison.left)
        right_value = convert_value(change.location.right, comparison.right)
        return dict(zip(comparison.side_names, (left_value, right_value), strict=True))

    def build_evidence() -> Iterator[Exhibit]:
        rows = [
            {"path": change.path, **convert_values(change)}
            for change in changes[:MAX_EVIDENCE_CHANGE_COUNT]
        ]
        content = {"kind": first_change.kind, "field": feature, "count": len(changes)}
        yield Exhibit("lost", ".json", encode_json(content | {"changes": rows}, pretty=True))

    first_change = changes[0]
    values: dict[str, dict[str, Any]] = {name: {} for name in comparison.side_names}
    for change in changes[:MAX_ENTRY_COUNT]:
        value_by_side = convert_values(change)
        present_values = {name: value for name, value in value_by_side.items() if value is not None}
        for name, value in (value_by_side | truncate_around_difference(present_values)).items():
            values[name][truncate_text(change.path)] = value
    detail, named_detail = describe_changes(changes, comparison.left, comparison.right)
    first_values = convert_values(first_change).values()
    first_entry = format_differing_entry(
        first_change.keys, *(MISSING if value is None else value for value in first_values)
    )
    descriptions = (
        describe_change(change.keys, convert_values(change).values()) for change in changes
    )
    finding = Finding(
        kind=first_change.kind,
        engines=comparison.side_names,
        outliers=(),
        page=first_change.page_number,
        field=feature,
        size=len(changes),
        passes=False,
        detail=detail,
        regions=_list_regions(changes),
        excerpt=f"{named_detail or detail}; {first_entry}",
        values=values,
        change_sets=build_change_sets({comparison.side_names: descriptions}),
    )
    return Judged(finding, build_evidence)


def _list_regions(changes: Sequence[Change]) -> tuple[Region, ...]:
    """Return the boxes, in points, of the first changes on the page of the first change."""
    regions = [
        round_outward(box)
        for change in changes[:MAX_ENTRY_COUNT]
        if change.page_number == changes[0].page_number
        for box in change.list_boxes()
        if all(abs(coordinate) < _MAX_COORDINATE for coordinate in box)
    ]
    return tuple(dict.fromkeys(regions))
