"""Builds `run.v1`: the times, paths and host of a run, and the work that it took."""

import dataclasses
import os
import platform
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

from pdfprobe.commands.session import Session
from pdfprobe.core.config.run_config import RunConfig
from pdfprobe.core.model.documents import escape_filename
from pdfprobe.core.pipeline.context import ExecutionContext, LoadedEngine
from pdfprobe.core.pipeline.job import Cost, DocumentResult, Usage
from pdfprobe.core.pipeline.scheduler import CompletedItem
from pdfprobe.core.serialization import hash_json
from pdfprobe.results.formats.run import ArchiveLink, DomainCost, EngineRun, RunInfo, WorkCounts
from pdfprobe.results.formats.sweep import Sweep
from pdfprobe.results.result_store import ResultStore


class RunRecorder:
    """Measures a run from its construction until `build_run_info`."""

    def __init__(self, session: Session, paths: Sequence[str]):
        self._job_count = 0
        self._fonts_hash = ""
        self._session = session
        self._paths = paths
        self._start_time = datetime.now(UTC)
        self._start_clock = time.monotonic()
        self._usage = Usage()
        self._rechecked_count = 0
        self._duplicate_count = 0
        self._cost_by_side: dict[str, Cost] = defaultdict(Cost)
        self._domain_costs: dict[str, dict[str, DomainCost]] = defaultdict(dict)

    def record_machine(self, context: ExecutionContext, job_count: int) -> None:
        self._job_count = job_count
        self._fonts_hash = hash_json(context.fonts.sizes)

    def add_item(self, completed: CompletedItem) -> None:
        if not completed.job_result:
            self._duplicate_count += 1
            return
        self._rechecked_count += completed.was_rechecked
        usage = completed.job_result.usage
        self._usage.run_count += usage.run_count
        self._usage.cached_count += usage.cached_count
        self._usage.engine_seconds += usage.engine_seconds
        for name, cost in completed.job_result.result.costs.items():
            self._cost_by_side[name] += cost
        self._add_domain_costs(completed.job_result.result)

    def build_run_info(
        self,
        config: RunConfig,
        engines: Sequence[LoadedEngine],
        store: ResultStore,
        summary: Sweep,
        previous: ArchiveLink | None,
    ) -> RunInfo:
        work = WorkCounts(
            runs=self._usage.run_count,
            cached=self._usage.cached_count,
            rechecked=self._rechecked_count,
            duplicates=self._duplicate_count,
            engine_seconds=round(self._usage.engine_seconds, 3),
        )
        return RunInfo(
            schema="run.v1",
            started=self._start_time.isoformat(timespec="seconds"),
            seconds=round(time.monotonic() - self._start_clock, 3),
            host=escape_filename(platform.node()),
            platform=f"{platform.system()} {platform.release()} {platform.machine()}",
            python=platform.python_version(),
            fonts=self._fonts_hash,
            folder=escape_filename(os.getcwd()),
            paths=tuple(map(escape_filename, self._paths)),
            engines=tuple(map(self._build_engine_run, engines)),
            peers=tuple(escape_filename(peer.spec) for peer in config.peers),
            limits=dataclasses.asdict(config.limits),
            jobs=self._job_count,
            work=work,
            flags=tuple(map(escape_filename, self._session.list_reproduction_flags())),
            previous=previous,
            is_signed=self._session.options.sign_key is not None,
            notices=tuple(map(escape_filename, self._session.notices)),
            skipped={
                reason: tuple(sorted(paths))
                for reason, paths in sorted(self._session.skipped_paths.items())
            },
            locations=_map_failing_locations(summary, store),
        )

    def _add_domain_costs(self, result: DocumentResult) -> None:
        for domain_result in result.domains:
            domain = domain_result.domain
            for observation in domain_result.observations:
                if cost := result.scored_costs.get(domain, {}).get(observation.engine):
                    total = self._domain_costs[observation.engine].get(domain, DomainCost())
                    self._domain_costs[observation.engine][domain] = DomainCost(
                        seconds=round(total.seconds + cost.seconds, 6),
                        pages=total.pages + len(observation.pages or ()),
                        peak_memory=max(total.peak_memory, cost.memory),
                    )

    def _build_engine_run(self, engine: LoadedEngine) -> EngineRun:
        cost = self._cost_by_side[engine.name]
        return EngineRun(
            name=engine.name,
            spec=escape_filename(engine.adapter.spec),
            version=engine.metadata.version,
            distributions=engine.distributions,
            seconds=round(cost.seconds, 3),
            peak_memory=cost.memory,
            domains=self._domain_costs[engine.name],
        )


def _map_failing_locations(summary: Sweep, store: ResultStore) -> dict[str, tuple[str, ...]]:
    failing_names = {name for cluster in summary.clusters for name in cluster.documents}
    locations = {}
    for stored_item in store.items:
        if stored_item.name in failing_names:
            paths = [source.location for source in stored_item.item.sources if source.location]
            locations[stored_item.name] = tuple(map(escape_filename, paths))
    return dict(sorted(locations.items()))
