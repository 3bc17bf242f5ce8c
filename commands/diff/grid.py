"""`diff` without a corpus: run the cells of the grid, and report the regions that changed."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from pdfprobe.commands.batch import Batch, BatchOutput
from pdfprobe.commands.diff.strategy import VersionStrategy
from pdfprobe.core.model.documents import BytesSource
from pdfprobe.core.model.report import DomainResult, Finding
from pdfprobe.core.pipeline.observation import ObservationHandle
from pdfprobe.core.pipeline.scheduler import WorkItem
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.pipeline.sides import Side
from pdfprobe.core.pipeline.strategy import DomainComparison
from pdfprobe.core.plugins.spool import SpooledPages
from pdfprobe.corpus.discovery import BUILTIN_PREFIX
from pdfprobe.corpus.grid.axes import Cell
from pdfprobe.corpus.grid.cells import BuiltCell, build_cell, list_cells
from pdfprobe.corpus.grid.conditions import CellOutcome
from pdfprobe.corpus.grid.expected_text import is_expected_text
from pdfprobe.corpus.grid.regions import find_changed_regions, list_follow_up_cells
from pdfprobe.results.clusters import list_representative_findings
from pdfprobe.results.formats.sweep import GridRegion, GridSummary, Sweep
from pdfprobe.results.reproduction import build_reproduction_command
from pdfprobe.results.result_store import ResultStore

# The limits are counts, not times, so that the same versions always give the same report.
MAX_FOLLOW_UP_ROUNDS = 5
MAX_CELLS_PER_ROUND = 40

type _CorrectSide = Literal["old", "new", "both", "neither"]
_CORRECT_SIDE_BY_FLAGS: dict[tuple[bool, ...], _CorrectSide] = {
    (True, False): "old",
    (False, True): "new",
    (True, True): "both",
    (False, False): "neither",
}
_SEVERITY_ORDER = "old", None, "neither", "new", "both"


class _ChangeType(Struct, frozen=True):
    """A way in which cells changed. Each has its own regions, so no fix hides a regression."""

    domain: str
    correct_side: _CorrectSide | None
    suspect_rounding: bool

    @property
    def sort_key(self) -> tuple[bool, int, str]:
        return self.suspect_rounding, _SEVERITY_ORDER.index(self.correct_side), self.domain


type _DomainOutcome = _ChangeType | CellOutcome
type _OutcomesByCell = dict[Cell, dict[str, _DomainOutcome]]


class GridStrategy(VersionStrategy, frozen=True):
    """Also checks changed text against the expected text of the cell, which is the payload."""

    def compare_observations(
        self, scope: JobScope, sides: Sequence[Side], domain: str
    ) -> DomainComparison:
        comparison = super().compare_observations(scope, sides, domain)
        findings = [entry.finding for entry in comparison.list_all_findings()]
        if domain != "text" or len(comparison.handles) < 2 or not _has_change(findings):
            return comparison
        names = [handle.name for handle in comparison.handles if _has_expected_text(scope, handle)]
        return replace(comparison, correct_sides=tuple(names))


def make_grid_batch(diff_batch: Batch) -> Batch:
    """Return `diff_batch` with the cells of the grid in place of its documents."""
    search = _GridSearch([adapter.name for adapter in diff_batch.config.engines])

    def extend_summary(summary: Sweep, output: BatchOutput) -> Sweep:
        return search.add_grid(diff_batch.extend_summary(summary, output), output.store)

    return replace(
        diff_batch,
        strategy=GridStrategy(),
        items=search.build_items(list_cells()),
        iter_follow_ups=search.iter_follow_ups,
        extend_summary=extend_summary,
    )


class _GridSearch:
    """Chooses the cells to run, and finds the changed regions in their results."""

    def __init__(self, side_names: Sequence[str]):
        self._side_names = side_names
        self._impossible_cells: set[Cell] = set()

    def build_items(self, cells: Iterable[Cell]) -> list[WorkItem]:
        items = []
        for cell in cells:
            built_cell = build_cell(cell)
            if isinstance(built_cell, BuiltCell):
                source = BytesSource(cell.name, built_cell.pdf, BUILTIN_PREFIX + cell.name)
                items.append(WorkItem((source,), payload=cell))
            else:
                self._impossible_cells.add(cell)
        return items

    def iter_follow_ups(self, store: ResultStore) -> Iterator[list[WorkItem]]:
        """Yield rounds of simpler cells that confirm or refute each uncertain region."""
        for _ in range(MAX_FOLLOW_UP_ROUNDS):
            tables = self._build_tables(self._read_outcomes(store))
            cells = dict.fromkeys(
                cell for table in tables.values() for cell in list_follow_up_cells(table)
            )
            if not cells:
                return
            yield self.build_items(list(cells)[:MAX_CELLS_PER_ROUND])

    def add_grid(self, summary: Sweep, store: ResultStore) -> Sweep:
        outcomes = self._read_outcomes(store)
        counts = Counter(
            _merge_outcomes(list(by_domain.values())) for by_domain in outcomes.values()
        )
        grid = GridSummary(
            same=counts["same"],
            different=counts["different"],
            undecided=counts["undecided"],
            impossible=len(self._impossible_cells),
            regions=(),
        )
        # The reproduction command of a cell depends on the summary having a grid.
        summary = replace(summary, grid=grid)
        regions = [
            GridRegion(
                domain=change.domain,
                condition=str(region),
                cells=len(region.cells),
                witness=region.witness.name,
                command=shlex.join(
                    build_reproduction_command(summary, region.witness.name, change.domain)
                ),
                right=change.correct_side,
                suspect_rounding=change.suspect_rounding,
                isolated=region.isolated,
            )
            for change, table in self._build_tables(outcomes).items()
            for region in find_changed_regions(table)
        ]
        return replace(summary, grid=replace(grid, regions=tuple(regions)))

    def _read_outcomes(self, store: ResultStore) -> _OutcomesByCell:
        """Return the outcome of each cell in each domain that both sides have."""
        outcomes = {}
        for stored_item, result in store:
            outcomes[stored_item.item.payload] = {
                domain.domain: self._classify_result(
                    domain, result.correct_sides.get(domain.domain)
                )
                for domain in result.domains
                if len(domain.observations) > 1
            }
        return outcomes

    def _classify_result(
        self, result: DomainResult, correct_sides: Sequence[str] | None
    ) -> _DomainOutcome:
        findings = list_representative_findings(result)
        if not _has_change(findings):
            return "same" if result.verdict in ("identical", "equivalent") else "undecided"
        correct_side = None
        if correct_sides is not None:
            correct_side = _CORRECT_SIDE_BY_FLAGS[
                tuple(name in correct_sides for name in self._side_names)
            ]
        is_rounding = all(finding.suspect_rounding for finding in findings if not finding.passes)
        return _ChangeType(result.domain, correct_side, is_rounding)

    def _build_tables(
        self, outcomes: _OutcomesByCell
    ) -> dict[_ChangeType, dict[Cell, CellOutcome]]:
        """For each type of change, most severe first, return whether each cell has it."""
        change_types = {
            outcome
            for by_domain in outcomes.values()
            for outcome in by_domain.values()
            if isinstance(outcome, _ChangeType)
        }
        tables = {}
        for change in sorted(change_types, key=lambda change: change.sort_key):
            table: dict[Cell, CellOutcome] = dict.fromkeys(self._impossible_cells, "impossible")
            for cell, by_domain in outcomes.items():
                table[cell] = _project_outcome(by_domain[change.domain], change)
            tables[change] = table
        return tables


def _has_expected_text(scope: JobScope, handle: ObservationHandle) -> bool:
    if not handle.is_ok:
        return False
    text = b"\n".join(SpooledPages(scope.collector.get_content_path(handle)))
    return is_expected_text(scope.job.payload, text.decode("utf-8", "surrogatepass"))


def _has_change(findings: Iterable[Finding]) -> bool:
    return any(
        not finding.passes and finding.kind not in ("unstable", "unjudged") for finding in findings
    )


def _project_outcome(outcome: _DomainOutcome, change: _ChangeType) -> CellOutcome:
    """Return whether a cell with `outcome` has the given type of `change`."""
    if not isinstance(outcome, _ChangeType):
        return outcome
    if outcome == change:
        return "different"
    # A larger change hides whether the cell has the rounding difference too.
    if outcome == replace(change, suspect_rounding=False):
        return "undecided"
    return "same"


def _merge_outcomes(outcomes: Sequence[_DomainOutcome]) -> CellOutcome:
    if any(isinstance(outcome, _ChangeType) for outcome in outcomes):
        return "different"
    return "same" if set(outcomes) == {"same"} else "undecided"
