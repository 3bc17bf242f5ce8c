"""The section on what changed since the previous run, and the causes of new findings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pdfprobe.reports.formatting import format_count, format_name_list
from pdfprobe.reports.view_model import Row, Section, Severity
from pdfprobe.results.formats.changes import Attribution, RunChanges, SettingChange

_CAUSE_DESCRIPTIONS = {
    "added": "on a document added in this run",
    "replaced": "on a document replaced in this run",
    "previous_run": "already in the previous run",
    "unknown": "nothing known changed",
}
_MAX_VALUE_LENGTH = 40


def iter_run_change_sections(changes: RunChanges | None) -> Iterator[Section]:
    """Yield one section if the run has a previous archive."""
    if changes is None:
        return
    rows = [*_iter_setting_rows(changes.settings), *_iter_document_rows(changes)]
    title = "Changed since the previous run"
    if not rows:
        title = "Nothing known changed since the previous run"
    rows += _iter_effect_rows(changes)
    severity = Severity.WARN if rows else Severity.PLAIN
    yield Section(title=title, rows=tuple(rows), severity=severity, is_table=True, is_context=True)


def describe_setting_change(change: SettingChange) -> str:
    """Return a phrase such as `pypdf 7.4.2 → 7.5.0`."""
    if change.category == "fonts":
        return "a change of the installed fonts"
    if change.category == "expected":
        return "a change of the expected files"
    if change.category == "spec":
        return f"a change of the spec of {change.name}"
    if change.category in ("engine", "dependency") and not (change.old and change.new):
        action = "added" if change.new else "removed"
        return f"{change.name} {change.new or change.old} was {action}"
    old, new = change.old or "unset", change.new or "unset"
    if change.category == "rules" and max(len(old), len(new)) > _MAX_VALUE_LENGTH:
        return f"a change of {change.name}"
    return f"{change.name} {old} → {new}"


def describe_cause(attribution: Attribution, changes: RunChanges) -> str:
    """Return a phrase such as `since pypdf 7.4.2 → 7.5.0`, without any document name."""
    if attribution.cause != "settings":
        return _CAUSE_DESCRIPTIONS[attribution.cause]
    candidates = [
        describe_setting_change(changes.settings[index]) for index in attribution.settings
    ]
    return f"since {format_name_list(candidates)}"


def describe_cluster_causes(changes: RunChanges | None) -> dict[str | None, list[str]]:
    """Map each cluster id to the cause of its new findings, or to several with document counts."""
    if changes is None:
        return {}
    cause_counts = Counter(entry.cluster for entry in changes.findings)
    causes_by_cluster: dict[str | None, list[str]] = {}
    for entry in changes.findings:
        cause = describe_cause(entry, changes)
        if cause_counts[entry.cluster] > 1:
            cause += f" ({len(entry.documents):,})"
        causes_by_cluster.setdefault(entry.cluster, []).append(cause)
    return causes_by_cluster


def _iter_setting_rows(settings: Sequence[SettingChange]) -> Iterator[Row]:
    for change in settings:
        text = describe_setting_change(change)
        if change.category == "dependency":
            text += f" (used by {', '.join(change.engines)})"
        yield Row(label=change.category, text=text)


def _iter_document_rows(changes: RunChanges) -> Iterator[Row]:
    names_by_label: dict[str, Sequence[str]] = {
        "added": changes.added,
        "removed": changes.removed,
        "replaced": changes.replaced,
        "renamed": [f"{old} → {new}" for old, new in changes.renamed],
    }
    for label, names in names_by_label.items():
        if names:
            text = format_count(len(names), "document")
            yield Row(label=label, text=text, examples=(format_name_list(names),))


def _iter_effect_rows(changes: RunChanges) -> Iterator[Row]:
    for entry in changes.answers:
        documents = format_count(len(entry.documents), "document")
        yield Row(
            label="answers",
            text=f"changed on {documents}: {describe_cause(entry, changes)}",
            severity=Severity.WARN if entry.cause == "unknown" else Severity.PLAIN,
            examples=(format_name_list(entry.documents),),
        )
    entries_by_cause: dict[str, list[Attribution]] = defaultdict(list)
    for entry in changes.findings:
        entries_by_cause[describe_cause(entry, changes)].append(entry)
    for cause, entries in entries_by_cause.items():
        count = sum(len(entry.documents) for entry in entries)
        cluster_ids = format_name_list([entry.cluster for entry in entries if entry.cluster])
        yield Row(label="findings", text=f"{count:,} failing: {cause} [{cluster_ids}]")
