"""Editing of archives."""

import hashlib

from support import write_file


def update_checksums(archive):
    """Make SHA256SUMS match the edited files, so that only the other checks can fail."""
    lines = []
    for line in (archive / "SHA256SUMS").read_text().splitlines():
        _, name = line.split("  ", maxsplit=1)
        lines.append(f"{hashlib.sha256((archive / name).read_bytes()).hexdigest()}  {name}\n")
    write_file(archive / "SHA256SUMS", "".join(lines))
