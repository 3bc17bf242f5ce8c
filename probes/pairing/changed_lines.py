"""Lists every line that differs between the texts of two pages."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import zip_longest

import msgspec

from pdfprobe.core.model.report import ChangedLine
from pdfprobe.core.plugins.case import Case, Judged
from pdfprobe.probes.text.tokens import get_common_prefix_length

_MAX_LINE_LENGTH = 1000
_MAX_COMMON_PREFIX_LENGTH = 48


def add_changed_lines(case: Case, results: Iterable[Judged]) -> Iterator[Judged]:
    """Set `changed_lines` on the first failing finding of each page. `case` has two answers."""
    listed_pages = set()
    for result in results:
        page = result.finding.page
        if not page or result.finding.passes or page in listed_pages:
            yield result
            continue
        listed_pages.add(page)
        text_a, text_b = (
            answer.content[page - 1].decode("utf-8", "replace")
            if answer.content is not None and page <= len(answer.pages)
            else ""
            for answer in case.answers
        )
        lines = tuple(iter_changed_lines(text_a, text_b))
        yield replace(result, finding=msgspec.structs.replace(result.finding, changed_lines=lines))


def iter_changed_lines(text_a: str, text_b: str) -> Iterator[ChangedLine]:
    """Yield the replaced, removed and inserted lines in page order. Blank lines are omitted."""
    lines_a, lines_b = (list(filter(str.strip, text.splitlines())) for text in (text_a, text_b))
    opcodes = SequenceMatcher(None, lines_a, lines_b).get_opcodes()
    for tag, start_a, stop_a, start_b, stop_b in opcodes:
        if tag == "equal":
            continue
        for line_a, line_b in zip_longest(lines_a[start_a:stop_a], lines_b[start_b:stop_b]):
            if line_a != line_b:
                prefix_length = get_common_prefix_length(line_a or "", line_b or "")
                start = max(0, prefix_length - _MAX_COMMON_PREFIX_LENGTH)
                yield ChangedLine(_truncate_line(line_a, start), _truncate_line(line_b, start))


def _truncate_line(line: str | None, start: int) -> str | None:
    if line is None:
        return None
    stop = start + _MAX_LINE_LENGTH
    return ("…" if start else "") + line[start:stop] + ("…" if len(line) > stop else "")
