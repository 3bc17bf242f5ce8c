"""`history` as one HTML file, without scripts or external resources."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pdfprobe.reports.history.charts import escape_html, render_chart, render_timeline
from pdfprobe.reports.history.text import (
    describe_appearances,
    describe_cluster,
    describe_history,
    group_clusters,
    list_run_cells,
    list_run_events,
)
from pdfprobe.results.formats.history import History, HistoryRun

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>pdfprobe history</title>"""
_LEGEND = (
    '<p class="legend"><span class="passed">passed</span> <span class="failed">failed</span> '
    '<span class="change">upgrade or changed setting</span> <span class="gap">gap</span></p>'
)
_RUN_HEADINGS = "Archive", "Result", "Documents", "Match", "Clusters", "New", "Changes"


def render_history_page(history: History) -> str:
    """Return the page: charts, the runs in which something changed, clusters, and all runs."""
    style = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
    parts = [
        _HEAD,
        f"<style>{style}</style>",
        f"<h1>pdfprobe history</h1><p>{escape_html(describe_history(history))}</p>",
        _LEGEND,
        f'<div class="charts">{"".join(_iter_charts(history.runs))}</div>',
    ]
    if history.skipped:
        items = "".join(f"<li>{escape_html(reason)}</li>" for reason in history.skipped.values())
        parts.append(f"<h2>Skipped archives</h2><ul>{items}</ul>")
    if changed_runs := list(filter(list_run_events, history.runs)):
        parts += "<h2>Changes and gaps</h2>", _render_run_table(changed_runs)
    for title, clusters in group_clusters(history).items():
        parts.append(f"<h2>{title} clusters</h2>")
        parts += (
            f'<div class="cluster"><div>{escape_html(describe_cluster(cluster))} '
            f"<code>{escape_html(cluster.id)}</code>"
            f"<small>{escape_html(describe_appearances(cluster))}</small></div>"
            f"{render_timeline(cluster, len(history.runs))}</div>"
            for cluster in clusters
        )
    parts.append(f"<details><summary>All runs</summary>{_render_run_table(history.runs)}</details>")
    return "\n".join(parts) + "\n"


def _iter_charts(runs: Sequence[HistoryRun]) -> Iterator[str]:
    # Rounded down, so that 100% means that every document matches.
    rates = [run.matched * 1000 // run.compared / 10 if run.compared else None for run in runs]
    yield render_chart("Documents that match", runs, rates, unit="%")
    yield render_chart("New findings", runs, [run.new for run in runs])
    yield render_chart("Clusters", runs, [run.clusters for run in runs])
    yield render_chart("Documents", runs, [run.documents for run in runs])


def _render_run_table(runs: Sequence[HistoryRun]) -> str:
    rows = [_render_row("th", _RUN_HEADINGS)]
    for run in reversed(runs):
        cells = run.archive, *list_run_cells(run), "; ".join(list_run_events(run))
        rows.append(_render_row("td", cells))
    return f'<div class="table"><table>{"".join(rows)}</table></div>'


def _render_row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape_html(cell)}</{tag}>' for cell in cells)}</tr>"
