"""The input and the output of `compare_document`."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct, field

from pdfprobe.core.cache.dependencies import UNCACHEABLE, Dependencies
from pdfprobe.core.model.documents import Document
from pdfprobe.core.model.evidence import FindingEvidence
from pdfprobe.core.model.report import DomainResult, Record


class Job(Struct, frozen=True):
    documents: tuple[Document, ...]
    """One document, or two for a strategy that compares files."""
    rank: int = 0
    """The runs of a job with a lower rank start earlier."""
    payload: Any = None
    """Data for the strategy, such as an archived record. It is hashed into the cache key."""
    domains: tuple[str, ...] | None = None
    """A subset of the selected domains. None means all of them."""
    judge_context: Mapping[str, Any] = field(default_factory=dict)
    """Added to `Case.context` of every judge."""
    recheck_signatures: Mapping[tuple[str, str], str] | None = None
    """If not None, cached observations run again. Maps (domain, side) to the cached signature."""
    expected_pages: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """By domain, the pages in the document's expected file."""


class Cost(Record, frozen=True):
    """An engine's CPU time and the peak memory of its process, in the cheapest repeat."""

    seconds: float = 0
    memory: int = 0
    elapsed_seconds: float = 0
    """The wall time of the run, less the time that it waited for a free core."""

    def __add__(self, other: Cost) -> Cost:
        return Cost(
            self.seconds + other.seconds,
            max(self.memory, other.memory),
            self.elapsed_seconds + other.elapsed_seconds,
        )


class DocumentResult(Record, frozen=True):
    """The cacheable result of a job. It does not depend on the names of the documents."""

    domains: tuple[DomainResult, ...]
    evidence: tuple[FindingEvidence, ...] = ()
    costs: dict[str, Cost] = field(default_factory=dict)
    """The cost of each side over all domains."""
    correct_sides: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each domain in which the strategy knew the right answer, the sides that gave it."""
    scored_costs: dict[str, dict[str, Cost]] = field(default_factory=dict)
    """For each domain that has scores, the cost of each side that answered."""


class Usage(Struct):
    """The work that a job took, for `run.json`."""

    run_count: int = 0
    cached_count: int = 0
    engine_seconds: float = 0


class JobResult(Struct, frozen=True):
    result: DocumentResult
    evidence_files: Mapping[str, bytes] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    dependencies: Dependencies = UNCACHEABLE
