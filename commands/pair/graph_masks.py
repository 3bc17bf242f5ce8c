"""Passes the masks to the `graph` judge, and counts what they hid there."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgspec

from pdfprobe.commands.pair.alignment import Alignment
from pdfprobe.commands.rules import get_top_level_rules
from pdfprobe.core.config.run_config import RunConfig
from pdfprobe.core.model.report import Finding, MaskUsage
from pdfprobe.probes.pairing.masks import GraphMasks


def build_mask_context(config: RunConfig, alignment: Alignment) -> dict[str, Any]:
    """Return the part of the `graph` judge's `Case.context` that describes the masks."""
    masks = GraphMasks(
        masks=get_top_level_rules(config).masks,
        text_areas=alignment.text_areas,
        pages_with_only_masked_changes=alignment.pages_with_only_masked_changes,
    )
    return {"masks": msgspec.to_builtins(masks)}


def count_masked_changes(config: RunConfig, findings: Iterable[Finding]) -> tuple[MaskUsage, ...]:
    """Return the usage of each mask, given the `findings` of `graph`."""
    count_by_mask: Counter[int | None] = Counter()
    for finding in findings:
        count_by_mask[finding.mask] += finding.size
    mask_count = len(get_top_level_rules(config).masks)
    return tuple(
        MaskUsage(number, items=count_by_mask[number]) for number in range(1, mask_count + 1)
    )
