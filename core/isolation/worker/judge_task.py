"""The task of a judge worker: build the `Case`, call the domain's judge, and write evidence."""

import importlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from pdfprobe.core.config.rules import build_settings
from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.isolation.judge_messages import AnswerMessage, JudgeRequest
from pdfprobe.core.model.evidence import ExhibitFile, FindingWithEvidence
from pdfprobe.core.model.scores import Scores
from pdfprobe.core.plugins.case import Answer, Case, Exhibit, Judged, ReferenceRequest
from pdfprobe.core.plugins.contract import Options
from pdfprobe.core.plugins.domain_spec import load_domain_spec
from pdfprobe.core.plugins.spool import SpoolError

MAX_FINDINGS_WITH_EVIDENCE = 4
"""Per domain of a document. Beyond it, only the first finding of each cluster gets evidence."""
MAX_EVIDENCE_BYTES = 16 << 20


class Task:
    def __init__(self, judge_modules: list[str]):
        self._judge_modules = judge_modules

    def warm_up(self) -> None:
        for module in map(importlib.import_module, self._judge_modules):
            if hasattr(module, "warm_up"):
                module.warm_up()

    def run_task(self, message: dict[str, Any], report_progress: Callable[[], None]) -> object:
        if not message:
            return None
        request = msgspec.convert(message, JudgeRequest)
        domain = load_domain_spec(request.domain)
        settings = build_settings(domain, request.rules_table)
        case = _build_case(request, settings, report_progress)
        reference_requests: list[ReferenceRequest] = []
        rule_paths: set[tuple[str, bool]] = set()
        case = replace(
            case,
            request_reference=reference_requests.append,
            record_rule_path=lambda path, has_matched: rule_paths.add((path, has_matched)),
        )
        result = getattr(importlib.import_module(domain.judge_module), request.function)(case)
        if request.function == "align_expected":
            pages = list(result)
            return {"pages": pages, "reference_requests": msgspec.to_builtins(reference_requests)}
        if request.function == "score":
            scores = msgspec.convert({"reference": "consensus", "counts": result}, Scores)
            return msgspec.to_builtins(scores.counts)
        findings = collect_findings(result, request.evidence_directory)
        return {
            "findings": findings,
            "reference_requests": msgspec.to_builtins(reference_requests),
            "rule_paths": sorted(rule_paths),
        }


def restore_answer(message: dict[str, Any], report_progress: Callable[[], None]) -> Answer:
    """Build an `Answer` from an `AnswerMessage` in its JSON form."""
    return msgspec.convert(message, AnswerMessage).load_answer(report_progress)


def collect_findings(results: Iterable[Judged], evidence_directory: str | None) -> object:
    """Run a judge to its end, write its evidence, and return `FindingWithEvidence` as JSON."""
    findings = []
    clusters_with_evidence: list[object] = []
    file_sizes: dict[str, int] = {}
    for result in results:
        finding = result.finding
        cluster = finding.kind, finding.field, finding.outliers or finding.engines
        is_within_limits = sum(file_sizes.values()) < MAX_EVIDENCE_BYTES and (
            cluster not in clusters_with_evidence
            or len(clusters_with_evidence) < MAX_FINDINGS_WITH_EVIDENCE
        )
        exhibits = []
        if evidence_directory and result.evidence and is_within_limits and not finding.passes:
            clusters_with_evidence.append(cluster)
            for exhibit in result.evidence():
                exhibit_file = _write_exhibit(exhibit, Path(evidence_directory))
                file_sizes[exhibit_file.file] = len(exhibit.data)
                exhibits.append(exhibit_file)
        findings.append(FindingWithEvidence(finding, tuple(exhibits)))
    return msgspec.to_builtins(findings)


def _build_case(request: JudgeRequest, settings: Any, report_progress: Callable[[], None]) -> Case:
    return Case(
        answers=tuple(answer.load_answer(report_progress) for answer in request.answers),
        settings=settings,
        options=Options(dpi=request.dpi, max_pages=request.max_pages, for_pair=request.for_pair),
        exact=request.exact,
        fields=request.field_rules,
        references=tuple(message.load_result(report_progress) for message in request.references),
        allow=frozenset(request.rules_table["allow"]),
        fail=frozenset(request.rules_table["fail"]),
        tolerant_requested=request.tolerant_requested,
        context=request.context,
    )


def _write_exhibit(exhibit: Exhibit, directory: Path) -> ExhibitFile:
    name = compute_sha256(exhibit.data) + exhibit.suffix
    try:
        if not (directory / name).exists():
            (directory / name).write_bytes(exhibit.data)
    except OSError as error:
        raise SpoolError(error.strerror) from error
    return ExhibitFile(exhibit.role, exhibit.engine, name)
