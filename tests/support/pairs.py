"""Helpers for the tests of `pair`. They compare two directories, so one run covers many cases."""

from typing import NamedTuple

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import write_file


class PairCase(NamedTuple):
    """Two documents, and the expected locations of their findings or the expected error message."""

    pdf_a: bytes
    pdf_b: bytes
    expected: list | str


def make_chapter_text(number, total=100):
    return f"Chapter {number}\nCrate{number} holds {number * 7} pears{number}\nTotal {total}"


def make_book_pdf(*chapters, footer=False):
    """Return a PDF with one page for each chapter number or text."""
    pages = [
        chapter if isinstance(chapter, str) else make_chapter_text(chapter) for chapter in chapters
    ]
    if footer:
        pages = [f"{text}\nPage {number} of {len(pages)}" for number, text in enumerate(pages, 1)]
    return simple_pdf(pages)


def make_text_operators(text, x=20, y=100):
    return f"q BT /F1 12 Tf {x} {y} Td ({text}) Tj ET Q\n"


def run_pair_cases(tmp_path_factory, cases, **options):
    """Run `pair` once on all `cases`, and return the reports by case name."""
    directory = tmp_path_factory.mktemp("pairs")
    for name, case in cases.items():
        write_file(directory / "a" / f"{name}.pdf", case.pdf_a)
        write_file(directory / "b" / f"{name}.pdf", case.pdf_b)
    reports = []
    pdfprobe.pair(directory / "a", directory / "b", each=reports.append, cache=False, **options)
    return {report.input.name.removesuffix(".pdf"): report for report in reports}


def get_failing_findings(report):
    """Return the domain name and the finding for each finding that fails."""
    return [
        (result.domain, finding)
        for result in report.domains
        for finding in result.findings
        if not finding.passes
    ]


def get_finding_locations(report):
    """Return the sorted, distinct (category, page or field) of the failing findings.

    The category is the kind for a page alignment finding, and otherwise the domain: the judges'
    own tests check their kinds.
    """
    locations = set()
    for domain, finding in get_failing_findings(report):
        category = finding.kind if finding.kind.startswith("page_") else domain
        locations.add((category, finding.page or finding.field))
    return sorted(locations)


def make_text_change_locations(page):
    """Return the locations that a visible text change on `page` has."""
    return [("renderer", page), ("text", page)]
