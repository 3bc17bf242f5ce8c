"""What the domains `signature` and `conformance` share: answers that state a file's faults."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pdfprobe.core.model.report import Finding
from pdfprobe.core.plugins.case import Answer, Case, Judged
from pdfprobe.probes.mapping.judge import judge as judge_fields
from pdfprobe.probes.mapping.truncation import truncate_text


@dataclass(frozen=True, kw_only=True)
class Fault:
    """Something that an answer says is wrong with the file."""

    kind: str
    detail: str
    field: str | None = None
    subject: str = ""
    """With `kind` and `field`, identifies the fault across answers."""
    size: int = 1
    excerpt: str | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.kind, self.field or "", self.subject


def get_summary_in_format(answer: Answer, format_name: str) -> Mapping[str, Any] | None:
    """Return the summary of `answer`, unless it is a mapping of the adapter's own design."""
    return answer.summary if (answer.summary or {}).get("format") == format_name else None


def index_summaries_by_engine(case: Case, format_name: str) -> dict[str, Mapping[str, Any]]:
    """Return the summary of each engine whose answer has `format_name`."""
    return {
        answer.engine: summary
        for answer in case.answers
        if (summary := get_summary_in_format(answer, format_name))
    }


def report_faults(
    case: Case, faults_by_engine: Mapping[str, Iterable[Fault]], *, are_in_outputs: bool = False
) -> Iterator[Judged]:
    """Yield one finding per distinct fault, with the engines that report it.

    With `are_in_outputs`, each fault is in the file that its engine saved, and not in the input.
    """
    groups: dict[tuple[str, str, str], dict[str, Fault]] = {}
    for engine, faults in faults_by_engine.items():
        for fault in faults:
            groups.setdefault(fault.key, {}).setdefault(engine, fault)
    for fault_by_engine in groups.values():
        fault = max(fault_by_engine.values(), key=lambda fault: fault.size)
        yield Judged(
            Finding(
                kind=fault.kind,
                engines=tuple(fault_by_engine),
                outliers=(),
                page=None,
                field=fault.field,
                size=fault.size,
                passes=case.is_allowed_by_rule(fault.kind),
                detail=fault.detail,
                excerpt=fault.excerpt and truncate_text(fault.excerpt),
                # In `pair`, the sides are the documents.
                is_document_fault=not (are_in_outputs or case.options.for_pair),
            )
        )


def exclude_faults(faults: Iterable[Fault], known_faults: Iterable[Fault]) -> list[Fault]:
    known_keys = {fault.key for fault in known_faults}
    return [fault for fault in faults if fault.key not in known_keys]


def compare_fields(
    case: Case,
    format_name: str,
    select_fields: Callable[[Mapping[str, Any], Sequence[Mapping[str, Any]]], Mapping[str, Any]],
) -> Iterator[Judged]:
    """Judge the answers field by field.

    `select_fields(summary, summaries)` returns what is comparable in a summary with `format_name`.
    """
    summaries = [get_summary_in_format(answer, format_name) for answer in case.answers]
    formatted_summaries = list(filter(None, summaries))
    answers = tuple(
        replace(answer, summary=select_fields(summary, formatted_summaries)) if summary else answer
        for answer, summary in zip(case.answers, summaries, strict=True)
    )
    if len({answer.signature for answer in answers}) > 1:
        yield from judge_fields(replace(case, answers=answers))
