"""The top-level keys of a rules file for the commands that compare PDFs."""

from typing import Annotated

from msgspec import Meta

from pdfprobe.core.config.rules import CommonRules
from pdfprobe.core.config.run_config import RunConfig
from pdfprobe.core.model.declines import DEFAULT_DECLINED_PERMILLE
from pdfprobe.core.model.report import Record
from pdfprobe.core.model.thresholds import Thresholds
from pdfprobe.probes.pairing.masks import Mask


class SlowdownRules(Record, frozen=True):
    """The `[slowdown]` table: when the new side of a `diff` is too slow on a document."""

    factor: Annotated[float, Meta(ge=1)] = 5.0
    seconds: Annotated[float, Meta(gt=0)] = 1.0
    memory_factor: Annotated[float, Meta(gt=1)] | None = None


class TopLevelRules(CommonRules, frozen=True):
    OMITTED_IF_DEFAULT = "/masks", "/declined_permille", "/thresholds/missing", "/slowdown"

    thresholds: Thresholds = Thresholds()
    drift_permille: Annotated[int, Meta(ge=0, le=1000)] = 5
    declined_permille: Annotated[int, Meta(ge=0, le=1000)] = DEFAULT_DECLINED_PERMILLE
    slowdown: SlowdownRules = SlowdownRules()
    masks: Annotated[tuple[Mask, ...], Meta(max_length=256)] = ()


def get_top_level_rules(config: RunConfig) -> TopLevelRules:
    assert isinstance(config.rules.top_level, TopLevelRules)
    return config.rules.top_level
