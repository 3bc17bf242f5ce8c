"""The records of `baseline.v1`."""

from typing import Literal

from msgspec import field

from pdfprobe.core.model.report import EngineInfo, Fingerprint, Record, Sha256
from pdfprobe.results.formats.sweep import Mode


class AcceptedDocument(Record, frozen=True, omit_defaults=True):
    """Upper limits on the number of a document's findings, their largest size and their total."""

    name: str
    sha256: str | None
    count: int
    size: int
    total: int
    last_page: int | None = None
    """The page that a run must reach to show that the findings are fixed."""
    findings: tuple[Fingerprint, ...] = ()
    """The accepted findings. An entry of 0.1.0 has none, and accepts any within the limits."""
    pairs: tuple[tuple[str, str], ...] = ()
    """The pairs of engines that differed, each sorted by name."""


class CorpusDocument(Record, frozen=True, omit_defaults=True):
    """A document that a sweep must have. Without a hash, it is identified by its name."""

    name: str
    sha256: Sha256 | None
    expected: tuple[str, ...] = ()
    """The domains in which it must have an expected file."""


class AcceptedCluster(Record, frozen=True):
    """The documents that are accepted in one cluster. `symptom` describes it for display."""

    cluster: str
    domain: str
    symptom: str
    engines: tuple[str, ...]
    reason: str | None
    documents: tuple[AcceptedDocument, ...]


class Baseline(Record, frozen=True, omit_defaults=True):
    """`baseline.v1`: the accepted findings, and the reference values for alerts."""

    schema: Literal["baseline.v1"]
    engines: tuple[EngineInfo, ...]
    digest: Sha256
    distribution: dict[str, int]
    residual: dict[str, int]
    accepted: tuple[AcceptedCluster, ...]
    mode: Mode = "sweep"
    """The command whose archives it accepts."""
    domains: tuple[str, ...] = ()
    max_pages: int | None = None
    """With `domains`, the scope of the sweep that `digest` is from."""
    documents: tuple[CorpusDocument, ...] = ()
    """The reference set of `thresholds.missing`. Empty in a baseline of 0.1.0."""
    engine_domains: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The domains that each engine must answer, if a sweep selects both."""
