"""Builds `history.v1` from the `sweep.json` and `run.json` of each archive in a directory."""

import statistics
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from pdfprobe.core.comparison.locked_documents import DOMAINS_WITH_FIXED_FIELDS
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import escape_filename
from pdfprobe.core.model.stored_text import ERROR_SEPARATOR
from pdfprobe.results.archive.checksums import compute_archive_digest, require_unaltered_file
from pdfprobe.results.archive.layout import CHECKSUMS_FILE, RUN_FILE, SWEEP_FILE
from pdfprobe.results.archive.load import read_record
from pdfprobe.results.formats.history import ClusterHistory, History, HistoryRun
from pdfprobe.results.formats.run import RunInfo
from pdfprobe.results.formats.sweep import Cluster, Sweep
from pdfprobe.results.harm import get_harm_rank
from pdfprobe.results.history.settings import list_setting_changes
from pdfprobe.results.run_results import RunResults

_DAY = timedelta(days=1)


class _StoredRun(Struct, frozen=True, kw_only=True):
    """An archive without its lists of documents, so that a year of them fits in memory."""

    entry: HistoryRun
    started: datetime
    digest: str
    previous_digest: str | None
    settings: RunResults
    clusters: list[ClusterHistory]


def build_history(directory: Path) -> History:
    """Return the trend over the sweeps in `directory`. Raise UsageError if it has none."""
    runs_by_digest: dict[str, _StoredRun] = {}
    skipped = {}
    for path in _list_archive_directories(directory):
        try:
            run = _read_run(path)
            runs_by_digest.setdefault(run.digest, run)
        except (UsageError, OSError) as error:
            skipped[escape_filename(path.name)] = escape_filename(str(error))
    if not runs_by_digest:
        reason = next(iter(skipped.values()), "expected a directory that contains archives")
        raise UsageError(f"{directory}: no archive of `sweep`; {reason}")
    runs = _sort_runs(runs_by_digest)
    return History(
        schema="history.v1",
        runs=tuple(_iter_linked_entries(runs)),
        clusters=_merge_clusters(runs),
        skipped=skipped,
    )


def _list_archive_directories(directory: Path) -> list[Path]:
    """Return the candidates. Symbolic links are last, so that `latest` does not name a run."""
    if not directory.is_dir():
        raise UsageError(f"{directory}: no such directory")
    paths = [
        path
        for path in directory.iterdir()
        if path.suffix != ".partial"
        and any((path / name).exists() for name in (SWEEP_FILE, CHECKSUMS_FILE))
    ]
    return sorted(paths, key=lambda path: (path.is_symlink(), path.name))


def _read_run(archive: Path) -> _StoredRun:
    sweep = read_record(require_unaltered_file(archive, SWEEP_FILE), Sweep)
    run = read_record(require_unaltered_file(archive, RUN_FILE), RunInfo)
    if sweep.mode != "sweep":
        raise UsageError(f"{archive} is an archive of `{sweep.mode}`")
    try:
        started = datetime.fromisoformat(run.started).astimezone(UTC)
    except ValueError, OverflowError:
        raise UsageError(f"{archive / RUN_FILE}: `started` is not an ISO 8601 time") from None
    name = escape_filename(archive.name)
    counts = {
        key: len(getattr(run.changes, key, ()))
        for key in ("added", "removed", "replaced", "renamed")
    }
    finding_count = sum(len(cluster.documents) for cluster in sweep.clusters)
    entry = HistoryRun(
        archive=name,
        started=run.started,
        seconds=run.seconds,
        passed=sweep.passed,
        documents=sweep.documents,
        compared=sweep.compared,
        matched=sweep.matched,
        rate=sweep.rate,
        clusters=len(sweep.clusters),
        findings=finding_count,
        new=sweep.baseline.new if sweep.baseline else finding_count,
        engines={engine.name: engine.version for engine in sweep.engines},
        changes=(),
        document_changes={key: count for key, count in counts.items() if count},
        gap=None,
        skipped_days=0,
    )
    return _StoredRun(
        entry=entry,
        started=started,
        digest=compute_archive_digest(archive),
        previous_digest=run.previous.digest if run.previous else None,
        settings=RunResults(
            sweep=replace(sweep, clusters=(), baseline=None, unprobed={}),
            run=replace(
                run, paths=(), locations={}, expected_directories={}, skipped={}, changes=None
            ),
            iter_reports=lambda: iter(()),
            iter_evidence=lambda: iter(()),
        ),
        clusters=[_summarize_cluster(cluster, name) for cluster in sweep.clusters],
    )


def _summarize_cluster(cluster: Cluster, archive_name: str) -> ClusterHistory:
    return ClusterHistory(
        id=cluster.id,
        domain=cluster.domain,
        kind=cluster.kind,
        field=cluster.field if cluster.domain in DOMAINS_WITH_FIXED_FIELDS else None,
        outliers=cluster.outliers,
        error=cluster.error and cluster.error.partition(ERROR_SEPARATOR)[0],
        first=archive_name,
        last=archive_name,
        spans=(),
        documents=len(cluster.documents),
        is_present=False,
        is_intermittent=False,
    )


def _sort_runs(runs_by_digest: dict[str, _StoredRun]) -> list[_StoredRun]:
    """Sort by start time, which is in whole seconds, and then along the chain."""

    def get_sort_key(run: _StoredRun) -> tuple[datetime, int, str]:
        depth = 0
        previous = run
        while parent := runs_by_digest.get(previous.previous_digest or ""):
            if parent.started != run.started:
                break
            previous = parent
            depth += 1
        return run.started, depth, run.entry.archive

    return sorted(runs_by_digest.values(), key=get_sort_key)


def _iter_linked_entries(runs: Sequence[_StoredRun]) -> Iterator[HistoryRun]:
    """Yield each run with its changes and gaps. Older archives may be deleted, so none is first."""
    digests = {run.digest for run in runs}
    intervals = [later.started - earlier.started for earlier, later in pairwise(runs)]
    usual_days = max(1, statistics.median_low(round(value / _DAY) for value in intervals or [_DAY]))
    yield runs[0].entry
    for earlier, run in pairwise(runs):
        gap: Literal["unchained", "missing", "forked"] | None = None
        if run.previous_digest is None:
            gap = "unchained"
        elif run.previous_digest != earlier.digest:
            gap = "forked" if run.previous_digest in digests else "missing"
        yield replace(
            run.entry,
            changes=list_setting_changes(earlier.settings, run.settings),
            gap=gap,
            skipped_days=max(0, round((run.started - earlier.started) / _DAY) - usual_days),
        )


def _merge_clusters(runs: Sequence[_StoredRun]) -> tuple[ClusterHistory, ...]:
    """Return each cluster once: the present ones first, and then by harm."""
    merged: dict[str, ClusterHistory] = {}
    for index, run in enumerate(runs):
        for cluster in run.clusters:
            earlier = merged.get(cluster.id, cluster)
            spans = list(earlier.spans)
            if spans and spans[-1][1] == index - 1:
                spans[-1] = spans[-1][0], index
            else:
                spans.append((index, index))
            merged[cluster.id] = replace(
                cluster,
                first=earlier.first,
                spans=tuple(spans),
                is_present=index == len(runs) - 1,
                is_intermittent=len(spans) > 1,
            )
    return tuple(
        sorted(
            merged.values(),
            key=lambda entry: (not entry.is_present, get_harm_rank(entry.kind), -entry.documents),
        )
    )
