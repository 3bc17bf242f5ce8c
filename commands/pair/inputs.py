"""Matches the documents of the two arguments of `pair`."""

import os

from pdfprobe.commands.inputs import get_path_strings, select_sources
from pdfprobe.commands.session import Session
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import Source, escape_filename
from pdfprobe.corpus.discovery import DocumentInput, find_document


def are_two_files(a: DocumentInput, b: DocumentInput) -> bool:
    """Return whether the result is one report, and not a summary."""
    return not any(_is_collection(side) or _is_null_device(side) for side in (a, b))


def find_pair_documents(
    session: Session, a: DocumentInput, b: DocumentInput
) -> tuple[dict[str, Source], dict[str, Source]]:
    """Return the documents of each side, under the names by which they are paired."""
    if are_two_files(a, b):
        return {"": find_document(a, "a.pdf")}, {"": find_document(b, "b.pdf")}
    if _is_collection(a) != _is_collection(b) and not (_is_null_device(a) or _is_null_device(b)):
        directory, other = (a, b) if _is_collection(a) else (b, a)
        # If the other argument is a mistyped directory, this raises the more useful error.
        find_document(other)
        name = escape_filename(get_path_strings([directory])[0])
        raise UsageError(f"{name} is a directory; expected two directories, or two files")
    return _map_documents(session, a), _map_documents(session, b)


def _map_documents(session: Session, side: DocumentInput) -> dict[str, Source]:
    if _is_null_device(side):
        return {}
    return {source.name: source for source in select_sources(session, [side])}


def _is_collection(side: DocumentInput) -> bool:
    return any(
        os.path.isdir(path) or path.lower().endswith(".zip") for path in get_path_strings([side])
    )


def _is_null_device(side: DocumentInput) -> bool:
    # Git passes the null device as the missing side of an added or deleted file.
    return any(path in ("/dev/null", os.devnull) for path in get_path_strings([side]))
