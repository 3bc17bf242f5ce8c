"""Findings together with references to their evidence files."""

from collections.abc import Iterable

from pdfprobe.core.model.report import Finding, Record


class ExhibitFile(Record, frozen=True):
    """A reference to one evidence file."""

    role: str
    engine: str | None
    file: str
    """The SHA-256 of the content, followed by the suffix."""


class FindingWithEvidence(Record, frozen=True):
    finding: Finding
    exhibits: tuple[ExhibitFile, ...] = ()


class FindingEvidence(Record, frozen=True):
    """The evidence files of one finding that a report lists."""

    domain: str
    finding_index: int
    exhibits: tuple[ExhibitFile, ...]


def list_evidence_names(entries: Iterable[FindingWithEvidence | FindingEvidence]) -> set[str]:
    """Return the names of the evidence files that `entries` refer to."""
    return {exhibit.file for entry in entries for exhibit in entry.exhibits}
