"""`diff`: two versions of one engine, on the user's documents or on the grid."""

import dataclasses
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from pdfprobe.commands.batch import Batch, BatchOutput, run_batch
from pdfprobe.commands.diff.strategy import VersionStrategy
from pdfprobe.commands.diff.timing import add_timings
from pdfprobe.commands.expected_files import add_expected_files
from pdfprobe.commands.inputs import get_path_strings, select_sources
from pdfprobe.commands.session import Session
from pdfprobe.commands.sweep import DEFAULT_RECHECK_PERCENT
from pdfprobe.commands.version_changes import mark_standing_errors
from pdfprobe.core.cache.environment import normalize_distribution_name
from pdfprobe.core.config.run_config import AdapterSpec, RunConfig
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import escape_filename
from pdfprobe.core.pipeline.context import ExecutionContext, LoadedEngine
from pdfprobe.core.pipeline.scheduler import WorkItem
from pdfprobe.corpus.discovery import DocumentInput
from pdfprobe.results.baseline import read_baseline
from pdfprobe.results.formats.run import RunInfo
from pdfprobe.results.formats.sweep import Sweep
from pdfprobe.results.run_results import RunResults


def run_diff(
    session: Session,
    old: str,
    new: str,
    inputs: Sequence[DocumentInput] | None,
    *,
    out: Path | None = None,
    expected: Path | None = None,
    baseline: Path | None = None,
    fail_on: str = "change",
) -> RunResults:
    """Compare the engine specs `old` and `new` on `inputs`, or on the grid for None."""
    if expected and inputs is None:
        raise UsageError("--expected needs the paths of the documents")
    if fail_on not in ("change", "regression"):
        raise UsageError(f"fail_on must be 'change' or 'regression', got {fail_on!r:.60}")
    is_gate = fail_on == "regression"
    sources = select_sources(session, inputs or ())
    stored_baseline = None
    if baseline and os.path.lexists(baseline):
        stored_baseline = read_baseline(baseline)
    elif baseline:
        session.add_notice(f"the baseline {baseline} does not exist, so no change is accepted")
    config = build_diff_config(session, old, new, with_evidence=out is not None)
    if is_gate and not session.options.engines:
        config = dataclasses.replace(config, peers=_select_installed_peers(session, config))

    def extend_summary(summary: Sweep, output: BatchOutput) -> Sweep:
        summary = _add_engine_changes(summary, output)
        return replace(summary, fail_on="regression") if is_gate else summary

    def extend_run_info(run_info: RunInfo, output: BatchOutput) -> RunInfo:
        baseline_name = escape_filename(str(baseline)) if baseline else None
        return replace(_add_timings_and_flags(run_info, output), baseline_file=baseline_name)

    batch = Batch(
        mode="diff",
        config=config,
        baseline=stored_baseline,
        strategy=VersionStrategy(),
        items=[WorkItem((source,)) for source in sources],
        paths=get_path_strings(inputs),
        output_directory=out,
        default_recheck_percent=DEFAULT_RECHECK_PERCENT,
        extend_report=mark_standing_errors,
        extend_summary=extend_summary,
        extend_run_info=extend_run_info,
    )
    if inputs is None:
        from pdfprobe.commands.diff.grid import make_grid_batch

        batch = make_grid_batch(replace(batch, default_recheck_percent=0))
    return run_batch(session, add_expected_files(batch, expected))


def build_diff_config(
    session: Session, old: str, new: str, *, with_evidence: bool = False
) -> RunConfig:
    """Resolve both sides and their peers. Sides whose names conflict become `old` and `new`."""
    sides = session.resolve_engine(old), session.resolve_engine(new)
    side_adapters = [side.strip_label() for side in sides]
    selected = session.select_engines() if session.options.engines else ()
    peers = tuple(peer for peer in selected if peer.strip_label() not in side_adapters)
    names = [adapter.name for adapter in sides + peers]
    if any(names.count(side.name) > 1 for side in sides):
        sides = replace(sides[0], name="old"), replace(sides[1], name="new")
    return session.build_config(
        sides, peers=peers, exact_by_default=True, with_evidence=with_evidence
    )


def _select_installed_peers(session: Session, config: RunConfig) -> tuple[AdapterSpec, ...]:
    """Return one installed engine for each library other than those of the two sides."""
    with ExecutionContext(config) as context:
        libraries = {engine.metadata.library for engine in context.load_engines(config.engines)}
    side_names = {adapter.name for adapter in config.engines}
    peers = []
    for adapter in session.select_engines():
        library = adapter.library or adapter.name
        if library not in libraries and adapter.name not in side_names:
            libraries.add(library)
            peers.append(adapter)
    return tuple(peers)


def _add_engine_changes(summary: Sweep, output: BatchOutput) -> Sweep:
    old, new = output.engines
    return replace(
        summary,
        declaration=tuple(_iter_declaration_changes(output.config, old, new)),
        dependencies=tuple(_iter_dependency_changes(old, new)),
    )


def _add_timings_and_flags(run_info: RunInfo, output: BatchOutput) -> RunInfo:
    # `diff` is exact by default, so only the flag shows that the saved bytes were compared too.
    if output.config.exact_requested:
        run_info = replace(run_info, flags=(*run_info.flags, "--exact"))
    return add_timings(run_info, output)


def _iter_declaration_changes(
    config: RunConfig, old: LoadedEngine, new: LoadedEngine
) -> Iterator[str]:
    selectable = set(config.catalog.exclude_internal())
    old_domains = selectable.intersection(old.metadata.domains)
    new_domains = selectable.intersection(new.metadata.domains)
    yield from _iter_set_changes("domain", old_domains, new_domains)
    if old.metadata.fields is not None and new.metadata.fields is not None:
        yield from _iter_set_changes(
            "summary field", set(old.metadata.fields), set(new.metadata.fields)
        )


def _iter_set_changes(noun: str, old_names: set[str], new_names: set[str]) -> Iterator[str]:
    for name in sorted(old_names - new_names):
        yield f"lost the {noun} {name}"
    for name in sorted(new_names - old_names):
        yield f"gained the {noun} {name}"


def _iter_dependency_changes(old: LoadedEngine, new: LoadedEngine) -> Iterator[str]:
    own_names = {
        normalize_distribution_name(side.adapter.distribution or "") for side in (old, new)
    }
    for name in sorted({*old.distributions, *new.distributions} - own_names):
        old_version, new_version = old.distributions.get(name), new.distributions.get(name)
        if old_version != new_version:
            yield f"{name}: {old_version or 'not used'} before, {new_version or 'not used'} now"
