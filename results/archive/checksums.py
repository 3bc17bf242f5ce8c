"""An archive's `SHA256SUMS` file: its format, and the verification of files against it."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from pdfprobe.core.errors import UsageError
from pdfprobe.core.hashing import compute_sha256, hash_file
from pdfprobe.core.model.documents import escape_filename
from pdfprobe.results.archive.layout import (
    CHECKSUMS_FILE,
    DOCUMENTS_FILE,
    EVIDENCE_INDEX_FILE,
    RUN_FILE,
    SIGNATURE_FILE,
    SWEEP_FILE,
    require_complete_archive,
)

_CHECKSUM_LINE = re.compile(r"^([0-9a-f]{64})  (.+)$", re.MULTILINE)
_ALTERATION_HINT = "the archive was altered, run `pdfprobe audit`"
_REQUIRED_FILES = (DOCUMENTS_FILE, SWEEP_FILE, RUN_FILE, EVIDENCE_INDEX_FILE)


def format_checksums(checksums: Mapping[str, str]) -> bytes:
    """Format a SHA-256 for each file name as `sha256sum -c` reads it, sorted by name."""
    return "".join(f"{checksums[name]}  {name}\n" for name in sorted(checksums)).encode()


def compute_archive_digest(archive: Path) -> str:
    """Return the SHA-256 of the checksums file, which identifies the whole archive."""
    require_complete_archive(archive)
    return compute_sha256((archive / CHECKSUMS_FILE).read_bytes())


def describe_alteration(archive: Path) -> str | None:
    """Return the first difference between `archive` and its checksums, or None."""
    require_complete_archive(archive)
    _, problems = verify_checksums(archive)
    return f"{problems[0]}; {_ALTERATION_HINT}" if problems else None


def is_file_listed(archive: Path, name: str) -> bool:
    """Return whether the checksums file of `archive` has a line for `name`."""
    with (archive / CHECKSUMS_FILE).open("rb") as lines:
        return any(line.endswith(f"  {name}\n".encode()) for line in lines)


def require_unaltered_file(archive: Path, name: str) -> Path:
    """Return the path of one file of `archive`. Raise UsageError unless it matches its checksum.

    The memory that this takes does not depend on the size of the archive.
    """
    require_complete_archive(archive)
    path = archive / name
    if not path.is_file(follow_symlinks=False):
        raise UsageError(f"{path}: missing, or not a regular file; {_ALTERATION_HINT}")
    with (archive / CHECKSUMS_FILE).open("rb") as lines:
        if format_checksums({name: hash_file(path)}) in lines:
            return path
    raise UsageError(f"{path}: does not match its checksum in {CHECKSUMS_FILE}; {_ALTERATION_HINT}")


def verify_checksums(archive: Path) -> tuple[dict[str, str], list[str]]:
    """Verify every file in `archive`. Return the listed checksums and the problems."""
    # Only files found by traversal are opened, so a listed name cannot point outside the archive.
    is_regular_by_name = dict(_iter_files(archive))
    checksums_path = archive / CHECKSUMS_FILE
    if not is_regular_by_name.pop(CHECKSUMS_FILE, False):
        return {}, [f"{checksums_path}: missing, so the archive is not complete"]
    # The signature covers the checksums, so they cannot list it. `audit` verifies it.
    if is_regular_by_name.get(SIGNATURE_FILE):
        del is_regular_by_name[SIGNATURE_FILE]
    content = checksums_path.read_bytes()
    lines = _CHECKSUM_LINE.findall(content.decode(errors="replace"))
    checksums = {name: sha256 for sha256, name in lines}
    if format_checksums(checksums) != content:
        return checksums, [f"{checksums_path}: expected lines of 'SHA256  NAME', sorted by name"]

    problems = []
    for name in sorted({*checksums, *is_regular_by_name, *_REQUIRED_FILES}):
        path = archive / name
        if name not in is_regular_by_name:
            problems.append(f"{path}: missing")
        elif name not in checksums:
            problems.append(f"{escape_filename(str(path))}: not listed in {CHECKSUMS_FILE}")
        elif not is_regular_by_name[name]:
            problems.append(f"{path}: not a regular file")
        elif hash_file(path) != checksums[name]:
            problems.append(f"{path}: does not match its checksum in {CHECKSUMS_FILE}")
    return checksums, problems


def _iter_files(directory: Path, prefix: str = "") -> Iterator[tuple[str, bool]]:
    """Yield the relative name of each file below `directory`, and whether it is a regular file."""
    # `Path.walk` would need another system call for each file's type.
    for entry in list(os.scandir(directory)):
        if entry.is_dir(follow_symlinks=False):
            yield from _iter_files(Path(entry), f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name, entry.is_file(follow_symlinks=False)
