"""The content of evidence files that the page displays. A page on file:// cannot fetch them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from pdfprobe.reports.html.evidence import read_evidence
from pdfprobe.reports.html.model import ValueTable
from pdfprobe.reports.html.value_table import encode_value
from pdfprobe.results.formats.evidence import EvidenceFile

MAX_GRAPH_ROWS = 200
MAX_PLAIN_TEXT_LENGTH = 20_000
JSON_ROLES = "words", "marks", "table"
_PLAIN_TEXT_ROLES = "traceback", "boxes"


class _GraphExhibit(msgspec.Struct):
    count: int
    changes: list[dict[str, Any]]


def read_exhibit_texts(archive_directory: Path, files: Sequence[EvidenceFile]) -> dict[str, str]:
    """Return the content of the first file of each role that the page has a view for."""
    text_by_role = {}
    for file in files:
        if file.role in text_by_role or file.role not in (*JSON_ROLES, *_PLAIN_TEXT_ROLES):
            continue
        text = read_evidence(archive_directory, file).decode(errors="replace")
        if file.role in _PLAIN_TEXT_ROLES and len(text) > MAX_PLAIN_TEXT_LENGTH:
            # A traceback ends with the frame that raised, so both ends are kept.
            end_length = MAX_PLAIN_TEXT_LENGTH // 2
            text = f"{text[:end_length]}\n…\n{text[-end_length:]}"
        text_by_role[file.role] = text
    return text_by_role


def read_graph_changes(archive_directory: Path, files: Sequence[EvidenceFile]) -> ValueTable | None:
    """Return a row for each changed path, or None unless `files` has the exhibit of a graph."""
    file = next((file for file in files if file.role == "lost"), None)
    if not file:
        return None
    try:
        exhibit = msgspec.json.decode(read_evidence(archive_directory, file), type=_GraphExhibit)
    except msgspec.DecodeError:
        return None  # `save` and plugins use this role for other formats too.
    changes = exhibit.changes[:MAX_GRAPH_ROWS]
    if not changes:
        return None
    sides = tuple(key for key in changes[0] if key != "path")
    rows = []
    for change in changes:
        values = [
            None if change.get(side) is None else encode_value(change[side]) for side in sides
        ]
        rows.append((str(change.get("path", "")), values))
    return ValueTable(sides=sides, rows=rows, is_truncated=exhibit.count > len(rows))
