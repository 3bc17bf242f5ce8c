"""Expands command-line paths to sources, and gives each source a unique name."""

import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import BytesSource, FileSource, Source, escape_filename
from pdfprobe.core.user_files import read_user_text
from pdfprobe.corpus.directories import walk_directory
from pdfprobe.corpus.file_types import (
    HEADER_BYTES,
    SkipCallback,
    has_zip_name,
    ignore_skipped_entry,
    is_tar_file,
)

type DocumentInput = str | os.PathLike[str] | bytes | bytearray | memoryview

BUILTIN_PREFIX = "builtin:"
_MAX_LIST_FILE_BYTES = 256 << 20


@dataclass
class _Candidate:
    """A source whose name may not be unique yet."""

    source: Source
    parent_names: list[str]
    """The directories that can be prepended to its name, outermost first."""


def find_documents(
    inputs: Iterable[DocumentInput], on_skip: SkipCallback = ignore_skipped_entry
) -> list[Source]:
    """Return the documents in files, directories, ZIP files, `@list.txt` files and bytes."""
    # A path is keyed by its absolute form, so that a file that is given twice is one document.
    candidates: dict[int | str, _Candidate] = {}
    for number, document_input in enumerate(inputs, 1):
        if isinstance(document_input, bytes | bytearray | memoryview):
            source = BytesSource(f"document-{number}.pdf", bytes(document_input))
            candidates[number] = _Candidate(source, parent_names=[])
            continue
        for candidate in _expand_argument(document_input, on_skip):
            assert candidate.source.location
            candidates.setdefault(os.path.abspath(candidate.source.location), candidate)
    return _make_names_unique(list(candidates.values()))


def find_document(document_input: DocumentInput, name: str = "document.pdf") -> Source:
    """Return the single document at a path, or in bytes. `name` is used only for bytes."""
    if isinstance(document_input, bytes | bytearray | memoryview):
        return BytesSource(name, bytes(document_input))
    path = os.fspath(document_input)
    if os.path.isdir(path):
        raise UsageError(
            f"{escape_filename(path)} is a directory: expected a file "
            "(`pdfprobe sweep` takes directories)"
        )
    return _find_source(path, os.path.basename(path))


def list_builtin_documents() -> list[Source]:
    """Return the documents of the built-in corpus, ordered by name."""
    from pdfprobe.corpus.samples import generate_builtin_corpus

    return [
        BytesSource(name, pdf, location=BUILTIN_PREFIX + name)
        for name, pdf in generate_builtin_corpus()
    ]


def _expand_argument(
    argument: str | os.PathLike[str], on_skip: SkipCallback
) -> Iterator[_Candidate]:
    if isinstance(argument, str) and argument.startswith("@") and not os.path.lexists(argument):
        return _expand_list_file(Path(argument.removeprefix("@")), on_skip)
    return _expand_path(os.fspath(argument), on_skip)


def _expand_path(
    path: str, on_skip: SkipCallback, listed_name: str | None = None
) -> Iterator[_Candidate]:
    """Yield the documents in a file, a directory or a ZIP file.

    Their names start with `listed_name`, the path's name in a list file. Without it, they are
    relative to `path`.
    """
    path_parts = escape_filename(os.path.abspath(path)).split(os.sep)[1:]
    if os.path.isdir(path):
        sources: Iterable[Source] = walk_directory(path, on_skip)
    elif has_zip_name(path) and os.path.isfile(path):
        from pdfprobe.corpus.containers import iter_zip_members

        sources = iter_zip_members(path, on_skip)
    else:
        name = listed_name or os.path.basename(path)
        name_part_count = name.count("/") + 1
        yield _Candidate(_find_source(path, name), parent_names=path_parts[:-name_part_count])
        return
    for source in sources:
        if listed_name:
            name = f"{escape_filename(listed_name)}/{source.name}"
            yield _Candidate(_rename_source(source, name), parent_names=path_parts[:-1])
        else:
            yield _Candidate(source, parent_names=path_parts.copy())


def _find_source(path: str, name: str) -> Source:
    """Return the file, built-in document or ZIP member at `path`, in that order of precedence."""
    if os.path.lexists(path):
        source = FileSource.from_path(path, escape_filename(name))
        _reject_tar_file(source)
        return source
    if path.startswith(BUILTIN_PREFIX):
        from pdfprobe.corpus.samples import generate_builtin_pdf

        builtin_name = path.removeprefix(BUILTIN_PREFIX)
        return BytesSource(builtin_name, generate_builtin_pdf(builtin_name), location=path)
    if ".zip/" in path.lower():
        from pdfprobe.corpus.containers import find_zip_member

        if member := find_zip_member(path):
            return member
    raise UsageError(f"{escape_filename(path)}: no such file or directory")


def _reject_tar_file(source: FileSource) -> None:
    """Raise UsageError for a tar file, in which engines would find and repair one of its PDFs."""
    try:
        header = source.read(HEADER_BYTES)
    except OSError:
        return
    if is_tar_file(source.location, header):
        raise UsageError(
            f"{escape_filename(source.location)} is a tar file: unpack it, and pass the directory"
        )


def _expand_list_file(list_file: Path, on_skip: SkipCallback) -> Iterator[_Candidate]:
    """Expand one path per line, relative to `list_file` or else to the working directory."""
    text = read_user_text(list_file, _MAX_LIST_FILE_BYTES)
    for line_number, line in enumerate(io.StringIO(text, newline=None), 1):
        # Convert to the file system encoding, which is not UTF-8 in an ASCII locale.
        entry = os.fsdecode(line.strip().encode())
        if len(entry) > 1 and entry[0] == entry[-1] == '"':  # Windows quotes a copied path.
            entry = entry[1:-1]
        path = os.path.join(os.path.dirname(list_file), entry)
        if not entry or (entry.startswith("#") and not os.path.lexists(path)):
            continue
        if os.path.lexists(entry) and not os.path.lexists(path):
            path = entry
        try:
            yield from _expand_path(path, on_skip, _get_listed_name(entry))
        except (UsageError, ValueError) as error:
            raise UsageError(f"{list_file}, line {line_number}: {error}") from None


def _get_listed_name(entry: str) -> str | None:
    """Return a list entry as a document name, or None unless it is below its base directory."""
    name = os.path.normpath(entry).replace(os.sep, "/")
    if os.path.isabs(entry) or name.startswith("../") or name in (".", ".."):
        return None
    return name


def _make_names_unique(candidates: list[_Candidate]) -> list[Source]:
    """Prepend parent directories to duplicate names, and number those that have none left."""
    # All duplicates are extended together, so that the order of the arguments has no effect.
    while True:
        name_counts = Counter(candidate.source.name for candidate in candidates)
        duplicates = [
            candidate for candidate in candidates if name_counts[candidate.source.name] > 1
        ]
        if not duplicates:
            return [candidate.source for candidate in candidates]
        extensible_duplicates = [candidate for candidate in duplicates if candidate.parent_names]
        if extensible_duplicates:
            for candidate in extensible_duplicates:
                name = f"{candidate.parent_names.pop()}/{candidate.source.name}"
                candidate.source = _rename_source(candidate.source, name)
        else:
            for number, candidate in enumerate(duplicates, 1):
                name = f"{candidate.source.name} ({number})"
                candidate.source = _rename_source(candidate.source, name)


def _rename_source(source: Source, name: str) -> Source:
    return replace(source, name=name)  # type: ignore[type-var]
