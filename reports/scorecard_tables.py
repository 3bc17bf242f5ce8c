"""The scorecard as tables, each with the sentence that says which engine to use."""

from collections.abc import Sequence
from itertools import groupby
from typing import get_args

from msgspec import UNSET

from pdfprobe.core.model.scores import ScoreName
from pdfprobe.reports.formatting import (
    format_conjunction,
    format_count,
    format_mebibytes,
    format_score,
)
from pdfprobe.reports.view_model import Table, TableRow
from pdfprobe.results.formats.run import DomainCost, RunInfo
from pdfprobe.results.formats.scorecard import ScorecardRow
from pdfprobe.results.run_results import RunResults
from pdfprobe.results.scorecard import MIN_RANKED_DOCUMENTS

_SCORE_NAMES: tuple[ScoreName, ...] = get_args(ScoreName.__value__)
_REFERENCE_DESCRIPTIONS = {
    "expected": "the expected files",
    "consensus": "the consensus of the other libraries",
}
_NEGLIGIBLE_GAP = 0.01
"""An engine whose whole interval is this close to the leader competes with it on time."""


def build_scorecard_tables(results: RunResults) -> tuple[Table, ...]:
    """Return a table for each domain and reference that has scores."""
    groups = groupby(results.sweep.scorecard or (), lambda row: (row.domain, row.reference))
    return tuple(_build_table(list(rows), results.run) for _, rows in groups)


def format_recommendation(rows: Sequence[ScorecardRow], run: RunInfo) -> str:
    """Return one sentence that chooses among `rows`, which are ranked, or says why it cannot."""
    leader, *others = rows
    if not others:
        return f"{leader.engine} is the only engine; add another with -e to rank them."
    if leader.gap is None:
        return (
            "There are too few documents to name a leader: "
            f"it takes {MIN_RANKED_DOCUMENTS} different ones."
        )
    if not leader.score:
        return "No engine scores above 0, so use none of them for these documents."
    prefix = "Use" if leader.reference == "expected" else "By consensus, which is not proof, use"
    gap_by_engine = {row.engine: row.gap for row in others if row.gap}
    close_rows = [row for row in others if gap_by_engine[row.engine][0] <= 0]
    if not close_rows:
        runner_up = others[0]
        low, high = gap_by_engine[runner_up.engine]
        return (
            f"{prefix} {leader.engine}: it leads {runner_up.engine} by "
            f"{leader.score - runner_up.score:.2g} (95% interval {low:.2g} to {high:.2g})."
        )
    tied_rows = [
        row
        for row in close_rows
        if gap_by_engine[row.engine][1] <= _NEGLIGIBLE_GAP and row.errors <= leader.errors
    ]
    if tied_rows:
        tied_rows.insert(0, leader)
        fastest = min(tied_rows, key=lambda row: _get_seconds_per_page(row, run) or float("inf"))
        names = format_conjunction([row.engine for row in tied_rows])
        return f"{prefix} {fastest.engine}, the fastest of those that tie for the lead: {names}."
    names = format_conjunction([row.engine for row in close_rows])
    return (
        f"{prefix} {leader.engine}, but its lead over {names} may be chance: "
        "add documents to be sure."
    )


def _build_table(rows: Sequence[ScorecardRow], run: RunInfo) -> Table:
    first_row = rows[0]
    names = [name for name in _SCORE_NAMES if any(getattr(row, name) is not UNSET for row in rows)]
    return Table(
        title=(
            f"Scorecard: {first_row.domain} of {format_count(first_row.documents, 'document')}, "
            f"against {_REFERENCE_DESCRIPTIONS[first_row.reference]}"
        ),
        headings=("engine", "score", *names, "errors", "ms/page", "MiB"),
        rows=tuple(_build_row(row, names, run) for row in rows),
        conclusion=format_recommendation(rows, run),
    )


def _build_row(row: ScorecardRow, score_names: Sequence[ScoreName], run: RunInfo) -> TableRow:
    scores = [row.score, *(getattr(row, name) for name in score_names)]
    seconds, memory = _get_seconds_per_page(row, run), _get_cost(row, run).peak_memory
    return TableRow(
        cells=(
            row.engine,
            *("-" if score is UNSET else format_score(score) for score in scores),
            f"{row.errors:,}",
            "-" if seconds is None else f"{seconds * 1000:,.1f}",
            format_mebibytes(memory) if memory else "-",
        ),
        worst_documents=tuple((entry.document, format_score(entry.score)) for entry in row.worst),
    )


def _get_cost(row: ScorecardRow, run: RunInfo) -> DomainCost:
    for engine in run.engines:
        if engine.name == row.engine and row.domain in engine.domains:
            return engine.domains[row.domain]
    return DomainCost()


def _get_seconds_per_page(row: ScorecardRow, run: RunInfo) -> float | None:
    cost = _get_cost(row, run)
    return cost.seconds / cost.pages if cost.pages else None
