"""Validated reading of evidence files.

An archive is untrusted, so its index must not be able to select any other file.
"""

import os
import re
from pathlib import Path

from pdfprobe.core.errors import UsageError
from pdfprobe.core.hashing import compute_sha256
from pdfprobe.results.formats.evidence import EvidenceFile

_EVIDENCE_PATH = re.compile(r"evidence/[0-9a-f-]+/[^/\\:\0]+")


def read_evidence(archive_directory: Path, evidence_file: EvidenceFile) -> bytes:
    """Return the content of `evidence_file`.

    Raises:
        UsageError: It is not a regular file under `evidence/` with the SHA-256 in the index.
    """
    if not _EVIDENCE_PATH.fullmatch(evidence_file.path):
        raise UsageError(
            f"{archive_directory}: invalid evidence path {evidence_file.path!r}: "
            "expected evidence/ID/NAME"
        )
    # This runs once per finding, and os.path is faster than pathlib.
    path = os.path.join(archive_directory, evidence_file.path)
    if not os.path.isfile(path) or os.path.islink(path) or os.path.islink(os.path.dirname(path)):
        raise UsageError(f"{path}: evidence file is missing, a symbolic link or not a regular file")
    with open(path, "rb") as file:
        content = file.read()
    if compute_sha256(content) != evidence_file.sha256:
        raise UsageError(f"{path}: SHA-256 differs from the evidence index; run pdfprobe audit")
    return content
