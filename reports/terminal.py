"""The terminal writer: one screen, with the verdict first and the next command last."""

import math
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import TextIO

from msgspec import Struct

from pdfprobe.reports.escaping import (
    escape_control_characters,
    format_shell_command,
    get_display_width,
    truncate_line,
)
from pdfprobe.reports.row_allocation import allocate_rows
from pdfprobe.reports.text_tables import format_table_lines
from pdfprobe.reports.view_model import ReportView, Row, Section, Severity, Table

_FALLBACK_SIZE = 100, 40
"""The columns and lines to use when the terminal size is unknown, as in a pipe."""
_MIN_WIDTH = 20
_MIN_FULL_LAYOUT_HEIGHT = 32
_MIN_ROW_LINES = 4
"""The lines that a scorecard must leave for the rows of the sections."""
_INDENT = 2
_LABEL_GAP = 2
_HEADER_INDENT = len("FAIL") + _LABEL_GAP


class _Style(StrEnum):
    """The parameters of an ANSI SGR escape sequence."""

    NONE = ""
    BOLD = "1"
    BOLD_RED = "1;31"
    BOLD_GREEN = "1;32"
    BOLD_YELLOW = "1;33"
    DIM = "2"
    CYAN = "36"


_SEVERITY_STYLES = {
    Severity.FAIL: _Style.BOLD_RED,
    Severity.WARN: _Style.BOLD_YELLOW,
    Severity.PASS: _Style.BOLD_GREEN,
    Severity.PLAIN: _Style.BOLD,
}


def write_terminal(view: ReportView, output: TextIO) -> None:
    """Write `view` with as many rows as fit in the terminal."""
    size = shutil.get_terminal_size(_FALLBACK_SIZE)
    renderer = _TerminalRenderer(
        width=max(size.columns, _MIN_WIDTH),
        # The shell prompt takes the last line.
        height=size.lines - 1 if view.fits_screen else sys.maxsize,
        use_color=_supports_color(output),
    )
    output.writelines(f"{line.text}\n" for line in renderer.render_view(view))


def _supports_color(output: TextIO) -> bool:
    return output.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


class _Line(Struct, frozen=True):
    """One output line, including its escape sequences."""

    text: str = ""
    height: int = 1
    """The number of screen lines that it occupies after the terminal has wrapped it."""


def _is_hidden_failure(section: Section, row_count: int) -> bool:
    return not row_count and any(row.severity is Severity.FAIL for row in section.rows)


def _sum_heights(lines: Iterable[_Line]) -> int:
    return sum(line.height for line in lines)


class _TerminalRenderer(Struct, frozen=True, kw_only=True):
    """The layout of a view for one screen size."""

    width: int
    height: int
    use_color: bool

    @property
    def is_compact(self) -> bool:
        """Whether to omit the blank lines between sections and the command of each row."""
        return self.height < _MIN_FULL_LAYOUT_HEIGHT

    def render_view(self, view: ReportView) -> list[_Line]:
        """Return the lines of the header, of the rows that fit, and of the footer."""
        header = list(self._render_header(view))
        footer = list(self._render_footer(view))
        separators = list(self._iter_separators(view.sections))
        # Keyed by identity, because hashing a section would hash all of its rows.
        indents = {id(section): self._compute_text_indent(section) for section in view.sections}

        def measure_row(section: Section, row: Row) -> int:
            return _sum_heights(self._render_row(row, indents[id(section)]))

        fixed_height = _sum_heights(header + footer)
        for section, separator in zip(view.sections, separators, strict=True):
            fixed_height += len(separator) + _sum_heights(self._render_title(section, row_count=0))
        # If the tables leave no row for a failing section, they lose their own rows.
        for table_budget in self.height - fixed_height - _MIN_ROW_LINES, 0:
            tables = self._render_tables(view.tables, table_budget)
            row_counts = allocate_rows(
                view.sections,
                budget=self.height - fixed_height - _sum_heights(tables),
                measure_row=measure_row,
                truncation_cost=1,
            )
            if not any(map(_is_hidden_failure, view.sections, row_counts, strict=True)):
                break
        body = []
        for section, separator, count in zip(view.sections, separators, row_counts, strict=True):
            body += separator
            body += self._render_section(section, row_count=count, indent=indents[id(section)])
        return header + body + tables + footer

    def _render_tables(self, tables: Sequence[Table], budget: int) -> list[_Line]:
        """Return the lines of `tables`. The last ones lose their rows until all fit `budget`."""
        for full_count in range(len(tables), -1, -1):
            lines = [
                line
                for index, table in enumerate(tables)
                for line in self._render_table(table, with_rows=index < full_count)
            ]
            if _sum_heights(lines) <= budget:
                break
        return lines

    def _render_table(self, table: Table, *, with_rows: bool) -> Iterator[_Line]:
        if not self.is_compact:
            yield _Line()
        if with_rows:
            yield from self._wrap_text(table.title, style=_Style.BOLD)
            for index, text in enumerate(format_table_lines(table)):
                style = _Style.NONE if index else _Style.DIM
                yield self._truncate_text(text, indent=_INDENT, style=style)
        else:
            title = f"{table.title} (not shown; see --format markdown)"
            yield from self._wrap_text(title, style=_Style.BOLD)
        yield from self._wrap_text(table.conclusion, indent=_INDENT, style=_Style.BOLD)

    def _iter_separators(self, sections: Iterable[Section]) -> Iterator[list[_Line]]:
        """Yield the blank line, if any, that precedes each section."""
        previous = None
        for section in sections:
            if previous is None:
                needs_blank_line = True
            else:
                needs_blank_line = not self.is_compact and bool(section.rows or previous.rows)
            yield [_Line()] if needs_blank_line else []
            previous = section

    def _render_header(self, view: ReportView) -> Iterator[_Line]:
        subject = truncate_line(escape_control_characters(view.subject), self.width // 2)
        yield from self._wrap_text(
            f"{subject}: {view.headline}" if subject else view.headline,
            indent=_HEADER_INDENT,
            style=_Style.BOLD,
            label="PASS" if view.passed else "FAIL",
            label_severity=Severity.PASS if view.passed else Severity.FAIL,
        )
        for text in "; ".join(view.failure_reasons), *view.facts:
            if text:
                yield from self._wrap_text(text, indent=_HEADER_INDENT)
        for warning in view.warnings:
            yield from self._wrap_text(
                warning, indent=_HEADER_INDENT, label="WARN", label_severity=Severity.WARN
            )

    def _render_footer(self, view: ReportView) -> Iterator[_Line]:
        if view.next_steps:
            yield _Line()
        for step in view.next_steps:
            if step.command:
                yield from self._wrap_text(f"{step.text}:")
                yield self._render_command(step.command, indent=_INDENT, style=_Style.CYAN)
            else:
                yield from self._wrap_text(step.text)

    def _render_section(self, section: Section, *, row_count: int, indent: int) -> Iterator[_Line]:
        yield from self._render_title(section, row_count=row_count)
        for row in section.rows[:row_count]:
            yield from self._render_row(row, indent)
        if 0 < row_count < len(section.rows):
            notice = f"… {len(section.rows) - row_count:,} more; --format markdown lists them"
            yield self._truncate_text(notice, indent=_INDENT, style=_Style.DIM)

    def _render_title(self, section: Section, *, row_count: int) -> Iterator[_Line]:
        title = section.title
        if section.rows and row_count == 0:
            title += f" ({len(section.rows):,} not shown)"
        return self._wrap_text(title, style=_SEVERITY_STYLES[section.severity])

    def _compute_text_indent(self, section: Section) -> int:
        """Return the column at which the text of each row starts, after the labels."""
        label_width = max((len(row.label) for row in section.rows), default=0)
        return min(_INDENT + label_width + _LABEL_GAP, self.width // 3)

    def _render_row(self, row: Row, indent: int) -> Iterator[_Line]:
        label = escape_control_characters(row.label)
        is_count = label[:1].isdigit()
        label = label.rjust(indent - _LABEL_GAP) if is_count else " " * _INDENT + label
        yield from self._wrap_text(
            row.text, indent=indent, label=label, label_severity=row.severity
        )
        for example in row.examples:
            yield from self._render_example(example, indent)
        if row.command and not self.is_compact:
            yield self._render_command(row.command, indent=indent, style=_Style.DIM)

    def _render_example(self, example: str, indent: int) -> Iterator[_Line]:
        """Yield `example`, with its excerpt on a second line if one line would cut it off."""
        location, separator, excerpt = example.partition(": ")
        if self.is_compact or not separator or indent + get_display_width(example) <= self.width:
            yield self._truncate_text(example, indent=indent)
            return
        yield self._truncate_text(f"{location}:", indent=indent)
        yield self._truncate_text(excerpt, indent=indent)

    def _wrap_text(
        self,
        text: str,
        *,
        indent: int = 0,
        style: _Style = _Style.NONE,
        label: str = "",
        label_severity: Severity = Severity.PLAIN,
    ) -> Iterator[_Line]:
        """Yield `text` wrapped to the screen, with `label` in the indent of the first line."""
        text = escape_control_characters(text)
        label_style = _SEVERITY_STYLES[label_severity]
        if label and len(label) >= indent:
            yield _Line(self._apply_style(truncate_line(label, self.width), label_style))
            label = ""
        # textwrap counts characters, so leave space for those that occupy two columns.
        available_width = self.width - indent
        extra_columns = max(0, get_display_width(text) - len(text))
        wrap_width = max(1, available_width - min(available_width // 2, extra_columns))
        for fragment in textwrap.wrap(text, wrap_width, break_on_hyphens=False) or [""]:
            prefix = self._apply_style(label, label_style) + " " * (indent - len(label))
            yield _Line((prefix + self._apply_style(fragment, style)).rstrip())
            label = ""

    def _truncate_text(self, text: str, *, indent: int, style: _Style = _Style.NONE) -> _Line:
        text = truncate_line(escape_control_characters(text), self.width - indent)
        return _Line(" " * indent + self._apply_style(text, style))

    def _render_command(self, command: tuple[str, ...], *, indent: int, style: _Style) -> _Line:
        # A command is never truncated or split, so that it can be copied. The terminal wraps it.
        command_line = format_shell_command(command)
        height = math.ceil((indent + get_display_width(command_line)) / self.width)
        return _Line(" " * indent + self._apply_style(command_line, style), height)

    def _apply_style(self, text: str, style: _Style) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.use_color and style and text else text
