"""The charts of the history page, as inline SVG. Each run is one unit of the x-axis."""

import html
from collections.abc import Iterable, Sequence

from pdfprobe.reports.escaping import escape_control_characters
from pdfprobe.reports.history.text import list_run_events
from pdfprobe.results.formats.history import ClusterHistory, HistoryRun

_HEIGHT = 100


def escape_html(text: str) -> str:
    return html.escape(escape_control_characters(text))


def render_chart(
    title: str, runs: Sequence[HistoryRun], values: Sequence[float | None], unit: str = ""
) -> str:
    """Return a bar for each run. Settings changes and gaps are marked by vertical lines."""
    maximum = 100 if unit == "%" else max(filter(None, values), default=1)
    shapes = []
    for index, (run, value) in enumerate(zip(runs, values, strict=True)):
        height = (value or 0) / maximum * _HEIGHT
        tooltip = "; ".join([f"{run.archive}: {_format_value(value, unit)}", *list_run_events(run)])
        shapes.append(
            f"<g><title>{escape_html(tooltip)}</title>"
            f'<rect class="column" x="{index}" width="1" height="{_HEIGHT}"/>'
            f'<rect class="{"bar" if run.passed else "bar failed"}" x="{index + 0.1:g}" width=".8" '
            f'y="{_HEIGHT - height:.2f}" height="{height:.2f}"/></g>'
        )
    return (
        f"<figure><figcaption>{title} <b>{_format_value(values[-1], unit)}</b></figcaption>"
        f'<div class="plot"><div class="y-axis"><span>{_format_value(maximum, unit)}</span>'
        f"<span>0</span></div>{_render_svg(title, runs, shapes)}"
        f'<div class="x-axis"><span>{escape_html(runs[0].archive)}</span>'
        f"<span>{escape_html(runs[-1].archive)}</span></div></div></figure>"
    )


def render_timeline(cluster: ClusterHistory, run_count: int) -> str:
    """Return a strip that is filled for each run that has `cluster`."""
    shapes = "".join(
        f'<rect class="bar" x="{first}" width="{last - first + 1}" height="1"/>'
        for first, last in cluster.spans
    )
    return (
        f'<svg class="timeline" aria-hidden="true" viewBox="0 0 {run_count} 1" '
        f'preserveAspectRatio="none">{shapes}</svg>'
    )


def _render_svg(title: str, runs: Sequence[HistoryRun], shapes: Iterable[str]) -> str:
    markers = []
    for index, run in enumerate(runs):
        if run.changes:
            markers.append(_render_marker("change", index + 0.5))
        if run.gap or run.skipped_days:
            markers.append(_render_marker("gap", index))
    return (
        f'<svg role="img" aria-label="{title} in each run" viewBox="0 0 {len(runs)} {_HEIGHT}" '
        f'preserveAspectRatio="none">{"".join(shapes)}{"".join(markers)}</svg>'
    )


def _render_marker(class_name: str, x: float) -> str:
    return f'<line class="{class_name}" x1="{x}" x2="{x}" y1="-6" y2="{_HEIGHT}"/>'


def _format_value(value: float | None, unit: str) -> str:
    return "-" if value is None else f"{value:,.1f}".removesuffix(".0") + unit
