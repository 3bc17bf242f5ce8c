"""The outcomes and totals of the JUnit report."""

from collections import Counter
from xml.etree import ElementTree

import pytest

from support import run_cli, write_file
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf


def parse_outcomes(xml):
    """Return each case's outcome by class and name, and assert that the totals match the cases."""
    [suite] = ElementTree.fromstring(xml.encode())
    outcomes = {}
    for case in suite:
        tags = [child.tag for child in case if child.tag != "system-out"]
        outcomes[case.get("classname"), case.get("name")] = tags[0] if tags else "passed"
    assert int(suite.get("tests")) == len(suite) == len(outcomes)
    outcome_counts = Counter(outcomes.values())
    for attribute, outcome in ("failures", "failure"), ("errors", "error"), ("skipped", "skipped"):
        assert int(suite.get(attribute)) == outcome_counts[outcome]
    return outcomes


def test_report_has_a_failure_exactly_when_the_exit_code_is_1(working_directory):
    make_stub_corpus(
        working_directory / "pdfs",
        declined=make_stub_pdf(all="decline"),
        same=make_stub_pdf(),
        other=make_stub_pdf(b="else"),
        broken=make_stub_pdf(b="raise no"),
    )
    sweep = "sweep", "pdfs", *make_stub_engines(working_directory, "a", "b"), "--format", "junit"
    assert parse_outcomes(run_cli(*sweep, expected_code=1).out) == {
        ("pdfprobe.sweep", "verdict"): "failure",
        ("pdfprobe.text", "broken.pdf"): "error",
        ("pdfprobe.text", "declined.pdf"): "skipped",
        ("pdfprobe.text", "other.pdf"): "failure",
        ("pdfprobe.text", "same.pdf"): "passed",
    }
    rules_path = write_file("rules.toml", "[thresholds]\nerrors = 1\ndifferent = 1\n")
    outcomes = parse_outcomes(run_cli(*sweep, "--rules", rules_path, expected_code=0).out)
    assert set(outcomes.values()) == {"passed", "skipped"}


def test_verdict_case_fails_when_every_engine_declines(working_directory):
    pdf_path = write_file("a.pdf", make_stub_pdf(all="decline"))
    engine_options = make_stub_engines(working_directory, "a", "b")
    result = run_cli("compare", pdf_path, *engine_options, "--format", "junit", expected_code=1)
    assert parse_outcomes(result.out)["pdfprobe.compare", "verdict"] == "failure"


def test_known_finding_is_skipped_and_new_finding_fails(builtin_archive, render_report):
    outcomes = parse_outcomes(render_report(builtin_archive, "junit"))
    assert outcomes["pdfprobe.parser", "parser-utf8-page-label.pdf"] == "skipped"
    assert outcomes["pdfprobe.text", "text-glued-words.pdf"] == "failure"


@pytest.mark.parametrize("mode", ["sweep", "diff", "replay"])
def test_hostile_input_gives_valid_xml_and_terse_keeps_the_outcomes(
    hostile_archives, render_report, mode
):
    full_outcomes = parse_outcomes(render_report(hostile_archives / mode, "junit"))
    terse_outcomes = parse_outcomes(render_report(hostile_archives / mode, "junit", terse=True))
    assert list(full_outcomes.values()) == list(terse_outcomes.values())
    assert "error" in full_outcomes.values()
