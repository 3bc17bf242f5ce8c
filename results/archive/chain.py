"""The link from an archive to the previous one (`--previous`)."""

import os
from pathlib import Path

from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import escape_filename
from pdfprobe.results.archive.checksums import compute_archive_digest
from pdfprobe.results.formats.run import ArchiveLink


def make_archive_link(previous_archive: Path, archive: Path) -> ArchiveLink:
    """Return the link to `previous_archive` that is stored in `archive`."""
    digest = compute_archive_digest(previous_archive)
    # Symbolic links are resolved, because one such as `latest` will have another target later.
    path = os.path.relpath(previous_archive.resolve(), archive.resolve().parent)
    if path != escape_filename(path):
        raise UsageError(f"--previous {escape_filename(path)}: the path must be valid UTF-8")
    return ArchiveLink(path=path.replace(os.sep, "/"), digest=digest)


def resolve_archive_link(link: ArchiveLink, archive: Path) -> Path:
    """Return the target of the `link` stored in `archive`, relative to the working directory."""
    return Path(os.path.relpath(archive.resolve().parent / link.path))
