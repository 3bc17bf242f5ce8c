"""`extract`: writes one engine's answers as expected files, for the user to correct."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct, field

from pdfprobe.commands.expected_files import get_document_stem, get_expected_suffixes
from pdfprobe.commands.inputs import select_sources
from pdfprobe.commands.session import Session
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import Source, escape_filename, load_document
from pdfprobe.core.model.report import Failure
from pdfprobe.core.pipeline.context import ExecutionContext
from pdfprobe.core.pipeline.job import Job
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.plugins.spool import SpooledPages
from pdfprobe.corpus.discovery import DocumentInput
from pdfprobe.results.archive.write import require_outside_archive


class Extraction(Struct):
    """The outcome of `extract`."""

    written_paths: list[Path] = field(default_factory=list)
    existing_paths: list[Path] = field(default_factory=list)
    """The files that were left unchanged, because they may hold corrections."""
    failures: list[tuple[str, Failure]] = field(default_factory=list)
    """The name of each document that has no answer, and the reason."""


def run_extract(session: Session, inputs: Sequence[DocumentInput], directory: Path) -> Extraction:
    """Write the expected files of `inputs` that `directory` does not have yet."""
    if len(session.options.engines) != 1:
        raise UsageError("name one engine with -e")
    require_outside_archive(directory, "--out")
    config = session.replace_options(cache=False).build_config(session.select_engines())
    suffix_by_domain = get_expected_suffixes(config)
    sources = sorted(select_sources(session, inputs), key=lambda source: source.name)
    for source in sources:
        # The name of a ZIP member can be absolute, or contain "..".
        if Path(source.name).anchor or ".." in Path(source.name).parts:
            raise UsageError(f"the expected file of {source.name!r} would be outside --out")

    extraction = Extraction()
    with ExecutionContext(config) as context:
        engine = context.load_engine(config.engines[0])
        if missing_domains := [
            name for name in suffix_by_domain if name not in engine.metadata.domains
        ]:
            raise UsageError(f"the engine {engine.name!r} has no domain {missing_domains[0]!r}")
        for count, source in enumerate(sources, 1):
            _extract_document(context, source, directory, suffix_by_domain, extraction)
            session.listener.show_progress(count, len(sources))
    return extraction


def _extract_document(
    context: ExecutionContext,
    source: Source,
    directory: Path,
    suffix_by_domain: Mapping[str, str],
    extraction: Extraction,
) -> None:
    document = load_document(source, context.config.limits.max_input)
    for domain, suffix in suffix_by_domain.items():
        path = directory / (get_document_stem(source.name) + suffix)
        if os.path.lexists(path):
            extraction.existing_paths.append(path)
            continue
        answer = document.rejection or _format_answer(context, Job((document,)), domain)
        if isinstance(answer, Failure):
            extraction.failures.append((source.name, answer))
        else:
            _write_new_file(path, answer)
            extraction.written_paths.append(path)


def _format_answer(context: ExecutionContext, job: Job, domain: str) -> str | Failure:
    format_expected = context.config.catalog[domain].format_expected
    assert format_expected
    with JobScope(context, job) as scope:
        side = scope.make_engine_side(context.config.engines[0])
        handle = side.start_observation(scope.collector, domain, 1, keep_content=True)()
        if handle.observation.error:
            return handle.observation.error
        return format_expected(list(SpooledPages(scope.collector.get_content_path(handle))))


def _write_new_file(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            try:
                file.write(text.encode())
                file.flush()
            except BaseException:
                # A later run would keep the incomplete file.
                path.unlink()
                raise
    except OSError as error:
        raise UsageError(f"{escape_filename(str(path))}: {error.strerror}") from None
