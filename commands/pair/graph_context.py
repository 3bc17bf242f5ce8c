"""Divides the changes between `parser` and `graph`, so that only one of them reports each."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from pdfprobe.commands.pair.alignment import Alignment, AnswerPair
from pdfprobe.commands.rules import get_top_level_rules
from pdfprobe.core.comparison.json_pointer import parse_key_paths
from pdfprobe.core.config.run_config import RunConfig
from pdfprobe.core.pipeline.observation import ObservationHandle

_FIELDS_DESCRIBED_BY_GRAPH = frozenset({"annotations", "attachment_hashes", "links"})
"""The summary fields for which a `graph` finding names the item, its page and its values."""


def add_graph_context(
    config: RunConfig, answers: Mapping[str, AnswerPair], alignment: Alignment
) -> Alignment:
    """Return `alignment` with the context of the `graph` judge, given the unmasked `answers`."""
    if "graph" not in answers:
        return alignment
    aligned_answers = dict(alignment.answers)
    reported_fields = {"pages", "page_order"} if any(alignment.findings.values()) else set()
    if "parser" in aligned_answers:
        # A field that a rule names stays with `parser`, so that the rule keeps its effect.
        rule_paths = [*config.rules.get_table("parser")["ignore"]]
        rule_paths += [rule.path for rule in config.rules.top_level.fields]
        named_fields = {keys[0] for keys in parse_key_paths(rule_paths) if keys}
        graph_fields = _FIELDS_DESCRIBED_BY_GRAPH
        if any(mask.region for mask in get_top_level_rules(config).masks):
            graph_fields |= {"fields"}  # Only the graph knows where a form field is on its page.
        graph_fields -= named_fields
        summaries = [_omit_fields(handle, graph_fields) for handle in answers["parser"]]
        reported_fields |= _list_differing_fields(summaries)
        aligned_answers["parser"] = [
            handle.replace_answer(summary=_omit_fields(handle, graph_fields))
            for handle in aligned_answers["parser"]
        ]
    context = {
        "source_indexes": alignment.source_indexes,
        "reported_fields": sorted(reported_fields),
    }
    return replace(alignment, answers=aligned_answers, graph_context=context)


def _omit_fields(handle: ObservationHandle, fields: frozenset[str]) -> dict[str, Any]:
    summary = handle.observation.summary or {}
    return {field: value for field, value in summary.items() if field not in fields}


def _list_differing_fields(summaries: Sequence[Mapping[str, Any]]) -> set[str]:
    summary_a, summary_b = summaries
    common_fields = summary_a.keys() & summary_b.keys()
    fields = {field for field in common_fields if summary_a[field] != summary_b[field]}
    if "annotations" in fields:
        fields |= {"annotations lost", "annotations added"}
    form_a, form_b = summary_a.get("fields"), summary_b.get("fields")
    if isinstance(form_a, dict) and isinstance(form_b, dict):
        if form_a.keys() - form_b.keys():
            fields.add("fields lost")
        if form_b.keys() - form_a.keys():
            fields.add("fields added")
    return fields
