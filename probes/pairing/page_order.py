"""The findings for each run of pages that was inserted, removed or moved."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

from PIL import Image

from pdfprobe.core.comparison.png import encode_png
from pdfprobe.core.model.report import Finding
from pdfprobe.core.plugins.case import Exhibit, Judged
from pdfprobe.probes.mapping.truncation import truncate_text
from pdfprobe.probes.pairing.alignment import Alignment
from pdfprobe.probes.pairing.pages import DocumentPage

_MAX_EVIDENCE_SIZE = 1200, 1200
_MAX_EVIDENCE_PAGES = 4
_PAGE_GAP = 16
_GAP_COLOR = 86, 92, 104


def judge_page_order(
    alignment: Alignment,
    pages_a: Sequence[DocumentPage],
    pages_b: Sequence[DocumentPage],
    side_names: tuple[str, str],
) -> Iterator[Judged]:
    """Yield the findings for removed, then inserted, then moved pages."""
    name_a, name_b = side_names

    def make_finding(kind: str, detail: str, run: range, side_name: str) -> Judged:
        pages = (pages_a if side_name == name_a else pages_b)[run.start : run.stop]
        first_page = pages[0]
        words = first_page.get_masked_text(first_page.masks).text.split()
        finding = Finding(
            kind=kind,
            engines=side_names,
            outliers=(),
            page=run.start + 1,
            field=None,
            size=len(run),
            passes=False,
            detail=detail,
            excerpt=truncate_text(" ".join(words)) or None,
            pairs=(side_names,),
        )
        return Judged(finding, partial(_iter_page_exhibits, pages, side_name))

    removed_runs, inserted_runs = _find_unmatched_runs(alignment, pages_a, pages_b)
    for run in removed_runs:
        detail = f"{format_page_range(run)} of {name_a} removed"
        yield make_finding("page_removed", detail, run, name_a)
    for run in inserted_runs:
        detail = f"{format_page_range(run)} of {name_b} inserted"
        yield make_finding("page_inserted", detail, run, name_b)
    for offset, matches in groupby(alignment.moved, key=lambda match: match[1] - match[0]):
        for run in group_into_runs(index_a for index_a, _ in matches):
            target = range(run.start + offset, run.stop + offset)
            detail = f"{format_page_range(run)} of {name_a} moved to {format_page_range(target)}"
            yield make_finding("page_moved", detail, target, name_b)


def group_into_runs(indexes: Iterable[int]) -> list[range]:
    """Return `indexes` as sorted ranges of consecutive values."""
    runs: list[range] = []
    for index in sorted(indexes):
        if runs and runs[-1].stop == index:
            runs[-1] = range(runs[-1].start, index + 1)
        else:
            runs.append(range(index, index + 1))
    return runs


def format_page_range(indexes: range) -> str:
    """Format page indexes as page numbers, which start at 1."""
    if len(indexes) == 1:
        return f"page {indexes.stop}"
    return f"pages {indexes.start + 1} to {indexes.stop}"


def _find_unmatched_runs(
    alignment: Alignment, pages_a: Sequence[DocumentPage], pages_b: Sequence[DocumentPage]
) -> tuple[list[range], list[range]]:
    """Return the runs of pages that only A has, and those that only B has."""
    matches = alignment.matches
    removed = group_into_runs(set(range(len(pages_a))) - {index_a for index_a, _ in matches})
    inserted = group_into_runs(set(range(len(pages_b))) - {index_b for _, index_b in matches})
    are_both_truncated = pages_a[0].document.is_truncated and pages_b[0].document.is_truncated
    if are_both_truncated and removed and inserted:
        # With --max-pages, an extra page on one side pushes that side's last page past the limit.
        if removed[-1].stop == len(pages_a):
            removed.pop()
        elif inserted[-1].stop == len(pages_b):
            inserted.pop()
    return removed, inserted


def _iter_page_exhibits(pages: Sequence[DocumentPage], side_name: str) -> Iterator[Exhibit]:
    """Yield one image with the first of `pages` side by side."""
    if "renderer" not in pages[0].document.answers:
        return
    thumbnails = []
    for page in pages[:_MAX_EVIDENCE_PAGES]:
        thumbnails.append(page.load_image())
        thumbnails[-1].thumbnail(_MAX_EVIDENCE_SIZE)
    width = sum(thumbnail.width + _PAGE_GAP for thumbnail in thumbnails) - _PAGE_GAP
    height = max(thumbnail.height for thumbnail in thumbnails)
    image = Image.new("RGB", (width, height), _GAP_COLOR)
    left = 0
    for thumbnail in thumbnails:
        image.paste(thumbnail, (left, 0))
        left += thumbnail.width + _PAGE_GAP
    yield Exhibit("page", ".png", encode_png(image), side_name)
