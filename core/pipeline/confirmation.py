"""Decides which answers of resident workers must be confirmed in fresh processes.

A resident program has read earlier documents, and these can affect its answer.
"""

from collections.abc import Callable, Sequence

from pdfprobe.core.isolation.process_result import ProcessResult
from pdfprobe.core.model.report import FAILED_STATUSES
from pdfprobe.core.pipeline.repeats import get_run_signature

type FreshRunner = Callable[[range], list[ProcessResult]]
"""Runs the repeats with the given indices in fresh processes."""


def are_all_reused(runs: Sequence[ProcessResult]) -> bool:
    """Return whether each of `runs` had a worker that had served an earlier run."""
    return all(run.is_reused for run in runs)


def confirm_failed_runs(runs: list[ProcessResult], run_fresh: FreshRunner) -> list[ProcessResult]:
    """Return `runs`, with fresh ones substituted if reused workers failed or disagree."""
    signatures = set(map(get_run_signature, runs))
    if len(signatures) > 1:
        return run_fresh(range(len(runs))) if any(run.is_reused for run in runs) else runs
    if runs[0].status not in FAILED_STATUSES or not are_all_reused(runs):
        return runs
    [first_run] = run_fresh(range(1))
    if get_run_signature(first_run) in signatures:
        return [first_run] * len(runs)
    return [first_run, *run_fresh(range(1, len(runs)))]
