"""Compares two versions of an engine on one document."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from pdfprobe.commands.diff.direction import add_directions, collect_peers, is_one_sided
from pdfprobe.commands.diff.slowdown import add_slowdowns
from pdfprobe.commands.version_changes import (
    add_document_defect,
    find_status_changes,
    has_output,
    make_standing_error,
    needs_round_trip,
)
from pdfprobe.core.comparison.engine_failures import find_engine_failures
from pdfprobe.core.model.documents import Document
from pdfprobe.core.model.evidence import FindingWithEvidence
from pdfprobe.core.model.report import Failure, Finding
from pdfprobe.core.pipeline.expected import collect_expected
from pdfprobe.core.pipeline.judging import Judgement
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.pipeline.scoring import score_answers
from pdfprobe.core.pipeline.sides import Side
from pdfprobe.core.pipeline.strategy import DomainComparison
from pdfprobe.core.serialization import hash_json
from pdfprobe.probes.save.signature import BROKEN_SIGNATURE


class VersionStrategy(Struct, frozen=True):
    """The two selected engines are the old side and the new side."""

    def find_rejection(self, documents: Sequence[Document]) -> Failure | None:
        return documents[0].rejection

    def select_sides(self, scope: JobScope) -> Sequence[Side]:
        old, new = map(scope.make_engine_side, scope.config.engines)
        # With one library, both saves get the same reference engine, and judges see one engine.
        return replace(old, library=new.engine.metadata.library), new

    def compare_observations(
        self, scope: JobScope, sides: Sequence[Side], domain: str
    ) -> DomainComparison:
        handles = scope.collect_observations(sides, domain)
        names = [handle.name for handle in handles]
        if len(handles) < 2:
            # The summary's `declaration` reports that the domain was gained or lost.
            observations = [handle.observation for handle in handles]
            failures = find_engine_failures(observations, dict.fromkeys(names, ""))
            return DomainComparison(domain=domain, handles=handles, findings=failures)

        old, new = handles
        findings = find_status_changes(old.observation, new.observation, exact=scope.config.exact)
        findings = add_document_defect(findings, scope.job.documents[0], names)
        answers = [handle for handle in handles if handle.is_ok]
        expected = collect_expected(scope, domain, answers)
        judgement = Judgement()
        is_changed = old.is_ok and new.is_ok and old.signature != new.signature
        if is_changed or needs_round_trip(scope.config.catalog[domain], old, new):
            peers = []
            if scope.config.catalog[domain].directs_changes:
                peers = [expected] if expected else collect_peers(scope, domain)
            exact = scope.config.is_exact(domain)
            judged_handles = [handle for handle in handles if has_output(handle)]
            judgement = scope.judge_answers(domain, judged_handles, exact=exact, peers=peers)
            entries = _merge_shared_faults(judgement.findings, old.name, new.name)
            judgement = replace(judgement, findings=tuple(entries))
        scores, scoring_failures = score_answers(scope, domain, handles, expected)
        comparison = DomainComparison(
            domain=domain,
            handles=handles,
            findings=findings + scoring_failures,
            judgement=judgement,
            scores=scores,
        )
        return add_slowdowns(scope, sides, add_directions(scope, comparison, expected))


def _merge_shared_faults(
    entries: Sequence[FindingWithEvidence], old_name: str, new_name: str
) -> list[FindingWithEvidence]:
    """Merge a fault that a round trip finds on both sides into one passing finding."""
    faults_by_side: dict[str, set[str]] = {old_name: set(), new_name: set()}
    for entry in entries:
        if is_one_sided(entry.finding):
            faults_by_side[entry.finding.engines[0]].add(_hash_fault(entry.finding))
    shared_faults = faults_by_side[old_name] & faults_by_side[new_name]

    merged_entries = []
    for entry in entries:
        finding = entry.finding
        if finding.kind == BROKEN_SIGNATURE and finding.engines == (old_name, new_name):
            merged_entries.append(
                FindingWithEvidence(_make_shared_fault(finding, (old_name, new_name)))
            )
        elif not is_one_sided(finding):
            merged_entries.append(entry)
        elif _hash_fault(finding) not in shared_faults:
            prefix = "before only" if finding.engines == (old_name,) else "now only"
            finding = replace(finding, detail=f"{prefix}: {finding.detail}")
            merged_entries.append(replace(entry, finding=finding))
        elif finding.engines == (new_name,):
            merged_entries.append(
                FindingWithEvidence(_make_shared_fault(finding, (old_name, new_name)))
            )
    return merged_entries


def _make_shared_fault(finding: Finding, names: tuple[str, str]) -> Finding:
    if finding.error:
        return make_standing_error(finding.error, names)
    return replace(finding, engines=names, passes=True, detail=f"as before: {finding.detail}")


def _hash_fault(finding: Finding) -> str:
    return hash_json(replace(finding, engines=()))
