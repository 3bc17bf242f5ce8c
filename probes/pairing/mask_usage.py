"""Records what each mask hid, and where."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from pdfprobe.core.model.report import MaskUsage
from pdfprobe.probes.pairing.masks import Box, Mask, TextArea
from pdfprobe.probes.pairing.pages import DocumentPage, PagePair
from pdfprobe.probes.pairing.pixel_masking import (
    compute_bounding_box,
    flag_changed_pixels,
    get_pixel_box,
)
from pdfprobe.probes.pairing.text_masking import is_within_regions

_MAX_EXAMPLE_COUNT = 8
_MAX_EXAMPLE_LENGTH = 80
_AREA_MARGIN_RATIO = 0.5
"""How far a link may extend beyond its words, as a fraction of the line's height."""


@dataclass
class MaskCounter:
    """What one mask has covered so far. A list of two items has A's first, then B's."""

    texts: list[Counter[str]] = field(default_factory=lambda: [Counter(), Counter()])
    pages: set[int] = field(default_factory=set)
    changed_pixel_count: int = 0

    def build_usage(self, mask_index: int) -> MaskUsage:
        texts_a, texts_b = self.texts
        return MaskUsage(
            mask=mask_index + 1,
            matches=max(texts_a.total(), texts_b.total()),
            pages=tuple(sorted(self.pages)),
            changed_pixels=self.changed_pixel_count,
            a=_select_examples(texts_a, texts_b),
            b=_select_examples(texts_b, texts_a),
        )


def measure_page_usage(
    masks: Sequence[Mask], pairs: Iterable[PagePair], unpaired: Sequence[Sequence[DocumentPage]]
) -> list[MaskUsage]:
    """Return the usage of each mask on the `pairs`, and on each side's `unpaired` pages."""
    counters = [MaskCounter() for _ in masks]
    for pair in pairs:
        for mask, counter in zip(masks, counters, strict=True):
            if mask in pair.masks and _add_page_pair(counter, mask, pair):
                counter.pages.add(pair.page_b.index + 1)
    for side, pages in enumerate(unpaired):
        for page in pages:
            for mask, counter in zip(masks, counters, strict=True):
                if mask in page.masks:
                    counter.texts[side].update(_list_covered_texts(mask, page))
    return [counter.build_usage(index) for index, counter in enumerate(counters)]


def measure_summary_usage(masks: Sequence[Mask], summaries: Sequence[Any]) -> list[MaskUsage]:
    """Return the usage of each mask in the strings of A's and B's summary."""
    strings_by_side = [list(_iter_strings(summary)) for summary in summaries]
    usages = []
    for index, mask in enumerate(masks):
        counter = MaskCounter()
        if mask.text and not mask.pages:
            for texts, strings in zip(counter.texts, strings_by_side, strict=True):
                for string in strings:
                    texts.update(_list_matches(mask.text, string))
        usages.append(counter.build_usage(index))
    return usages


def iter_text_areas(masks: Sequence[Mask], pair: PagePair) -> Iterator[TextArea]:
    """Yield the area of each match of a pattern on either page of `pair`."""
    for number, mask in enumerate(masks, 1):
        if not mask.text or mask not in pair.masks:
            continue
        lines = [
            line for page in pair.pages for line in page.get_masked_text(frozenset([mask])).lines
        ]
        for segment in chain.from_iterable(lines):
            if segment.is_masked and None not in segment.boxes:
                left, top, right, bottom = compute_bounding_box(segment)
                margin = _AREA_MARGIN_RATIO * min(right - left, bottom - top)
                box = left - margin, top - margin, right + margin, bottom + margin
                yield TextArea(pair.page_b.index + 1, number, box)


def _add_page_pair(counter: MaskCounter, mask: Mask, pair: PagePair) -> bool:
    """Add what `mask` covers on `pair` to `counter`, and return whether it covers anything."""
    texts_by_side = [_list_covered_texts(mask, page) for page in pair.pages]
    for texts, covered_texts in zip(counter.texts, texts_by_side, strict=True):
        texts.update(covered_texts)
    has_ink = False
    if mask.region and "renderer" in pair.page_b.document.answers:
        has_ink, changed_pixel_count = _inspect_pixels(mask.region, pair)
        counter.changed_pixel_count += changed_pixel_count
    return has_ink or any(texts_by_side)


def _inspect_pixels(region: Box, pair: PagePair) -> tuple[bool, int]:
    """Return whether `region` shows anything on either page, and how many of its pixels differ."""
    images = [page.load_image() for page in pair.pages]
    box = get_pixel_box(region, images[1], pair.page_b.document.pixels_per_point)
    crop_a, crop_b = (image.crop(box) for image in images)
    if not crop_a.width or not crop_a.height:
        return False, 0
    changed_pixel_count = flag_changed_pixels(crop_a, crop_b).histogram()[-1]
    is_uniform = crop_b.getcolors(maxcolors=1) is not None
    return bool(changed_pixel_count) or not is_uniform, changed_pixel_count


def _list_covered_texts(mask: Mask, page: DocumentPage) -> list[str]:
    if mask.text:
        return _list_matches(mask.text, page.get_masked_text(frozenset()).text)
    assert mask.region
    return [text for text, box in page.load_words() if is_within_regions(box, [mask.region])]


def _list_matches(pattern: str, text: str) -> list[str]:
    return [match[0] for match in re.finditer(pattern, text, re.MULTILINE) if match[0]]


def _iter_strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _iter_strings(item)


def _select_examples(texts: Counter[str], other_texts: Counter[str]) -> tuple[str, ...]:
    """Return the first distinct `texts`, with those that the other side lacks before the rest."""
    examples = sorted(texts, key=lambda text: text in other_texts)[:_MAX_EXAMPLE_COUNT]
    return tuple(text[:_MAX_EXAMPLE_LENGTH].encode(errors="replace").decode() for text in examples)
