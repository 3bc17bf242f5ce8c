"""Classification of a run's findings as new, known, fixed or missing, given a baseline."""

from collections.abc import Mapping, Sequence
from itertools import chain

from msgspec.structs import replace

from pdfprobe.core.model.cluster_key import DOCUMENT_DOMAIN
from pdfprobe.core.model.report import Input, Report
from pdfprobe.results.baseline_entries import (
    find_answering_engines,
    find_entries_before_redaction,
    has_remaining_difference,
    is_occurrence_covered,
    is_page_probed,
)
from pdfprobe.results.baseline_text_kinds import iter_reclassified_occurrences
from pdfprobe.results.clusters import Occurrence
from pdfprobe.results.formats.baseline import AcceptedCluster, AcceptedDocument, Baseline
from pdfprobe.results.formats.sweep import BaselineOutcome, ClusterMember

# The ids of the `bad_document` clusters for the errors EmptyFile and NotPdf. A cluster id is the
# same in every release, and a test compares these with the ids of real findings.
EMPTY_FILE_CLUSTER_ID = "7408c5de545b"
NOT_PDF_CLUSTER_ID = "e1ec4fd866c9"
_KINDS_DECIDED_BY_VOTE = "missing", "added"
"""Text that one of two engines lacks is `missing`, and `added` once a majority lacks it."""

type EntryKey = tuple[str, str]
"""A cluster id and a document key, which together identify an entry of a baseline."""


def get_document_key(cluster_id: str, document: AcceptedDocument) -> str:
    """Return the hash or the name by which an accepted document is recognized in a later run."""
    # The content of such a file does not identify it: all empty files have the same hash.
    if cluster_id in (EMPTY_FILE_CLUSTER_ID, NOT_PDF_CLUSTER_ID):
        return document.name
    return document.sha256 or document.name


def get_content_key(report: Report) -> str | None:
    """Return the document's hash, or both hashes of a pair; None if a file was unreadable."""
    hashes = []
    for document in list_report_inputs(report):
        if not document.sha256:
            return None
        hashes.append(document.sha256)
    return " ".join(hashes)


def list_report_inputs(report: Report) -> list[Input]:
    """Return the two files of a `pair` report, or the single file of any other report."""
    return [side.input for side in report.engines if side.input] or [report.input]


class BaselineMatcher:
    """A matcher of reports against a baseline, which tracks the entries that recur or are fixed."""

    def __init__(
        self, baseline: Baseline | None, domains: Sequence[str], *, is_first_release: bool = False
    ):
        """`domains` are those of the run. `is_first_release` selects the 0.1.0 rule for `fixed`."""
        self._is_first_release = is_first_release
        self._has_all_domains = baseline is None or set(baseline.domains) <= set(domains)
        self._entries_by_document: dict[
            str, dict[str, tuple[AcceptedCluster, AcceptedDocument]]
        ] = {}
        self._engine_names: set[str] = set()
        self._recurring_entries: set[EntryKey] = set()
        self.fixed_entries: set[EntryKey] = set()
        self.successor_ids: dict[str, dict[str, set[str]]] = {}
        """By document key and cluster id of an entry, the new cluster ids of its findings."""
        self.superseded_entries: set[EntryKey] = set()
        """The entries all of whose findings have new cluster ids."""
        self._new_count = 0
        self._known_count = 0
        if baseline is None:
            return
        self._engine_names = {engine.name for engine in baseline.engines}
        for accepted in baseline.accepted:
            for document in accepted.documents:
                document_key = get_document_key(accepted.cluster, document)
                entries = self._entries_by_document.setdefault(document_key, {})
                entries[accepted.cluster] = accepted, document

    def match_report(self, report: Report, occurrences: Sequence[Occurrence]) -> set[str]:
        """Record the `occurrences` of `report`, and return the cluster ids of the known ones."""
        known_ids: set[str] = set()
        for document_key in (get_content_key(report), report.input.name):
            if document_key and document_key in self._entries_by_document:
                known_ids |= self._match_entries(document_key, report, occurrences)
        self._known_count += len(known_ids)
        self._new_count += len(occurrences) - len(known_ids)
        return known_ids

    def build_outcome(self) -> BaselineOutcome:
        """Summarize the reports matched so far."""
        fixed = []
        missing = []
        for document_key, entries in self._entries_by_document.items():
            for cluster_id, (_, document) in entries.items():
                if (cluster_id, document_key) in self._recurring_entries:
                    continue
                member = ClusterMember(cluster=cluster_id, document=document.name)
                if (cluster_id, document_key) in self.fixed_entries:
                    fixed.append(member)
                else:
                    missing.append(member)
        return BaselineOutcome(
            new=self._new_count, known=self._known_count, fixed=tuple(fixed), missing=tuple(missing)
        )

    def were_sides_probed(
        self, report: Report, accepted: AcceptedCluster, entry: AcceptedDocument
    ) -> bool:
        """Return whether the engines of `entry` answered in its domain.

        If they did not, the absence of the finding does not show that it is fixed.
        """
        if accepted.domain == DOCUMENT_DOMAIN and not self._has_all_domains:
            return False
        # An entry of 0.1.0 does not name the engines that outvoted its outliers.
        if not entry.findings and self._engine_names - {engine.name for engine in report.engines}:
            return False
        answering_engines = find_answering_engines(report, accepted.domain)
        required_engines = set(chain.from_iterable(entry.pairs)) or set(accepted.engines)
        return bool(answering_engines) and answering_engines >= required_engines

    def _match_entries(
        self, document_key: str, report: Report, occurrences: Sequence[Occurrence]
    ) -> set[str]:
        """Mark the entries of `document_key` as recurring or fixed, and return the known ids."""
        occurrences_by_id = _index_occurrences(occurrences)
        entries = self._entries_by_document[document_key]
        successor_ids = {} if self._is_first_release else _find_successors(entries, occurrences)
        known_ids = set(chain.from_iterable(successor_ids.values()))
        for cluster_id, (accepted, entry) in entries.items():
            entry_key = cluster_id, document_key
            same_cluster = occurrences_by_id.get(cluster_id)
            candidates = [same_cluster] if same_cluster else []
            if entry.pairs:
                candidates += [other for other in occurrences if _has_other_vote(other, accepted)]
            known_ids |= {other.id for other in candidates if is_occurrence_covered(other, entry)}
            if cluster_id in successor_ids and (
                same_cluster or self._was_scope_probed(report, entry)
            ):
                document_ids = self.successor_ids.setdefault(document_key, {})
                document_ids[cluster_id] = successor_ids[cluster_id]
                if not same_cluster:
                    self.superseded_entries.add(entry_key)
            if (
                same_cluster
                or cluster_id in successor_ids
                or (
                    not self._is_first_release
                    and has_remaining_difference(accepted, entry, occurrences)
                )
            ):
                self._recurring_entries.add(entry_key)
            elif is_page_probed(report, entry.last_page) and self.were_sides_probed(
                report, accepted, entry
            ):
                self.fixed_entries.add(entry_key)
        return known_ids

    def _was_scope_probed(self, report: Report, entry: AcceptedDocument) -> bool:
        """Return whether `report` has the baseline's domains and engines, and the entry's pages."""
        has_all_engines = self._engine_names <= {engine.name for engine in report.engines}
        return self._has_all_domains and has_all_engines and is_page_probed(report, entry.last_page)


def _find_successors(
    entries: Mapping[str, tuple[AcceptedCluster, AcceptedDocument]],
    occurrences: Sequence[Occurrence],
) -> dict[str, set[str]]:
    """Map the cluster id of each entry to those of the renamed `occurrences` that it accepts."""
    successor_ids: dict[str, set[str]] = {}
    for occurrence, related in iter_reclassified_occurrences(entries.values(), occurrences):
        for accepted, _ in related:
            successor_ids.setdefault(accepted.cluster, set()).add(occurrence.id)
    entry_by_cluster = {cluster_id: entry for cluster_id, (_, entry) in entries.items()}
    for occurrence in occurrences:
        for cluster_id in find_entries_before_redaction(occurrence, entry_by_cluster):
            successor_ids.setdefault(cluster_id, set()).add(occurrence.id)
    return successor_ids


def _has_other_vote(occurrence: Occurrence, accepted: AcceptedCluster) -> bool:
    """Return whether `occurrence` has the cluster key of `accepted`, except for the vote."""
    key = occurrence.key
    if key.domain != accepted.domain or occurrence.id == accepted.cluster:
        return False
    kinds = _KINDS_DECIDED_BY_VOTE if key.kind in _KINDS_DECIDED_BY_VOTE else (key.kind,)
    return any(
        replace(key, kind=kind, suspects=suspects).id == accepted.cluster
        for kind in kinds
        for suspects in ((), accepted.engines)
    )


def _index_occurrences(occurrences: Sequence[Occurrence]) -> dict[str, Occurrence]:
    """Map each cluster id under which an occurrence may have been accepted to that occurrence."""
    # A failure to open a document is clustered under a single domain if only that domain is run.
    by_document_level_id = {
        replace(occurrence.key, domain=DOCUMENT_DOMAIN).id: occurrence for occurrence in occurrences
    }
    return by_document_level_id | {occurrence.id: occurrence for occurrence in occurrences}
