"""Turns the document arguments of a command into sources and paths."""

import os
from collections.abc import Sequence

from pdfprobe.commands.session import Session
from pdfprobe.core.model.documents import Source, escape_filename
from pdfprobe.corpus.discovery import DocumentInput, find_documents, list_builtin_documents
from pdfprobe.corpus.file_types import SkipReason


def select_sources(session: Session, inputs: Sequence[DocumentInput] | None) -> list[Source]:
    """Return the documents in `inputs`, or the built-in corpus for None.

    The files that are not documents are added to `session.skipped_paths`.
    """
    if inputs is None:
        return list_builtin_documents()

    def record_skipped_path(reason: SkipReason, path: str) -> None:
        paths = session.skipped_paths.setdefault(reason.value, set())
        if reason is SkipReason.NEEDS_UNPACKING and not paths:
            session.add_notice(
                "tar files and nested ZIP files are skipped; unpack them to read their PDFs"
            )
        paths.add(escape_filename(os.path.normpath(path)))

    return find_documents(inputs, record_skipped_path)


def get_path_strings(inputs: Sequence[DocumentInput] | None) -> list[str]:
    """Return the `inputs` that are paths, and not bytes."""
    return [os.fspath(entry) for entry in inputs or () if isinstance(entry, str | os.PathLike)]


def are_single_documents(inputs: Sequence[DocumentInput] | None, sources: Sequence[Source]) -> bool:
    """Return whether each of `inputs` is a document, and not a directory, container or list."""
    if inputs is None:
        return False
    paths = {os.path.abspath(path) for path in get_path_strings(inputs)}
    return paths <= {os.path.abspath(source.location) for source in sources if source.location}
