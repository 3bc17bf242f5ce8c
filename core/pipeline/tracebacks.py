"""Attaches an engine's traceback to the finding of its error, as evidence."""

from collections.abc import Sequence

from pdfprobe.core.cache.keys import get_evidence_key
from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.model.evidence import ExhibitFile, FindingWithEvidence
from pdfprobe.core.pipeline.observation import ObservationHandle
from pdfprobe.core.pipeline.scope import JobScope


def add_traceback(
    scope: JobScope, entry: FindingWithEvidence, handles: Sequence[ObservationHandle]
) -> FindingWithEvidence:
    """Return `entry` with the traceback of the engine whose exception it reports, if any."""
    finding = entry.finding
    if finding.passes or entry.exhibits or not finding.error or not scope.collects_evidence:
        return entry
    for handle in handles:
        if (
            handle.traceback
            and handle.name in finding.engines
            and handle.observation.error == finding.error
        ):
            text = f"{handle.traceback}{finding.error.type}: {finding.error.message}\n"
            data = text.encode(errors="backslashreplace")
            name = f"{compute_sha256(data)}.txt"
            scope.evidence_files[name] = data
            scope.workspace.put_cache_entry(get_evidence_key(name), data)
            return FindingWithEvidence(finding, (ExhibitFile("traceback", handle.name, name),))
    return entry
