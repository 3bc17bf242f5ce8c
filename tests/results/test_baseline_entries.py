"""Matching and updating of baseline entries, on reports that are built in memory."""

import msgspec
import pytest
from msgspec.structs import replace

from pdfprobe.core.model.change_sets import build_change_sets
from pdfprobe.core.model.findings import make_finding
from pdfprobe.core.model.fingerprints import add_keyed_hash, compute_fingerprint, derive_hash_key
from pdfprobe.core.model.report import EngineInfo, Failure, Input, Observation
from pdfprobe.core.model.verdicts import build_domain_result, build_report
from pdfprobe.results.aggregation import aggregate_reports
from pdfprobe.results.baseline_update import accept_findings
from pdfprobe.results.formats.sweep import EngineCounts, Sweep
from support import ROOT

STORED_SWEEP = msgspec.json.decode(
    (ROOT / "tests/stored/v1/archive/sweep.json").read_bytes(), type=Sweep
)


def make_difference(page=1, excerpt='a: "ACME" / b: "acme"', **changes):
    finding = make_finding("changed", "ab", "characters differ")
    return replace(finding, **{"page": page, "excerpt": excerpt, "pairs": (("a", "b"),)} | changes)


def make_run(findings, *, engines="ab", max_pages=None, max_listed=128):
    """Return the summary header and the reports of one document with `findings`."""
    header = replace(
        STORED_SWEEP,
        pdfprobe="0.2.0",
        domains=("text",),
        engines=tuple(EngineCounts(name, "1") for name in engines),
        options=replace(STORED_SWEEP.options, max_pages=max_pages),
    )
    observations = [Observation(name, "ok", name) for name in engines]
    result = build_domain_result("text", observations, findings, max_listed=max_listed)
    sides = tuple(EngineInfo(name, "1") for name in engines)
    document = Input("note.pdf", "0" * 64, 1)
    return header, [build_report(document, header.options, sides, (result,), header.rules)]


def accept_run(baseline, findings, **options):
    header, reports = make_run(findings, **options)
    sweep = aggregate_reports(header, reports, baseline)
    return accept_findings(baseline, sweep, reports, cluster_ids=(), reason=None).baseline


def get_outcome(baseline, findings, **options):
    return aggregate_reports(*make_run(findings, **options), baseline).baseline


def test_content_hash_is_the_same_in_every_release():
    assert compute_fingerprint(make_difference()).content == "e910e844f8a5a716"


@pytest.mark.parametrize(
    ("changes", "is_known"),
    [
        ({"excerpt": 'b: "acme" / a: "ACME"'}, True),
        ({"regions": ((8, 10, 52, 20),)}, True),
        ({"regions": ((10, 300, 50, 310),)}, False),
        ({"page": 2}, False),
        ({"values": {"a": 1, "b": 2}}, False),
    ],
)
def test_entry_matches_by_page_content_and_region(changes, is_known):
    finding = make_difference(regions=((10, 10, 50, 20),))
    baseline = accept_run(None, [finding])
    assert get_outcome(baseline, [replace(finding, **changes)]).known == is_known


@pytest.mark.parametrize(
    ("message", "is_known"),
    [("lib 7.6.1: bad object 12", True), ("lib 7.5.0: bad object 57", False)],
)
def test_error_matches_by_its_message_without_versions(message, is_known):
    finding = make_finding("error", "a", "", error=Failure("E", "lib 7.5.0: bad object 12"))
    baseline = accept_run(None, [finding])
    assert get_outcome(baseline, [replace(finding, error=Failure("E", message))]).known == is_known


def test_findings_past_the_details_limit_are_matched():
    baseline = accept_run(None, [make_difference(1), make_difference(2)], max_listed=0)
    assert get_outcome(baseline, [make_difference(2)]).known
    assert get_outcome(baseline, [make_difference(1), make_difference(3)], max_listed=0).new


def test_added_engine_with_a_third_answer_is_new():
    baseline = accept_run(None, [make_difference()])
    pairs = ("a", "b"), ("a", "c"), ("b", "c")
    finding = make_difference(engines=("a", "b", "c"), pairs=pairs)
    assert get_outcome(baseline, [finding], engines="abc").new


def test_old_entry_matches_by_size_until_the_next_accept():
    baseline = accept_run(None, [make_difference()])
    [cluster] = baseline.accepted
    old_entry = replace(cluster.documents[0], findings=(), pairs=())
    old_baseline = replace(baseline, accepted=(replace(cluster, documents=(old_entry,)),))
    assert get_outcome(old_baseline, [make_difference(2)]).known
    outvoted = make_difference(outliers=("b",), pairs=(("a", "b"), ("b", "c")))
    assert not get_outcome(old_baseline, [outvoted], engines="abc").fixed
    assert accept_run(old_baseline, [make_difference()]) == baseline


def test_accept_adds_fingerprints_to_the_old_entry_of_a_failure():
    failure = make_finding("error", "c", "", error=Failure("E", "bad object"))
    baseline = accept_run(None, [failure])
    [cluster] = baseline.accepted
    old_cluster = replace(cluster, documents=(replace(cluster.documents[0], findings=()),))
    assert accept_run(replace(baseline, accepted=(old_cluster,)), [failure]) == baseline


def test_accept_changes_only_the_probed_pages():
    baseline = accept_run(None, [make_difference(1), make_difference(9)])
    other_fault = make_difference(1, 'a: "1450" / b: "9872"')
    baseline = accept_run(baseline, [other_fault], max_pages=5)
    assert get_outcome(baseline, [other_fault, make_difference(9)]).known
    assert get_outcome(baseline, [make_difference(1)]).new


def test_keyed_hash_depends_on_the_password_and_the_content():
    keys = [derive_hash_key(password, b"%PDF") for password in ("secret", "guess")]
    findings = [make_difference(), make_difference(excerpt="other")]
    keyed_findings = [add_keyed_hash(finding, key) for finding in findings for key in keys]
    redacted_findings = [replace(finding, excerpt=None) for finding in keyed_findings]
    hashes = [compute_fingerprint(finding).content for finding in findings + redacted_findings]
    assert len(set(hashes)) == len(hashes)


@pytest.mark.parametrize(
    ("old_kind", "changes", "is_known"),
    [
        ("missing", {}, True),
        ("no_text", {}, True),
        ("added", {"size": 3}, True),
        ("line_order", {"kind": "interleaved", "size": 90}, True),
        ("missing", {"size": 12}, False),
        ("missing", {"page": 2}, False),
        ("missing", {"kind": "interleaved"}, False),
        ("glued_words", {}, False),
    ],
)
def test_entry_of_the_first_release_covers_a_reclassified_text_finding(old_kind, changes, is_known):
    baseline = accept_run(None, [make_difference(kind=old_kind, size=11, outliers=("b",))])
    [cluster] = baseline.accepted
    documents = tuple(replace(entry, findings=(), pairs=()) for entry in cluster.documents)
    baseline = replace(baseline, accepted=(replace(cluster, documents=documents),))
    finding = make_difference(kind="invisible_text", size=11, outliers=("a",))
    outcome = get_outcome(baseline, [replace(finding, **changes)])
    assert (outcome.known, outcome.new) == (is_known, not is_known)
    assert not (is_known and (outcome.fixed or outcome.missing))


@pytest.mark.parametrize("keeps_old_kind", [True, False])
def test_accept_gives_a_reclassified_finding_its_own_entry(keeps_old_kind):
    change_sets = build_change_sets({("a", "b"): ["x"]})
    missing = make_difference(kind="missing", size=11, change_sets=change_sets)
    baseline = accept_run(None, [missing])
    [cluster] = baseline.accepted
    documents = tuple(replace(entry, findings=(), pairs=()) for entry in cluster.documents)
    baseline = replace(baseline, accepted=(replace(cluster, documents=documents),))
    findings = [replace(missing, kind="invisible_text"), *[missing] * keeps_old_kind]
    baseline = accept_run(baseline, findings)
    assert len(baseline.accepted) == get_outcome(baseline, findings).known == len(findings)
    assert get_outcome(baseline, [replace(findings[0], excerpt="other")]).new
