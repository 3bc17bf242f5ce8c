"""The CSV and NDJSON writers of `query`."""

import csv
from collections.abc import Iterable
from typing import TextIO

from msgspec.structs import astuple

from pdfprobe.core.serialization import encode_json
from pdfprobe.reports.escaping import escape_control_characters, escape_json_for_terminal
from pdfprobe.results.finding_rows import FindingRow

_FORMULA_PREFIXES = "=", "+", "-", "@"


def write_ndjson(rows: Iterable[FindingRow], output: TextIO) -> None:
    """Write one JSON object per line, with every value as it is stored."""
    is_terminal = output.isatty()
    for row in rows:
        line = encode_json(row).decode()
        output.write(f"{escape_json_for_terminal(line) if is_terminal else line}\n")


def write_csv(rows: Iterable[FindingRow], output: TextIO) -> None:
    """Write a header and one record per row, in which no cell is a spreadsheet formula."""
    is_terminal = output.isatty()
    output.write(",".join(FindingRow.__struct_fields__) + "\n")
    # Quotes keep a cell whole in a spreadsheet that also splits at semicolons.
    writer = csv.writer(output, quoting=csv.QUOTE_STRINGS, lineterminator="\n")
    for row in rows:
        writer.writerow(_format_cell(value, is_terminal=is_terminal) for value in astuple(row))


def _format_cell(value: object, *, is_terminal: bool) -> object:
    if isinstance(value, tuple):
        value = ";".join(value) or None
    if not isinstance(value, str):
        return value
    # Some spreadsheets drop NUL characters and leading white space before they parse a cell.
    text = escape_control_characters(value) if is_terminal else value.replace("\0", "\\x00")
    return f"'{text}" if text.lstrip().startswith(_FORMULA_PREFIXES) else text
