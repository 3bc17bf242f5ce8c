"""The terminal form of one finding, shared by `bisect` and `reduce`."""

from collections.abc import Iterable

from pdfprobe.core.model.report import Finding
from pdfprobe.reports.escaping import truncate_line
from pdfprobe.reports.formatting import get_finding_excerpt, get_finding_labels, get_finding_title

MAX_LINE_WIDTH = 96


def format_finding_lines(domain: str, finding: Finding, suspects: Iterable[str] = ()) -> list[str]:
    """Return a title line with `suspects` and the finding's labels, and a line for any excerpt."""
    title = f"{domain}: {get_finding_title(domain, finding)}"
    labels = ", ".join([*suspects, *get_finding_labels(finding)])
    lines = [f"{title} [{labels}]" if labels else title]
    if excerpt := get_finding_excerpt(finding):
        lines.append(truncate_line(f"  {excerpt}", MAX_LINE_WIDTH))
    return lines
