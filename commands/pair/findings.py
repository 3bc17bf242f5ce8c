"""What `pair` adds to the findings of the domains' judges."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from pdfprobe.commands.pair.alignment import SIDE_NAMES
from pdfprobe.core.comparison.engine_failures import find_engine_failures
from pdfprobe.core.comparison.json_pointer import parse_key_paths
from pdfprobe.core.model.evidence import FindingWithEvidence
from pdfprobe.core.model.findings import make_finding
from pdfprobe.core.model.report import Finding, Observation, Region
from pdfprobe.core.model.stored_text import DETAIL_NOTE_END, DETAIL_NOTE_START
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.pipeline.sides import Side
from pdfprobe.probes.save.signature import BROKEN_SIGNATURE
from pdfprobe.probes.security.digital_signatures import count_broken_signatures

_SECURITY_KEY_BY_FIELD = {
    "permissions": "denied",
    "password": "needs_password",
    "key_bits": "key_bits",
}


def find_broken_signatures(scope: JobScope, observations: Sequence[Observation]) -> list[Finding]:
    """Return a finding if B has broken a signature of A. `observations` are those of `parser`."""
    if _is_ignored(scope, "signatures"):
        return []
    document_a, document_b = scope.job.documents
    broken_count = count_broken_signatures(document_a.data, document_b.data)
    count_a, count_b = ((side.summary or {}).get("signatures") for side in observations)
    if isinstance(count_a, int) and isinstance(count_b, int):
        # A signature that is gone altogether is a change of the field `signatures` already.
        broken_count -= max(count_a - count_b, 0)
    if broken_count <= 0:
        return []
    detail = "a digital signature of A no longer covers its bytes in B"
    return [replace(make_finding(BROKEN_SIGNATURE, SIDE_NAMES, detail), size=broken_count)]


def find_encryption_changes(
    scope: JobScope, sides: Sequence[Side], observations: Sequence[Observation]
) -> list[Finding]:
    """Compare the encryption of two encrypted files. `observations` are those of `parser`."""
    if not all((observation.summary or {}).get("encrypted") for observation in observations):
        return []
    handles = scope.collect_observations(sides, "security")
    if not handles or not all(handle.is_ok for handle in handles):
        failures = [handle.observation for handle in handles]
        return find_engine_failures(failures, dict.fromkeys(SIDE_NAMES, ""))
    findings = []
    for field, key in _SECURITY_KEY_BY_FIELD.items():
        values = {handle.name: (handle.observation.summary or {}).get(key) for handle in handles}
        value_a, value_b = values.values()
        if value_a != value_b and not _is_ignored(scope, field):
            finding = make_finding("field", SIDE_NAMES, "the encryption differs")
            values = {side: {key: value} for side, value in values.items()}
            findings.append(replace(finding, field=field, values=values))
    return findings


def _is_ignored(scope: JobScope, field: str) -> bool:
    return (field,) in parse_key_paths(scope.config.rules.get_table("parser")["ignore"])


def use_regions_as_masks(entry: FindingWithEvidence) -> FindingWithEvidence:
    """Set the `mask_regions` of a failing `graph` finding, whose `regions` are in points."""
    finding = entry.finding
    if finding.passes:
        return entry
    regions = tuple(box for box in finding.regions if box[0] < box[2] and box[1] < box[3])
    return replace(entry, finding=replace(finding, mask_regions=regions))


def add_source_page(
    entry: FindingWithEvidence, source_indexes: Sequence[int | None]
) -> FindingWithEvidence:
    """Add the page number in A to the finding's detail, if it is not the number in B."""
    page = entry.finding.page or 0
    source_index = source_indexes[page - 1] if 0 < page <= len(source_indexes) else None
    if source_index is None or source_index + 1 == page:
        return entry
    note = f"page {source_index + 1} of {SIDE_NAMES[0]}"
    detail = f"{entry.finding.detail}{DETAIL_NOTE_START}{note}{DETAIL_NOTE_END}"
    return replace(entry, finding=replace(entry.finding, detail=detail))


def add_mask_regions(
    entries: Iterable[FindingWithEvidence], regions_by_page: Mapping[int, tuple[Region, ...]]
) -> Iterator[FindingWithEvidence]:
    """Set `mask_regions` on the first failing finding of each page."""
    remaining_regions = dict(regions_by_page)
    for entry in entries:
        finding = entry.finding
        if not finding.passes and (regions := remaining_regions.pop(finding.page or 0, None)):
            yield replace(entry, finding=replace(finding, mask_regions=regions))
        else:
            yield entry
