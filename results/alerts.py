"""Alerts: warnings about a drift from the baseline or a violated invariant in a whole run."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from pdfprobe.core.model.report import Report
from pdfprobe.probes.parser.signature import find_out_of_range_fields
from pdfprobe.results.formats.baseline import Baseline
from pdfprobe.results.formats.sweep import Alert, Sweep

_VIOLATION_DESCRIPTIONS = {
    "page_count": "an engine's page count differs between its domains",
    "zero_pages": "an answer has no page",
    "zero_pixels": "a rendered page has no pixel",
    "out_of_range": "a count in a summary is out of range",
}
INVARIANTS = tuple(_VIOLATION_DESCRIPTIONS)
"""The keys of `Sweep.residual`."""
_PERMILLE = 1000


def iter_invariant_violations(report: Report) -> Iterator[str]:
    """Yield the name of the invariant for each violation in `report`."""
    max_pages = report.options.max_pages
    page_counts_by_engine: dict[str, set[int]] = defaultdict(set)
    for result in report.domains:
        for observation in result.observations:
            page_counts = page_counts_by_engine[observation.engine]
            if observation.error and observation.error.type == "NoPages":
                yield "zero_pages"
            if pages := observation.pages:
                page_counts.add(len(pages))
                if any(page.get("width") == 0 or page.get("height") == 0 for page in pages):
                    yield "zero_pixels"
            if observation.summary and result.domain == "parser":
                for _ in find_out_of_range_fields(observation.summary):
                    yield "out_of_range"
                page_count = observation.summary.get("pages")
                if isinstance(page_count, int):
                    # The parser counts all pages, but the other domains stop at `max_pages`.
                    page_counts.add(min(page_count, max_pages) if max_pages else page_count)
    for page_counts in page_counts_by_engine.values():
        if len(page_counts) > 1:
            yield "page_count"


def sum_verdict_counts(sweep: Sweep) -> dict[str, int]:
    """Return the count over all domains of each verdict that occurs, sorted by verdict."""
    totals: Counter[str] = Counter()
    for counts in sweep.verdicts.values():
        totals += Counter(counts)
    return dict(sorted(totals.items()))


def find_alerts(sweep: Sweep, baseline: Baseline | None) -> tuple[Alert, ...]:
    """Return the alerts for `sweep`. Only `residual_nonzero` is possible without a baseline."""
    alerts = []
    if baseline:
        if baseline.digest != sweep.digest:
            message = (
                "the documents or the engines' answers are not those of the baseline; "
                "if that is intended, run `pdfprobe accept` on this archive"
            )
            alerts.append(Alert("summary_mismatch", message))
        limit = sweep.rules.values["drift_permille"]
        if drifts := describe_drifts(baseline.distribution, sum_verdict_counts(sweep), limit):
            message = (
                f"the shares of the verdicts have moved since the baseline: {', '.join(drifts)}; "
                "review the new and fixed findings, then run `pdfprobe accept`"
            )
            alerts.append(Alert("distribution_drift", message))
    violations = [
        f"{_VIOLATION_DESCRIPTIONS[invariant]} ({count:,}×)"
        for invariant, count in sweep.residual.items()
        if count
    ]
    if violations:
        message = ", ".join(violations)
        if baseline:
            message += f" (baseline: {sum(baseline.residual.values())} in all)"
        message += "; check the engines with `pdfprobe engines check`"
        alerts.append(Alert("residual_nonzero", message))
    return tuple(alerts)


def describe_drifts(
    old_counts: Mapping[str, int], new_counts: Mapping[str, int], limit_permille: int
) -> list[str]:
    """Describe each verdict whose share of the total changed by more than `limit_permille`."""
    old_total = sum(old_counts.values()) or 1
    new_total = sum(new_counts.values()) or 1
    descriptions = []
    for verdict in sorted({*old_counts, *new_counts}):
        old_count = old_counts.get(verdict, 0)
        new_count = new_counts.get(verdict, 0)
        # The shares are cross-multiplied, so that the comparison is exact.
        scaled_change = abs(old_count * new_total - new_count * old_total)
        if scaled_change * _PERMILLE > limit_permille * old_total * new_total:
            old_share = old_count * _PERMILLE // old_total
            new_share = new_count * _PERMILLE // new_total
            descriptions.append(f"{verdict} from {old_share / 10:g}% to {new_share / 10:g}%")
    return descriptions
