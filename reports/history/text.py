"""`history` as text, and the wording that it shares with the HTML page."""

from collections.abc import Iterator

from pdfprobe.reports.escaping import escape_control_characters
from pdfprobe.reports.formatting import (
    format_count,
    format_heading,
    format_identifier,
    format_percentage,
)
from pdfprobe.reports.run_changes import describe_setting_change
from pdfprobe.results.formats.history import ClusterHistory, History, HistoryRun

_GAP_DESCRIPTIONS = {
    "unchained": "gap in the chain: it names no previous archive",
    "missing": "gap in the chain: its previous archive is missing or altered",
    "forked": "gap in the chain: it is chained to another run than the one before it",
}
_MAX_UNCOLLAPSED_RUNS = 20
_MAX_CLUSTERS_PER_GROUP = 20


def format_history(history: History) -> str:
    """Return the table of runs, and the clusters by status."""
    lines = [describe_history(history), "", *_iter_run_lines(history)]
    for title, clusters in group_clusters(history).items():
        lines += "", f"{title}: {format_count(len(clusters), 'cluster')}"
        for cluster in clusters[:_MAX_CLUSTERS_PER_GROUP]:
            lines.append(f"  {describe_cluster(cluster)} [{cluster.id}]")
            lines.append(f"    {describe_appearances(cluster)}")
        if len(clusters) > _MAX_CLUSTERS_PER_GROUP:
            omitted_count = len(clusters) - _MAX_CLUSTERS_PER_GROUP
            lines.append(f"  … {omitted_count:,} more; --format html lists them")
    if history.skipped:
        lines += "", "Skipped", *(f"  {reason}" for reason in history.skipped.values())
    return "".join(f"{escape_control_characters(line)}\n" for line in lines)


def describe_history(history: History) -> str:
    """Return the headline: the runs, their period, and the failures and gaps."""
    runs = history.runs
    failed_count = sum(not run.passed for run in runs)
    gap_count = sum(run.gap is not None for run in runs)
    return (
        f"{format_count(len(runs), 'run')} from {runs[0].started[:10]} to {runs[-1].started[:10]}: "
        f"{failed_count:,} failed, {format_count(gap_count, 'gap')} in the chain"
    )


def list_run_events(run: HistoryRun) -> list[str]:
    """Return the gaps before `run`, and what changed in it."""
    events = [_GAP_DESCRIPTIONS[run.gap]] if run.gap else []
    if run.skipped_days:
        events.append(f"{format_count(run.skipped_days, 'day')} without a run before it")
    events += map(describe_setting_change, run.changes)
    for action, count in run.document_changes.items():
        events.append(f"{format_count(count, 'document')} {action}")
    return events


def list_run_cells(run: HistoryRun) -> list[str]:
    """Return the result, and the counts of documents, matches, clusters and new findings."""
    return [
        "PASS" if run.passed else "FAIL",
        f"{run.documents:,}",
        format_percentage(run.matched, run.compared) if run.compared else "-",
        f"{run.clusters:,}",
        f"{run.new:,}",
    ]


def group_clusters(history: History) -> dict[str, list[ClusterHistory]]:
    """Return the clusters under each title that has any."""
    groups: dict[str, list[ClusterHistory]] = {"Intermittent": [], "Present": [], "Gone": []}
    for cluster in history.clusters:
        title = "Present" if cluster.is_present else "Gone"
        groups["Intermittent" if cluster.is_intermittent else title].append(cluster)
    return {title: clusters for title, clusters in groups.items() if clusters}


def describe_cluster(cluster: ClusterHistory) -> str:
    title = format_identifier(cluster.kind)
    if qualifier := cluster.field or cluster.error:
        title += f" ({qualifier})"
    return format_heading(title, domain=cluster.domain, engines=cluster.outliers)


def describe_appearances(cluster: ClusterHistory) -> str:
    run_count = sum(last - first + 1 for first, last in cluster.spans)
    text = f"first in {cluster.first}, last in {cluster.last}; {format_count(run_count, 'run')}"
    if cluster.is_intermittent:
        text += f", came back {format_count(len(cluster.spans) - 1, 'time')}"
    return text


def _iter_run_lines(history: History) -> Iterator[str]:
    """Yield the table. In a long one, runs that repeat the preceding run are only counted."""
    headings = "result", "documents", "match", "clusters", "new"
    name_width = max(len("archive"), *(len(run.archive) for run in history.runs))

    def format_line(name: str, cells: list[str], events: str) -> str:
        padded = (
            cell.rjust(max(6, len(heading))) for cell, heading in zip(cells, headings, strict=True)
        )
        return "  ".join([name.ljust(name_width), *padded, events]).rstrip()

    yield format_line("archive", list(headings), "changes")
    is_long = len(history.runs) > _MAX_UNCOLLAPSED_RUNS
    previous_cells = None
    repeat_count = 0
    for run in history.runs:
        cells, events = list_run_cells(run), list_run_events(run)
        if is_long and cells == previous_cells and not events and run is not history.runs[-1]:
            repeat_count += 1
            continue
        if repeat_count:
            yield f"  … {format_count(repeat_count, 'run')} with the same counts"
        yield format_line(run.archive, cells, "; ".join(events))
        previous_cells, repeat_count = cells, 0
