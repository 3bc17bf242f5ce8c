"""Constructors for the findings that no judge makes."""

from collections.abc import Iterable

from pdfprobe.core.model.report import Failure, Finding

FAILURE_KINDS = {
    "error": "an engine fails",
    "timeout": "an engine runs out of time",
    "crash": "an engine crashes",
    "unstable": "the answer changes between runs",
    "bad_document": "the file is not a whole, readable PDF",
    "unjudged": "the answers could not be judged",
}
CHANGE_KINDS = frozenset(
    ("refused", "newly_read", "standing_error", "moved", "out_of_range", "lacks_field", "filled")
)
"""The kinds that `diff` and `replay` report under separate keys, not in `tolerated`."""
PAGE_ORDER_KINDS = "page_inserted", "page_removed", "page_moved"
COMMAND_KINDS = CHANGE_KINDS | {*PAGE_ORDER_KINDS, "other_error", "declined", "broken_signature"}
"""The kinds that `diff`, `replay` and `pair` add to those of the domains."""


def make_finding(
    kind: str,
    engines: Iterable[str],
    detail: str,
    *,
    passes: bool = False,
    error: Failure | None = None,
) -> Finding:
    """Return a finding of size 1 about a whole answer, with no page, field or outlier."""
    return Finding(
        kind=kind,
        engines=tuple(engines),
        outliers=(),
        page=None,
        field=None,
        size=1,
        passes=passes,
        detail=detail,
        error=error,
    )


def make_failure_finding(kind: str, engines: Iterable[str], error: Failure | None) -> Finding:
    """Return a failing finding of one of the `FAILURE_KINDS`."""
    return make_finding(kind, engines, FAILURE_KINDS[kind], error=error)
