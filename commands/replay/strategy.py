"""Compares each engine with its own archived observations of one document."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pdfprobe.commands.replay.record_index import RecordLocation
from pdfprobe.commands.version_changes import (
    add_document_defect,
    find_status_changes,
    make_standing_error,
    needs_round_trip,
)
from pdfprobe.core.comparison.locked_documents import redact_observation
from pdfprobe.core.model.documents import Document
from pdfprobe.core.model.findings import make_finding
from pdfprobe.core.model.report import Failure, Finding, Observation, Record
from pdfprobe.core.model.sanitization import get_failure_signature
from pdfprobe.core.pipeline.observation import ObservationHandle
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.pipeline.sides import Side, StoredSide
from pdfprobe.core.pipeline.strategy import DomainComparison
from pdfprobe.probes.mapping.truncation import truncate_values
from pdfprobe.results.archived_sides import ARCHIVED_SUFFIX, list_archived_pairs

_LOST_DOMAIN = Failure("Unsupported", "the engine no longer has this domain")
_WAS_UNSTABLE = Failure("Unstable", "the archived answer changed between runs")


class ReplayPayload(Record, frozen=True):
    record: RecordLocation
    defaults: dict[str, Any]
    """Values for the summary fields that the record lacks."""


class ReplayStrategy(Struct, frozen=True):
    def find_rejection(self, documents: Sequence[Document]) -> Failure | None:
        return documents[0].rejection

    def select_sides(self, scope: JobScope) -> Sequence[Side]:
        """Return an archived side and a live side for each engine."""
        observations_by_domain = scope.job.payload.record.read_observations()
        sides: list[Side] = []
        for adapter in scope.config.engines:
            archived = {
                domain: observation
                for domain, observations in observations_by_domain.items()
                for observation in observations
                if observation.engine == adapter.name
            }
            live_side = scope.make_engine_side(adapter)
            sides.append(StoredSide(adapter.name + ARCHIVED_SUFFIX, archived))
            # Only a round trip reads an answer's content, which an archive does not have.
            round_trip_domains = archived.keys() & {
                domain for domain in scope.domains if scope.config.catalog[domain].list_round_trips
            }
            other_domains = archived.keys() - round_trip_domains
            sides.append(replace(live_side, domains=round_trip_domains))
            sides.append(replace(live_side, domains=other_domains, needs_content=False))
        return sides

    def compare_observations(
        self, scope: JobScope, sides: Sequence[Side], domain: str
    ) -> DomainComparison:
        handle_by_name = {
            handle.name: handle for handle in scope.collect_observations(sides, domain)
        }
        pairs = list_archived_pairs(handle_by_name)
        handles: list[ObservationHandle] = []
        findings = []
        for archived_name, name in pairs:
            old = handle_by_name[archived_name]
            new = handle_by_name.get(name) or _make_lost_domain_handle(name)
            handles += old, new
            for finding in _iter_changes(scope, domain, old.observation, new.observation):
                # With the engine as the outlier, each engine's changes form their own clusters.
                findings.append(finding if finding.passes else replace(finding, outliers=(name,)))
            if needs_round_trip(scope.config.catalog[domain], old, new):
                judgement = scope.judge_answers(domain, [new], exact=False, with_evidence=False)
                findings += judgement.list_findings()
        names = [handle.name for handle in handles]
        findings = add_document_defect(findings, scope.job.documents[0], names)
        return DomainComparison(
            domain=domain, handles=handles, findings=findings, compared_pairs=pairs
        )


def _make_lost_domain_handle(name: str) -> ObservationHandle:
    signature = get_failure_signature(_LOST_DOMAIN)
    observation = Observation(name, "unsupported", signature, error=_LOST_DOMAIN)
    return ObservationHandle(observation=observation, library=name)


def _iter_changes(
    scope: JobScope, domain: str, old: Observation, new: Observation
) -> Iterator[Finding]:
    if old.is_unstable and not new.is_unstable and new.status == "ok":
        yield make_standing_error(_WAS_UNSTABLE, [old.engine])
        return
    if old.redacted and (new.status == "ok" or new.signature == old.signature):
        # A part of a summary cannot show that the rest is unchanged, but the signature can.
        old = replace(old, summary=None)
        new = replace(redact_observation(domain, new), summary=None)
    yield from find_status_changes(old, new, exact=scope.config.exact)
    if old.status != "ok" or new.status != "ok":
        return

    spec = scope.config.catalog[domain]
    old_summary, new_summary = old.summary or {}, new.summary or {}
    invalid_fields = dict.fromkeys(
        spec.find_out_of_range_fields(old_summary) + spec.find_out_of_range_fields(new_summary)
    )
    for name in invalid_fields:
        values = {old.engine: old_summary.get(name), new.engine: new_summary.get(name)}
        finding = _make_pair_finding(
            "out_of_range", "the value is outside the field's range", values
        )
        yield replace(finding, field=name)

    # Only declared fields can be missing: in any other mapping, a new key is a new answer.
    missing_fields = [
        name for name in spec.field_validators if name in new_summary and name not in old_summary
    ]
    if missing_fields and old.summary is not None:
        defaults = scope.job.payload.defaults
        for name in missing_fields:
            yield _make_missing_field_finding(name, old.engine, is_filled=name in defaults)
        filled_values = {name: defaults.get(name, new_summary[name]) for name in missing_fields}
        old = replace(old, summary=old_summary | filled_values)
        if old.summary == new.summary:
            return
    for finding in _judge_stored_answers(scope, domain, old, new):
        if finding.field not in invalid_fields:
            yield finding


def _judge_stored_answers(
    scope: JobScope, domain: str, old: Observation, new: Observation
) -> list[Finding]:
    """Locate the differences as far as the page hashes and summaries of an archive allow."""
    if (old.pages and new.pages) or (old.summary and new.summary):
        # The stored content is compared, not the stored signature: an edited record must not pass.
        answers = [
            ObservationHandle(observation=side, library="").replace_answer() for side in (old, new)
        ]
        if answers[0].signature != answers[1].signature:
            judgement = scope.judge_answers(
                domain, answers, exact=scope.config.exact, with_evidence=False
            )
            return judgement.list_findings()
    if old.signature == new.signature:
        return []
    values = {old.engine: old.signature, new.engine: new.signature}
    if "bytes" in (scope.config.catalog[domain].kinds or ()):
        return [_make_pair_finding("bytes", "the saved bytes differ", values)]
    return [_make_pair_finding("changed", "the answer's signature differs", values)]


def _make_pair_finding(kind: str, detail: str, value_by_side: dict[str, Any]) -> Finding:
    old_name, new_name = value_by_side
    finding = make_finding(kind, value_by_side, detail)
    return replace(
        finding, values=truncate_values(value_by_side, ()), pairs=((old_name, new_name),)
    )


def _make_missing_field_finding(field: str, engine: str, *, is_filled: bool) -> Finding:
    kind = "filled" if is_filled else "lacks_field"
    remedy = "it was filled from the defaults" if is_filled else "--defaults can fill it"
    finding = make_finding(kind, [engine], f"the record lacks this field; {remedy}", passes=True)
    return replace(finding, field=field)
