"""`--expected`: matches the files of a directory with the documents of a batch."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from pdfprobe.commands.batch import Batch, BatchOutput
from pdfprobe.core.config.run_config import RunConfig
from pdfprobe.core.errors import UsageError
from pdfprobe.core.hashing import compute_sha256, encode_canonical_json
from pdfprobe.core.model.documents import Source, escape_filename
from pdfprobe.core.model.scores import EXPECTED_SIDE
from pdfprobe.core.pipeline.expected import read_expected_pages
from pdfprobe.corpus.directories import UnreadableSource, iter_files
from pdfprobe.corpus.file_types import ignore_skipped_entry
from pdfprobe.results.formats.run import RunInfo
from pdfprobe.results.formats.sweep import Sweep

_MAX_LISTED_FILES = 5
_HASH_LENGTH = 16


def add_expected_files(batch: Batch, directory: Path | None) -> Batch:
    """Return `batch` with the files in `directory` attached to its items. Validate all of them."""
    if directory is None:
        return batch
    config = batch.config
    if not os.path.isdir(directory):
        raise UsageError(f"--expected {escape_filename(str(directory))}: not a directory")
    if any(adapter.name == EXPECTED_SIDE for adapter in config.engines + config.peers):
        raise UsageError(
            f"--expected adds the side {EXPECTED_SIDE!r}; give the engine another name"
        )
    is_directory_sweep = any(map(os.path.isdir, batch.paths))
    sources = [item.sources[0] for item in batch.items]
    files_by_document: dict[str, dict[str, Path]] = {}
    hashes: dict[str, dict[str, str]] = {}
    suffix_by_domain = get_expected_suffixes(config)
    for domain, suffix in suffix_by_domain.items():
        path_by_stem = _index_files(directory, suffix)
        path_by_document = _match_documents(sources, path_by_stem, is_directory_sweep)
        if is_directory_sweep:
            _reject_unmatched_files({*path_by_stem.values()} - {*path_by_document.values()})
        for name, path in path_by_document.items():
            content = encode_canonical_json(read_expected_pages(path, config.catalog[domain]))
            hashes.setdefault(name, {})[domain] = compute_sha256(content)[:_HASH_LENGTH]
            files_by_document.setdefault(name, {})[domain] = path

    def extend_summary(summary: Sweep, output: BatchOutput) -> Sweep:
        summary = replace(summary, without_expected=dict.fromkeys(suffix_by_domain, 0))
        return batch.extend_summary(summary, output)

    def extend_run_info(run_info: RunInfo, output: BatchOutput) -> RunInfo:
        directories = {
            name: escape_filename(str(path.parent))
            for name in run_info.locations
            for path in files_by_document.get(name, {}).values()
        }
        run_info = replace(
            run_info,
            expected_directories=directories,
            expected_hashes=hashes,
            skipped=_exclude_expected_files(run_info.skipped, directory, sources, config),
        )
        return batch.extend_run_info(run_info, output)

    items = [
        replace(item, expected_files=files_by_document.get(item.sources[0].name))
        for item in batch.items
    ]
    return replace(
        batch, items=items, extend_summary=extend_summary, extend_run_info=extend_run_info
    )


def get_expected_suffixes(config: RunConfig) -> dict[str, str]:
    """Return the suffix of each selected domain that has expected files. Raise if none has."""
    suffix_by_domain = {
        domain: suffix
        for domain in config.domains
        if (suffix := config.catalog[domain].expected_suffix)
    }
    if not suffix_by_domain:
        names = ", ".join(config.domains)
        raise UsageError(f"no selected domain ({names}) has expected files; select one with -d")
    return suffix_by_domain


def get_document_stem(name: str) -> str:
    """Return the document's `name` without `.pdf`, to which an expected suffix is appended."""
    return name[: -len(".pdf")] if name.lower().endswith(".pdf") else name


def _exclude_expected_files(
    skipped: Mapping[str, Sequence[str]],
    directory: Path,
    sources: Sequence[Source],
    config: RunConfig,
) -> dict[str, tuple[str, ...]]:
    """Return the `skipped` paths without the expected files of `sources`, in any domain."""
    suffixes = [
        suffix for name in config.catalog if (suffix := config.catalog[name].expected_suffix)
    ]
    stems = {get_document_stem(source.name) for source in sources}
    root = escape_filename(os.path.realpath(directory))

    def is_expected_file(path: str) -> bool:
        parent, file_name = os.path.split(path)
        name = os.path.relpath(os.path.join(os.path.realpath(parent), file_name), root)
        return any(
            name.lower().endswith(suffix) and name[: -len(suffix)] in stems for suffix in suffixes
        )

    remaining = {
        reason: tuple(filterfalse(is_expected_file, paths)) for reason, paths in skipped.items()
    }
    return {reason: paths for reason, paths in remaining.items() if paths}


def _index_files(directory: Path, suffix: str) -> dict[str, Path]:
    path_by_stem: dict[str, Path] = {}
    for source in iter_files(str(directory), ignore_skipped_entry):
        if isinstance(source, UnreadableSource):
            raise UsageError(f"{escape_filename(source.location)}: {source.cause}")
        if not source.name.lower().endswith(suffix):
            continue
        path = Path(source.location)
        other_path = path_by_stem.setdefault(source.name[: -len(suffix)], path)
        if other_path != path:
            raise UsageError(f"{other_path} and {path} are expected files of the same document")
    return path_by_stem


def _match_documents(
    sources: Sequence[Source], path_by_stem: Mapping[str, Path], is_directory_sweep: bool
) -> dict[str, Path]:
    path_by_document = {}
    for source in sources:
        names = [source.name] if is_directory_sweep else _iter_path_suffixes(source)
        for stem in map(get_document_stem, names):
            if stem in path_by_stem:
                path_by_document[source.name] = path_by_stem[stem]
                break
    return path_by_document


def _iter_path_suffixes(source: Source) -> Iterator[str]:
    """Yield the names that a sweep of a parent directory would give `source`, longest first."""
    if source.location and os.path.lexists(source.location):
        parts = Path(escape_filename(os.path.abspath(source.location))).parts[1:]
        for start in range(len(parts) - len(PurePosixPath(source.name).parts)):
            yield "/".join(parts[start:])
    yield source.name


def _reject_unmatched_files(paths: set[Path]) -> None:
    if not paths:
        return
    names = [escape_filename(str(path)) for path in sorted(paths)[:_MAX_LISTED_FILES]]
    remainder = f" and {len(paths) - len(names)} more" if len(paths) > len(names) else ""
    raise UsageError(
        f"--expected: no document for {', '.join(names)}{remainder}; "
        "an expected file has the relative path of its PDF, with another suffix"
    )
