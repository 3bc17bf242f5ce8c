"""The Markdown writer, for pull-request comments. No input text can mention, link or add markup."""

import re
from typing import TextIO

from pdfprobe.reports.escaping import escape_control_characters, format_shell_command, truncate_line
from pdfprobe.reports.local_paths import remove_local_paths
from pdfprobe.reports.row_allocation import allocate_rows
from pdfprobe.reports.view_model import ReportView, Row, Section, Severity, Table

MAX_COMMENT_BYTES = 65_536
"""GitHub's limit. It is in characters, so a limit in bytes is safe however they are counted."""

_MAX_TEXT_WIDTH = 400
_MAX_COMMAND_LENGTH = 2000
_MAX_HEADER_ITEMS = 12
# Reserved for the "… N more" line of each section, and for the rule above the footer.
_NOTICE_BYTES = 80
_MAX_TABLE_BYTES = MAX_COMMENT_BYTES // 4
_MIN_FENCE_LENGTH = 3
# A word that GitHub renders literally outside a code span.
_INERT_WORD = re.compile(
    r"(?!\(?(?:www\.|gh-))\(?[a-z0-9]+(?:[._,/'-][a-z0-9]+)*[%‰×]?[),.:;]*|[·≠→…]",
    re.IGNORECASE | re.ASCII,
)


def write_markdown(view: ReportView, output: TextIO) -> None:
    """Write `view` with as many rows as fit in `MAX_COMMENT_BYTES`."""
    if view.local_directory is not None:
        view = remove_local_paths(view, view.local_directory)
    header = _format_header(view)
    footer = _format_footer(view)
    titles = [_format_title(view, section) for section in view.sections]
    tables = _format_tables(view.tables)
    fixed_bytes = len("".join([header, tables, footer, *titles]).encode())
    row_counts = allocate_rows(
        view.sections,
        budget=MAX_COMMENT_BYTES - fixed_bytes - _NOTICE_BYTES * (len(titles) + 1),
        measure_row=lambda _section, row: len(_format_row(row).encode()),
        truncation_cost=0,
    )
    parts = [header]
    for title, section, row_count in zip(titles, view.sections, row_counts, strict=True):
        parts += title, _format_rows(section, row_count)
        if _is_folded(view, section):
            parts.append("\n</details>\n")
    parts.append(tables)
    if footer:
        parts += "\n---\n", footer
    output.write("".join(parts))


def _is_folded(view: ReportView, section: Section) -> bool:
    return view.folds_details and section.severity is not Severity.FAIL


def _format_title(view: ReportView, section: Section) -> str:
    if _is_folded(view, section):
        return f"\n<details><summary>\n\n{_escape_prose(section.title)}\n\n</summary>\n\n"
    return f"\n### {_escape_prose(section.title)}\n\n"


def _format_header(view: ReportView) -> str:
    verdict = "✅ PASS" if view.passed else "❌ FAIL"
    subject = f"{_format_code_span(view.subject)}: " if view.subject else ""
    facts = (*view.failure_reasons, *view.facts)[:_MAX_HEADER_ITEMS]
    warnings = view.warnings[:_MAX_HEADER_ITEMS]
    parts = [
        f"## {verdict} · pdfprobe {view.command_name}\n\n",
        f"{subject}**{_escape_prose(view.headline)}**\n\n",
    ]
    parts += (f"- {_escape_prose(fact)}\n" for fact in facts)
    parts += (f"- **WARN** {_escape_prose(warning)}\n" for warning in warnings)
    return "".join(parts)


def _format_footer(view: ReportView) -> str:
    return "".join(
        f"\n{_escape_prose(step.text)}\n{_format_command_block(step.command)}"
        for step in view.next_steps
    )


def _format_tables(tables: tuple[Table, ...]) -> str:
    text = "".join(_format_table(table, with_rows=True) for table in tables)
    if len(text.encode()) <= _MAX_TABLE_BYTES:
        return text
    return "".join(_format_table(table, with_rows=False) for table in tables)


def _format_table(table: Table, *, with_rows: bool) -> str:
    cells_by_line = [
        [*map(_escape_prose, table.headings), "worst documents"],
        ["---", *["--:"] * (len(table.headings) - 1), "---"],
    ]
    for row in table.rows:
        documents = (f"{_format_code_span(name)} {score}" for name, score in row.worst_documents)
        cells_by_line.append([*map(_escape_prose, row.cells), ", ".join(documents)])
    # A "|" ends a cell even inside a code span, and not every parser honours an escaped one.
    lines = [
        f"| {' | '.join(cell.replace('|', '¦') for cell in cells)} |\n" for cells in cells_by_line
    ]
    body = "".join(lines) if with_rows else "The rows are in sweep.json.\n"
    return f"\n### {_escape_prose(table.title)}\n\n{body}\n**{_escape_prose(table.conclusion)}**\n"


def _format_rows(section: Section, row_count: int) -> str:
    text = "".join(map(_format_row, section.rows[:row_count]))
    omitted_count = len(section.rows) - row_count
    return f"{text}- … {omitted_count:,} more\n" if omitted_count else text


def _format_row(row: Row) -> str:
    label = f"**{_escape_prose(row.label)}** " if row.label else ""
    lines = [f"- {label}{_escape_prose(row.text)}"]
    lines += (f"  {_format_code_span(example)}" for example in row.examples if example)
    return "\\\n".join(lines) + "\n" + _format_command_block(row.command, indent="  ")


def _escape_prose(text: str) -> str:
    """Put each word that is not inert in a code span."""
    # A backslash escape would not prevent mentions and autolinks.
    words = truncate_line(escape_control_characters(text), _MAX_TEXT_WIDTH).split()
    return " ".join(
        word if _INERT_WORD.fullmatch(word) else _format_code_span(word) for word in words
    )


def _format_code_span(text: str) -> str:
    text = truncate_line(escape_control_characters(text), _MAX_TEXT_WIDTH)
    delimiter = _make_backtick_delimiter(text, min_length=1)
    padding = " " if "`" in text or text != text.strip() else ""
    return f"{delimiter}{padding}{text}{padding}{delimiter}"


def _format_command_block(command: tuple[str, ...], *, indent: str = "") -> str:
    command_line = format_shell_command(command)
    # A long command is omitted, because a truncated one could do something else.
    if not command_line or len(command_line) > _MAX_COMMAND_LENGTH:
        return ""
    fence = _make_backtick_delimiter(command_line, min_length=_MIN_FENCE_LENGTH)
    return f"{indent}{fence}sh\n{indent}{command_line}\n{indent}{fence}\n"


def _make_backtick_delimiter(text: str, *, min_length: int) -> str:
    """Return a run of backticks that is longer than any run in `text`."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(min_length, longest_run + 1)
