"""The part of an audit that recomputes an archive's verdicts and summary from its findings."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec
from msgspec.structs import astuple, replace

from pdfprobe.core import VERSION
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.report import Report
from pdfprobe.core.model.verdicts import build_report, compute_verdict
from pdfprobe.results.aggregation import aggregate_reports
from pdfprobe.results.archive.layout import DOCUMENTS_FILE, EVIDENCE_INDEX_FILE, SWEEP_FILE
from pdfprobe.results.archived_sides import list_archived_pairs
from pdfprobe.results.clusters import list_representative_findings
from pdfprobe.results.formats.sweep import Sweep
from pdfprobe.results.run_results import RunResults


def iter_inconsistencies(
    archive: Path, results: RunResults, checksums: Mapping[str, str]
) -> Iterator[str]:
    """Yield a message for each contradiction between the archive's files.

    A report that is invalid in itself raises UsageError.
    """
    reports = _iter_validated_reports(results, archive / DOCUMENTS_FILE)
    recomputed = aggregate_reports(results.sweep, reports, results.baseline)
    if keys := find_differing_keys(results.sweep, recomputed):
        yield f"{archive / SWEEP_FILE}: does not follow from {DOCUMENTS_FILE}: {', '.join(keys)}"
    for line in results.iter_evidence():
        for file in line.files:
            if checksums.get(file.path) != file.sha256:
                yield f"{archive / EVIDENCE_INDEX_FILE}: no file {file.path} with the listed sha256"


def find_differing_keys(stored: Sweep, recomputed: Sweep) -> list[str]:
    """Return the top-level keys in which `stored` contradicts `recomputed`.

    If another release wrote `stored`, these may differ: the wording of reasons and alerts, the
    order of clusters, and the presence of a key that was added to the format later.
    """
    if stored.pdfprobe != VERSION:
        stored = _normalize_presentation(stored)
        recomputed = _normalize_presentation(recomputed)
    return [
        key
        for key in stored.__struct_fields__
        if not _matches_stored_value(getattr(stored, key), getattr(recomputed, key))
    ]


def _normalize_presentation(sweep: Sweep) -> Sweep:
    """Sort the clusters by id, and blank the text of reasons and alerts."""
    return replace(
        sweep,
        clusters=tuple(sorted(sweep.clusters, key=lambda cluster: cluster.id)),
        reasons=("",) * len(sweep.reasons),
        alerts=tuple(replace(alert, message="") for alert in sweep.alerts),
    )


def _matches_stored_value(stored: object, recomputed: object) -> bool:
    """Compare two values recursively, and skip the fields that are UNSET in `stored`."""
    if stored is msgspec.UNSET or stored == recomputed:
        return True
    if isinstance(stored, msgspec.Struct) and isinstance(recomputed, type(stored)):
        return _matches_stored_value(astuple(stored), astuple(recomputed))
    if isinstance(stored, tuple) and isinstance(recomputed, tuple):
        if len(stored) != len(recomputed):
            return False
        return all(map(_matches_stored_value, stored, recomputed, strict=True))
    return False


def _iter_validated_reports(results: RunResults, path: Path) -> Iterator[Report]:
    """Yield the reports, and raise UsageError at the first inconsistent one."""
    previous_name = None
    for report in results.iter_reports():
        name = report.input.name
        if previous_name is not None and name <= previous_name:
            raise UsageError(f"{path}: {name!r} is out of order or duplicated")
        if not _has_sweep_settings(report, results.sweep):
            raise UsageError(
                f"{path}: the options, rules, domains or engines of {name!r} "
                f"differ from those in {SWEEP_FILE}"
            )
        if not _has_consistent_verdicts(report):
            raise UsageError(f"{path}: the verdicts of {name!r} do not follow from its findings")
        previous_name = name
        yield report


def _has_sweep_settings(report: Report, sweep: Sweep) -> bool:
    report_engines = [(engine.name, engine.version) for engine in report.engines]
    sweep_engines = [(engine.name, engine.version) for engine in sweep.engines]
    return (
        report.options == sweep.options
        and report.rules == sweep.rules
        and tuple(result.domain for result in report.domains) == sweep.domains
        and report_engines == sweep_engines
    )


def _has_consistent_verdicts(report: Report) -> bool:
    for result in report.domains:
        findings = list_representative_findings(result)
        pairs = list_archived_pairs(observation.engine for observation in result.observations)
        verdict = compute_verdict(
            result.observations, findings, pairs, judges_every_answer=result.judges_every_answer
        )
        if result.verdict != verdict:
            return False
    rebuilt_report = build_report(
        report.input, report.options, report.engines, report.domains, report.rules
    )
    return report == rebuilt_report
