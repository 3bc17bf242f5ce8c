"""Compatibility with the archives, baselines and snapshots that each release stored in `stored/`.

A directory is named after its format version, and after its release unless that is 0.1.0.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pdfprobe
from pdfprobe.core.serialization import encode_json
from pdfprobe.results.archive.load import open_archive
from pdfprobe.results.baseline import read_baseline
from support import ROOT, read_json, read_ndjson, run_cli, validate_schema

STORED_DIRECTORY = ROOT / "tests/stored"
STORED_VERSIONS = sorted(path.name for path in STORED_DIRECTORY.glob("v*"))
SIGNED_DIRECTORY = STORED_DIRECTORY / "v1-0.2.0"


@pytest.fixture(params=STORED_VERSIONS)
def stored_summary(request, working_directory):
    """Copy one version's files to the working directory, and return its `sweep.json`."""
    shutil.copytree(STORED_DIRECTORY / request.param, working_directory, dirs_exist_ok=True)
    return read_json("archive/sweep.json")


def read_accepted_clusters():
    entries = read_json("baseline.json")["accepted"]
    # `accept` adds these keys to the entries of 0.1.0.
    for document in (document for entry in entries for document in entry["documents"]):
        document.pop("findings", None)
        document.pop("pairs", None)
    return {entry["cluster"]: (entry["reason"], entry["documents"]) for entry in entries}


def count_png_files(directory):
    return len(list(Path(directory).rglob("*.png")))


def assert_contains(actual, stored, path=""):
    """Assert that `actual` has every key and value of the JSON value `stored`."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert key in actual, f"{path}/{key} is lost"
            assert_contains(actual[key], value, f"{path}/{key}")
    elif isinstance(stored, list):
        for index, (actual_item, stored_item) in enumerate(zip(actual, stored, strict=True)):
            assert_contains(actual_item, stored_item, f"{path}/{index}")
    else:
        assert actual == stored, path


def run_snapshot_tests(**variables):
    command = sys.executable, "-m", "pytest", "-q", "invoice_snapshots.py"
    environment = os.environ | variables
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=240)


def test_every_format_version_has_a_stored_archive():
    schema_paths = (ROOT / "schemas").glob("sweep.v*.json")
    format_versions = {name.partition("-")[0] for name in STORED_VERSIONS}
    assert {path.stem.removeprefix("sweep.") for path in schema_paths} == format_versions


def test_stored_archive_passes_the_audit_and_current_schemas(stored_summary):
    assert "inputs 6" in run_cli("audit", "archive", "--corpus", "corpus", expected_code=0).out
    validate_schema(stored_summary["schema"], stored_summary)
    for report in read_ndjson("archive/documents.ndjson"):
        validate_schema(report["schema"], report)


def test_loading_keeps_every_stored_value(stored_summary):
    results = open_archive(Path("archive"))
    for loaded, stored in (
        (results.sweep, stored_summary),
        (results.run, read_json("archive/run.json")),
        (list(results.iter_reports()), read_ndjson("archive/documents.ndjson")),
        (list(results.iter_evidence()), read_ndjson("archive/evidence/index.ndjson")),
        (results.baseline, read_json("archive/baseline.json")),
        (read_baseline(Path("baseline.json")), read_json("baseline.json")),
    ):
        assert_contains(json.loads(encode_json(loaded)), stored)


def test_stored_findings_can_be_queried(stored_summary):
    rows = pdfprobe.load_archive("archive").findings()
    cluster_ids = {row.cluster for row in rows if not row.passes}
    assert cluster_ids == {cluster["id"] for cluster in stored_summary["clusters"]}


def test_stored_archive_renders_in_every_format(stored_summary):
    assert run_cli("report", "archive", "--format", "json", expected_code=1).json == stored_summary
    for format_name in "text", "markdown", "junit":
        assert "text-right-to-left.pdf" in run_cli("report", "archive", "--format", format_name).out
    run_cli("report", "archive", "--format", "html", "--out", "copy", expected_code=1)
    assert count_png_files("copy") == count_png_files("archive") > 0


def test_stored_archive_can_be_replayed(stored_summary):
    summary = run_cli("replay", "archive", "corpus", "-d", "text", "--format", "json").json
    assert summary["compared"] == stored_summary["compared"]


def test_accept_preserves_the_stored_baseline_entries(stored_summary):
    before = read_accepted_clusters()
    options = "--baseline", "baseline.json", "--reason", "later"
    run_cli("accept", "archive", *options, expected_code=0)
    after = read_accepted_clusters()
    assert before.items() < after.items()
    assert after.keys() == {cluster["id"] for cluster in stored_summary["clusters"]}


@pytest.mark.slow
def test_new_sweep_uses_the_stored_baseline_and_links_to_the_stored_archive(stored_summary):
    dpi = stored_summary["options"]["dpi"]
    options = "--dpi", dpi, "--baseline", "baseline.json", "--format", "json"
    summary = run_cli("sweep", "corpus", *options, "--out", "next", "--previous", "archive").json
    # A newer engine may have fixed a finding.
    outcome = summary["baseline"]
    assert outcome["known"] + len(outcome["fixed"]) == len(read_accepted_clusters())
    chain_length = len(list(Path().glob("*/SHA256SUMS")))
    assert f"earlier archives {chain_length - 1}" in run_cli("audit", "next", expected_code=0).out


@pytest.mark.slow
def test_stored_snapshots_pass_until_unmasked_text_changes(stored_summary):
    shutil.copy(STORED_DIRECTORY / "invoice_snapshots.py", ".")
    process = run_snapshot_tests(INVOICE_DATE="28 September")
    assert process.returncode == 0, process.stdout
    process = run_snapshot_tests(INVOICE_TOTAL="1,480.00")
    assert process.returncode == 1
    assert "B: Total 1,480.00" in process.stdout


def test_stored_signatures_verify():
    options = "--allowed-signers", SIGNED_DIRECTORY / "allowed_signers"
    output = run_cli("audit", SIGNED_DIRECTORY / "archive", *options, expected_code=0).out
    assert "earlier archives 1, signed 2" in output


def test_stored_scorecard_and_changes_are_reported():
    output = run_cli("report", SIGNED_DIRECTORY / "archive", "--format", "markdown").out
    assert "against the expected files" in output
    assert "against the consensus" in output
    assert "on a document added in this run" in output


def test_stored_archives_have_a_history():
    history = run_cli("history", SIGNED_DIRECTORY, "--format", "json", expected_code=0).json
    runs = [(run["archive"], run["gap"], run["document_changes"]) for run in history["runs"]]
    assert runs == [("previous", None, {}), ("archive", None, {"added": 1})]
