"""Comparison of one baseline entry with the findings of its document in a later run."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

from pdfprobe.core.model.change_sets import are_changes_covered
from pdfprobe.core.model.cluster_key import DOCUMENT_DOMAIN
from pdfprobe.core.model.report import Fingerprint, Region, Report
from pdfprobe.core.model.scores import EXPECTED_SIDE
from pdfprobe.core.model.stored_text import ERROR_SEPARATOR
from pdfprobe.results.clusters import Occurrence
from pdfprobe.results.formats.baseline import AcceptedCluster, AcceptedDocument

_REGION_TOLERANCE = 4
"""The distance by which an edge of a region may move outward, as after a change of antialiasing."""


def is_occurrence_covered(occurrence: Occurrence, entry: AcceptedDocument) -> bool:
    """Return whether `occurrence` has only faults that `entry` accepts."""
    if (
        occurrence.count > entry.count
        or occurrence.largest.size > entry.size
        or occurrence.total_size > entry.total
    ):
        return False
    if not entry.findings:
        return True
    accepted_by_page: dict[int | None, list[Fingerprint]] = {}
    for accepted in entry.findings:
        accepted_by_page.setdefault(accepted.page, []).append(accepted)
    return _are_pairs_covered(occurrence.pairs, entry.pairs) and all(
        any(
            _is_same_fault(current, accepted) for accepted in accepted_by_page.get(current.page, ())
        )
        for current in occurrence.list_fingerprints()
    )


def find_entries_before_redaction(
    occurrence: Occurrence, entry_by_cluster: Mapping[str, AcceptedDocument]
) -> set[str]:
    """Return the ids of the entries that together accept all of a redacted `occurrence`."""
    part_by_cluster: dict[str, Occurrence] = {}
    for group in occurrence.groups:
        cluster_id = group.largest.accepted_as
        if cluster_id is None or cluster_id not in entry_by_cluster:
            return set()
        if part := part_by_cluster.get(cluster_id):
            part.add_group(group)
        else:
            part_by_cluster[cluster_id] = Occurrence.from_group(occurrence.key, group)
    is_covered = all(
        is_occurrence_covered(part, entry_by_cluster[cluster_id])
        for cluster_id, part in part_by_cluster.items()
    )
    return set(part_by_cluster) if is_covered else set()


def is_page_probed(report: Report, page: int | None) -> bool:
    """Return whether `page` is within the `max_pages` of `report`."""
    max_pages = report.options.max_pages
    return not (max_pages and page and max_pages < page)


def find_answering_engines(report: Report, domain: str) -> set[str]:
    """Return the engines that answered in `domain`, or in any domain for `DOCUMENT_DOMAIN`."""
    return {
        observation.engine
        for result in report.domains
        if domain in (result.domain, DOCUMENT_DOMAIN) and result.verdict != "unanswered"
        for observation in result.observations
        if observation.status == "ok"
    }


def has_remaining_difference(
    accepted: AcceptedCluster, entry: AcceptedDocument, occurrences: Sequence[Occurrence]
) -> bool:
    """Return whether the engines of `entry` still differ at its pages or field, in any cluster."""
    field = accepted.symptom.partition(ERROR_SEPARATOR)[2]
    for occurrence in occurrences:
        key = occurrence.key
        if key.error or key.kind == "unstable":
            # A failure in several domains can continue with another message in one of them.
            is_related = accepted.domain == DOCUMENT_DOMAIN and key.suspects == accepted.engines
        else:
            is_related = (
                (key.domain, key.field or "") == (accepted.domain, field)
                and _has_common_engines(occurrence, accepted, entry)
                and _has_common_page(occurrence, entry)
            )
        if is_related:
            return True
    return False


def _has_common_engines(
    occurrence: Occurrence, accepted: AcceptedCluster, entry: AcceptedDocument
) -> bool:
    if not entry.findings:
        return not set(accepted.engines).isdisjoint(chain.from_iterable(occurrence.pairs))
    sides = set(chain.from_iterable(occurrence.pairs))
    accepted_sides = set(chain.from_iterable(entry.pairs))
    # With an expected file, engines that differ from each other form no pair.
    if EXPECTED_SIDE in sides - accepted_sides:
        return not sides.isdisjoint(accepted_sides)
    return not occurrence.pairs.isdisjoint(entry.pairs)


def _has_common_page(occurrence: Occurrence, entry: AcceptedDocument) -> bool:
    pages = {fingerprint.page for fingerprint in occurrence.list_fingerprints()}
    if entry.findings:
        return any(fingerprint.page in pages for fingerprint in entry.findings)
    return any(page is None or page <= (entry.last_page or 0) for page in pages)


def _are_pairs_covered(
    pairs: Collection[tuple[str, str]], accepted_pairs: Collection[tuple[str, str]]
) -> bool:
    """Return whether `pairs` are accepted, apart from added engines that agree with an old one."""
    accepted_engines = set(chain.from_iterable(accepted_pairs))
    if any(accepted_engines.issuperset(pair) and pair not in accepted_pairs for pair in pairs):
        return False
    engines = set(chain.from_iterable(pairs))
    for added_engine in engines - accepted_engines:
        opponents = set(chain.from_iterable(pair for pair in pairs if added_engine in pair))
        if engines & accepted_engines <= opponents:
            return False
    return True


def _is_same_fault(current: Fingerprint, accepted: Fingerprint) -> bool:
    return (
        current.size <= accepted.size
        and accepted.content in (None, current.content)
        and are_changes_covered(current.change_sets, accepted.change_sets)
        and all(_is_region_covered(region, accepted.regions) for region in current.regions)
    )


def _is_region_covered(region: Region, accepted_regions: Iterable[Region]) -> bool:
    left, top, right, bottom = region
    return any(
        max(outer[0] - left, outer[1] - top, right - outer[2], bottom - outer[3])
        <= _REGION_TOLERANCE
        for outer in accepted_regions
    )
