"""`compare` and `sweep`: several engines on one document, or on many."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from pdfprobe.commands.batch import Batch, BatchOutput, run_batch
from pdfprobe.commands.expected_files import add_expected_files
from pdfprobe.commands.inputs import are_single_documents, get_path_strings, select_sources
from pdfprobe.commands.session import Session
from pdfprobe.core.config.engine_settings import split_engine_name
from pdfprobe.core.config.run_config import AdapterSpec
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import escape_filename
from pdfprobe.core.pipeline.scheduler import WorkItem
from pdfprobe.core.pipeline.strategy import CrossEngineStrategy
from pdfprobe.corpus.discovery import DocumentInput, find_document
from pdfprobe.results.archive.load import open_archive
from pdfprobe.results.archive.write import require_outside_archive
from pdfprobe.results.baseline import (
    edit_baseline,
    list_entry_hashes,
    make_empty_baseline,
    read_baseline,
    write_baseline,
)
from pdfprobe.results.document_set import (
    find_missing_documents,
    list_reference_documents,
    make_corpus_document,
)
from pdfprobe.results.formats.baseline import Baseline
from pdfprobe.results.formats.sweep import Sweep
from pdfprobe.results.run_results import RunResults

DEFAULT_RECHECK_PERCENT = 1


def run_compare(
    session: Session, pdf: DocumentInput, out: Path | None = None, expected: Path | None = None
) -> RunResults:
    """Compare the selected engines on one document."""
    source = find_document(pdf)
    batch = Batch(
        mode="sweep",
        config=session.build_config(session.select_engines(), with_evidence=out is not None),
        strategy=CrossEngineStrategy(with_scores=True),
        items=[WorkItem((source,))],
        paths=get_path_strings([pdf]),
        output_directory=out,
        extend_summary=lambda summary, _: replace(summary, is_selection=True),
    )
    return run_batch(session, add_expected_files(batch, expected))


def run_sweep(
    session: Session,
    inputs: Sequence[DocumentInput] | None,
    *,
    out: Path | None = None,
    expected: Path | None = None,
    baseline: Path | None = None,
    previous: Path | None = None,
    strict: bool = False,
) -> RunResults:
    """Compare the selected engines on `inputs`, or on the built-in corpus for None."""
    if previous and not out:
        raise UsageError("--previous chains archives, so it needs --out")
    if baseline and out and Path(os.path.realpath(baseline)).is_relative_to(os.path.realpath(out)):
        raise UsageError("--baseline cannot be inside --out: an archive holds only its own files")
    sources = select_sources(session, inputs)
    stored_baseline = read_baseline(baseline) if baseline and os.path.lexists(baseline) else None
    engines = _select_engines(session, stored_baseline)
    if baseline and not stored_baseline:
        require_outside_archive(baseline, "--baseline")
        session.add_notice(
            f"the baseline {baseline} does not exist; writing one that accepts nothing, "
            "to which `pdfprobe accept` adds an archive's findings"
        )
    is_selection = are_single_documents(inputs, sources)
    previous_results = open_archive(previous) if previous else None
    reference_documents = list_reference_documents(stored_baseline, previous_results)

    def extend_summary(summary: Sweep, output: BatchOutput) -> Sweep:
        engine_domains = {
            engine.name: tuple(name for name in summary.domains if name in engine.metadata.domains)
            for engine in output.engines
        }
        summary = replace(summary, strict=strict, engine_domains=engine_domains)
        if is_selection:
            return replace(summary, is_selection=True)
        probed_inputs = [item.inputs[-1] for item in output.store.items]
        absent = find_missing_documents(reference_documents, probed_inputs)
        absent_names = {document.name for document in absent}
        replaced_names = absent_names.intersection(document.name for document in probed_inputs)
        if replaced_names:
            summary = replace(summary, replaced=tuple(sorted(replaced_names)))
        if missing_names := tuple(sorted(absent_names - replaced_names)):
            summary = replace(summary, unprobed=summary.unprobed | {"missing": missing_names})
        return summary

    baseline_name = escape_filename(str(baseline)) if baseline else None
    config = session.build_config(engines, with_evidence=out is not None)
    if stored_baseline and config.options.password:
        config = dataclasses.replace(config, accepted_entries=list_entry_hashes(stored_baseline))
    batch = Batch(
        mode="sweep",
        config=config,
        strategy=CrossEngineStrategy(with_scores=True),
        items=[WorkItem((source,)) for source in sources],
        paths=get_path_strings(inputs),
        output_directory=out,
        previous_results=previous_results,
        baseline=stored_baseline,
        default_recheck_percent=DEFAULT_RECHECK_PERCENT,
        extend_summary=extend_summary,
        extend_run_info=lambda run_info, _: replace(run_info, baseline_file=baseline_name),
    )
    results = run_batch(session, add_expected_files(batch, expected))
    if baseline and not stored_baseline:
        with edit_baseline(baseline) as concurrently_written:
            if not concurrently_written:
                documents = list(map(make_corpus_document, results.iter_reports()))
                # Only `accept` removes the documents that are missing from the previous archive.
                documents += find_missing_documents(reference_documents, documents)
                write_baseline(baseline, make_empty_baseline(results.sweep, documents))
    return results


def _select_engines(session: Session, baseline: Baseline | None) -> tuple[AdapterSpec, ...]:
    """Resolve the engines of `-e`, or else those of `baseline`, or else all registered ones."""
    if not baseline or session.options.engines:
        return session.select_engines()
    names = [engine.name for engine in baseline.engines]
    session.require_registered_engines(names, "baseline")
    for name in session.list_default_engines():
        if all(name != split_engine_name(stored_name)[0] for stored_name in names):
            session.add_notice(
                f"the engine {name} is installed, but not in the baseline; "
                "to add it, name it and the others with -e"
            )
    return session.select_engines(names)
