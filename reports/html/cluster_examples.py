"""Selection of the finding with which a cluster opens, and which its card displays."""

from collections.abc import Sequence

from msgspec.structs import replace

from pdfprobe.reports.cluster_sections import choose_example_document
from pdfprobe.reports.html.exhibits import JSON_ROLES
from pdfprobe.reports.html.model import ClusterExample, DocumentEntry, FindingEntry
from pdfprobe.results.formats.sweep import Cluster


class ClusterExamples:
    """Prefers a finding with evidence, then a new one, then the example document, then size.

    Attributes:
        by_index: The best example so far for each index of `clusters`.
    """

    def __init__(self, clusters: Sequence[Cluster]):
        self.by_index: dict[int, ClusterExample] = {}
        self._example_names = [choose_example_document(cluster) for cluster in clusters]
        self._rank_by_index: dict[int, tuple[int, ...]] = {}

    def add_document(self, entry: DocumentEntry, document_number: int, original_name: str) -> None:
        """Consider the findings of `entry`, whose name before redaction is `original_name`."""
        for domain in entry.domains:
            for finding in domain.findings:
                index = finding.cluster_index
                if index is None:
                    continue
                is_example_document = original_name == self._example_names[index]
                rank = bool(finding.files), finding.is_new, is_example_document, finding.size
                if rank > self._rank_by_index.get(index, ()):
                    self._rank_by_index[index] = rank
                    self.by_index[index] = ClusterExample(
                        document_number=document_number,
                        document_name=entry.name,
                        finding=_trim_for_preview(finding),
                    )


def _trim_for_preview(finding: FindingEntry) -> FindingEntry:
    """Return `finding` without the content that no card displays."""
    texts = {role: text for role, text in finding.exhibit_texts.items() if role in JSON_ROLES}
    return replace(finding, exhibit_texts=texts, graph_changes=None)
