"""The `[thresholds]` table of the rules: how many failures a run may have."""

from collections.abc import Mapping
from typing import Annotated

import msgspec
from msgspec import Meta

from pdfprobe.core.model.report import Record

Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Minimum = Annotated[int, Meta(ge=1, le=2**63 - 1)]

_MINIMUM_PREFIX = "minimum_"


class Thresholds(Record, frozen=True):
    """The maximum number of failing documents by category, and the minimum compared."""

    errors: Count = 0
    unstable: Count = 0
    different: Count = 0
    missing: Count = 0
    minimum_compared: Minimum = 1


def find_threshold_violations(
    thresholds: msgspec.Struct, counts: Mapping[str, int], labels: Mapping[str, str] | None = None
) -> list[str]:
    """Return a message for each violated threshold. `minimum_x` is the floor of `counts["x"]`.

    `labels` replaces the name of a count in its message.
    """
    messages = []
    for key, limit in msgspec.structs.asdict(thresholds).items():
        name = key.removeprefix(_MINIMUM_PREFIX)
        count = counts[name]
        is_violated = count < limit if key.startswith(_MINIMUM_PREFIX) else count > limit
        if is_violated:
            label = (labels or {}).get(name, name.replace("_", " "))
            messages.append(f"{label}: {count} (limit: thresholds.{key} = {limit})")
    return messages
