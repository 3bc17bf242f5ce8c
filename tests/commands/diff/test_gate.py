"""`diff` as a pull-request gate: directions, baselines, slowdowns and the posted Markdown."""

from pathlib import Path

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import read_json, read_ndjson, run_cli, write_file

RIGHT_TEXT = "MEASURE A was counted by 247 REP voters"
SPLIT_WORD = RIGHT_TEXT.replace("MEASURE", "MEASUR E")
GLUED_WORDS = RIGHT_TEXT.replace("247 REP", "247REP")
GATE_OPTIONS = {"domains": ["text"], "repeats": 2, "fail_on": "regression"}


@pytest.fixture(autouse=True)
def document(working_directory):
    write_file("a.pdf", simple_pdf(RIGHT_TEXT))


def write_adapter(name, text, statement="pass"):
    source = f"import time\ndef text(pdf, options):\n    if options.dpi == 96: {statement}\n"
    return write_file(f"{name}.py", f"fingerprint = '1'\n{source}    return [{text!r}]")


def run_gate(old_text, new_text, **options):
    old, new = write_adapter("old", old_text), write_adapter("new", new_text)
    return pdfprobe.diff(old, new, "a.pdf", **GATE_OPTIONS | {"engines": ["pdfium"]} | options)


@pytest.mark.parametrize(
    ("old_text", "new_text", "should_pass"),
    [
        (SPLIT_WORD, RIGHT_TEXT, True),
        (RIGHT_TEXT.replace("counted ", ""), RIGHT_TEXT, True),
        (RIGHT_TEXT, SPLIT_WORD, False),
        (RIGHT_TEXT, RIGHT_TEXT.replace("counted ", ""), False),
        (RIGHT_TEXT.replace("247", "248"), RIGHT_TEXT.replace("247", "249"), False),
    ],
    ids=["fix", "restored word", "regression", "lost word", "unknown"],
)
def test_only_a_change_toward_the_peers_passes(old_text, new_text, should_pass):
    assert bool(run_gate(old_text, new_text)) is should_pass


def test_a_fix_fails_by_default_and_installed_engines_are_the_default_peers():
    assert not run_gate(SPLIT_WORD, RIGHT_TEXT, fail_on="change")
    assert run_gate(SPLIT_WORD, RIGHT_TEXT, engines=None, out="archive")
    run_cli("audit", "archive", expected_code=0)


def test_a_fix_does_not_hide_a_regression_of_its_kind_on_its_page(working_directory):
    result = run_gate(SPLIT_WORD, GLUED_WORDS, out=working_directory / "archive")
    excerpts = {cluster.direction: cluster.example.excerpt for cluster in result.clusters}
    assert not result
    assert "MEASUR E" in excerpts["toward"]
    assert "247REP" in excerpts["away"]

    arguments = working_directory / "archive", "--format", "markdown"
    markdown = run_cli("report", *arguments, expected_code=1).out
    assert markdown.index("247REP") < markdown.index("<details>") < markdown.index("MEASUR E")
    assert str(working_directory) not in markdown


def test_a_baseline_accepts_a_known_regression_and_no_other():
    run_gate(RIGHT_TEXT, SPLIT_WORD, out="archive")
    run_cli("accept", "archive", "--baseline", "baseline.json", expected_code=0)
    assert run_gate(RIGHT_TEXT, SPLIT_WORD, baseline="baseline.json")
    assert not run_gate(RIGHT_TEXT, GLUED_WORDS, baseline="baseline.json")


def test_a_slowdown_is_confirmed_on_every_run():
    old, new = write_adapter("old", RIGHT_TEXT), write_adapter("new", RIGHT_TEXT, "time.sleep(0.2)")
    options = {"domains": ["text"], "repeats": 2, "recheck": 0}
    assert pdfprobe.diff(old, new, "a.pdf", **options)
    for archive in "first", "second":
        rules = {"slowdown": {"seconds": 0.1}}
        result = pdfprobe.diff(old, new, "a.pdf", rules=rules, out=archive, **options)
        run_info = read_json(Path(archive, "run.json"))
        assert [cluster.kind for cluster in result.clusters] == ["slowdown"]
        assert run_info["work"]["runs"] == 4
        assert run_info["slowed"][0]["new_seconds"] > 0.1


def test_an_exception_keeps_its_traceback_without_local_paths(working_directory):
    old, new = (
        write_adapter("old", RIGHT_TEXT),
        write_adapter("new", "", "__import__('json').loads('')"),
    )
    pdfprobe.diff(old, new, "a.pdf", domains=["text"], out="archive")
    [line] = read_ndjson(Path("archive/evidence/index.ndjson"))
    traceback = Path("archive", line["files"][0]["path"]).read_text()
    assert 'File "new.py", line 4, in text\n  File "json/__init__.py"' in traceback
    assert traceback.splitlines()[-1].startswith("JSONDecodeError: ")
