"""The JUnit XML writer. The output has a failure or an error exactly if the run did not pass."""

import html
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TextIO

from msgspec.structs import replace

from pdfprobe.reports.escaping import escape_control_characters, format_shell_command
from pdfprobe.reports.text_tables import format_table_lines
from pdfprobe.reports.view_model import JUnitCase, JUnitOutcome, ReportView, Row

_MAX_IN_MEMORY_BYTES = 1 << 20


def write_junit(view: ReportView, output: TextIO, *, cases: Iterable[JUnitCase]) -> None:
    """Write one test suite: a case for the verdict of `view`, followed by `cases`."""
    outcome_counts: Counter[JUnitOutcome] = Counter()
    # The totals precede the cases in the file, and the cases may not fit in memory.
    with tempfile.SpooledTemporaryFile(_MAX_IN_MEMORY_BYTES, "w+", encoding="utf-8") as spool:
        for case in chain([_build_verdict_case(view)], cases):
            if view.passed and case.outcome in (JUnitOutcome.FAILURE, JUnitOutcome.ERROR):
                message = f"within the thresholds: {case.message}"
                case = replace(case, outcome=JUnitOutcome.SKIPPED, message=message)
            outcome_counts[case.outcome] += 1
            spool.write(_format_case(case))
        attributes = (
            f'name="pdfprobe {_escape_xml(view.command_name)}" tests="{outcome_counts.total()}" '
            f'failures="{outcome_counts[JUnitOutcome.FAILURE]}" '
            f'errors="{outcome_counts[JUnitOutcome.ERROR]}"'
        )
        output.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {attributes}>\n')
        output.write(f'<testsuite {attributes} skipped="{outcome_counts[JUnitOutcome.SKIPPED]}">\n')
        spool.seek(0)
        shutil.copyfileobj(spool, output)
        output.write("</testsuite>\n</testsuites>\n")


def _build_verdict_case(view: ReportView) -> JUnitCase:
    rows = [Row(text=text) for text in (view.headline, *view.failure_reasons, *view.facts)]
    rows += (Row(label="WARN", text=warning) for warning in view.warnings)
    for section in view.sections:
        rows.append(Row(text=section.title))
        if section.is_context:
            rows += section.rows
    for table in view.tables:
        rows.append(Row(text=table.title, examples=(*format_table_lines(table), table.conclusion)))
    return JUnitCase(
        class_name=view.command_name,
        name="verdict",
        outcome=JUnitOutcome.PASSED if view.passed else JUnitOutcome.FAILURE,
        message="; ".join(view.failure_reasons) or view.headline,
        rows=tuple(rows),
    )


def _format_case(case: JUnitCase) -> str:
    body = "\n".join(_escape_xml(line) for row in case.rows for line in _iter_row_lines(row))
    if case.outcome is not JUnitOutcome.PASSED:
        child = f'<{case.outcome} message="{_escape_xml(case.message)}">{body}</{case.outcome}>'
    elif body:
        child = f"<system-out>{body}</system-out>"
    else:
        child = ""
    return (
        f'<testcase classname="pdfprobe.{_escape_xml(case.class_name)}" '
        f'name="{_escape_xml(case.name)}" time="0">{child}</testcase>\n'
    )


def _iter_row_lines(row: Row) -> Iterator[str]:
    yield f"{row.label} {row.text}".strip()
    for example in row.examples:
        yield f"  {example}"
    if row.command:
        yield f"  {format_shell_command(row.command)}"


def _escape_xml(text: str) -> str:
    # Every character that XML forbids is unprintable.
    text = escape_control_characters(text)
    # Jenkins and GitLab attach the file that `[[ATTACHMENT|path]]` names.
    return html.escape(text.replace("[[ATTACHMENT|", "[[ATTACHMENT |"))
