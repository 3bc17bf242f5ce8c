"""`bool(result)` is true exactly when the command exits 0."""

import pytest

import pdfprobe
from support import run_cli, write_file
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf


@pytest.mark.parametrize(
    ("engine_names", "answer", "rules", "expected"),
    [
        ("ab", "the same words", "", True),
        ("ab", "other", "", False),
        ("ab", "other", "thresholds.different = 1", True),
        ("ab", "the same words", "thresholds.minimum_compared = 2", False),
        ("a", "other", "", True),
        ("a", "raise no xref", "", False),
    ],
)
def test_report_truth_equals_the_exit_status_of_compare(
    working_directory, engine_names, answer, rules, expected
):
    engine_options = make_stub_engines(working_directory, *engine_names)
    write_file("document.pdf", make_stub_pdf(a=answer))
    write_file("rules.toml", rules)
    arguments = "compare", "document.pdf", *engine_options, "--rules", "rules.toml"
    run_cli(*arguments, expected_code=0 if expected else 1)
    engines = [f"{name}.py" for name in engine_names]
    report = pdfprobe.compare("document.pdf", engines=engines, domains=["text"], rules="rules.toml")
    assert bool(report) is expected


def test_pair_is_false_for_different_files_and_directories(working_directory):
    make_stub_engines(working_directory, "a")
    make_stub_corpus(working_directory / "old", note=make_stub_pdf())
    make_stub_corpus(working_directory / "new", note=make_stub_pdf(a="other"))
    options = {"engines": ["a.py"], "domains": ["text"]}
    assert pdfprobe.pair("old/note.pdf", "old/note.pdf", **options)
    assert not pdfprobe.pair("old/note.pdf", "new/note.pdf", **options)
    assert pdfprobe.pair("old", "old", **options)
    assert not pdfprobe.pair("old", "new", **options)


def test_records_is_false_for_different_streams(working_directory):
    for total in 1, 2:
        write_file(
            f"{total}.ndjson", f'{{"topic":"a","log_time":"1","data":{{"total":{total}}}}}\n'
        )
    assert pdfprobe.records("1.ndjson", "1.ndjson")
    assert not pdfprobe.records("1.ndjson", "2.ndjson")


def test_compare_probes_is_false_for_different_signatures():
    pdf = make_stub_pdf()
    assert pdfprobe.compare_probes(pdf, ["text"], lambda *_: "a", lambda *_: "a")
    assert not pdfprobe.compare_probes(pdf, ["text"], lambda *_: "a", lambda *_: "b")
