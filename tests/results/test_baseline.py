import json
from pathlib import Path
from typing import NamedTuple

import pytest

from pdfprobe.results.baseline_matching import EMPTY_FILE_CLUSTER_ID, NOT_PDF_CLUSTER_ID
from support import get_usage_error, run_cli, validate_schema, write_file
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf

CONFIGURABLE_ADAPTER = """
    import json, re
    def text(pdf, options):
        match = re.search(rb"name: (.*)", pdf)
        with open("answers.json") as file:
            answer = json.load(file).get(match and match[1].decode(), "the same words")
        if answer == "raise":
            raise ValueError("broken")
        return answer.split("|")
"""


class SweepSeries:
    """Successive sweeps of the documents `x`, `y` and `z` against one baseline.

    The engines `a` and `b` always extract "the same words". The answers of `c` are set per sweep.
    """

    def __init__(self, directory):
        make_stub_corpus(directory / "corpus", **{name: make_stub_pdf(name=name) for name in "xyz"})
        adapter = write_file("c.py", CONFIGURABLE_ADAPTER)
        self.engine_options = [*make_stub_engines(directory, "a", "b"), "-e", adapter]
        self.archive_number = 0
        self.last_result = None

    def run_sweep(self, *options, expected_code, **answers):
        """Sweep into a new archive and return the summary. `answers` is by document."""
        self.archive_number += 1
        write_file("answers.json", json.dumps(answers))
        arguments = ["sweep", "corpus", *self.engine_options, *options, "--baseline", "base.json"]
        arguments += ["--out", self.archive_number, "--format", "json"]
        self.last_result = run_cli(*arguments, expected_code=expected_code)
        return self.last_result.json

    def run_accept(self, *options):
        """Accept the latest archive, and return the command's output."""
        arguments = ["accept", self.archive_number, "--baseline", "base.json", *options]
        return run_cli(*arguments, expected_code=0).out


class Outcome(NamedTuple):
    new: int = 0
    known: int = 0
    fixed: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


@pytest.fixture
def series(working_directory):
    return SweepSeries(working_directory)


def load_baseline():
    return json.loads(Path("base.json").read_bytes())


def get_outcome(summary):
    outcome = summary["baseline"]
    return Outcome(
        new=outcome["new"],
        known=outcome["known"],
        fixed=tuple(member["document"] for member in outcome["fixed"]),
        missing=tuple(member["document"] for member in outcome["missing"]),
    )


def get_alert_names(summary):
    return [alert["name"] for alert in summary["alerts"]]


def test_first_sweep_prints_a_notice_and_writes_an_empty_baseline(series):
    series.run_sweep(x="the same", expected_code=1)
    assert "does not exist" in series.last_result.err
    validate_schema("baseline.v1", load_baseline())
    assert load_baseline()["accepted"] == []
    assert get_outcome(series.run_sweep(x="the same", expected_code=1)) == Outcome(new=1)


def test_findings_are_new_known_fixed_or_missing(series):
    series.run_sweep(x="the same", y="the same", expected_code=1)
    assert "2 accepted" in series.run_accept("--reason", "tracked upstream")
    assert load_baseline()["accepted"][0]["reason"] == "tracked upstream"

    summary = series.run_sweep(x="the same", y="the same", expected_code=0)
    assert get_outcome(summary) == Outcome(known=2)
    assert get_alert_names(summary) == []

    summary = series.run_sweep(x="the same", z="the same", expected_code=1)
    assert get_outcome(summary) == Outcome(new=1, known=1, fixed=("y.pdf",))

    Path("corpus/y.pdf").unlink()
    summary = series.run_sweep(expected_code=1)
    assert get_outcome(summary) == Outcome(fixed=("x.pdf",), missing=("y.pdf",))
    assert "1 fixed and removed, 0 in all" in series.run_accept()


def test_finding_larger_than_the_accepted_size_is_new(series):
    series.run_sweep(x="the words", expected_code=1)
    series.run_accept()
    series.run_sweep(x="the words", expected_code=0)
    assert get_outcome(series.run_sweep(x="words", expected_code=1)) == Outcome(new=1)


def test_finding_is_not_fixed_if_its_engine_now_fails(series):
    series.run_sweep(x="the words", expected_code=1)
    series.run_accept()
    summary = series.run_sweep(x="raise", expected_code=1)
    assert get_outcome(summary) == Outcome(new=1, missing=("x.pdf",))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "cluster_id"),
    [(b"", EMPTY_FILE_CLUSTER_ID), (b"<h1>Not found</h1>", NOT_PDF_CLUSTER_ID)],
)
def test_file_that_is_not_a_pdf_is_accepted_by_name(series, content, cluster_id):
    write_file("corpus/x.pdf", content)
    Path("corpus/y.pdf").unlink()
    [cluster] = series.run_sweep(expected_code=1)["clusters"]
    assert cluster["id"] == cluster_id
    series.run_accept()
    write_file("corpus/y.pdf", content)
    assert get_outcome(series.run_sweep(expected_code=1)) == Outcome(new=1, known=1)
    assert "1 accepted, 0 fixed and removed, 2 in all" in series.run_accept()
    write_file("corpus/x.pdf", make_stub_pdf(name="x"))
    assert get_outcome(series.run_sweep(expected_code=0)) == Outcome(known=1, fixed=("x.pdf",))


def test_failure_past_max_pages_is_not_fixed(series):
    write_file("complete.py", "def text(pdf, options):\n    yield from 'ab'")
    write_file("failing.py", "def text(pdf, options):\n    yield 'a'\n    raise ValueError")
    series.engine_options = ["-e", "complete.py", "-e", "failing.py"]
    series.run_sweep(expected_code=1)
    series.run_accept()
    summary = series.run_sweep("--max-pages", "1", expected_code=0)
    assert get_outcome(summary) == Outcome(missing=("x.pdf", "y.pdf", "z.pdf"))


def test_accepted_failure_to_open_is_known_when_one_domain_is_run(series):
    write_file("c.py", "def text(pdf, options):\n    raise ValueError('no trailer')\nparser = text")
    [cluster] = series.run_sweep("-d", "parser", expected_code=1)["clusters"]
    assert cluster["domain"] == "document"
    series.run_accept()
    assert get_outcome(series.run_sweep(expected_code=0)) == Outcome(known=3)
    assert "0 accepted, 0 fixed and removed, 3 in all" in series.run_accept()


def test_outlier_is_not_fixed_if_the_other_engines_are_left_out(series):
    series.run_sweep(x="the words", expected_code=1)
    series.run_accept()
    series.engine_options = ["-e", "c.py", "-d", "text"]
    summary = series.run_sweep(x="the words", expected_code=0)
    assert get_outcome(summary) == Outcome(missing=("x.pdf",))
    assert "0 fixed and removed, 1 in all" in series.run_accept()


def test_only_a_sweep_can_be_accepted(series):
    series.run_sweep(expected_code=0)
    original_baseline = load_baseline()
    run_cli("diff", "a.py", "b.py", "corpus", "--out", "upgrade", expected_code=0)
    assert "archive of `diff`" in get_usage_error("accept", "upgrade", "--baseline", "base.json")
    assert load_baseline() == original_baseline


@pytest.mark.slow
def test_clusters_can_be_accepted_separately(series):
    answers = {"x": "the words", "y": "raise"}
    first_cluster, second_cluster = series.run_sweep(**answers, expected_code=1)["clusters"]
    series.run_accept("--cluster", first_cluster["id"])
    clusters = series.run_sweep(**answers, expected_code=1)["clusters"]
    assert [cluster["id"] for cluster in clusters if cluster["new"]] == [second_cluster["id"]]
    series.run_accept("--cluster", second_cluster["id"])
    series.run_sweep(**answers, expected_code=0)

    original_baseline = load_baseline()
    error = get_usage_error("accept", "1", "--baseline", "base.json", "--cluster", "abc")
    assert "no cluster 'abc'" in error
    assert load_baseline() == original_baseline


@pytest.mark.slow
def test_alerts_fail_only_with_strict(series):
    series.run_sweep(expected_code=0)
    equivalent_text = "the same  words"
    both_alerts = ["summary_mismatch", "distribution_drift"]
    assert get_alert_names(series.run_sweep(x=equivalent_text, expected_code=0)) == both_alerts
    series.run_sweep("--strict", x=equivalent_text, expected_code=1)
    assert run_cli("report", series.archive_number).out.count("WARN") == len(both_alerts)
    # One verdict of three changes, which is 333.3‰.
    for permille, expected_alerts in (333, both_alerts), (334, ["summary_mismatch"]):
        rules = write_file("rules.toml", f"drift_permille = {permille}")
        summary = series.run_sweep("--rules", rules, x=equivalent_text, expected_code=0)
        assert get_alert_names(summary) == expected_alerts


def test_baseline_selects_its_engines_and_others_get_a_notice(working_directory):
    arguments = ["sweep", "builtin:agree-plain-text.pdf", "-d", "text", "--baseline", "base.json"]
    run_cli(*arguments, "-e", "pypdf", "-e", "pdfium", expected_code=0)
    result = run_cli(*arguments, "--format", "json", expected_code=0)
    assert [engine["name"] for engine in result.json["engines"]] == ["pypdf", "pdfium"]
    assert "the engine pymupdf is installed, but not in the baseline" in result.err


def test_baseline_cannot_select_an_adapter_file(series):
    series.run_sweep(expected_code=0)
    baseline = load_baseline() | {"engines": [{"name": "c.py", "version": None}]}
    write_file("base.json", json.dumps(baseline))
    error = get_usage_error("sweep", "corpus", "--baseline", "base.json")
    assert "name the engines with -e" in error


def test_invalid_baseline_is_rejected_and_not_overwritten(series):
    series.run_sweep(expected_code=0)
    baseline_path = write_file("base.json", "<<<<<<< HEAD")
    assert "base.json" in get_usage_error("sweep", "corpus", "--baseline", "base.json")
    assert "base.json" in get_usage_error("accept", "1", "--baseline", "base.json")
    assert baseline_path.read_text() == "<<<<<<< HEAD"
