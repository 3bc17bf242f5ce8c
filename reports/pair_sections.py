"""The parts of a report that only `pair` has: changed lines and regions, masks, and run counts."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct, field

from pdfprobe.core.model.report import ChangedLine, DomainResult, MaskUsage, Region, Report
from pdfprobe.reports.formatting import (
    format_conjunction,
    format_count,
    format_name_list,
    format_page_numbers,
)
from pdfprobe.reports.view_model import Row, Section, Severity
from pdfprobe.results.clusters import iter_finding_groups


class _MaskTotals(Struct):
    """The usage of one mask over all domains and documents."""

    match_count: int = 0
    changed_pixel_count: int = 0
    item_count: int = 0
    document_count: int = 0
    pages: set[int] = field(default_factory=set)
    example: MaskUsage | None = None
    """The first usage whose texts differ, or else the first that has any."""

    def add_usage(self, usage: MaskUsage) -> None:
        self.match_count += usage.matches
        self.changed_pixel_count += usage.changed_pixels
        self.item_count += usage.items
        self.pages.update(usage.pages)
        if self.example is None:
            if usage.a or usage.b:
                self.example = usage
        elif self.example.a == self.example.b and usage.a != usage.b:
            self.example = usage


def iter_changed_line_rows(result: DomainResult) -> Iterator[Row]:
    """Yield a row for each changed line of text in `result`."""
    for group in iter_finding_groups(result):
        for line in group.largest.changed_lines:
            texts = {"A": line.a, "B": line.b}
            yield Row(
                text=f"a line on page {group.largest.page} was {_describe_line_change(line)}",
                examples=tuple(f"{side}: {text}" for side, text in texts.items() if text),
            )


def _describe_line_change(line: ChangedLine) -> str:
    if line.a is None:
        return "inserted"
    return "removed" if line.b is None else "changed"


def iter_region_sections(report: Report) -> Iterator[Section]:
    """Yield the section of the changed regions, if there are any."""
    regions_by_page: dict[int, dict[Region, None]] = defaultdict(dict)
    for result in report.domains:
        for group in iter_finding_groups(result):
            regions_by_page[group.largest.page or 0] |= dict.fromkeys(group.largest.mask_regions)
    rows = tuple(
        Row(label=f"page {page}", text=format_region(region))
        for page, regions in sorted(regions_by_page.items())
        for region in regions
    )
    if rows:
        yield Section(title="Changed regions, in points, for [[masks]] in the rules", rows=rows)


def format_region(region: Region | Sequence[float]) -> str:
    """Return `region` as a line of a TOML mask."""
    return f"region = [{', '.join(f'{edge:g}' for edge in region)}]"


def describe_mask(mask: Mapping[str, Any]) -> str:
    """Return the keys of `mask`, which is an item of `masks` in the recorded rules."""
    text = format_region(mask["region"]) if mask.get("region") else f"text = '{mask['text']}'"
    return f"{text}, pages = {list(mask['pages'])}" if mask.get("pages") else text


def iter_mask_sections(
    masks: Sequence[Mapping[str, Any]], reports: Iterable[Report], *, is_single: bool
) -> Iterator[Section]:
    """Yield the section that says what each of `masks` hid in `reports`, if any was applied."""
    if not masks:
        return
    totals_by_number: dict[int, _MaskTotals] = defaultdict(_MaskTotals)
    for report in reports:
        usages = [usage for result in report.domains for usage in result.masks]
        for usage in usages:
            totals_by_number[usage.mask].add_usage(usage)
        for number in {usage.mask for usage in usages if usage.has_matched}:
            totals_by_number[number].document_count += 1
    rows = [
        _build_mask_row(masks[number - 1], totals, is_single=is_single)
        for number, totals in sorted(totals_by_number.items())
        if 0 < number <= len(masks)
    ]
    if rows:
        rows.sort(key=lambda row: row.severity is not Severity.WARN)
        yield Section(title="Masks", rows=tuple(rows), severity=rows[0].severity, is_table=True)


def describe_runs(reports: Iterable[Report]) -> str:
    """Return the number of engine runs behind `reports`, or "" if they do not record it."""
    count_by_domain: dict[str, int] = defaultdict(int)
    for report in reports:
        for result in report.domains:
            count_by_domain[result.domain] += sum(side.runs or 0 for side in result.observations)
    counts = [f"{domain} {count:,}" for domain, count in count_by_domain.items() if count]
    total_count = sum(count_by_domain.values())
    return f"{format_count(total_count, 'run')}: {', '.join(counts)}" if counts else ""


def _build_mask_row(mask: Mapping[str, Any], totals: _MaskTotals, *, is_single: bool) -> Row:
    if not totals.document_count:
        return Row(
            label="unused", text=f"{describe_mask(mask)} matched nothing", severity=Severity.WARN
        )
    counts = {
        "word" if mask.get("region") else "string": totals.match_count,
        "changed pixel": totals.changed_pixel_count,
        "graph change": totals.item_count,
    }
    parts = [format_count(count, noun) for noun, count in counts.items() if count]
    text = f"{describe_mask(mask)} hid {format_conjunction(parts or ['only unchanged pixels'])}"
    if not is_single:
        text += f" in {format_count(totals.document_count, 'document')}"
    elif totals.pages:
        text += f" on {format_page_numbers(totals.pages)}"
    examples: tuple[str, ...] = ()
    if usage := totals.example:
        texts_by_side = {"A and B": usage.a} if usage.a == usage.b else {"A": usage.a, "B": usage.b}
        examples = tuple(f"{side}: {_quote_texts(texts)}" for side, texts in texts_by_side.items())
    return Row(label="used", text=text, examples=examples)


def _quote_texts(texts: Sequence[str]) -> str:
    quoted_texts = [json.dumps(text, ensure_ascii=False) for text in texts]
    return format_name_list(quoted_texts, len(texts)) or "no text"
