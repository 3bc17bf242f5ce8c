import io
import shutil
from copy import replace
from pathlib import Path

import pytest

from pdfprobe.reports.run_changes import describe_cause, describe_setting_change
from pdfprobe.reports.views import write_view
from pdfprobe.results.history.changes import find_run_changes
from pdfprobe.results.history.documents import match_documents
from support import read_json, run_cli, validate_schema, write_file
from support.stored_runs import STORED_REPORTS, STORED_RUN, make_run, replace_input
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf


@pytest.mark.parametrize(
    ("old", "new", "old_names", "added", "removed", "replaced"),
    [
        ({"a": "1"}, {"b": "1"}, {"b": "a"}, [], [], []),
        ({"a": "1"}, {"a": "2"}, {}, [], [], ["a"]),
        ({"a": "1"}, {"a": "1", "copy": "1"}, {"a": "a"}, ["copy"], [], []),
        ({"a": "1", "b": "2"}, {"a": "2", "b": "1"}, {"a": "b", "b": "a"}, [], [], []),
        ({"a": "1"}, {"a": "2", "b": "1"}, {"b": "a"}, ["a"], [], []),
        ({"empty": None}, {"other": None}, {}, ["other"], ["empty"], []),
    ],
)
def test_documents_match_by_content_then_name(old, new, old_names, added, removed, replaced):
    match = match_documents(old, new)
    assert match.old_names == old_names
    assert (match.added, match.removed, match.replaced) == (added, removed, replaced)


def test_unrelated_settings_do_not_explain_a_finding_of_the_previous_run():
    first, *others = STORED_RUN.run.engines
    upgraded = replace(first, distributions=first.distributions | {"fonttools": "99"})
    changes = find_run_changes(make_run(), make_run(engines=(upgraded, *others), fonts="0" * 64))
    assert list(map(describe_setting_change, changes.settings)) == [
        "fonttools 99 was added",
        "a change of the installed fonts",
    ]
    assert {describe_cause(entry, changes) for entry in changes.findings} == {
        "already in the previous run"
    }


@pytest.mark.parametrize(
    ("old_fields", "expected"),
    [
        ({"name": "pypdf-5.9.0", "version": "5.9.0"}, ["pypdf 5.9.0 → 7.5.0"]),
        ({"spec": "pypdf=private/adapter.py"}, ["a change of the spec of pypdf"]),
        ({"name": "other"}, ["pypdf 7.5.0 was added", "other 7.5.0 was removed"]),
    ],
)
def test_engines_are_matched_by_name_without_the_version(old_fields, expected):
    engine = replace(STORED_RUN.run.engines[0], name="pypdf", spec="pypdf", version="7.5.0")
    old, new = make_run(engines=(replace(engine, **old_fields),)), make_run(engines=(engine,))
    assert list(map(describe_setting_change, find_run_changes(old, new).settings)) == expected


@pytest.mark.parametrize("output_format", ["text", "markdown", "junit"])
def test_terse_report_counts_the_changes_and_names_no_document(output_format):
    first, second, third = STORED_REPORTS[:3]
    old = make_run([replace_input(first, name="SECRET-1"), replace_input(second, name="SECRET-2")])
    new = make_run([replace_input(first, name="SECRET-3"), replace_input(third, name="SECRET-4")])
    new = replace(new, run=replace(new.run, changes=find_run_changes(old, new)))
    outputs = {terse: io.StringIO() for terse in (False, True)}
    for terse, output in outputs.items():
        write_view(new, output, form=output_format, single=False, terse=terse)
        assert "Changed since the previous run" in output.getvalue()
    assert "SECRET-1 → SECRET-3" in outputs[False].getvalue()
    assert "SECRET" not in outputs[True].getvalue()


@pytest.mark.slow
def test_each_run_names_its_cause(working_directory):
    engine_options = make_stub_engines(working_directory, "a", "b")
    make_stub_corpus(Path("corpus"), one=make_stub_pdf(upgraded="17"), two=make_stub_pdf(all="2"))

    def run_sweep(number, *options):
        arguments = ["corpus", *engine_options, "--repeats", 2, "--baseline", "base.json", *options]
        if number:
            arguments += "--previous", f"runs/{number - 1}"
        return run_cli("sweep", *arguments, "--out", f"runs/{number}", env={"COLUMNS": "300"}).out

    def edit_adapter(old, new):
        write_file("a.py", Path("a.py").read_text().replace(old, new))

    def accept_run(number, *options):
        return run_cli("accept", f"runs/{number}", "--baseline", "base.json", *options)

    run_sweep(0)
    make_stub_corpus(
        Path("corpus"), SECRET=make_stub_pdf(a="17", b="71"), other=make_stub_pdf(a="18", b="81")
    )
    output = run_sweep(1)
    summary = read_json("runs/1/sweep.json")
    [cluster] = summary["clusters"]
    assert f"on a document added in this run [{cluster['id']}]" in output
    assert summary["alerts"] and "WARN" not in output
    validate_schema("run.v1", read_json("runs/1/run.json"))

    assert "did you mean 'other.pdf'" in accept_run(1, "--document", "othr.pdf").err
    assert "1 accepted" in accept_run(1, "--document", "other.pdf").out
    Path("corpus/SECRET.pdf").unlink()
    assert "removed  1 document" in run_sweep(2)
    run_cli("report", "runs/2", "--format", "html", "--terse", "--out", "shared")
    page = Path("shared/report.html").read_text()
    assert "Changed since the previous run" in page and "SECRET" not in page
    assert "SECRET.pdf is no longer" in accept_run(2, "--document", "SECRET.pdf").err

    edit_adapter('version = "1"', 'version = "2"')
    edit_adapter("read_answer(pdf, NAME)", 'read_answer(pdf, "upgraded") or read_answer(pdf, NAME)')
    assert "1 failing: since a 1 → 2 [" in run_sweep(3)

    edit_adapter('read_answer(pdf, "all")', '"3"')
    output = run_sweep(4)
    assert (
        "1 failing: nothing known changed [" in output
        and "1 failing: already in the previous run [" in output
    )
    assert "WARN  summary_mismatch" in output

    run_cli("audit", "runs/4", expected_code=0)
    shutil.rmtree("runs/1")
    runs = run_cli("history", "runs", "--format", "json", expected_code=0).json["runs"]
    assert [run["gap"] for run in runs] == [None, "missing", None, None]
    assert [run["archive"] for run in runs if run["changes"]] == ["3"]
