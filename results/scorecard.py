"""The scorecard: a pure function of the score counts in the reports."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import itemgetter

from msgspec import UNSET, Struct, field
from msgspec.structs import replace

from pdfprobe.core.model.report import Input, Report
from pdfprobe.core.model.scores import EXPECTED_SIDE, ScoreCounts, ScoreName, ScoreReference
from pdfprobe.results.formats.scorecard import ScorecardRow, ScoredDocument
from pdfprobe.results.formats.sweep import Sweep

# `audit` recomputes stored scorecards, so these values are part of `sweep.v1`.
MIN_RANKED_DOCUMENTS = 10
_WORST_DOCUMENT_COUNT = 3
_RESAMPLE_COUNT = 1000
_TAIL_COUNT = 25
_SEED = 0
_MAX_GROUPS = 200
"""The bootstrap resamples groups of documents, so that its cost does not grow with the corpus."""
_SCALE = 10**6
"""Scores are summed as integers in millionths, so that every platform gets the same result."""


class ScorecardBuilder:
    """An accumulator for the keys `scorecard` and `without_expected`."""

    def __init__(self, header: Sweep):
        self._header = header
        self._tables: dict[tuple[str, ScoreReference], _ScoreTable] = defaultdict(_ScoreTable)
        self._without_expected: Counter[str] = Counter()

    def add_report(self, report: Report) -> None:
        for result in report.domains:
            scores = result.scores
            if not scores or scores.reference != "expected":
                self._without_expected[result.domain] += 1
            if not scores:
                continue
            counts_by_engine = {
                observation.engine: scores.counts.get(observation.engine)
                for observation in result.observations
                if scores.reference != "expected" or observation.engine != EXPECTED_SIDE
            }
            # Engines that all find nothing, as in a scan, have no consensus to be scored against.
            has_content = any(
                denominator
                for counts in scores.counts.values()
                for _, denominator in counts.values()
            )
            has_error = None in counts_by_engine.values()
            if has_content or has_error or scores.reference == "expected":
                table = self._tables[result.domain, scores.reference]
                table.add_document(report.input, counts_by_engine)

    def extend_sweep(self, sweep: Sweep) -> Sweep:
        """Return `sweep` with the rows of each domain and reference, best first."""
        if self._header.scorecard is UNSET:
            return sweep
        rows: list[ScorecardRow] = []
        references: tuple[ScoreReference, ...] = ("expected", "consensus")
        for domain in sweep.domains:
            for reference in references:
                if table := self._tables.get((domain, reference)):
                    rows += table.build_rows(domain, reference)
        if self._header.without_expected is not UNSET:
            counts = {name: self._without_expected[name] for name in self._header.without_expected}
            sweep = replace(sweep, without_expected=counts)
        return replace(sweep, scorecard=tuple(rows))


def compute_document_score(counts: ScoreCounts | None) -> float:
    """Return the product of the defined scores, or 0 for an engine that has no answer."""
    if counts is None:
        return 0
    ratios = [ratio for ratio in counts.values() if ratio[1]]
    return math.prod(ratio[0] for ratio in ratios) / math.prod(ratio[1] for ratio in ratios)


class _EngineTotals(Struct):
    error_count: int = 0
    sums: Counter[ScoreName] = field(default_factory=Counter)
    defined_counts: Counter[ScoreName] = field(default_factory=Counter)
    score_by_group: Counter[int] = field(default_factory=Counter)
    worst: list[tuple[int, str]] = field(default_factory=list)

    def add_document(self, name: str, group: int, counts: ScoreCounts | None) -> None:
        self.error_count += counts is None
        for score_name, (numerator, denominator) in (counts or {}).items():
            if denominator:
                self.sums[score_name] += numerator * _SCALE // denominator
                self.defined_counts[score_name] += 1
        score = int(compute_document_score(counts) * _SCALE)
        self.score_by_group[group] += score
        if score < _SCALE:
            self.worst = sorted([*self.worst, (score, name)])[:_WORST_DOCUMENT_COUNT]


class _ScoreTable:
    """The scores of all engines in one domain against one reference."""

    def __init__(self) -> None:
        self._totals: dict[str, _EngineTotals] = defaultdict(_EngineTotals)
        self._group_by_hash: dict[str | None, int] = {}
        self._size_by_group: Counter[int] = Counter()

    def add_document(self, document: Input, counts: dict[str, ScoreCounts | None]) -> None:
        # Copies of a document share a group, because they are no independent evidence.
        next_group = len(self._group_by_hash) % _MAX_GROUPS
        group = self._group_by_hash.setdefault(document.sha256, next_group)
        self._size_by_group[group] += 1
        for engine, engine_counts in counts.items():
            self._totals[engine].add_document(document.name, group, engine_counts)

    def build_rows(self, domain: str, reference: ScoreReference) -> list[ScorecardRow]:
        ranking = sorted(self._totals.items(), key=lambda item: -item[1].score_by_group.total())
        document_count = self._size_by_group.total()
        gaps = self._estimate_gaps([totals for _, totals in ranking])
        rows = []
        for (engine, totals), gap in zip(ranking, gaps, strict=True):
            row = ScorecardRow(
                engine=engine,
                domain=domain,
                reference=reference,
                documents=document_count,
                errors=totals.error_count,
                score=totals.score_by_group.total() // document_count / _SCALE,
                gap=gap,
                worst=tuple(ScoredDocument(name, score / _SCALE) for score, name in totals.worst),
            )
            means: dict[str, float] = {
                name: totals.sums[name] // count / _SCALE
                for name, count in totals.defined_counts.items()
            }
            rows.append(replace(row, **means))
        return rows

    def _estimate_gaps(self, ranking: Sequence[_EngineTotals]) -> list[tuple[float, float] | None]:
        """Return each engine's interval behind the first, from a paired percentile bootstrap."""
        groups = range(len(self._size_by_group))
        if len(groups) < MIN_RANKED_DOCUMENTS or not ranking:
            return [None] * len(ranking)
        group_count = len(groups)
        sizes = [self._size_by_group[group] for group in groups]
        columns = [[totals.score_by_group[group] for group in groups] for totals in ranking]
        # Only the sequence of `random()` is guaranteed to be the same in every Python version.
        get_random = random.Random(_SEED).random
        samples: list[list[int]] = [[] for _ in ranking]
        for _ in range(_RESAMPLE_COUNT):
            resample = itemgetter(*[math.floor(get_random() * group_count) for _ in groups])
            document_count = sum(resample(sizes))
            sums = [sum(resample(column)) for column in columns]
            for gaps, score_sum in zip(samples, sums, strict=True):
                gaps.append((sums[0] - score_sum) // document_count)
        return [
            (gaps[_TAIL_COUNT] / _SCALE, gaps[-1 - _TAIL_COUNT] / _SCALE)
            for gaps in map(sorted, samples)
        ]
