"""The checks that a baseline's sweep made and a later sweep lacks: domains and expected files."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import UNSET

from pdfprobe.core.model.cluster_key import DOCUMENT_DOMAIN
from pdfprobe.core.model.report import Report
from pdfprobe.core.model.scores import EXPECTED_SIDE
from pdfprobe.results.document_set import list_expected_domains
from pdfprobe.results.formats.baseline import Baseline
from pdfprobe.results.formats.sweep import Sweep


class ExpectedFileTracker:
    """Finds the documents that have an expected file in the baseline, but not in this sweep."""

    def __init__(self, header: Sweep, baseline: Baseline | None):
        is_checked = header.mode == "sweep" and header.is_selection is not True
        self._required = {
            (document.sha256, domain)
            for document in (baseline.documents if baseline and is_checked else ())
            for domain in document.expected
        }
        self._satisfied: set[tuple[str | None, str]] = set()
        self._names_by_key: dict[tuple[str | None, str], list[str]] = defaultdict(list)

    def add_report(self, report: Report) -> None:
        for result in report.domains:
            key = report.input.sha256, result.domain
            if key in self._required:
                self._names_by_key[key].append(report.input.name)
                if result.domain in list_expected_domains(report):
                    self._satisfied.add(key)

    def list_documents(self) -> tuple[str, ...]:
        """Return their names. One expected file is enough for all copies of a document."""
        keys = self._names_by_key.keys() - self._satisfied
        return tuple(sorted({name for key in keys for name in self._names_by_key[key]}))


def iter_coverage_failures(sweep: Sweep, baseline: Baseline | None) -> Iterator[str]:
    """Yield a message for each check of `baseline` that `sweep` selects, but did not make."""
    if baseline and sweep.engine_domains is not UNSET:
        baseline_domains = _get_engine_domains(baseline)
        for engine, domains in sweep.engine_domains.items():
            for domain in sweep.domains:
                if domain in baseline_domains.get(engine, ()) and domain not in domains:
                    yield (
                        f"{engine} no longer answers the domain {domain}, as it does in the "
                        "baseline; restore it, or accept this run"
                    )
    if sweep.lost_expected and sweep.without_expected is UNSET:
        yield (
            "the baseline was made with --expected; pass it, or accept this run with "
            f"--drop-engine {EXPECTED_SIDE}"
        )
    elif sweep.lost_expected:
        count = len(sweep.lost_expected)
        subject = "1 document has" if count == 1 else f"{count} documents have"
        yield (
            f"{subject} an expected file in the baseline, but none now (lost_expected in "
            "sweep.json); restore the files, or accept this run"
        )


def merge_engine_domains(
    baseline: Baseline, sweep: Sweep, *, accepts_loss: bool
) -> dict[str, tuple[str, ...]]:
    """Return the domains of each engine after `sweep` is accepted into `baseline`."""
    if sweep.engine_domains is UNSET:
        return baseline.engine_domains
    domains_by_engine = _get_engine_domains(baseline)
    for engine, domains in sweep.engine_domains.items():
        retained_domains = domains_by_engine.get(engine, set())
        if accepts_loss:
            retained_domains -= set(sweep.domains)
        domains_by_engine[engine] = retained_domains.union(domains)
    return {engine: tuple(sorted(domains)) for engine, domains in sorted(domains_by_engine.items())}


def _get_engine_domains(baseline: Baseline) -> dict[str, set[str]]:
    """Return the domains of each engine. A 0.1.0 baseline has only those of its entries."""
    if baseline.engine_domains:
        return {engine: set(domains) for engine, domains in baseline.engine_domains.items()}
    domains_by_engine: dict[str, set[str]] = {}
    for accepted in baseline.accepted:
        for engine in accepted.engines if accepted.domain != DOCUMENT_DOMAIN else ():
            domains_by_engine.setdefault(engine, set()).add(accepted.domain)
    return domains_by_engine
