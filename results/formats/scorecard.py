"""The records of the `scorecard` in `sweep.v1`."""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from pdfprobe.core.model.report import Record
from pdfprobe.core.model.scores import ScoreReference

type Score = Annotated[float, Meta(ge=0, le=1)]


class ScoredDocument(Record, frozen=True):
    document: str
    score: Score


class ScorecardRow(Record, frozen=True, kw_only=True):
    """One engine in one domain against one reference. A score is a mean over documents."""

    engine: str
    domain: str
    reference: ScoreReference
    documents: int
    """The scored documents, including those in `errors`."""
    errors: int
    """The documents on which the engine failed, declined or was unstable."""
    recall: Score | UnsetType = UNSET
    precision: Score | UnsetType = UNSET
    order: Score | UnsetType = UNSET
    f1: Score | UnsetType = UNSET
    score: Score
    """What ranks the rows: the product of a document's scores, or 0 for an error."""
    gap: tuple[float, float] | None
    """The 95% interval of the first row's `score` minus this one. Null with too few documents."""
    worst: tuple[ScoredDocument, ...]
    """The documents with the lowest `score` below 1, lowest first."""
