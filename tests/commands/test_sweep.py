"""The `sweep` and `compare` commands."""

import os
import sys
import zipfile

import pytest

from pdfprobe.corpus.generate.document import simple_pdf
from support import get_usage_error, read_json, read_ndjson, run_cli, validate_schema, write_file
from support.stubs import (
    make_stub_corpus,
    make_stub_engines,
    make_stub_pdf,
    read_reports,
    read_work_counts,
)


@pytest.mark.slow
def test_builtin_corpus_archive_does_not_depend_on_the_environment(working_directory):
    first_archive, second_archive = working_directory / "first", working_directory / "second"
    summary = run_cli(
        "sweep", "--no-cache", "--out", "first", "--format", "json", expected_code=1
    ).json
    other_env = {"TZ": "Asia/Tokyo", "LC_ALL": "C", "PYTHONHASHSEED": "7", "PYTHONUTF8": "0"}
    (working_directory / "é").mkdir()
    run_cli("sweep", "--no-cache", "--out", "../second", "--jobs", 3, cwd="é", env=other_env)
    for name in "documents.ndjson", "sweep.json":
        content = (first_archive / name).read_bytes()
        assert content == (second_archive / name).read_bytes()
        assert str(working_directory).encode() not in content

    assert 0 < summary["matched"] < summary["compared"] == summary["documents"]
    validate_schema("sweep.v1", summary)
    validate_schema("run.v1", read_json(first_archive / "run.json"))
    for evidence in read_ndjson(first_archive / "evidence/index.ndjson"):
        validate_schema("evidence.v1", evidence)
    for name, report in read_reports(first_archive).items():
        validate_schema("differential.v1", report)
        assert report["equal"] == name.startswith("agree")


def test_report_has_the_documented_keys_in_order(working_directory):
    pdf = write_file("a.pdf", make_stub_pdf(c="other words"))
    engines = make_stub_engines(working_directory, "a", "b", "c")
    report = run_cli("compare", pdf, *engines, "--format", "json", expected_code=1).json
    expected_keys = "schema input options engines equal compared differing unstable errors domains"
    assert list(report)[:10] == expected_keys.split()
    assert report["options"] == {"repeats": 3, "dpi": 96, "max_pages": None}
    [domain] = report["domains"]
    assert list(domain)[:4] == ["domain", "verdict", "observations", "findings"]
    finding = domain["findings"][0]
    assert list(finding)[:5] == ["kind", "engines", "outliers", "page", "field"]
    assert (finding["outliers"], finding["page"]) == (["c"], 1)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a FIFO and symbolic links")
def test_bad_documents_are_counted_by_error_type(working_directory):
    valid_pdf = simple_pdf("Seven crates")
    corpus = make_stub_corpus(
        working_directory / "corpus",
        valid=valid_pdf,
        EmptyFile=b"",
        NotPdf=b"<html>404</html>",
        Truncated=valid_pdf[:-200],
        TooLarge=valid_pdf + b" " * 100_000,
        Locked=simple_pdf("Seven crates", encryption="rc4-40", password="sesame"),
    )
    os.mkfifo(corpus / "Unreadable.pdf")
    (corpus / "dangling.pdf").symlink_to("nonexistent")
    (corpus / "loop").symlink_to(corpus)
    options = "-e", "pypdf", "-e", "pdfium", "-d", "text", "--max-input", "90K"
    summary = run_cli("sweep", corpus, *options, "--format", "json", expected_code=1).json
    expected_counts = dict.fromkeys(["EmptyFile", "Locked", "NotPdf", "TooLarge", "Truncated"], 1)
    assert summary["excluded"] == expected_counts | {"Unreadable": 2}
    assert (summary["documents"], summary["compared"], summary["matched"]) == (8, 1, 1)


def test_password_opens_a_file_and_is_never_written(working_directory, private_cache):
    corpus = make_stub_corpus(
        working_directory / "corpus",
        locked=simple_pdf("Confidential 4821", encryption="rc4-40", password="sesame"),
        open=simple_pdf("Seven crates", encryption="rc4-40"),
    )
    adapter = """
        from pdfprobe.engines.pypdf import adapter as pypdf
        fingerprint = "1"
        def text(pdf, options):
            print("trying", options.password)
            return [page.replace("4821", "4827") for page in pypdf.text(pdf, options)]
    """
    archive = working_directory / "out"
    options = "-e", "pdfium", "-e", write_file("faulty.py", adapter), "-d", "text", "--out", "out"
    env = {"PDFPROBE_PASSWORD": "sesame"}
    result = run_cli("sweep", corpus, *options, env=env, expected_code=1)
    reports = read_reports(archive)
    assert reports["open.pdf"]["equal"]
    assert reports["locked.pdf"]["domains"][0]["verdict"] == "different"
    paths = *archive.rglob("*"), *private_cache.rglob("*")
    output = b"".join(path.read_bytes() for path in paths if path.is_file()) + result.out.encode()
    assert b"sesame" not in output
    assert b"Confidential" not in output


def test_every_input_is_counted_exactly_once(working_directory):
    corpus = make_stub_corpus(
        working_directory / "corpus",
        equal=make_stub_pdf(),
        duplicate=make_stub_pdf(),
        different=make_stub_pdf(c="other words"),
        failing=make_stub_pdf(a="raise no xref at 17"),
        declined_by_a=make_stub_pdf(a="decline"),
        answered_only_by_c=make_stub_pdf(a="decline", b="decline"),
        empty=b"",
    )
    options = *make_stub_engines(working_directory, "a", "b", "c"), "--format", "json"
    summary = run_cli("sweep", corpus, *options, "--out", "out", expected_code=1).json
    counts = [summary[key] for key in ("documents", "compared", "matched", "rate", "unanswered")]
    assert counts == [7, 5, 3, 0.6, 1]
    assert summary["excluded"] == {"EmptyFile": 1}
    engine_by_name = {engine["name"]: engine for engine in summary["engines"]}
    assert engine_by_name["a"]["declined"] == 2
    assert engine_by_name["b"]["declined"] == 1
    assert engine_by_name["c"]["outlier"] == 1
    assert [engine["failures"] for engine in summary["engines"]] == [1, 0, 0]
    work_counts = read_work_counts(working_directory / "out")
    distinct_document_count, engine_count, repeat_count = 5, 3, 3
    assert work_counts["duplicates"] == 1
    runs_per_document = engine_count * repeat_count
    # The remainder is the reference runs that draw the pages of the evidence.
    assert work_counts["runs"] // runs_per_document == distinct_document_count


@pytest.mark.parametrize(
    ("engine_names", "answers", "expected_verdict", "expected_code"),
    [
        ("a", {}, "recorded", 0),
        ("a", {"all": "decline"}, "unanswered", 1),
        ("ab", {"a": "decline"}, "unanswered", 1),
        ("ab", {"all": "raise broken"}, "error", 1),
        ("ab", {"a": "the  same words"}, "equivalent", 0),
    ],
)
def test_verdicts_and_exit_codes(
    working_directory, engine_names, answers, expected_verdict, expected_code
):
    pdf = write_file("a.pdf", make_stub_pdf(**answers))
    engines = make_stub_engines(working_directory, *engine_names)
    report = run_cli("compare", pdf, *engines, "--format", "json", expected_code=expected_code).json
    assert report["domains"][0]["verdict"] == expected_verdict
    assert report["equal"] == (expected_verdict == "equivalent")


def test_exact_fails_a_difference_that_tolerant_rules_allow(working_directory):
    pdf = write_file("a.pdf", make_stub_pdf(a="the  same words"))
    engines = make_stub_engines(working_directory, "a", "b")
    run_cli("compare", pdf, *engines, "--exact", expected_code=1)


def test_failing_engine_does_not_hide_a_difference_between_the_others(working_directory):
    pdf = write_file("a.pdf", make_stub_pdf(a="raise broken", b="total 17", c="total 71"))
    engines = make_stub_engines(working_directory, "a", "b", "c")
    findings = run_cli("compare", pdf, *engines, "--format", "json").json["domains"][0]["findings"]
    assert [finding["engines"] for finding in findings] == [["a"], ["b", "c"]]


def test_empty_directory_fails(working_directory):
    (working_directory / "empty").mkdir()
    run_cli("sweep", "empty", *make_stub_engines(working_directory, "a", "b"), expected_code=1)


def test_threshold_is_an_inclusive_maximum(working_directory):
    corpus = make_stub_corpus(
        working_directory / "corpus", first=make_stub_pdf(a="1"), second=make_stub_pdf(a="2")
    )
    engines = make_stub_engines(working_directory, "a", "b")
    for threshold, expected_code in (1, 1), (2, 0):
        rules = write_file("rules.toml", f"[thresholds]\ndifferent = {threshold}")
        run_cli("sweep", corpus, *engines, "--rules", rules, expected_code=expected_code)


def test_details_limits_the_listed_findings_but_not_the_counts(working_directory):
    pdf = write_file("a.pdf", make_stub_pdf(a="1|1|1|1", b="2|2|2|2"))
    engines = make_stub_engines(working_directory, "a", "b")
    options = "--rules", write_file("rules.toml", "details = 1"), "--format", "json", "--out", "out"
    summary = run_cli("sweep", pdf, *engines, *options, expected_code=1).json
    [domain] = read_reports(working_directory / "out")["a.pdf"]["domains"]
    assert (len(domain["findings"]), domain["finding_count"]) == (1, 4)
    assert summary["clusters"][0]["count"] == 4


def test_zip_is_swept_without_extraction_and_under_the_input_limit(working_directory):
    with zipfile.ZipFile("public.zip", "w", zipfile.ZIP_DEFLATED) as zip_file:
        zip_file.writestr("a/one.PDF", make_stub_pdf())
        zip_file.writestr("../../two.pdf", make_stub_pdf(a="other"))
        zip_file.writestr("bomb.pdf", make_stub_pdf() + bytes(50 << 20))
        zip_file.writestr("notes.txt", "not a document")
    engines = make_stub_engines(working_directory, "a", "b")
    options = "--max-input", "1M", "--format", "json", "--out", "out"
    summary = run_cli("sweep", "public.zip", *engines, *options, expected_code=1).json
    assert summary["excluded"] == {"TooLarge": 1}
    assert list(read_reports(working_directory / "out")) == ["a/one.PDF", "bomb.pdf", "two.pdf"]
    run_cli("compare", "public.zip/a/one.PDF", *engines, expected_code=0)


def test_input_that_changes_during_the_sweep_is_an_error(working_directory):
    adapter = """
        def text(pdf, options):
            if b"all:" in pdf:
                open("a.pdf", "ab").write(b"% more")
            return ["the same words"]
    """
    pdf = write_file("a.pdf", make_stub_pdf(all="the same words"))
    engines = "-e", write_file("appending.py", adapter), *make_stub_engines(working_directory, "b")
    summary = run_cli("sweep", pdf, *engines, "--format", "json", expected_code=1).json
    assert summary["excluded"] == {"InputChanged": 1}


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["sweep", "nowhere"], "nowhere: no such file or directory"),
        (["sweep", "@nowhere.txt"], "nowhere.txt: No such file"),
        (["compare", "."], "is a directory"),
        (["compare", "a.pdf", "-e", "pypfd"], "unknown engine 'pypfd'; did you mean 'pypdf'?"),
        (["compare", "a.pdf", "-e", "missing.py"], "missing.py: no such adapter file"),
        (["compare", "a.pdf", "-e", "broken.py"], "'broken' could not be loaded: SyntaxError"),
        (["compare", "a.pdf", "-e", "x=pypdf", "-e", "x=pdfium"], "two engines are called 'x'"),
        (["compare", "a.pdf", "-e", "pypdf", "-e", "pypdf"], "two engines are called 'pypdf'"),
        (["compare", "a.pdf", "-d", "txet"], "unknown domain 'txet'"),
        (["compare", "a.pdf", "--repeats", "1"], "must be from 2 to 64"),
        (["compare", "a.pdf", "--repeats", "65"], "must be from 2 to 64"),
        (["compare", "a.pdf", "--timeout", "nan"], "timeout"),
        (["compare", "a.pdf", "--max-memory", "lots"], "a size such as"),
        (["compare", "a.pdf", "--nonsense"], "--nonsense"),
        (["compare", "a.pdf", "--out", "a.pdf"], "never overwrites"),
        (["sweep", "a.pdf", "--previous", "."], "needs --out"),
    ],
)
def test_usage_error_is_one_line_with_the_cause(working_directory, arguments, expected_message):
    write_file("a.pdf", make_stub_pdf())
    write_file("broken.py", "def text(:")
    assert expected_message in get_usage_error(*arguments)
    assert (working_directory / "a.pdf").read_bytes() == make_stub_pdf()


def test_discovered_config_sets_defaults_but_cannot_run_code(working_directory):
    pdf = write_file("a.pdf", simple_pdf("Seven crates"))
    write_file(
        "pyproject.toml", '[tool.pdfprobe]\nengines = ["pdfium"]\ndomains = ["text"]\ndpi = 50'
    )
    report = run_cli("compare", pdf, "--repeats", 2, "--format", "json", expected_code=0).json
    assert report["options"] == {"repeats": 2, "dpi": 50, "max_pages": None}

    make_stub_engines(working_directory, "custom")
    write_file("pdfprobe.toml", 'engines = ["custom.py"]\ndomains = ["text"]')
    assert "runs code" in get_usage_error("compare", pdf)
    run_cli("compare", pdf, "--config", "pdfprobe.toml", expected_code=0)
