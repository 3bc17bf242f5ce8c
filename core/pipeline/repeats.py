"""Merges the repeats of one engine in one domain into an observation."""

import dataclasses
import os
from collections.abc import Sequence

from msgspec.structs import replace

from pdfprobe.core.isolation.accesses import Accesses
from pdfprobe.core.isolation.engine_messages import EngineResponse
from pdfprobe.core.isolation.process_result import ProcessResult
from pdfprobe.core.model.report import FAILED_STATUSES, Observation
from pdfprobe.core.model.sanitization import MAX_WARNINGS, get_failure_signature, mask_secrets
from pdfprobe.core.pipeline.job import Cost


def get_response(run: ProcessResult) -> EngineResponse | None:
    """Return the response of an engine's `run`, or None if the run failed."""
    return None if run.failure else EngineResponse(**run.value)


def get_run_signature(run: ProcessResult) -> str:
    if run.failure:
        return get_failure_signature(run.failure)
    return str(EngineResponse(**run.value).signature)


def has_equal_pages(
    run: ProcessResult, observation: Observation, page_indices: Sequence[int]
) -> bool:
    """Return whether `run` has as many pages as `observation`, and its pages at `page_indices`."""
    response = get_response(run)
    if not response or response.pages is None or observation.pages is None:
        return False
    return len(response.pages) == len(observation.pages) and all(
        response.pages[index] == observation.pages[index] for index in page_indices
    )


def mask_run_secrets(run: ProcessResult, secrets: Sequence[str]) -> ProcessResult:
    """Return `run` without `secrets` in its messages, and in the arguments that are cached."""
    if not secrets:
        return run
    failure = run.failure and replace(
        run.failure, message=mask_secrets(run.failure.message, secrets)
    )
    warnings = tuple(mask_secrets(warning, secrets) for warning in run.warnings)
    accesses = tuple(_mask_program_arguments(entry, secrets) for entry in run.accesses)
    return dataclasses.replace(run, failure=failure, warnings=warnings, accesses=accesses)


def _mask_program_arguments(accesses: Accesses, secrets: Sequence[str]) -> Accesses:
    arguments = tuple(
        argument if os.path.isfile(argument) else mask_secrets(argument, secrets)
        for argument in accesses.program_arguments
    )
    return dataclasses.replace(accesses, program_arguments=arguments)


def merge_repeats(engine: str, runs: Sequence[ProcessResult]) -> Observation:
    """Return the observation for `runs`, based on the first failed run or else the first run."""
    signatures = tuple(map(get_run_signature, runs))
    is_stable = len(set(signatures)) == 1
    failed_runs = [run for run in runs if run.status in FAILED_STATUSES]
    primary_run = failed_runs[0] if failed_runs else runs[0]
    status = primary_run.status
    if 0 < len(failed_runs) < len(runs):
        status = "error"
    elif not failed_runs and not is_stable:
        status = "unstable"
    # A line that only some repeats print, such as a timestamp, would make reports irreproducible.
    warnings = set(primary_run.warnings).intersection(*(run.warnings for run in runs))
    response = get_response(primary_run)
    return Observation(
        engine=engine,
        status=status,
        signature=get_run_signature(primary_run),
        pages=tuple(response.pages) if response and response.pages is not None else None,
        summary=response.summary if response else None,
        error=primary_run.failure,
        completed_pages=primary_run.completed_pages,
        signatures=() if is_stable else signatures,
        warnings=tuple(sorted(warnings)[:MAX_WARNINGS]),
    )


def measure_cost(runs: Sequence[ProcessResult]) -> Cost:
    """Return the least CPU time and the least peak memory among the successful `runs`."""
    successful_runs = [run for run in runs if not run.failure]
    if not successful_runs:
        return Cost()
    responses = [EngineResponse(**run.value) for run in successful_runs]
    return Cost(
        seconds=min(response.seconds for response in responses),
        memory=min(run.memory for run in successful_runs),
        elapsed_seconds=min(response.elapsed_seconds for response in responses),
    )


def mark_unstable(observation: Observation, other_signature: str) -> Observation:
    """Return `observation` after another run of the same request gave `other_signature`."""
    signatures = *(observation.signatures or [observation.signature]), other_signature
    status = observation.status if observation.has_failed else "unstable"
    return replace(observation, status=status, signatures=signatures)
