"""The terminal output of `reduce`."""

from pdfprobe.commands.finding_text import format_finding_lines
from pdfprobe.commands.reduce.model import Reduction, RemainingContent, ReproductionScript
from pdfprobe.core.model.cluster_key import get_cluster_key
from pdfprobe.reports.escaping import escape_control_characters
from pdfprobe.reports.formatting import format_count

_MAX_QUOTED_CHARACTERS = 600


def format_reduction(reduction: Reduction) -> str:
    """Format `reduction` for a terminal, with control characters escaped."""
    suspects = get_cluster_key(reduction.domain, reduction.after).suspects
    lines = [
        *_format_heading(reduction),
        "",
        *format_finding_lines(reduction.domain, reduction.after, suspects),
        "",
        *_format_remaining_content(reduction.remains, reduction.output.name),
        "",
        _format_script_status(reduction.script),
    ]
    return "\n".join(map(escape_control_characters, lines))


def _format_heading(reduction: Reduction) -> list[str]:
    original, reduced = reduction.input, reduction.output
    ratio = original.bytes / reduced.bytes
    sizes = f"{original.bytes:,} to {reduced.bytes:,} bytes, {ratio:,.1f}x smaller"
    trial_count = format_count(reduction.trials, "trial")
    lines = [f"{original.name} -> {reduced.name}: {sizes}, in {trial_count}"]
    if not reduction.finished:
        lines.append("The time ran out; a larger --budget may make it smaller.")
    if reduction.decrypted:
        lines.append(f"{reduced.name} needs no password.")
    return lines


def _format_remaining_content(content: RemainingContent, file_name: str) -> list[str]:
    placeholder = "none" if content.complete else "unknown"
    lines = [
        f"Still in {file_name}:",
        f"  page text: {_quote_texts(content.pages) or placeholder}",
        f"  other text: {_quote_texts(content.strings) or placeholder}",
    ]
    if content.streams:
        stream_counts = (format_count(count, kind) for kind, count in content.streams.items())
        lines.append(f"  {', '.join(stream_counts)}")
    if not content.complete:
        lines.append(
            "  There may be more, which a PDF reader does not reach. Look at the file's bytes."
        )
    return lines


def _format_script_status(script: ReproductionScript) -> str:
    if not script.checked:
        return f"{script.name} makes the calls, but did not show the finding when it was tried."
    if script.standalone:
        return f"{script.name} shows it without pdfprobe."
    return f"{script.name} shows it, through adapters that need pdfprobe."


def _quote_texts(texts: tuple[str, ...]) -> str:
    """Quote and join `texts`, truncated to `_MAX_QUOTED_CHARACTERS`."""
    quoted = ", ".join(f'"{text}"' for text in texts)
    omitted_count = len(quoted) - _MAX_QUOTED_CHARACTERS
    if omitted_count <= 0:
        return quoted
    suffix = f"… and {omitted_count:,} more characters (see --format json)"
    return quoted[:_MAX_QUOTED_CHARACTERS] + suffix
