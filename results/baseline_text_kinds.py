"""Text findings that a baseline of 0.1.0 accepted under another kind or with other outliers."""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from pdfprobe.results.clusters import Occurrence
from pdfprobe.results.formats.baseline import AcceptedCluster, AcceptedDocument

type Entry = tuple[AcceptedCluster, AcceptedDocument]

_KINDS_OF_INVISIBLE_TEXT = "missing", "added", "no_text", "doubled", "changed", "unmapped"
"""The kinds as which 0.1.0 reported a page on which some engines give invisible text."""
_EXTENDED_KINDS = "invisible_text", "exchanged", "glued_numbers", "lookalikes"
"""The kinds with findings that 0.1.0 lacked. Such a finding can change the vote on its page."""


def iter_reclassified_occurrences(
    entries: Collection[Entry], occurrences: Sequence[Occurrence]
) -> Iterator[tuple[Occurrence, list[Entry]]]:
    """Yield each of a document's `occurrences` that its `entries` of 0.1.0 cover, with those."""
    old_entries = [
        (accepted, document)
        for accepted, document in entries
        if accepted.domain == "text"
        # An entry that a later release made from an archive of 0.1.0 has no change sets either.
        and not any(fingerprint.change_sets for fingerprint in document.findings)
    ]
    accepted_ids = {accepted.cluster for accepted, _ in entries}
    unmatched = [
        occurrence
        for occurrence in occurrences
        if occurrence.key.domain == "text" and occurrence.id not in accepted_ids
    ]
    for occurrence in unmatched:
        kinds = _list_former_kinds(occurrence, unmatched)
        related = [entry for entry in old_entries if _has_kind(entry[0], occurrence, kinds)]
        if related and _is_within_limits(occurrence, [document for _, document in related]):
            yield occurrence, related


def _list_former_kinds(occurrence: Occurrence, unmatched: Sequence[Occurrence]) -> Sequence[str]:
    kind, pages = occurrence.key.kind, _get_pages(occurrence)
    if kind == "interleaved":
        return ("line_order",)
    if kind == "invisible_text":
        return _KINDS_OF_INVISIBLE_TEXT
    other_kinds = {
        other.key.kind
        for other in unmatched
        if other is not occurrence and not pages.isdisjoint(_get_pages(other))
    }
    # What remains of a difference without the invisible text is classified again.
    if "invisible_text" in other_kinds and kind in _KINDS_OF_INVISIBLE_TEXT:
        return _KINDS_OF_INVISIBLE_TEXT
    return () if other_kinds.isdisjoint(_EXTENDED_KINDS) else (kind,)


def _has_kind(accepted: AcceptedCluster, occurrence: Occurrence, kinds: Sequence[str]) -> bool:
    """Return whether `accepted` has the key of `occurrence`, with any vote and one of `kinds`."""
    return any(
        replace(occurrence.key, kind=kind, suspects=suspects).id == accepted.cluster
        for kind in kinds
        for suspects in ((), accepted.engines)
    )


def _is_within_limits(occurrence: Occurrence, documents: Sequence[AcceptedDocument]) -> bool:
    last_page = max(document.last_page or 0 for document in documents)
    if max(_get_pages(occurrence)) > last_page:
        return False
    if occurrence.count > sum(document.count for document in documents):
        return False
    # The size of `interleaved` counts other characters than that of `line_order`.
    total_size = sum(document.total for document in documents)
    return occurrence.key.kind == "interleaved" or occurrence.total_size <= total_size


def _get_pages(occurrence: Occurrence) -> set[int]:
    return {fingerprint.page or 0 for fingerprint in occurrence.list_fingerprints()}
