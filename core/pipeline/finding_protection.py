"""Prepares findings for storage: keys their hashes, and redacts those of a locked document."""

from functools import cached_property

from msgspec.structs import replace

from pdfprobe.core.comparison.locked_documents import redact_finding
from pdfprobe.core.model.change_sets import apply_hash_key
from pdfprobe.core.model.cluster_key import DOCUMENT_DOMAIN, get_cluster_key
from pdfprobe.core.model.evidence import FindingWithEvidence
from pdfprobe.core.model.fingerprints import add_keyed_hash, derive_document_key, derive_hash_key
from pdfprobe.core.model.report import Finding
from pdfprobe.core.pipeline.scope import JobScope


class FindingProtector:
    """Protects the findings of one job, after all its runs have finished."""

    def __init__(self, scope: JobScope):
        self._scope = scope
        self._document = scope.job.documents[0]

    def protect_finding(self, domain: str, entry: FindingWithEvidence) -> FindingWithEvidence:
        """Return `entry` as a report stores it."""
        finding = entry.finding
        if finding.change_sets:
            change_sets = () if finding.passes else apply_hash_key(finding.change_sets, self._key)
            finding = replace(finding, change_sets=change_sets)
        if self._scope.collector.used_password:
            finding = add_keyed_hash(finding, self._key)
        if self._scope.must_redact:
            return FindingWithEvidence(self._redact_finding(domain, finding))
        return FindingWithEvidence(finding, entry.exhibits)

    @cached_property
    def _key(self) -> bytes:
        if self._scope.collector.used_password:
            return derive_hash_key(self._scope.config.options.password or "", self._document.data)
        return derive_document_key(self._document.data)

    def _redact_finding(self, domain: str, finding: Finding) -> Finding:
        """Redact `finding`. If that changes an accepted cluster id, keep the id."""
        redacted = redact_finding(domain, finding)
        if get_cluster_key(domain, redacted) == get_cluster_key(domain, finding):
            return redacted
        # The id hashes withheld text, so it is stored only if the baseline has disclosed it.
        for cluster_domain in domain, DOCUMENT_DOMAIN:
            cluster_id = get_cluster_key(cluster_domain, finding).id
            if (cluster_id, self._document.input.sha256) in self._scope.config.accepted_entries:
                return replace(redacted, accepted_as=cluster_id)
        return redacted
