"""The `audit` command, which verifies a stored archive."""

import re
from collections.abc import Sequence
from pathlib import Path

from pdfprobe.core.errors import UsageError
from pdfprobe.corpus.discovery import find_documents
from pdfprobe.results.archive.audit import AuditResult, verify_archive
from pdfprobe.results.archive.signatures import validate_allowed_signers


def audit_archive(
    archive: Path,
    corpus_paths: Sequence[str],
    depth: int | None,
    *,
    allowed_signers: Path | None = None,
    digest: str | None = None,
) -> AuditResult:
    """Audit `archive`, and also its inputs if `corpus_paths` is not empty."""
    if digest is not None and not re.fullmatch("[0-9a-fA-F]{64}", digest):
        raise UsageError(f"--digest must be 64 hexadecimal digits, got {digest!r:.80}")
    if allowed_signers:
        validate_allowed_signers(allowed_signers)
    corpus = find_documents(corpus_paths) if corpus_paths else None
    return verify_archive(
        archive,
        corpus,
        depth,
        allowed_signers=allowed_signers,
        expected_digest=digest and digest.lower(),
    )
