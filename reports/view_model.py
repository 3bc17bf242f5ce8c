"""The format-independent model of a report, shared by all writers.

Text from the inputs goes only into `ReportView.subject`, `Row.examples`, a `command`,
`TableRow.worst_documents`, or a `NextStep` with `contains_input`. Every string is plain text: the
writers do all escaping.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace


class Severity(StrEnum):
    """Determines the colour of a row or section, and its priority when space is limited."""

    FAIL = "fail"
    WARN = "warn"
    PASS = "pass"
    PLAIN = "plain"


class Row(Struct, frozen=True, kw_only=True):
    """One list item of a section."""

    label: str = ""
    """A count or a word, for the left column."""
    text: str
    severity: Severity = Severity.PLAIN
    examples: tuple[str, ...] = ()
    """Excerpts from the inputs, one line each."""
    command: tuple[str, ...] = ()


class Section(Struct, frozen=True, kw_only=True):
    """A titled list of rows, most important first: a writer with limited space omits the last."""

    title: str
    rows: tuple[Row, ...] = ()
    severity: Severity = Severity.PLAIN
    is_table: bool = False
    """Whether this is a short table, whose rows all have priority over the tail of any list."""
    is_context: bool = False
    """Whether it describes the run and not its findings, so that JUnit has no case for its rows."""


class TableRow(Struct, frozen=True, kw_only=True):
    """One engine's line of a scorecard."""

    cells: tuple[str, ...]
    worst_documents: tuple[tuple[str, str], ...] = ()
    """The name and the score of each, worst first."""


class Table(Struct, frozen=True, kw_only=True):
    """A scorecard: the first column is text, and the others are numbers."""

    title: str
    headings: tuple[str, ...]
    rows: tuple[TableRow, ...]
    conclusion: str


class NextStep(Struct, frozen=True, kw_only=True):
    """A suggested action, printed at the end of a report."""

    text: str
    command: tuple[str, ...] = ()
    contains_input: bool = False
    """Whether the step names an input, so that a terse report must omit it."""


class ReportView(Struct, frozen=True, kw_only=True):
    """The content of a report, in print order."""

    command_name: str
    """The pdfprobe command that ran, such as `sweep`."""
    passed: bool
    subject: str = ""
    """The name of the input, if there is only one."""
    headline: str
    failure_reasons: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    sections: tuple[Section, ...] = ()
    tables: tuple[Table, ...] = ()
    next_steps: tuple[NextStep, ...] = ()
    folds_details: bool = False
    """Whether Markdown collapses every section that does not fail."""
    local_directory: str | None = None
    """The run's working directory, if Markdown must contain no path of that machine."""
    fits_screen: bool = True
    """Whether a terminal omits the rows that do not fit on one screen."""

    def redact_inputs(self) -> ReportView:
        """Return a copy without any text that comes from the inputs."""
        sections = []
        for section in self.sections:
            rows = tuple(replace(row, examples=(), command=()) for row in section.rows)
            sections.append(replace(section, rows=rows))
        tables = []
        for table in self.tables:
            table_rows = tuple(replace(row, worst_documents=()) for row in table.rows)
            tables.append(replace(table, rows=table_rows))
        next_steps = tuple(step for step in self.next_steps if not step.contains_input)
        return replace(
            self, subject="", sections=tuple(sections), tables=tuple(tables), next_steps=next_steps
        )


class JUnitOutcome(StrEnum):
    """The result of a test case. Each value except `passed` is the name of an XML element."""

    PASSED = "passed"
    FAILURE = "failure"
    ERROR = "error"
    SKIPPED = "skipped"


class JUnitCase(Struct, frozen=True, kw_only=True):
    """One test case of a JUnit report."""

    class_name: str
    name: str
    outcome: JUnitOutcome
    message: str = ""
    rows: tuple[Row, ...] = ()


class ReportSource(Protocol):
    """The input of a format writer, which calls only the methods that it needs.

    With `--terse`, the result of every method is already redacted.
    """

    def encode_json(self) -> str:
        """Return the stored record as JSON text that ends with a newline."""

    def build_view(self) -> ReportView:
        """Return the report as sections and rows."""

    def iter_junit_cases(self) -> Iterable[JUnitCase]:
        """Yield the test cases, except the one for the overall verdict."""
