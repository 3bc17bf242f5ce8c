"""The records of `evidence.v1`, the index of an archive's evidence files."""

from pdfprobe.core.model.report import Record, Sha256


class EvidenceFile(Record, frozen=True):
    """An evidence file. `path` is relative to the archive."""

    role: str
    engine: str | None
    path: str
    sha256: Sha256


class EvidenceLine(Record, frozen=True):
    """A line of `evidence/index.ndjson`: the files of the finding with the index `finding`."""

    document: str
    domain: str
    finding: int
    files: tuple[EvidenceFile, ...]
