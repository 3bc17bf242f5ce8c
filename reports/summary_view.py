"""The view of a run over many documents, in any mode."""

from collections import Counter
from collections.abc import Iterator

from pdfprobe.core.model.report import FAILING_VERDICTS
from pdfprobe.reports.change_sections import iter_leading_sections, iter_trailing_sections
from pdfprobe.reports.cluster_sections import iter_cluster_sections, iter_fixed_and_missing_sections
from pdfprobe.reports.formatting import (
    describe_verdict,
    format_count,
    format_mebibytes,
    format_named_counts,
    format_percentage,
    is_document_check,
)
from pdfprobe.reports.next_steps import iter_summary_steps
from pdfprobe.reports.pair_sections import describe_runs
from pdfprobe.reports.run_changes import iter_run_change_sections
from pdfprobe.reports.run_facts import describe_engines, describe_missing_expected, format_alerts
from pdfprobe.reports.scorecard_tables import build_scorecard_tables
from pdfprobe.reports.view_model import ReportView, Row, Section, Severity
from pdfprobe.results.formats.sweep import Sweep
from pdfprobe.results.modes import TRAITS_BY_MODE
from pdfprobe.results.run_results import RunResults


def build_summary_view(results: RunResults, *, include_breakdown: bool = True) -> ReportView:
    """Return the summary of `results`.

    Args:
        include_breakdown: Include the clusters, the verdict table and the baseline counts. The
            HTML report renders these itself.
    """
    sweep = results.sweep
    is_for_pull_request = TRAITS_BY_MODE[sweep.mode].compares_versions
    sections = [*iter_run_change_sections(results.run.changes), *iter_leading_sections(results)]
    if include_breakdown:
        sections += iter_cluster_sections(results)
    sections += iter_fixed_and_missing_sections(results)
    sections += iter_trailing_sections(results)
    if include_breakdown:
        sections.append(_build_verdict_section(sweep))
    return ReportView(
        command_name=sweep.mode,
        passed=sweep.passed,
        headline=_format_headline(sweep),
        failure_reasons=sweep.reasons,
        facts=tuple(_iter_facts(results, include_baseline=include_breakdown)),
        warnings=format_alerts(results),
        sections=tuple(sections),
        tables=build_scorecard_tables(results),
        next_steps=tuple(iter_summary_steps(results)),
        folds_details=is_for_pull_request,
        local_directory=results.run.folder if is_for_pull_request else None,
    )


def _format_headline(sweep: Sweep) -> str:
    filled = sweep.filled
    if not sweep.compared and filled and filled.compared:
        return f"{filled.matched:,} of {format_count(filled.compared, 'filled record')} unchanged"
    if TRAITS_BY_MODE[sweep.mode].compares_files and sweep.documents == 1 and sweep.unprobed:
        # `git difftool` passes an added or deleted file this way.
        return "the PDF was added" if "only_in_b" in sweep.unprobed else "the PDF was deleted"
    if not sweep.compared:
        if recorded_count := sweep.excluded.get("recorded"):
            documents = format_count(recorded_count, "document")
            if list(sweep.verdicts) == ["save"] and TRAITS_BY_MODE[sweep.mode].compares_engines:
                return f"the round trip lost nothing in {documents}"
            return f"{documents} recorded, with no other engine to compare"
        return f"nothing was compared in {format_count(sweep.documents, 'document')}"
    fraction = f"{sweep.matched:,} of {format_count(sweep.compared, 'document')}"
    predicate = "unchanged"
    if TRAITS_BY_MODE[sweep.mode].compares_engines:
        predicate = "without a fault" if all(map(is_document_check, sweep.domains)) else "match"
    headline = f"{fraction} {predicate} ({format_percentage(sweep.matched, sweep.compared)})"
    if sweep.fail_on == "regression" and sweep.passed and not any(sweep.failing.values()):
        return f"no regression; {headline}"
    if sweep.baseline:
        return f"{sweep.baseline.new:,} new since the baseline; {headline}"
    return headline


def _iter_facts(results: RunResults, *, include_baseline: bool) -> Iterator[str]:
    sweep = results.sweep
    yield _format_document_counts(sweep)
    if skipped_counts := {reason: len(paths) for reason, paths in results.run.skipped.items()}:
        yield f"other files skipped: {format_named_counts(skipped_counts)}"
    yield from describe_missing_expected(sweep)
    if include_baseline and (outcome := sweep.baseline):
        yield (
            f"baseline: {outcome.new:,} new, {outcome.known:,} known, "
            f"{len(outcome.fixed):,} fixed, {len(outcome.missing):,} missing"
        )
    if sweep.grid:
        yield "these are generated files: give diff your own too, to learn about those"
    yield from _iter_engine_counts(sweep)
    yield describe_engines(results)
    traits = TRAITS_BY_MODE[sweep.mode]
    if traits.compares_files and (runs := describe_runs(results.iter_reports())):
        yield runs
    if traits.compares_versions:
        yield from _iter_resource_usage(results)


def _format_document_counts(sweep: Sweep) -> str:
    excluded_count = sum(sweep.excluded.values())
    text = (
        f"{format_count(sweep.documents, 'document')}: {sweep.compared:,} compared, "
        f"{sweep.unanswered:,} unanswered, {excluded_count:,} excluded"
    )
    return f"{text} ({format_named_counts(sweep.excluded)})" if excluded_count else text


def _iter_engine_counts(sweep: Sweep) -> Iterator[str]:
    """Yield a line such as `failed: pypdf 2, pdfium 1` for each counter that is not all zeros."""
    counters = {}
    if TRAITS_BY_MODE[sweep.mode].compares_engines:
        counters["odd one out"] = [(engine.name, engine.outlier) for engine in sweep.engines]
        counters["failed"] = [(engine.name, engine.failures) for engine in sweep.engines]
    counters["declined"] = [(engine.name, engine.declined) for engine in sweep.engines]
    for label, engine_counts in counters.items():
        if text := ", ".join(f"{name} {count:,}" for name, count in engine_counts if count):
            yield f"{label}: {text}"


def _iter_resource_usage(results: RunResults) -> Iterator[str]:
    """Yield the time and peak memory of both sides of a `diff`, if they were measured."""
    old, new = results.run.engines
    if not (old.seconds or old.peak_memory):
        return
    ratio = f" ({new.seconds / old.seconds:.2f}×)" if old.seconds else ""
    old_mib, new_mib = format_mebibytes(old.peak_memory), format_mebibytes(new.peak_memory)
    yield (
        f"time {old.seconds:.2f} s → {new.seconds:.2f} s{ratio}, "
        f"peak memory {old_mib} MiB → {new_mib} MiB"
    )


def _build_verdict_section(sweep: Sweep) -> Section:
    rows = []
    for domain, verdict_counts in sweep.verdicts.items():
        has_differences = any(verdict_counts.get(verdict) for verdict in FAILING_VERDICTS)
        counts = {
            describe_verdict(domain, verdict): count
            for verdict, count in Counter(verdict_counts).most_common()
        }
        text = format_named_counts(counts) or "nothing"
        severity = Severity.WARN if has_differences else Severity.PLAIN
        rows.append(Row(label=domain, text=text, severity=severity))
    return Section(title="Verdicts", rows=tuple(rows), is_table=True)
