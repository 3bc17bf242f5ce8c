"""The share of documents that each side declines, and the limit on it."""

from collections import Counter

from pdfprobe.core.model.report import Report, RulesUsed

DEFAULT_DECLINED_PERMILLE = 500
_PERMILLE = 1000


class DeclineCounter:
    """By side and domain, the number of valid documents, and of those that the side declined."""

    def __init__(self) -> None:
        self._document_counts: Counter[tuple[str, str]] = Counter()
        self._declined_counts: Counter[tuple[str, str]] = Counter()

    def add_report(self, report: Report) -> None:
        """Count the observations of `report`, except those of an invalid input."""
        for result in report.domains:
            if any(finding.kind == "bad_document" for finding in result.findings):
                continue
            for observation in result.observations:
                key = observation.engine, result.domain
                self._document_counts[key] += 1
                self._declined_counts[key] += observation.is_declined

    def list_violations(self, rules: RulesUsed) -> list[str]:
        """Return a message for each side and domain that exceeds `declined_permille`."""
        limit = rules.values.get("declined_permille", DEFAULT_DECLINED_PERMILLE)
        messages = []
        for (engine, domain), document_count in self._document_counts.items():
            declined_count = self._declined_counts[engine, domain]
            if declined_count * _PERMILLE > limit * document_count:
                messages.append(
                    f"{engine} declined {declined_count} of {document_count} documents in {domain} "
                    f"(limit: declined_permille = {limit})"
                )
        return messages
