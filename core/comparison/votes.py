"""Majority voting among engines."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import Literal

from pdfprobe.core.model.scores import EXPECTED_LIBRARY

type Direction = Literal["toward", "away", "neither"]
type EnginePair = tuple[str, str]

MIN_ENGINE_COUNT = 3
"""The smallest number of engines that can form a majority and an outlier."""


def find_outliers(
    library_by_engine: Mapping[str, str], differing_pairs: Collection[EnginePair]
) -> list[str]:
    """Return the engines outside a strict majority that agrees, or [] if there is no majority.

    Engines that use the same library share one vote. Agreement within a tolerance is not
    transitive, so several majorities can overlap: an engine in any of them is not an outlier.
    If one side is the expected answer, the outliers are the engines that differ from it.
    """
    for side, library in library_by_engine.items():
        if library == EXPECTED_LIBRARY:
            engines = {engine for pair in differing_pairs if side in pair for engine in pair}
            return [engine for engine in library_by_engine if engine in engines - {side}]
    if len(library_by_engine) < MIN_ENGINE_COUNT or not differing_pairs:
        return []
    engine_count_by_library = Counter(library_by_engine.values())
    votes_per_library = math.lcm(*engine_count_by_library.values())
    total_votes = votes_per_library * len(engine_count_by_library)
    vote_by_engine = {
        engine: votes_per_library // engine_count_by_library[library]
        for engine, library in library_by_engine.items()
    }
    majority_engines: set[str] = set()
    for group in _find_agreeing_groups(library_by_engine, differing_pairs):
        if 2 * sum(vote_by_engine[engine] for engine in group) > total_votes:
            majority_engines.update(group)
    if not majority_engines:
        return []
    return [engine for engine in library_by_engine if engine not in majority_engines]


def _find_agreeing_groups(
    engines: Collection[str], differing_pairs: Collection[EnginePair]
) -> set[frozenset[str]]:
    """Return the maximal groups of `engines` that contain none of the `differing_pairs`."""
    unordered_pairs = {frozenset(pair) for pair in differing_pairs}
    groups = {frozenset(engines)}
    for pair in map(frozenset, combinations(engines, 2)):
        if pair not in unordered_pairs:
            continue
        intact_groups = {group for group in groups if not pair <= group}
        subgroups = {group - {engine} for group in groups - intact_groups for engine in pair}
        groups = intact_groups | {
            subgroup
            for subgroup in subgroups
            if not any(subgroup <= group for group in intact_groups)
        }
    return groups


def vote_on_direction(gains: Sequence[int]) -> Direction | None:
    """Return the majority's direction. A gain is how much closer the new side is to one peer."""
    if not gains:
        return None
    margin = sum(gain > 0 for gain in gains) - sum(gain < 0 for gain in gains)
    if margin == 0:
        return "neither"
    return "toward" if margin > 0 else "away"
