"""Decides whether each change moved the new version toward its peers or away from them."""

from collections import Counter

from msgspec.structs import replace

from pdfprobe.core.comparison.votes import Direction, vote_on_direction
from pdfprobe.core.model.report import Finding
from pdfprobe.core.pipeline.observation import ObservationHandle
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.pipeline.strategy import DomainComparison

type _Location = tuple[int | None, str | None]
"""A page number and a field name."""

_STATUS_CHANGE_KINDS = "refused", "newly_read"


def is_one_sided(finding: Finding) -> bool:
    """Return whether `finding` is about one side alone, such as a loss in its round trip."""
    return len(finding.engines) == 1 and finding.kind not in ("unstable", "other_error")


def add_directions(
    scope: JobScope, comparison: DomainComparison, expected: ObservationHandle | None = None
) -> DomainComparison:
    """Return `comparison` with a direction on each finding on which the peers can vote.

    An `expected` answer replaces the peers, and the sides that differ from it are the outliers.
    """
    all_findings = [entry.finding for entry in comparison.list_all_findings()]
    if not (scope.config.peers or expected) or all(finding.passes for finding in all_findings):
        return comparison
    old, new = comparison.handles
    has_content_change = any(
        _is_content_change(finding) and (expected or not finding.direction)
        for finding in all_findings
    )
    has_status_change = any(finding.kind in _STATUS_CHANGE_KINDS for finding in all_findings)
    peers = []
    if has_content_change or has_status_change:
        peers = [expected] if expected else collect_peers(scope, comparison.domain)

    gains_by_peer = []
    distances: dict[str, Counter[_Location]] = {}
    for peer in peers:
        if has_content_change and peer.is_ok:
            distances = {
                side.name: _measure_distances(scope, comparison.domain, side, peer)
                for side in (old, new)
            }
            gains = distances[old.name].copy()
            gains.subtract(distances[new.name])
            gains_by_peer.append(gains)

    def add_direction(finding: Finding) -> Finding:
        direction: Direction | None = None
        if finding.kind in _STATUS_CHANGE_KINDS:
            voters = [peer for peer in peers if not peer.observation.is_declined]
            direction = vote_on_direction([1 if peer.is_ok == new.is_ok else -1 for peer in voters])
        elif _is_content_change(finding):
            direction = finding.direction or vote_on_direction(
                [gains[_get_location(finding)] for gains in gains_by_peer]
            )
            if expected:
                outliers = [name for name in distances if distances[name][_get_location(finding)]]
                finding = replace(finding, outliers=tuple(outliers))
        elif is_one_sided(finding) and not finding.passes:
            direction = "toward" if finding.engines == (old.name,) else "away"
        return replace(finding, direction=direction, has_expected=bool(direction and expected))

    judgement = comparison.judgement
    entries = tuple(
        replace(entry, finding=add_direction(entry.finding)) for entry in judgement.findings
    )
    return replace(
        comparison,
        findings=list(map(add_direction, comparison.findings)),
        judgement=replace(judgement, findings=entries),
    )


def collect_peers(scope: JobScope, domain: str) -> list[ObservationHandle]:
    """Return the stable observations of the peers in `domain`."""
    sides = [scope.make_engine_side(peer) for peer in scope.config.peers]
    handles = scope.collect_observations(sides, domain, keep_content=True)
    return [handle for handle in handles if not handle.observation.is_unstable]


def _measure_distances(
    scope: JobScope, domain: str, side: ObservationHandle, peer: ObservationHandle
) -> Counter[_Location]:
    """Return the size of the differences that the tolerant rules find, by page and field."""
    distances: Counter[_Location] = Counter()
    judgement = scope.judge_answers(domain, [side, peer], exact=False, with_evidence=False)
    for finding in judgement.list_findings():
        if not finding.passes:
            distances[_get_location(finding)] += max(1, finding.size)
    return distances


def _is_content_change(finding: Finding) -> bool:
    return bool(not finding.passes and finding.pairs and (finding.page or finding.field))


def _get_location(finding: Finding) -> _Location:
    return (None, finding.kind) if finding.kind == "page_count" else (finding.page, finding.field)
