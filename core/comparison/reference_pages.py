"""Reference runs that a judge requests only for the pages that turn out to need them."""

from collections import defaultdict

from pdfprobe.core.plugins.case import Answer, Case, ReferenceRequest


class ReferencePages:
    """Reads pages of `case.references`, and records the pages that had no reference run."""

    def __init__(self, case: Case):
        self._case = case
        self.dpi = case.options.dpi
        self._result_by_domain = {result.request.domain: result for result in case.references}
        self._missing_pages: dict[str, set[int]] = defaultdict(set)
        self._missing_evidence_pages: dict[str, set[int]] = defaultdict(set)

    def get_answer(self, domain: str) -> Answer | None:
        result = self._result_by_domain.get(domain)
        return result.input if result else None

    def load_page(self, domain: str, page_index: int) -> bytes | None:
        """Return a page of the reference answer in `domain`, or None if there is none.

        A page that was requested only for evidence is not returned, because findings must not
        depend on whether evidence is collected. In `pair`, a reference run reads only the second
        document, so it serves only as evidence.
        """
        if self._case.options.for_pair:
            return None
        result = self._result_by_domain.get(domain)
        if not result:
            self._missing_pages[domain].add(page_index)
        elif page_index in result.request.evidence_page_indices:
            return None
        return self._read_page(domain, page_index)

    def load_evidence_page(self, domain: str, page_index: int) -> bytes | None:
        """Like `load_page`, for a page that only an exhibit needs."""
        if domain not in self._result_by_domain:
            self._missing_evidence_pages[domain].add(page_index)
        return self._read_page(domain, page_index)

    def request_missing_pages(self) -> None:
        """Request a reference run for the pages that could not be loaded."""
        for domain in sorted({*self._missing_pages, *self._missing_evidence_pages}):
            judged_pages = self._missing_pages[domain]
            evidence_pages = self._missing_evidence_pages[domain] - judged_pages
            request = ReferenceRequest(
                domain,
                page_indices=tuple(sorted(judged_pages | evidence_pages)),
                evidence_page_indices=tuple(sorted(evidence_pages)),
            )
            self._case.request_reference(request)

    def _read_page(self, domain: str, page_index: int) -> bytes | None:
        answer = self.get_answer(domain)
        if not answer or answer.content is None or page_index >= len(answer.pages):
            return None
        # An adapter may return a placeholder, or the real content, for the other pages.
        page_indices = self._result_by_domain[domain].request.page_indices
        if page_indices is not None and page_index not in page_indices:
            return None
        return answer.content[page_index]
