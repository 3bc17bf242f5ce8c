"""Grouping of failing findings by cluster key, within a document and across documents."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct, field

from pdfprobe.core.model.cluster_key import DOCUMENT_DOMAIN, ClusterKey, get_cluster_key
from pdfprobe.core.model.fingerprints import compute_fingerprint, get_finding_page
from pdfprobe.core.model.report import DomainResult, Failure, Finding, Fingerprint, Report, Unlisted
from pdfprobe.results.formats.sweep import Cluster, SizeStatistics
from pdfprobe.results.harm import get_cluster_sort_key

# pdfprobe writes the messages of these kinds, so equal messages do not imply a common cause.
_SINGLE_DOMAIN_KINDS = ("crash", "timeout", "unjudged")
_FLAG_PROPERTIES = ("encrypted", "acroform", "tagged")
_MAX_PROPERTY_LENGTH = 200


class Occurrence(Struct):
    """The findings of one cluster in one document."""

    key: ClusterKey
    id: str
    """The cluster id, stored because `key.id` computes a hash."""
    largest: Finding
    count: int
    smallest_size: int
    total_size: int
    last_page: int | None
    groups: list[Unlisted]

    @classmethod
    def from_group(cls, key: ClusterKey, group: Unlisted) -> Occurrence:
        return cls(
            key=key,
            id=key.id,
            largest=group.largest,
            count=group.count,
            smallest_size=group.smallest_size,
            total_size=group.total_size,
            last_page=_get_last_page(group),
            groups=[group],
        )

    @property
    def pairs(self) -> set[tuple[str, str]]:
        """The pairs of sides that differ, each sorted by name."""
        return {(min(pair), max(pair)) for group in self.groups for pair in group.largest.pairs}

    def list_fingerprints(self) -> list[Fingerprint]:
        """Return the fingerprint of each finding, or of the largest of a group that stores none."""
        fingerprints: list[Fingerprint] = []
        for group in self.groups:
            fingerprints += group.fingerprints or [compute_fingerprint(group.largest)]
        return fingerprints

    def add_group(self, group: Unlisted) -> None:
        """Include the findings of `group` in the statistics."""
        finding = group.largest
        if finding.size > self.largest.size:
            self.largest = finding
        self.groups.append(group)
        self.count += group.count
        self.smallest_size = min(self.smallest_size, group.smallest_size)
        self.total_size += group.total_size
        self.last_page = max(self.last_page or 0, _get_last_page(group) or 0) or None


def _get_last_page(group: Unlisted) -> int | None:
    pages = [
        get_finding_page(group.largest),
        *(fingerprint.page for fingerprint in group.fingerprints),
    ]
    return max(filter(None, pages), default=None)


def iter_finding_groups(result: DomainResult) -> Iterator[Unlisted]:
    """Yield each listed finding as a group of one, then the groups past the `details` limit."""
    for finding in result.findings:
        yield Unlisted(finding, count=1, smallest_size=finding.size, total_size=finding.size)
    yield from result.unlisted


def list_representative_findings(result: DomainResult) -> list[Finding]:
    """Return the listed findings, then the largest finding of each unlisted group."""
    return [*result.findings, *(group.largest for group in result.unlisted)]


def make_cluster_key_resolver(
    results: Sequence[DomainResult],
) -> Callable[[str, Finding], ClusterKey]:
    """Return a function that maps a domain and a finding in `results` to its cluster key."""
    error_counts = Counter(
        _get_error_identity(finding)
        for result in results
        for finding in result.findings
        if finding.error
    )

    def resolve_cluster_key(domain: str, finding: Finding) -> ClusterKey:
        # The same error in several domains has one cause: the engine cannot open the document.
        is_repeated = error_counts[_get_error_identity(finding)] > 1
        if is_repeated and finding.kind not in _SINGLE_DOMAIN_KINDS:
            return get_cluster_key(DOCUMENT_DOMAIN, finding)
        return get_cluster_key(domain, finding)

    return resolve_cluster_key


def _get_error_identity(finding: Finding) -> tuple[str, tuple[str, ...], Failure | None]:
    return finding.kind, finding.engines, finding.error


def find_occurrences(results: Sequence[DomainResult]) -> list[Occurrence]:
    """Group the failing findings in one document's domain results by cluster key."""
    occurrences: dict[ClusterKey, Occurrence] = {}
    resolve_cluster_key = make_cluster_key_resolver(results)
    for result in results:
        for group in iter_finding_groups(result):
            finding = group.largest
            if finding.passes:
                continue
            key = resolve_cluster_key(result.domain, finding)
            if key not in occurrences:
                occurrences[key] = Occurrence.from_group(key, group)
            # Every domain repeats a `bad_document` finding, so only the first is counted.
            elif finding.kind != "bad_document":
                occurrences[key].add_group(group)
    return list(occurrences.values())


class _ClusterState(Struct, kw_only=True):
    """The running statistics of one cluster. Its witness is its smallest document."""

    witness_bytes: int
    witness_name: str
    witness_occurrence: Occurrence
    common_properties: dict[str, str]
    smallest_size: int
    largest_size: int = 0
    total_size: int = 0
    finding_count: int = 0
    documents: list[str] = field(default_factory=list)
    new_documents: list[str] = field(default_factory=list)


class ClusterBuilder:
    """An accumulator that merges the occurrences of many documents into clusters."""

    def __init__(self) -> None:
        self._states: dict[str, _ClusterState] = {}

    def add_occurrence(self, report: Report, occurrence: Occurrence, *, is_new: bool) -> None:
        """Add an occurrence in `report`. `is_new` is false if the baseline accepts it."""
        document = report.input
        properties = _extract_document_properties(report)
        state = self._states.get(occurrence.id)
        if state is None:
            state = self._states[occurrence.id] = _ClusterState(
                witness_bytes=document.bytes,
                witness_name=document.name,
                witness_occurrence=occurrence,
                common_properties=properties,
                smallest_size=occurrence.smallest_size,
            )
        elif (document.bytes, document.name) < (state.witness_bytes, state.witness_name):
            state.witness_bytes = document.bytes
            state.witness_name = document.name
            state.witness_occurrence = occurrence
        state.common_properties = {
            key: value
            for key, value in state.common_properties.items()
            if properties.get(key) == value
        }
        state.smallest_size = min(state.smallest_size, occurrence.smallest_size)
        state.largest_size = max(state.largest_size, occurrence.largest.size)
        state.total_size += occurrence.total_size
        state.finding_count += occurrence.count
        state.documents.append(document.name)
        if is_new:
            state.new_documents.append(document.name)

    def build_clusters(
        self, format_command: Callable[[str, str], str], *, has_baseline: bool
    ) -> tuple[Cluster, ...]:
        """Return the clusters, worst first. `format_command` takes a document and a domain."""
        clusters = []
        for cluster_id, state in self._states.items():
            key = state.witness_occurrence.key
            size = SizeStatistics(
                min=state.smallest_size,
                max=state.largest_size,
                total=state.total_size,
                uniform=state.smallest_size == state.largest_size,
            )
            clusters.append(
                Cluster(
                    id=cluster_id,
                    domain=key.domain,
                    kind=key.kind,
                    field=key.field,
                    outliers=key.suspects,
                    error=key.error,
                    direction=key.direction,
                    suspect_rounding=key.suspect_rounding,
                    count=state.finding_count,
                    size=size,
                    common=state.common_properties,
                    witness=state.witness_name,
                    example=state.witness_occurrence.largest,
                    command=format_command(state.witness_name, key.domain),
                    documents=tuple(state.documents),
                    new=tuple(state.new_documents) if has_baseline else None,
                )
            )
        return tuple(sorted(clusters, key=get_cluster_sort_key))


def _extract_document_properties(report: Report) -> dict[str, str]:
    """Return the properties that may explain a cluster, each from the first summary that has it."""
    properties: dict[str, str] = {}
    for result in report.domains:
        if result.domain != "parser":
            continue
        for observation in result.observations:
            summary = observation.summary or {}
            values = {"version": summary.get("version")}
            info = summary.get("info")
            if isinstance(info, dict):
                values["producer"] = info.get("Producer")
                values["creator"] = info.get("Creator")
            for flag in _FLAG_PROPERTIES:
                if summary.get(flag) is True:
                    values[flag] = "yes"
            for key, value in values.items():
                if value and isinstance(value, str):
                    properties.setdefault(key, value[:_MAX_PROPERTY_LENGTH])
    return dict(sorted(properties.items()))
