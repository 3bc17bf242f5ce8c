"""Checks that each JSON Pointer in the rules matches something in the summaries of a run."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct

from pdfprobe.commands.session import Session
from pdfprobe.core.comparison.json_pointer import MAX_LENGTH, MISSING, PATTERN, JsonPointer
from pdfprobe.core.config.run_config import RunConfig
from pdfprobe.core.errors import UsageError, find_similar_name, suggest_name
from pdfprobe.core.model.report import Report
from pdfprobe.probes.graph.signature import is_graph_path
from pdfprobe.probes.parser.signature import FIELD_VALIDATORS

_MIN_TYPO_SIMILARITY = 0.8


class _RulePath(Struct, frozen=True, kw_only=True):
    """A JSON Pointer in the rules."""

    pointer: JsonPointer
    domain: str | None
    """The domain whose `ignore` has the pointer. None for a field rule."""
    is_shared: bool = False
    """Whether the rule may be meant for a domain that the run does not have."""
    is_in_graph: bool = False
    """A report does not hold the graph, so only the judge knows whether such a path matched."""

    def __str__(self) -> str:
        return f"{self.pointer} in `{self.domain}.ignore`" if self.domain else str(self.pointer)


def check_rule_paths(
    session: Session, config: RunConfig, reports: Iterable[Report], implicit_paths: Collection[str]
) -> None:
    """Raise UsageError for a rule on an unknown top-level field, and list other unmatched paths.

    An adapter can return fields of its own, so only `reports` show which fields exist.
    """
    paths = [path for path in _iter_rule_paths(config) if str(path.pointer) not in implicit_paths]
    if not paths:
        return
    unmatched_paths = [path for path in paths if not path.is_in_graph]
    graph_results: dict[tuple[str | None, str], set[bool]] = defaultdict(set)
    field_names = set(FIELD_VALIDATORS)
    summary_domains = set()
    for report in reports:
        for result in report.domains:
            for pointer, has_matched in result.rule_paths.items():
                graph_results[result.domain, pointer].add(has_matched)
            for summary in filter(None, (entry.summary for entry in result.observations)):
                summary_domains.add(result.domain)
                field_names.update(summary)
                unmatched_paths = [
                    path
                    for path in unmatched_paths
                    if path.domain not in (None, result.domain)
                    or path.pointer.get_value(summary) is MISSING
                ]

    listed_paths = [
        str(path) for path in paths if graph_results[path.domain, str(path.pointer)] == {False}
    ]
    for path in unmatched_paths:
        was_evaluated = path.domain in summary_domains if path.domain else bool(summary_domains)
        field = path.pointer.keys[0] if path.pointer.keys else None
        if field is not None and field not in field_names:
            is_typo = bool(find_similar_name(field.lower(), field_names, _MIN_TYPO_SIMILARITY))
            if is_typo or (was_evaluated and not path.is_shared):
                hint = suggest_name(field, sorted(field_names if is_typo else FIELD_VALIDATORS))
                raise UsageError(f"rules: {path}: no summary has the field {field!r}; {hint}")
        if was_evaluated or not path.domain:
            listed_paths.append(str(path))
    if listed_paths:
        session.add_notice(f"rule paths that matched nothing: {', '.join(listed_paths)}")


def _iter_rule_paths(config: RunConfig) -> Iterator[_RulePath]:
    for rule in config.rules.top_level.fields:
        pointer = JsonPointer.from_string(rule.path)
        yield _RulePath(pointer=pointer, domain=None, is_shared=rule.missing == "equal")
    for domain in config.domains:
        # In a plugin's domain, `ignore` can hold other values than JSON Pointers.
        ignored = config.rules.get_table(domain).get("ignore")
        for path in ignored if isinstance(ignored, list) else ():
            if isinstance(path, str) and len(path) <= MAX_LENGTH and re.fullmatch(PATTERN, path):
                pointer = JsonPointer.from_string(path)
                is_in_graph = domain in ("graph", "save") and is_graph_path(pointer.keys)
                yield _RulePath(pointer=pointer, domain=domain, is_in_graph=is_in_graph)
