"""Updates the entries of a baseline from the reports of an archive."""

from collections.abc import Collection

from msgspec.structs import replace

from pdfprobe.core.model.cluster_key import DOCUMENT_DOMAIN
from pdfprobe.core.model.report import Fingerprint, Report
from pdfprobe.results.baseline_entries import is_page_probed
from pdfprobe.results.baseline_matching import (
    BaselineMatcher,
    EntryKey,
    get_content_key,
    get_document_key,
)
from pdfprobe.results.clusters import Occurrence, find_occurrences
from pdfprobe.results.formats.baseline import (
    AcceptedCluster,
    AcceptedDocument,
    Baseline,
)
from pdfprobe.results.formats.sweep import Sweep


class EntryEditor:
    """The entries of a baseline, as they are updated from each report."""

    def __init__(self, baseline: Baseline, sweep: Sweep):
        self.matcher = BaselineMatcher(baseline, sweep.domains)
        self.added_count = 0
        self._replaced_keys: set[EntryKey] = set()
        self._is_first_release = sweep.is_first_release
        self._clusters = {accepted.cluster: accepted for accepted in baseline.accepted}
        self._entries: dict[EntryKey, AcceptedDocument] = {
            (accepted.cluster, get_document_key(accepted.cluster, entry)): entry
            for accepted in baseline.accepted
            for entry in accepted.documents
        }

    def add_report(self, report: Report, cluster_ids: Collection[str], reason: str | None) -> None:
        """Add the selected new findings of `report`, and update the entries of its known ones."""
        occurrences = find_occurrences(report.domains)
        known_ids = self.matcher.match_report(report, occurrences)
        for occurrence in occurrences:
            is_known = occurrence.id in known_ids
            is_selected = occurrence.id in cluster_ids if cluster_ids else not is_known
            if not is_selected and not is_known:
                continue
            accepted = self._clusters.get(occurrence.id) or _make_accepted_cluster(occurrence)
            if is_selected and reason:
                accepted = replace(accepted, reason=reason)
            entry = _make_entry(report, occurrence, is_first_release=self._is_first_release)
            key = occurrence.id, get_document_key(occurrence.id, entry)
            if old_entry := self._entries.get(key):
                entry = self._merge_entries(report, accepted, old_entry, entry)
            elif predecessors := self._list_predecessors(key):
                self._replaced_keys |= self.matcher.superseded_entries.intersection(predecessors)
                old_reason = self._clusters[predecessors[0][0]].reason
                accepted = replace(accepted, reason=accepted.reason or old_reason)
            elif not is_selected:
                # An entry of another cluster accepts it.
                continue
            self._clusters[occurrence.id] = accepted
            self._entries[key] = entry
            self.added_count += not is_known

    def build_clusters(self, removed_keys: Collection[str]) -> tuple[AcceptedCluster, ...]:
        """Return the clusters without fixed entries, and without those of `removed_keys`."""
        entries_by_cluster: dict[str, list[AcceptedDocument]] = {}
        for key, entry in sorted(self._entries.items(), key=lambda item: item[1].name):
            cluster_id, document_key = key
            is_obsolete = key in self.matcher.fixed_entries or key in self._replaced_keys
            if not is_obsolete and document_key not in removed_keys:
                entries_by_cluster.setdefault(cluster_id, []).append(entry)
        return tuple(
            replace(self._clusters[cluster_id], documents=tuple(entries))
            for cluster_id, entries in sorted(entries_by_cluster.items())
        )

    def _list_predecessors(self, key: EntryKey) -> list[EntryKey]:
        """Return the entries that accept the findings of `key` under an earlier cluster id."""
        cluster_id, document_key = key
        successor_ids = self.matcher.successor_ids.get(document_key, {})
        return [
            (old_id, document_key) for old_id, ids in successor_ids.items() if cluster_id in ids
        ]

    def _merge_entries(
        self,
        report: Report,
        accepted: AcceptedCluster,
        old: AcceptedDocument,
        new: AcceptedDocument,
    ) -> AcceptedDocument:
        """Return `new`, extended by the part of `old` that `report` did not probe."""
        if new.pairs:
            has_all_sides = self.matcher.were_sides_probed(report, accepted, old)
        else:
            # A failure to open a document counts once in each domain that was run.
            has_all_sides = accepted.domain != DOCUMENT_DOMAIN or new.count >= old.count
        if has_all_sides and is_page_probed(report, old.last_page) and new.findings:
            return new
        retained = [
            fingerprint
            for fingerprint in old.findings
            if not (has_all_sides and is_page_probed(report, fingerprint.page))
        ]
        findings: tuple[Fingerprint, ...] = ()
        if old.findings and new.findings:
            findings = tuple(dict.fromkeys([*new.findings, *retained]))
        return replace(
            new,
            count=max(old.count, new.count, len(findings)),
            size=max(old.size, new.size),
            total=max(old.total, new.total, sum(fingerprint.size for fingerprint in findings)),
            last_page=max(old.last_page or 0, new.last_page or 0) or None,
            findings=findings,
            pairs=tuple(sorted({*old.pairs, *new.pairs})) if findings else (),
        )


def _make_accepted_cluster(occurrence: Occurrence) -> AcceptedCluster:
    key = occurrence.key
    return AcceptedCluster(
        cluster=occurrence.id,
        domain=key.domain,
        symptom=": ".join(part for part in (key.kind, key.field, key.error) if part),
        engines=key.suspects or occurrence.largest.engines,
        reason=None,
        documents=(),
    )


def _make_entry(
    report: Report, occurrence: Occurrence, *, is_first_release: bool
) -> AcceptedDocument:
    last_page = occurrence.last_page
    if last_page is None:
        # A failure has no page number, so it may be on any page that the other engines read.
        page_counts = [
            len(observation.pages)
            for result in report.domains
            if result.domain == occurrence.key.domain
            for observation in result.observations
            if observation.pages
        ]
        last_page = max(page_counts, default=None)
    # A 0.1.0 archive lacks unlisted fingerprints, the pages of failures, and keyed hashes.
    findings = occurrence.list_fingerprints()
    if len(findings) < occurrence.count or (is_first_release and occurrence.key.error):
        findings = []
    elif is_first_release and not _is_unencrypted(report):
        findings = [replace(fingerprint, content=None) for fingerprint in findings]
    return AcceptedDocument(
        name=report.input.name,
        sha256=get_content_key(report),
        count=occurrence.count,
        size=occurrence.largest.size,
        total=occurrence.total_size,
        last_page=last_page,
        findings=tuple(dict.fromkeys(findings)),
        pairs=tuple(sorted(occurrence.pairs)) if findings else (),
    )


def _is_unencrypted(report: Report) -> bool:
    """Return whether a summary states that the document is not encrypted, and none that it is."""
    values = [
        observation.summary.get("encrypted")
        for result in report.domains
        for observation in result.observations
        if observation.summary
    ]
    return False in values and True not in values
