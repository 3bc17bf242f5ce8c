"""Sweeps that check less than their baseline did, or that hide a change behind an accepted one."""

import json
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

import pdfprobe
from support import read_json, run_cli, write_file
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf

PARSER_SOURCE = "def parser(pdf, options):\n    return {'pages': 1}\n"
LOCKED_ENGINE = """
    import pdfprobe
    def text(pdf, options):
        if options.password != "secret":
            raise pdfprobe.PasswordError
        raise ValueError({message!r})
"""


@pytest.fixture(autouse=True)
def stub_corpus(working_directory):
    make_stub_engines(working_directory, "a", "b")
    make_stub_corpus(Path("corpus"), note=make_stub_pdf(all="Total 1450"))


def run_sweep(engines="a", **options):
    options = {"domains": ["text"], "repeats": 2, "cache": False, "baseline": "base.json"} | options
    return pdfprobe.sweep("corpus", engines=[f"{name}.py" for name in engines], **options)


def run_accept(archive, *options):
    run_cli("accept", archive, "--baseline", "base.json", *options, expected_code=0)


def test_smaller_change_on_an_accepted_page_is_new():
    template = "Consignee {} signed at the north gate on Monday for a total of {} crates"
    make_stub_corpus(Path("corpus"), note=make_stub_pdf(all=template.format("MacAllister", "14")))

    def sweep_with_total(total, **options):
        text = template.format("Fitzpatrick", total)
        write_file("b.py", f"def text(pdf, options):\n    return [{text!r}]")
        return run_sweep("ab", **options)

    sweep_with_total("15", out="first")
    run_accept("first")
    assert not sweep_with_total("19").passed
    assert sweep_with_total("15").passed
    assert sweep_with_total("14").passed


def test_engine_that_loses_a_default_domain_fails_until_it_is_accepted():
    text_source = Path("a.py").read_text()
    write_file("a.py", text_source + PARSER_SOURCE)
    assert run_sweep(domains=None).passed
    write_file("a.py", text_source)
    assert run_sweep(domains=["text"]).passed
    [reason] = run_sweep(domains=None, out="second").reasons
    assert reason.startswith("a no longer answers the domain parser")
    run_cli("audit", "second", expected_code=0)
    run_accept("second")
    assert run_sweep(domains=None).passed


def test_run_without_the_expected_files_of_the_baseline_fails():
    write_file("expected/note.txt", "Total 9872")
    run_sweep(expected="expected", out="first")
    run_accept("first")
    result = run_sweep(out="without")
    assert "made with --expected" in result.reasons[0]
    assert not result.baseline.fixed
    original = read_json("base.json")
    run_accept("without")
    assert read_json("base.json") == original
    run_accept("without", "--drop-engine", "expected")
    assert run_sweep().passed


def test_deleted_expected_file_fails_until_it_is_accepted():
    path = write_file("expected/note.txt", "Total 1450")
    assert run_sweep(expected="expected").passed
    Path(path).unlink()
    result = run_sweep(expected="expected", out="second")
    assert (result.passed, result.lost_expected) == (False, ("note.pdf",))
    assert (
        "note"
        not in run_cli("report", "second", "--terse", "--format", "json", expected_code=1).out
    )
    run_accept("second")
    assert run_sweep(expected="expected").passed


def test_difference_between_engines_is_not_fixed_by_an_expected_file():
    make_stub_corpus(Path("corpus"), note=make_stub_pdf(a="Total 1450", b="Total 9872"))
    run_sweep("ab", out="first")
    run_accept("first")
    write_file("expected/note.txt", "Total 1450")
    assert not run_sweep("ab", expected="expected").baseline.fixed


def test_document_added_since_the_last_accept_is_missing_from_the_previous_archive():
    run_sweep()
    make_stub_corpus(Path("corpus"), good=make_stub_pdf(), bad=make_stub_pdf(all="raise no xref"))
    run_sweep(out="first")
    Path("corpus/bad.pdf").unlink()
    assert run_sweep(previous="first", out="second").passed
    Path("corpus/good.pdf").unlink()
    result = run_sweep(previous="second", out="third")
    assert (result.passed, result.unprobed) == (False, {"missing": ("good.pdf",)})
    junit = ET.fromstring(run_cli("report", "third", "--format", "junit", expected_code=1).out)
    failed_cases = junit.iterfind(".//testcase[failure]")
    assert [case.get("name") for case in failed_cases] == ["verdict", "good.pdf"]


def test_error_of_a_locked_document_stays_known_under_its_unredacted_cluster_id():
    write_file("a.py", LOCKED_ENGINE.format(message="bad glyph in Salaries"))
    run_sweep(password="secret", locked_evidence=True, out="first")
    run_accept("first")
    # An entry of 0.1.0 has no fingerprints.
    baseline = read_json("base.json")
    del baseline["accepted"][0]["documents"][0]["findings"]
    write_file("base.json", json.dumps(baseline))

    write_file("a.py", LOCKED_ENGINE.format(message="another fault"))
    [cluster] = run_sweep(password="secret").clusters
    assert cluster.new
    assert cluster.example.accepted_as is None
    write_file("a.py", LOCKED_ENGINE.format(message="bad glyph in Salaries"))
    assert run_sweep(password="secret", out="second").passed
    assert "Salaries" not in Path("second/documents.ndjson").read_text()
    run_accept("second")
    assert "Salaries" not in Path("base.json").read_text()
    assert run_sweep(password="secret").passed
