"""`run_batch`: runs the documents of a command, aggregates their reports, and archives them."""

import contextlib
import importlib.util
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pdfprobe.commands.coverage import add_trust_notice, require_named_domains
from pdfprobe.commands.recheck import RecheckSampler
from pdfprobe.commands.rule_paths import check_rule_paths
from pdfprobe.commands.run_info import RunRecorder
from pdfprobe.commands.session import Session
from pdfprobe.core import VERSION
from pdfprobe.core.config.run_config import RunConfig
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import INPUT_CHANGED, load_document
from pdfprobe.core.model.report import Input, Report
from pdfprobe.core.model.verdicts import build_report
from pdfprobe.core.pipeline.context import ExecutionContext, LoadedEngine
from pdfprobe.core.pipeline.executor import Executor, LocalExecutor
from pdfprobe.core.pipeline.scheduler import Scheduler, WorkItem
from pdfprobe.core.pipeline.strategy import ComparisonStrategy
from pdfprobe.reports.views import iter_archive_views
from pdfprobe.results.aggregation import aggregate_reports
from pdfprobe.results.archive.chain import make_archive_link
from pdfprobe.results.archive.evidence import DEFAULT_MAX_EVIDENCE, EvidenceWriter
from pdfprobe.results.archive.layout import TOP_LEVEL_NAMES
from pdfprobe.results.archive.signatures import sign_content
from pdfprobe.results.archive.staging import StagingDirectory, stage_directory
from pdfprobe.results.archive.write import require_outside_archive, write_archive
from pdfprobe.results.formats.baseline import Baseline
from pdfprobe.results.formats.evidence import EvidenceLine
from pdfprobe.results.formats.run import RunInfo
from pdfprobe.results.formats.sweep import EngineCounts, Mode, Sweep
from pdfprobe.results.modes import TRAITS_BY_MODE
from pdfprobe.results.result_store import ResultStore
from pdfprobe.results.run_results import RunResults


class BatchOutput(Struct, frozen=True):
    """The raw results of a batch, before they are aggregated."""

    config: RunConfig
    engines: Sequence[LoadedEngine]
    store: ResultStore


class Batch(Struct, frozen=True, kw_only=True):
    """What one command runs, and what it adds to the common results."""

    mode: Mode
    config: RunConfig
    strategy: ComparisonStrategy
    items: Sequence[WorkItem]
    paths: Sequence[str] = ()
    """The arguments that selected the documents."""
    output_directory: Path | None = None
    previous_results: RunResults | None = None
    """The verified archive of `--previous`."""
    baseline: Baseline | None = None
    default_recheck_percent: float = 0
    implicit_rule_paths: Sequence[str] = ()
    """The JSON Pointers that the command adds to the user's rules."""
    iter_follow_ups: Callable[[ResultStore], Iterable[Sequence[WorkItem]]] = lambda _: ()
    """Yields further rounds of items, each chosen from the results so far."""
    extend_report: Callable[[Report, Sequence[Input]], Report] = lambda report, _: report
    extend_summary: Callable[[Sweep, BatchOutput], Sweep] = lambda summary, _: summary
    """Sets the fields of `sweep.v1` that do not follow from the reports."""
    extend_run_info: Callable[[RunInfo, BatchOutput], RunInfo] = lambda run_info, _: run_info


def run_batch(session: Session, batch: Batch) -> RunResults:
    """Run `batch`. With an output directory, write an archive that appears whole or not at all."""
    sign_key = Path(session.options.sign_key) if session.options.sign_key is not None else None
    if not batch.output_directory:
        if sign_key:
            raise UsageError("--sign-key signs an archive, so it needs --out")
        return _compute_results(session, batch, staging=None)
    require_outside_archive(batch.output_directory, "--out")
    if sign_key:
        # A key that cannot sign must fail before the run, not after it.
        sign_content(b"", sign_key)
    with stage_directory(batch.output_directory, TOP_LEVEL_NAMES) as staging:
        results = _compute_results(session, batch, staging)
        write_archive(staging, results, iter_archive_views, sign_key)
    return results


def _compute_results(
    session: Session, batch: Batch, staging: StagingDirectory | None
) -> RunResults:
    recorder = RunRecorder(session, batch.paths)
    # A file in a parent directory, written for another purpose, must not narrow a check unseen.
    config_file = session.config_file
    if config_file.is_discovered and config_file.applied_keys:
        session.add_notice(f"{config_file.path} sets {', '.join(config_file.applied_keys)}")
    previous = None
    previous_results = batch.previous_results
    if previous_results and previous_results.archive and batch.output_directory:
        previous = make_archive_link(previous_results.archive, batch.output_directory)
    max_evidence = session.options.max_evidence or DEFAULT_MAX_EVIDENCE
    evidence_writer = EvidenceWriter(staging, max_evidence) if staging else None

    output = _run_items(session, batch, recorder, evidence_writer)

    def iter_reports() -> Iterator[Report]:
        return _iter_reports(batch, output)

    def iter_evidence() -> Iterator[EvidenceLine]:
        if evidence_writer:
            for item, result in output.store:
                yield from evidence_writer.iter_index_lines(item.name, item.job_key, result)

    check_rule_paths(session, batch.config, iter_reports(), batch.implicit_rule_paths)
    header = batch.extend_summary(_build_summary_header(batch, output), output)
    summary = aggregate_reports(header, iter_reports(), batch.baseline)
    run_info = recorder.build_run_info(
        output.config, output.engines, output.store, summary, previous
    )
    run_info = batch.extend_run_info(run_info, output)
    results = RunResults(
        summary, run_info, iter_reports, iter_evidence, batch.output_directory, batch.baseline
    )
    if previous_results and previous_results.sweep.mode == batch.mode:
        from pdfprobe.results.history.changes import find_run_changes

        changes = find_run_changes(previous_results, results)
        return replace(results, run=replace(run_info, changes=changes))
    return results


def _run_items(
    session: Session, batch: Batch, recorder: RunRecorder, evidence_writer: EvidenceWriter | None
) -> BatchOutput:
    store = ResultStore()
    recheck_percent = session.options.recheck
    if recheck_percent is None:
        recheck_percent = batch.default_recheck_percent
    with ExecutionContext(batch.config) as context, _open_executor(session, context) as executor:
        recorder.record_machine(context, executor.job_count)
        scheduler = Scheduler(context, batch.strategy, executor)
        validators = context.load_engines(batch.config.peers if batch.mode == "pair" else ())
        # In a replay, a domain that an engine has lost is a finding.
        if not TRAITS_BY_MODE[batch.mode].compares_archive:
            require_named_domains(session, batch.config, scheduler.engines + validators)
        add_trust_notice(session, batch.config, scheduler.engines + validators)
        sampler = RecheckSampler(context.cache, batch.paths, recheck_percent)
        for items in _iter_rounds(batch, store):
            session.listener.show_progress(0, len(items))
            with contextlib.closing(
                scheduler.run_items(items, sampler.is_selected)
            ) as completed_items:
                for count, completed in enumerate(completed_items, 1):
                    store.add_item(completed)
                    recorder.add_item(completed)
                    if evidence_writer:
                        evidence_writer.add_item(completed)
                    session.listener.show_progress(count, len(items))
        sampler.advance_window()
    _reject_changed_inputs(store, scheduler, batch.config.limits.max_input)
    if evidence_writer:
        evidence_writer.write_witnesses()
    return BatchOutput(batch.config, scheduler.engines, store)


def _iter_rounds(batch: Batch, store: ResultStore) -> Iterator[Sequence[WorkItem]]:
    yield batch.items
    yield from batch.iter_follow_ups(store)


def _open_executor(
    session: Session, context: ExecutionContext
) -> contextlib.AbstractContextManager[Executor]:
    if not session.options.scheduler:
        return contextlib.nullcontext(LocalExecutor(context))
    if not importlib.util.find_spec("distributed"):
        raise UsageError("--scheduler needs Dask: install pdfprobe with its [dask] extra")
    from pdfprobe.core.distributed.executor import DaskExecutor

    return DaskExecutor(session.options.scheduler, context)


def _reject_changed_inputs(store: ResultStore, scheduler: Scheduler, max_input: int) -> None:
    """Fail each file that changed after it was read, so that no archive passes stale bytes."""
    for stored_item in store.items:
        for source, probed_input in zip(stored_item.item.sources, stored_item.inputs, strict=True):
            if not probed_input.sha256 or not source.has_changed():
                continue
            if load_document(source, max_input).input.sha256 != probed_input.sha256:
                stored_item.job_key = INPUT_CHANGED.type
                store.put_result(stored_item.job_key, scheduler.build_rejection(INPUT_CHANGED))


def _iter_reports(batch: Batch, output: BatchOutput) -> Iterator[Report]:
    options, rules = batch.config.report_options, batch.config.get_rules_record()
    engines = tuple(engine.info for engine in output.engines)
    for stored_item, result in output.store:
        report = build_report(stored_item.inputs[-1], options, engines, result.domains, rules)
        yield batch.extend_report(report, stored_item.inputs)


def _build_summary_header(batch: Batch, output: BatchOutput) -> Sweep:
    return Sweep(
        schema="sweep.v1",
        mode=batch.mode,
        pdfprobe=VERSION,
        options=batch.config.report_options,
        domains=batch.config.domains,
        engines=tuple(
            EngineCounts(engine.name, engine.metadata.version) for engine in output.engines
        ),
        scorecard=(),
        rules=batch.config.get_rules_record(),
    )
