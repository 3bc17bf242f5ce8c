"""The records of `bisection.v1`."""

from typing import Literal

from pdfprobe.core.model.report import EngineInfo, Finding, Record

# Unlike an empty or truncated file, such a file may have a change that was not looked for.
_UNREAD_ERROR_TYPES = "Unreadable", "TooLarge", "InputChanged"


class Revision(Record, frozen=True, omit_defaults=True):
    """A release or a commit."""

    name: str
    """The version of a release, or the hash of a commit."""
    subject: str | None = None
    """The first line of the commit message."""
    yanked: bool = False
    """Whether the index has withdrawn the release. It is tested like any other."""


class Onset(Record, frozen=True):
    """The revision that introduced a cluster's finding, for some of the cluster's documents."""

    first: Revision
    """The first revision that is known to have the finding."""
    previous: Revision
    """The last revision that is known not to have it."""
    untested: tuple[Revision, ...]
    """The revisions in between, any of which may have introduced it."""
    documents: tuple[str, ...]
    """The document names, smallest file first."""


class BisectedCluster(Record, frozen=True):
    """A cluster of `diff`. It has no onset if it is not a change, as when OLD is unstable."""

    id: str
    domain: str
    example: Finding
    onsets: tuple[Onset, ...]

    @property
    def is_unchecked(self) -> bool:
        """Whether its documents were not read, or their differing answers were not judged."""
        finding = self.example
        if finding.kind == "bad_document" and finding.error:
            return finding.error.type in _UNREAD_ERROR_TYPES
        return finding.kind == "unjudged"


class SkippedRevision(Record, frozen=True):
    """A revision that could not be tested."""

    revision: Revision
    reason: str


class Bisection(Record, frozen=True):
    """`bisection.v1`: the release or commit that introduced each change between two versions."""

    schema: Literal["bisection.v1"]
    old: EngineInfo
    new: EngineInfo
    unit: Literal["release", "commit"]
    between: int
    """The number of revisions between `old` and `new`."""
    tried: tuple[Revision, ...]
    skipped: tuple[SkippedRevision, ...]
    documents: int
    clusters: tuple[BisectedCluster, ...]

    @property
    def is_conclusive(self) -> bool:
        """Whether there is an onset, each is exactly one revision, and no cluster is unchecked."""
        if any(cluster.is_unchecked for cluster in self.clusters):
            return False
        onsets = [onset for cluster in self.clusters for onset in cluster.onsets]
        return bool(onsets) and not any(onset.untested for onset in onsets)
