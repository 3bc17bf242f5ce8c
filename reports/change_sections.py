"""The sections that only the reports of `diff`, `replay` and `pair` have."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pdfprobe.core.model.stored_text import ERROR_SEPARATOR
from pdfprobe.reports.cluster_sections import build_document_list_row
from pdfprobe.reports.formatting import (
    SUSPECT_ROUNDING_LABEL,
    format_count,
    format_count_label,
    format_heading,
    format_identifier,
    format_name_list,
)
from pdfprobe.reports.pair_sections import iter_mask_sections
from pdfprobe.reports.view_model import Row, Section, Severity
from pdfprobe.results.aggregation import UNPROBED_FAILURES, count_missing_documents
from pdfprobe.results.formats.run import Slowdown
from pdfprobe.results.formats.sweep import FilledRecords, GridRegion, GridSummary, Sweep
from pdfprobe.results.modes import TRAITS_BY_MODE
from pdfprobe.results.reproduction import build_reproduction_command
from pdfprobe.results.run_results import RunResults

_CORRECT_SIDE_LABELS = {
    "old": "the old side is right",
    "new": "the new side is right",
    "both": "both sides are right",
    "neither": "neither side is right",
}
_MAX_NAMES_BEFORE_MESSAGE = 2


def iter_leading_sections(results: RunResults) -> Iterator[Section]:
    """Yield the sections that precede the clusters."""
    sweep = results.sweep
    if sweep.declaration:
        yield _build_text_table("The declaration changed", sweep.declaration, Severity.FAIL)
    if sweep.dependencies:
        title = "What differs between the installations"
        yield _build_text_table(title, sweep.dependencies, Severity.WARN)
    if sweep.refused:
        title = "Refused: answered before, but not now"
        yield _build_error_section(title, sweep.refused, Severity.FAIL)
    if sweep.newly_read:
        yield _build_error_section("Newly read", sweep.newly_read, Severity.PASS)
    if sweep.unprobed:
        yield _build_unprobed_section(sweep)
    if sweep.replaced:
        row = build_document_list_row("the same name, with other content", sweep.replaced)
        severity = Severity.WARN if sweep.passed else Severity.FAIL
        yield Section(title="Replaced", rows=(row,), severity=severity, is_table=True)
    if sweep.grid:
        yield _build_grid_section(results, sweep.grid)


def iter_trailing_sections(results: RunResults) -> Iterator[Section]:
    """Yield the sections that follow the clusters. Nothing in them fails a run."""
    sweep = results.sweep
    if totals := list(_iter_totals(sweep)):
        yield _build_text_table("In sum", totals, Severity.PLAIN)
    if TRAITS_BY_MODE[sweep.mode].compares_files:
        masks = sweep.rules.values.get("masks", ())
        yield from iter_mask_sections(masks, results.iter_reports(), is_single=False)
    if sweep.standing_errors:
        title = "Standing errors: fail alike on both sides"
        yield _build_error_section(title, sweep.standing_errors, Severity.PLAIN)
    if sweep.moved:
        row = build_document_list_row("the same answer, with other warnings", sweep.moved)
        yield Section(title="Changed warnings", rows=(row,))
    if sweep.filled and sweep.filled.documents:
        yield _build_filled_section(sweep.filled)
    if results.run.slowed:
        yield Section(title="Slowed most", rows=tuple(map(_build_slowdown_row, results.run.slowed)))


def _iter_totals(sweep: Sweep) -> Iterator[str]:
    direction_counts: Counter[str] = Counter()
    for cluster in sweep.clusters:
        if cluster.direction:
            direction_counts[cluster.direction] += cluster.count
    if direction_counts.total():
        yield (
            f"seen from the peers: {direction_counts['toward']:,} toward, "
            f"{direction_counts['away']:,} away, {direction_counts['neither']:,} neither"
        )
    rounding_count = sum(cluster.count for cluster in sweep.clusters if cluster.suspect_rounding)
    if rounding_count:
        findings = format_count(rounding_count, "finding")
        yield f"{SUSPECT_ROUNDING_LABEL}: {findings} that --tolerant would pass"
    equivalent_save_count = sweep.verdicts.get("save", {}).get("equivalent")
    if TRAITS_BY_MODE[sweep.mode].compares_versions and equivalent_save_count:
        saves = format_count(equivalent_save_count, "save")
        yield f"equivalent: {saves} with other bytes, but the same document"
    if sweep.out_of_reach:
        documents = format_count(sweep.out_of_reach, "document")
        yield f"out of reach: {documents} with a field out of range"


def _build_text_table(title: str, lines: Sequence[str], severity: Severity) -> Section:
    rows = tuple(Row(text=line, severity=severity) for line in lines)
    return Section(title=title, rows=rows, severity=severity, is_table=True)


def _build_error_section(
    title: str, documents_by_error: Mapping[str, Sequence[str]], severity: Severity
) -> Section:
    """Return a row for each error template, in descending order of document count."""
    rows = []
    for template, names in sorted(documents_by_error.items(), key=lambda item: -len(item[1])):
        error_type, _, message = template.partition(ERROR_SEPARATOR)
        if message:
            example = f"{format_name_list(names, _MAX_NAMES_BEFORE_MESSAGE)}: {message}"
        else:
            example = format_name_list(names)
        row = Row(
            label=format_count_label(len(names)),
            text=error_type or "no reason given",
            severity=severity,
            examples=(example,),
        )
        rows.append(row)
    return Section(title=title, rows=tuple(rows), severity=severity)


def _build_unprobed_section(sweep: Sweep) -> Section:
    documents_by_reason = sweep.unprobed
    rows = tuple(
        build_document_list_row(format_identifier(reason), names)
        for reason, names in documents_by_reason.items()
    )
    has_failure = any(reason in UNPROBED_FAILURES for reason in documents_by_reason)
    has_failure |= count_missing_documents(sweep) > 0 and not sweep.passed
    severity = Severity.FAIL if has_failure else Severity.WARN
    return Section(title="Not probed", rows=rows, severity=severity, is_table=True)


def _build_filled_section(filled: FilledRecords) -> Section:
    defaults = ", ".join(f"{key} = {value}" for key, value in filled.defaults.items())
    text = f"{filled.matched:,} of {filled.compared:,} match, with {defaults}"
    row = build_document_list_row(text, filled.documents)
    return Section(title="Filled from defaults, outside the rate", rows=(row,))


def _build_slowdown_row(slowdown: Slowdown) -> Row:
    text = f"{slowdown.old_seconds:.2f} s → {slowdown.new_seconds:.2f} s"
    return Row(text=text, examples=(slowdown.document,))


def _build_grid_section(results: RunResults, grid: GridSummary) -> Section:
    title = (
        f"Grid: {grid.same:,} same, {grid.different:,} different, {grid.undecided:,} undecided, "
        f"{grid.impossible:,} impossible to build"
    )
    rows = tuple(_build_region_row(results, region) for region in grid.regions)
    return Section(title=title, rows=rows, severity=Severity.FAIL if rows else Severity.PLAIN)


def _build_region_row(results: RunResults, region: GridRegion) -> Row:
    notes = []
    if region.right:
        notes.append(_CORRECT_SIDE_LABELS[region.right])
    if region.suspect_rounding:
        notes.append(SUSPECT_ROUNDING_LABEL)
    if not region.isolated:
        notes.append("not confirmed by simpler cells")
    command = build_reproduction_command(results.sweep, region.witness, region.domain, results.run)
    return Row(
        label=format_count(region.cells, "cell"),
        text=format_heading(region.condition, domain=region.domain, notes=notes),
        severity=Severity.PASS if region.right == "new" else Severity.FAIL,
        examples=(region.witness,),
        command=tuple(command),
    )
