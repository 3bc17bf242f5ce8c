"""Compares the time that the two sides of `diff` took, for `run.json`."""

from msgspec.structs import replace

from pdfprobe.commands.batch import BatchOutput
from pdfprobe.commands.diff.slowdown import SLOWDOWN_KIND
from pdfprobe.core.pipeline.job import DocumentResult
from pdfprobe.results.clusters import list_representative_findings
from pdfprobe.results.formats.run import RunInfo, Slowdown

MAX_UNCONFIRMED_DOCUMENTS = 10
# A smaller slowdown is within the noise of a busy machine.
_MIN_SLOWDOWN_SECONDS = 0.05
_MIN_SLOWDOWN_FACTOR = 1.25


def add_timings(run_info: RunInfo, output: BatchOutput) -> RunInfo:
    """Set each side's time over the comparable documents, and list the slowed documents."""
    seconds_by_job = {}
    confirmed, unconfirmed = [], []
    for item, result in output.store:
        if len(result.costs) != 2:
            continue
        old, new = (result.costs[engine.name] for engine in output.engines)
        is_comparable = _has_same_statuses(result)
        noise_limit = max(old.seconds + _MIN_SLOWDOWN_SECONDS, old.seconds * _MIN_SLOWDOWN_FACTOR)
        if _has_confirmed_slowdown(result):
            confirmed.append(_make_slowdown(item.name, old.elapsed_seconds, new.elapsed_seconds))
        elif is_comparable and new.seconds > noise_limit:
            unconfirmed.append(_make_slowdown(item.name, old.seconds, new.seconds))
        if is_comparable:
            seconds_by_job[item.job_key] = old.seconds, new.seconds
    engines = [
        replace(
            engine, seconds=round(sum(seconds[index] for seconds in seconds_by_job.values()), 3)
        )
        for index, engine in enumerate(run_info.engines)
    ]
    for entries in confirmed, unconfirmed:
        entries.sort(key=lambda entry: entry.old_seconds - entry.new_seconds)
    slowed = *confirmed, *unconfirmed[:MAX_UNCONFIRMED_DOCUMENTS]
    return replace(run_info, engines=tuple(engines), slowed=slowed)


def _make_slowdown(name: str, old_seconds: float, new_seconds: float) -> Slowdown:
    return Slowdown(name, round(old_seconds, 3), round(new_seconds, 3))


def _has_confirmed_slowdown(result: DocumentResult) -> bool:
    return any(
        finding.kind == SLOWDOWN_KIND
        for domain in result.domains
        for finding in list_representative_findings(domain)
    )


def _has_same_statuses(result: DocumentResult) -> bool:
    # A side that fails early is not faster.
    return all(
        len({observation.status for observation in domain.observations}) < 2
        for domain in result.domains
    )
