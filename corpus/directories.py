"""Finds the documents under a directory."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import FileSource, Source, escape_filename
from pdfprobe.corpus.file_types import (
    SkipCallback,
    SkipReason,
    classify_content,
    classify_name,
    has_pdf_name,
    has_zip_name,
    is_pdfprobe_archive,
)


@dataclass(frozen=True, slots=True)
class UnreadableSource:
    """A directory or ZIP file that cannot be listed. It fails, since it may hold documents."""

    name: str
    location: str
    cause: str
    size: int = 0

    def read(self, limit: int) -> bytes:
        raise OSError(0, self.cause)

    def has_changed(self) -> bool:
        return False


def walk_directory(root: str, on_skip: SkipCallback) -> Iterator[Source]:
    """Yield the documents under `root`, including those in ZIP files."""
    for source in iter_files(root, on_skip):
        if isinstance(source, FileSource):
            yield from _expand_file(source, on_skip)
        else:
            yield source


def iter_files(root: str, on_skip: SkipCallback) -> Iterator[FileSource | UnreadableSource]:
    """Yield the files under `root`. Follow symbolic links, but enter each directory once."""
    # Not inode numbers: some network and FUSE file systems report 0 for every directory.
    visited_paths: set[str] = set()
    # Linked directories are entered after the real ones, so that documents get their real names.
    real_directories = [(root, "")]
    linked_directories: list[tuple[str, str]] = []
    while real_directories or linked_directories:
        directory, name_prefix = (real_directories or linked_directories).pop()
        real_path = os.path.realpath(directory)
        if real_path in visited_paths:
            continue
        visited_paths.add(real_path)
        try:
            entries = sorted(os.scandir(directory), key=lambda entry: entry.name)
        except OSError as error:
            if not name_prefix:
                raise UsageError(f"{escape_filename(directory)}: {error.strerror}") from None
            cause = f"it is a directory that cannot be listed ({error.strerror})"
            yield UnreadableSource(name_prefix.removesuffix("/"), directory, cause)
            continue
        if name_prefix and is_pdfprobe_archive([entry.name for entry in entries]):
            on_skip(SkipReason.PDFPROBE_ARCHIVE, directory)
            continue
        for entry in entries:
            name = name_prefix + escape_filename(entry.name)
            is_link = entry.is_symlink()
            if reason := classify_name(entry.name):
                on_skip(reason, entry.path)
            # For a link that cannot be followed, `entry.is_dir` raises and `isdir` does not.
            elif is_link and os.path.isdir(entry):
                linked_directories.append((entry.path, f"{name}/"))
            elif not is_link and entry.is_dir():
                real_directories.append((entry.path, f"{name}/"))
            else:
                yield FileSource.from_path(entry.path, name)


def _expand_file(source: FileSource, on_skip: SkipCallback) -> Iterator[Source]:
    path = source.location
    # A dangling link fails under any name, because its target may be a directory of documents.
    if has_pdf_name(path) or not os.path.exists(path):
        yield source
    elif not os.path.isfile(path):
        on_skip(SkipReason.NOT_PDF, path)
    elif has_zip_name(path):
        yield from _expand_zip_file(path, source.name, on_skip)
    elif reason := classify_content(os.path.basename(path), source.read):
        on_skip(reason, path)
    else:
        yield source


def _expand_zip_file(path: str, name: str, on_skip: SkipCallback) -> Iterator[Source]:
    from pdfprobe.corpus.containers import iter_zip_members

    try:
        for member in iter_zip_members(path, on_skip):
            yield replace(member, name=f"{name}/{member.name}")
    except UsageError:
        yield UnreadableSource(name, path, "it is not a readable ZIP file")
