"""The counts from which a scorecard is computed."""

from typing import Annotated, Literal

import msgspec

EXPECTED_SIDE = "expected"
"""The name of the side that holds the content of an expected file."""
EXPECTED_LIBRARY = "<expected>"
"""The library of that side. It is right by definition, so it outvotes all others."""

type ScoreName = Literal["recall", "precision", "order", "f1"]
type ScoreReference = Literal["expected", "consensus"]
type Count = Annotated[int, msgspec.Meta(ge=0)]
type ScoreCounts = dict[ScoreName, tuple[Count, Count]]
"""The numerator and the denominator of each score. A denominator of 0 leaves it undefined."""


class Scores(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The score counts of one document in one domain, for each engine that answered."""

    reference: ScoreReference
    counts: dict[str, ScoreCounts]

    def __post_init__(self) -> None:
        for engine, counts in self.counts.items():
            for name, (numerator, denominator) in counts.items():
                if numerator > denominator:
                    raise ValueError(f"{name} of {engine} is {numerator}/{denominator}, over 1")
