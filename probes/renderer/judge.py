"""The judge of the `renderer` domain: what differs on a page, where, and whether it is visible.

`classification` decides the kinds. It takes its per-pixel flags from `scan`, which runs the tests
in `local_range` and `shapes`, and groups them with `components`. `number_comparison` then tests
the digits that those passed.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pdfprobe.core.comparison.pages import Page, judge_pages
from pdfprobe.core.plugins.case import Case, Difference, Judged, ReferenceResult
from pdfprobe.probes.renderer.classification import classify_differences
from pdfprobe.probes.renderer.evidence import EvidenceBuilder
from pdfprobe.probes.renderer.raster import load_rasters
from pdfprobe.probes.renderer.signature import Settings
from pdfprobe.probes.renderer.substituted_glyphs import load_substituted_glyphs


def judge(case: Case) -> Iterator[Judged]:
    return judge_pages(case, compare_pages)


def compare_pages(left: Page, right: Page, case: Case) -> Iterator[Difference]:
    """Yield each kind of difference between two pages once."""
    rasters = load_rasters((left, right))
    evidence_builder = EvidenceBuilder(rasters, case.options.dpi)

    # The shape search shifts only one side, and the result must not depend on the engines' order.
    ordered_rasters = rasters if _get_page_hash(left) < _get_page_hash(right) else rasters[::-1]

    # A library always substitutes the same font, so within it other shapes mean other text.
    allows_substitution = not case.exact and left.answer.library != right.answer.library
    substituted, numbers = _load_glyph_boxes(case.references, left.index)

    differences = classify_differences(
        ordered_rasters,
        settings=case.settings or Settings(),
        dpi=case.options.dpi,
        glyphs=load_substituted_glyphs(substituted if allows_substitution else []),
        # An exact comparison reports any changed pixel, and so needs no test for numbers.
        numbers=[] if case.exact else numbers,
        exact=case.exact,
    )
    for difference in differences:
        evidence = partial(evidence_builder.iter_exhibits, difference.regions)
        yield replace(difference, evidence=evidence)


def _load_glyph_boxes(references: Sequence[ReferenceResult], page_index: int) -> Any:
    """Read a page's answer in the `substitutes` domain. Without an answer, there are no glyphs."""
    for reference in references:
        answer = reference.input
        if answer and answer.content and page_index < len(answer.pages):
            return json.loads(answer.content[page_index])
    return [], []


def _get_page_hash(page: Page) -> str:
    return str(page.answer.pages[page.index]["sha256"])
