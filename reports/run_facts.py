"""The header lines that the summary view and the document view share."""

from collections.abc import Sequence
from itertools import batched

from pdfprobe.reports.formatting import format_count
from pdfprobe.results.formats.sweep import EngineCounts, Sweep
from pdfprobe.results.modes import TRAITS_BY_MODE
from pdfprobe.results.run_results import RunResults


def describe_engines(results: RunResults) -> str:
    """Return the line that names the engines, their versions and any page limit."""
    sweep = results.sweep
    unused_names = _find_unused_engines(results)
    engines = [engine for engine in sweep.engines if engine.name not in unused_names]
    match sweep.mode:
        case "sweep":
            sides = ", ".join(map(_describe_engine, engines))
        case "diff":
            sides = " → ".join(map(_describe_engine, engines))
        case "replay":
            sides = _describe_replayed_engines(engines)
        case "pair":
            sides = _describe_pair(results)
    parts = [sides] if sides else []
    if unused_names:
        parts.append(f"not run, having none of these domains: {', '.join(unused_names)}")
    if max_pages := sweep.options.max_pages:
        pages = "page" if max_pages == 1 else f"{max_pages:,} pages"
        parts.append(f"only the first {pages}")
    return "; ".join(parts)


def describe_missing_expected(sweep: Sweep) -> list[str]:
    """Return a line for each domain in which `--expected` did not cover every document."""
    return [
        f"{domain}: {format_count(count, 'document')} not judged against an expected file"
        for domain, count in (sweep.without_expected or {}).items()
        if count
    ]


def format_alerts(results: RunResults) -> tuple[str, ...]:
    """Return a warning line for each alert that fails the run or has no known cause."""
    sweep, changes = results.sweep, results.run.changes
    explained = changes.explained_alerts if changes and not sweep.strict else ()
    return tuple(
        f"{alert.name}: {alert.message}" for alert in sweep.alerts if alert.name not in explained
    )


def _describe_engine(engine: EngineCounts) -> str:
    if not engine.version or engine.version in engine.name:
        return engine.name
    return f"{engine.name} {engine.version}"


def _describe_replayed_engines(engines: Sequence[EngineCounts]) -> str:
    descriptions = []
    # In a replay, each engine follows its archived side.
    for archived, current in batched(engines, 2, strict=True):
        if archived.version == current.version:
            descriptions.append(_describe_engine(current))
        else:
            descriptions.append(f"{current.name} {archived.version} → {current.version}")
    return ", ".join(descriptions)


def _describe_pair(results: RunResults) -> str:
    report = next(results.iter_reports(), None)
    if report is None:
        return "A → B"
    side = report.engines[0]
    return f"A → B, read by {side.engine} {side.version or ''}".strip()


def _find_unused_engines(results: RunResults) -> list[str]:
    """Return the selected engines that ran in no domain, and so must not appear to agree."""
    if not TRAITS_BY_MODE[results.sweep.mode].compares_engines:
        return []
    report = next(results.iter_reports(), None)
    if report is None:
        return []
    used_names = {
        observation.engine for result in report.domains for observation in result.observations
    }
    return [engine.name for engine in report.engines if engine.name not in used_names]
