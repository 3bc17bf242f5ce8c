"""Writes evidence files to an archive, up to a size limit."""

import posixpath
import re
from collections.abc import Iterator

from msgspec import Struct

from pdfprobe.core.pipeline.job import DocumentResult
from pdfprobe.core.pipeline.scheduler import CompletedItem
from pdfprobe.results.archive.staging import StagingDirectory
from pdfprobe.results.clusters import find_occurrences
from pdfprobe.results.formats.evidence import EvidenceFile, EvidenceLine

DEFAULT_MAX_EVIDENCE = 1 << 30


class _Witness(Struct, frozen=True):
    """The smallest document of a cluster so far."""

    sort_key: tuple[int, str]
    unwritten_item: CompletedItem | None


class EvidenceWriter:
    """The witness of each cluster gets its evidence even beyond the limit."""

    def __init__(self, staging: StagingDirectory, max_bytes: int):
        self._staging = staging
        self._remaining_bytes = max_bytes
        self._paths_by_job: dict[str, dict[str, str]] = {}
        self._witness_by_cluster: dict[str, _Witness] = {}

    def add_item(self, completed: CompletedItem) -> None:
        job_result = completed.job_result
        if not job_result or not job_result.evidence_files:
            return
        self._remaining_bytes -= sum(map(len, job_result.evidence_files.values()))
        is_within_limit = self._remaining_bytes >= 0
        if is_within_limit:
            self._write_files(completed)
        document = completed.inputs[-1]
        candidate = _Witness(
            (document.bytes, document.name), None if is_within_limit else completed
        )
        for occurrence in find_occurrences(job_result.result.domains):
            witness = self._witness_by_cluster.get(occurrence.id)
            if not witness or candidate.sort_key < witness.sort_key:
                self._witness_by_cluster[occurrence.id] = candidate

    def write_witnesses(self) -> None:
        """Write the evidence of the witnesses that came after the limit was reached."""
        for witness in self._witness_by_cluster.values():
            completed = witness.unwritten_item
            if completed and completed.job_key not in self._paths_by_job:
                self._write_files(completed)

    def iter_index_lines(
        self, name: str, job_key: str, result: DocumentResult
    ) -> Iterator[EvidenceLine]:
        """Yield the lines of the evidence index for the document `name`."""
        paths = self._paths_by_job.get(job_key)
        if not paths:
            return
        for evidence in result.evidence:
            files = []
            for exhibit in evidence.exhibits:
                path = paths[exhibit.file]
                files.append(
                    EvidenceFile(exhibit.role, exhibit.engine, path, self._staging.hashes[path])
                )
            yield EvidenceLine(name, evidence.domain, evidence.finding_index, tuple(files))

    def _write_files(self, completed: CompletedItem) -> None:
        job_result = completed.job_result
        assert job_result
        # A path has only hashes, numbers and identifiers, never text from a document.
        directory = "-".join((document.sha256 or "")[:16] for document in completed.inputs)
        paths = self._paths_by_job[completed.job_key] = {}
        for evidence in job_result.result.evidence:
            for exhibit in evidence.exhibits:
                if exhibit.file in paths:
                    continue
                parts = (
                    evidence.domain,
                    str(evidence.finding_index + 1),
                    exhibit.role,
                    exhibit.engine,
                )
                # An engine's name may end in settings, which are arbitrary text.
                stem = re.sub(r"[^A-Za-z0-9_.-]+", "_", "-".join(filter(None, parts)))[:100]
                path = f"evidence/{directory}/{stem}{posixpath.splitext(exhibit.file)[1]}"
                if path in self._staging.hashes:
                    path = f"evidence/{directory}/{exhibit.file}"
                self._staging.write(path, job_result.evidence_files[exhibit.file], durable=False)
                paths[exhibit.file] = path
