"""`bisect`: finds the release or commit that introduced each change that `diff` reports."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from pdfprobe.commands.bisect.model import BisectedCluster, Bisection, Onset, SkippedRevision
from pdfprobe.commands.bisect.revisions import RevisionRange, resolve_revision_range
from pdfprobe.commands.diff.command import build_diff_config
from pdfprobe.commands.diff.strategy import VersionStrategy
from pdfprobe.commands.inputs import select_sources
from pdfprobe.commands.session import Session
from pdfprobe.core.config.run_config import RunConfig
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.cluster_key import DOCUMENT_DOMAIN
from pdfprobe.core.model.documents import Source
from pdfprobe.core.model.report import DomainResult, EngineInfo
from pdfprobe.core.model.sanitization import sanitize_message
from pdfprobe.core.pipeline.context import ExecutionContext
from pdfprobe.core.pipeline.scheduler import Scheduler, WorkItem
from pdfprobe.corpus.discovery import DocumentInput
from pdfprobe.results.clusters import Occurrence, find_occurrences

type _ResultsByName = dict[str, tuple[DomainResult, ...]]


@dataclass
class _Search:
    """The search for one cluster on one document. One cluster can have several causes."""

    source: Source
    occurrence: Occurrence
    domains: list[str]
    """The domains that show it. A failure to open a document is one cluster in several domains."""
    last_good_index: int
    first_bad_index: int
    undecided_indexes: set[int] = field(default_factory=set)


def run_bisect(
    session: Session,
    old: str,
    new: str,
    inputs: Sequence[DocumentInput] | None,
    *,
    linear: bool = False,
) -> Bisection:
    """Bisect the revisions from the engine spec `old` to `new`."""
    # The engines of a config file would become peers, which a bisection does not use.
    session = session.replace_options(engines=())
    sources = select_sources(session, inputs)
    revision_range = resolve_revision_range(old, new, session.registry)
    config = build_diff_config(session, old, new)
    return _Bisector(session, config, revision_range, linear).bisect_sources(sources)


class _Bisector:
    def __init__(
        self, session: Session, config: RunConfig, revision_range: RevisionRange, linear: bool
    ):
        self._session = session
        self._config = config
        self._range = revision_range
        self._linear = linear
        self._tried_indexes: set[int] = set()
        self._unusable_indexes: set[int] = set()
        self._skip_reasons: dict[int, str] = {}

    def bisect_sources(self, sources: list[Source]) -> Bisection:
        revisions = self._range.revisions
        sides, results = self._run_items(self._config, [WorkItem((source,)) for source in sources])
        if not any(_was_compared(result) for domains in results.values() for result in domains):
            self._session.add_notice(
                "nothing was compared: no document got an answer in these domains"
            )
        searches = [
            _Search(
                source=source,
                occurrence=occurrence,
                domains=_find_affected_domains(occurrence, results[source.name]),
                last_good_index=0,
                first_bad_index=len(revisions) - 1,
            )
            for source in sorted(sources, key=lambda source: (source.size, source.name))
            for occurrence in find_occurrences(results[source.name])
        ]
        changes = [search for search in searches if self._is_change(search.occurrence)]
        while searches_by_index := self._select_next_revisions(changes):
            for index, group in sorted(searches_by_index.items()):
                self._test_revision(index, group)
        return Bisection(
            schema="bisection.v1",
            old=sides[0],
            new=sides[1],
            unit=self._range.unit,
            between=len(revisions) - 2,
            tried=tuple(revisions[index] for index in sorted(self._tried_indexes)),
            skipped=tuple(
                SkippedRevision(revisions[index], reason)
                for index, reason in sorted(self._skip_reasons.items())
            ),
            documents=len(sources),
            clusters=tuple(self._iter_clusters(searches)),
        )

    def _run_items(
        self, config: RunConfig, items: list[WorkItem]
    ) -> tuple[list[EngineInfo], _ResultsByName]:
        key_by_name, results_by_key = {}, {}
        with ExecutionContext(config) as context:
            scheduler = Scheduler(context, VersionStrategy())
            for count, completed in enumerate(scheduler.run_items(items), 1):
                key_by_name[completed.item.sources[0].name] = completed.job_key
                if completed.job_result:
                    results_by_key[completed.job_key] = completed.job_result.result.domains
                self._session.listener.show_progress(count, len(items))
        sides = [engine.info for engine in scheduler.engines]
        return sides, {name: results_by_key[key] for name, key in key_by_name.items()}

    def _is_change(self, occurrence: Occurrence) -> bool:
        key, old_name = occurrence.key, self._config.engines[0].name
        was_unstable = key.kind == "unstable" and old_name in key.suspects
        return not was_unstable and key.kind not in ("bad_document", "unjudged")

    def _select_next_revisions(self, searches: list[_Search]) -> dict[int, list[_Search]]:
        """Group the unfinished `searches` by their next revision, so that each starts once."""
        searches_by_index = defaultdict(list)
        for search in searches:
            excluded_indexes = self._unusable_indexes | search.undecided_indexes
            interval = range(search.last_good_index + 1, search.first_bad_index)
            if candidates := [index for index in interval if index not in excluded_indexes]:
                position = 0 if self._linear else (len(candidates) - 1) // 2
                searches_by_index[candidates[position]].append(search)
        return searches_by_index

    def _test_revision(self, index: int, searches: list[_Search]) -> None:
        self._session.listener.show_status(f"trying {self._range.revisions[index].name[:12]}")
        old, new = self._config.engines
        domains_by_source: dict[Source, set[str]] = defaultdict(set)
        for search in searches:
            domains_by_source[search.source].update(search.domains)
        items = [
            WorkItem(
                (source,),
                domains=tuple(domain for domain in self._config.domains if domain in domains),
            )
            for source, domains in domains_by_source.items()
        ]
        try:
            # It runs under the new side's name, because a cluster key can contain that name.
            adapter = replace(self._session.resolve_engine(self._range.specs[index]), name=new.name)
            _, results = self._run_items(
                dataclasses.replace(self._config, engines=(old, adapter)), items
            )
        except UsageError as error:
            self._unusable_indexes.add(index)
            self._skip_reasons[index] = sanitize_message(str(error).partition(": ")[2])
            return
        self._tried_indexes.add(index)
        for search in searches:
            own_results = [
                result for result in results[search.source.name] if result.domain in search.domains
            ]
            self._narrow_interval(search, index, own_results)

    def _narrow_interval(
        self, search: _Search, index: int, results: Sequence[DomainResult]
    ) -> None:
        reasons = [_explain_undecided(result) for result in results]
        if _find_affected_domains(search.occurrence, results):
            search.first_bad_index = index
        elif all(reasons):
            search.undecided_indexes.add(index)
            self._skip_reasons.setdefault(index, f"{reasons[0]} on {search.source.name}")
        else:
            search.last_good_index = index

    def _iter_clusters(self, searches: list[_Search]) -> Iterator[BisectedCluster]:
        searches_by_cluster = defaultdict(list)
        for search in searches:
            searches_by_cluster[search.occurrence.id].append(search)
        for cluster_id, group in sorted(
            searches_by_cluster.items(), key=lambda entry: (-len(entry[1]), entry[0])
        ):
            example = group[0].occurrence
            onsets = tuple(self._iter_onsets(group)) if self._is_change(example) else ()
            yield BisectedCluster(cluster_id, example.key.domain, example.largest, onsets)

    def _iter_onsets(self, searches: list[_Search]) -> Iterator[Onset]:
        revisions = self._range.revisions
        names_by_interval = defaultdict(list)
        for search in searches:
            names_by_interval[search.first_bad_index, search.last_good_index].append(
                search.source.name
            )
        for (bad_index, good_index), names in sorted(names_by_interval.items()):
            untested = tuple(revisions[good_index + 1 : bad_index])
            yield Onset(revisions[bad_index], revisions[good_index], untested, tuple(names))


def _was_compared(result: DomainResult) -> bool:
    return len(result.observations) > 1 and any(side.status == "ok" for side in result.observations)


def _find_affected_domains(occurrence: Occurrence, results: Sequence[DomainResult]) -> list[str]:
    """Return the domains in `results` that have a finding in the cluster of `occurrence`."""
    key = occurrence.key
    return [
        result.domain
        for result in results
        if key.domain in (result.domain, DOCUMENT_DOMAIN)
        for other in find_occurrences((result,))
        if replace(other.key, domain=key.domain) == key
    ]


def _explain_undecided(result: DomainResult) -> str | None:
    """Return why the tested revision gave no answer to judge, or None if it gave one."""
    if len(result.observations) < 2:
        return f"it has no {result.domain}"
    old, tested = result.observations
    if tested.status == "ok" or (tested.error and old.error):
        return None
    return f"{tested.error.type if tested.error else 'an unstable answer'} in {result.domain}"
