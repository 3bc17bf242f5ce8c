"""The terminal output of `bisect`."""

from pdfprobe.commands.bisect.model import Bisection, Onset, Revision
from pdfprobe.commands.finding_text import MAX_LINE_WIDTH, format_finding_lines
from pdfprobe.reports.escaping import escape_control_characters, truncate_line
from pdfprobe.reports.formatting import format_count, format_name_list

_FULL_HASH_LENGTH = 40
_SHORT_HASH_LENGTH = 10


def format_bisection(bisection: Bisection) -> str:
    """Format `bisection` for a terminal, with control characters escaped."""
    lines = [_format_heading(bisection)]
    for cluster in bisection.clusters:
        title, *excerpt_lines = format_finding_lines(cluster.domain, cluster.example)
        lines += ["", f"{title} [{cluster.id}]", *excerpt_lines]
        for onset in cluster.onsets:
            lines += _format_onset(onset)
        if cluster.is_unchecked:
            lines.append("  not bisected: the two versions could not be compared")
        elif not cluster.onsets:
            lines.append("  not bisected: this is no change from one version to the other")
    if not bisection.clusters:
        lines += ["", "No answer changed, so there is nothing to bisect."]
    if bisection.skipped:
        lines.append("")
    for skipped in bisection.skipped:
        lines.append(f"skipped {_format_revision(skipped.revision)}: {skipped.reason}")
    return "\n".join(map(escape_control_characters, lines))


def _format_heading(bisection: Bisection) -> str:
    document_count = format_count(bisection.documents, "document")
    revision_count = format_count(bisection.between, bisection.unit)
    return (
        f"{bisection.old.name} to {bisection.new.name} on {document_count}: "
        f"{revision_count} between them, {len(bisection.tried)} tried"
    )


def _format_onset(onset: Onset) -> list[str]:
    candidates = *onset.untested, onset.first
    first = ", ".join(map(_format_revision, candidates))
    if onset.untested:
        first = f"one of {first}"
    previous = _format_revision(onset.previous)
    lines = [f"  first in {first} (not in {previous}): {format_name_list(onset.documents)}"]
    if onset.first.subject:
        for commit in candidates:
            line = f"    {_format_revision(commit)} {commit.subject}"
            lines.append(truncate_line(line, MAX_LINE_WIDTH))
    return lines


def _format_revision(revision: Revision) -> str:
    """Return a release's version, or a commit's abbreviated hash."""
    if revision.yanked:
        return f"{revision.name} [yanked]"
    is_commit_hash = len(revision.name) >= _FULL_HASH_LENGTH
    return revision.name[:_SHORT_HASH_LENGTH] if is_commit_hash else revision.name
