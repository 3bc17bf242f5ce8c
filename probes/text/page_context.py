"""What the comparisons of one page share: its reference answers, and the answers at fault."""

from collections.abc import Sequence
from functools import partial

import msgspec

from pdfprobe.core.comparison.pages import Page
from pdfprobe.core.comparison.reference_pages import ReferencePages
from pdfprobe.core.model.report import Finding
from pdfprobe.probes.text.page_marks import PageMarker
from pdfprobe.probes.text.positions import TokenPositions
from pdfprobe.probes.text.tokens import Tokens
from pdfprobe.probes.visibility.runs import Run, parse_runs


class PageContext:
    def __init__(self, references: ReferencePages, page_index: int):
        self._load_reference = partial(references.load_page, page_index=page_index)
        self._positions_by_words: dict[tuple[str, ...], TokenPositions] = {}
        self._faulty_contents_by_kind: dict[str, set[bytes]] = {}
        self._load_evidence_layout = partial(references.load_evidence_page, "layout", page_index)
        self._evidence_positions_by_words: dict[tuple[str, ...], TokenPositions] = {}
        self.marker = PageMarker(references, page_index, self._get_evidence_positions)

    def load_runs(self) -> list[Run]:
        """Return the page in the `visibility` domain. It is empty without a reference answer."""
        content = self._load_reference("visibility")
        return parse_runs(content) if content else []

    def get_positions(self, tokens: Tokens) -> TokenPositions:
        positions = TokenPositions(tokens, partial(self._load_reference, "layout"))
        return self._positions_by_words.setdefault(tuple(tokens.words), positions)

    def _get_evidence_positions(self, tokens: Tokens) -> TokenPositions:
        if self._load_reference("layout"):
            return self.get_positions(tokens)
        positions = TokenPositions(tokens, self._load_evidence_layout)
        return self._evidence_positions_by_words.setdefault(tuple(tokens.words), positions)

    def record_fault(self, kind: str, content: bytes) -> None:
        """Record that the finding of `kind` is caused by the engines whose page is `content`."""
        self._faulty_contents_by_kind.setdefault(kind, set()).add(content)

    def attribute_finding(self, finding: Finding, pages: Sequence[Page]) -> Finding:
        """Replace the outliers of the vote by the engines at fault, even if they are a majority."""
        contents = self._faulty_contents_by_kind.get(finding.kind)
        if not contents:
            return finding
        outliers = tuple(
            page.engine
            for page in pages
            if page.engine in finding.engines and page.content() in contents
        )
        return msgspec.structs.replace(finding, outliers=outliers)
