"""Runs that must fail because of their baseline, documents or coverage, each beside a control."""

from pathlib import Path

import pytest

import pdfprobe
from support import get_usage_error, read_json, run_cli, write_file
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf

ORIGINAL_TEXT = "ACME paid 1450|Total 1450"


@pytest.fixture(autouse=True)
def stub_engines(working_directory):
    make_stub_engines(working_directory, "a", "b", "c")


def run_sweep(paths="corpus", engines="ab", **options):
    specs = [f"{name}.py" for name in engines]
    options = {"domains": ["text"], "repeats": 2, "cache": False} | options
    return pdfprobe.sweep(paths, engines=specs, **options)


def run_accept(archive, *options):
    return run_cli("accept", archive, "--baseline", "base.json", *options, expected_code=0)


def write_engine_b(text, version="1"):
    source = f"version = {version!r}\ndef text(pdf, options):\n    return {text.split('|')!r}"
    write_file("b.py", source)


def write_corpus(names):
    make_stub_corpus(Path("corpus"), **{name: make_stub_pdf(all=name) for name in names})


def test_entry_covers_only_the_accepted_page_and_content():
    make_stub_corpus(Path("corpus"), note=make_stub_pdf(all=ORIGINAL_TEXT))
    write_engine_b("acme paid 1450|Total 1450")
    run_sweep(out="first")
    run_accept("first")
    assert "acme" not in Path("base.json").read_text()
    write_engine_b("acme paid 1450|Total 1450", version="2")
    assert run_sweep(baseline="base.json").passed
    for text in "ACME paid 1450|Total 9872", "ACME paid 9872|Total 1450":
        write_engine_b(text)
        assert not run_sweep(baseline="base.json").passed


def test_accepted_error_on_an_earlier_page_is_new():
    def write_failing_engine(page_count):
        source = f"def text(pdf, options):\n    yield from 'x' * {page_count}\n    raise ValueError"
        write_file("a.py", source)

    write_corpus("x")
    write_failing_engine(page_count=2)
    run_sweep(engines="a", out="first")
    run_accept("first")
    assert run_sweep(engines="a", baseline="base.json").passed
    write_failing_engine(page_count=1)
    assert not run_sweep(engines="a", baseline="base.json").passed


def test_accepted_finding_of_a_locked_document_has_a_keyed_hash():
    write_corpus("x")
    source = """
        import pdfprobe
        def text(pdf, options):
            if options.password != "secret":
                raise pdfprobe.PasswordError
            return [{text!r}]
    """
    write_file("a.py", source.format(text="ACME paid 1450"))
    write_file("b.py", source.format(text="acme paid 1450"))
    [cluster] = run_sweep(password="secret", out="first").clusters
    assert cluster.example.excerpt is None
    run_accept("first")
    assert cluster.example.keyed_hash in Path("base.json").read_text()
    assert run_sweep(password="secret", baseline="base.json").passed
    write_file("b.py", source.format(text="ACME paid 9872"))
    assert not run_sweep(password="secret", baseline="base.json").passed


def test_added_engine_does_not_fix_a_finding():
    make_stub_corpus(Path("corpus"), note=make_stub_pdf(all="Total 1450"))
    write_engine_b("Total 9872")
    run_sweep(out="first")
    run_accept("first")
    outcome = run_sweep(engines="abc", baseline="base.json").baseline
    assert (outcome.fixed, outcome.known, outcome.new) == ((), 1, 0)
    write_engine_b("Total 1450")
    assert len(run_sweep(engines="abc", baseline="base.json").baseline.fixed) == 1


def test_document_missing_from_the_baseline_fails_until_it_is_accepted():
    write_corpus("xyz")
    assert run_sweep(baseline="base.json").passed
    Path("corpus/x.pdf").rename("corpus/renamed.pdf")
    assert run_sweep(baseline="base.json").passed
    Path("corpus/y.pdf").unlink()
    write_file("corpus/z.pdf", make_stub_pdf(all="replaced"))
    result = run_sweep(baseline="base.json", out="second")
    assert (result.passed, result.unprobed) == (False, {"missing": ("y.pdf",)})
    assert (result.replaced, result.documents) == (("z.pdf",), 3)
    assert run_sweep("corpus/z.pdf", baseline="base.json").passed
    run_cli("audit", "second", expected_code=0)
    run_accept("second")
    assert run_sweep(baseline="base.json").passed


def test_replaced_document_is_counted_once_and_fails_until_it_is_accepted():
    make_stub_corpus(Path("corpus"), note=make_stub_pdf(all="paid 1450", b="paid"))
    run_sweep(out="first")
    run_accept("first")
    make_stub_corpus(Path("corpus"), note=make_stub_pdf(all="paid 1450"))
    result = run_sweep(baseline="base.json", out="second")
    assert (result.documents, result.excluded, result.unprobed) == (1, {}, {})
    assert result.reasons == ("missing or replaced: 1 (limit: thresholds.missing = 0)",)

    output = run_cli("report", "second", "--format", "markdown").out
    assert "Replaced" in output
    assert "not probed" not in output.lower()
    assert "note" not in run_cli("report", "second", "--format", "json", "--terse").out
    junit = run_cli("report", "second", "--format", "junit").out
    assert '<failure message="the same name, with other content">' in junit

    assert "the baseline now has the new content of note.pdf" in run_accept("second").err
    baseline = read_json("base.json")
    assert (len(baseline["documents"]), baseline["accepted"]) == (1, [])
    assert run_sweep(baseline="base.json").passed


def test_document_missing_from_the_previous_or_replayed_archive_fails():
    write_corpus("xy")
    run_sweep(engines="a", out="first")
    Path("corpus/y.pdf").unlink()
    assert not run_sweep(engines="a", previous="first", out="second").passed
    assert not pdfprobe.replay("first", "corpus", engines=["a.py"]).passed
    rules = {"thresholds": {"missing": 1}}
    assert pdfprobe.replay("first", "corpus", engines=["a.py"], rules=rules).passed
    assert pdfprobe.replay("first", "corpus/x.pdf", engines=["a.py"]).passed


def test_narrow_archive_keeps_the_engines_digest_and_documents():
    write_corpus("xy")
    run_sweep(engines="abc", baseline="base.json")
    original = read_json("base.json")
    run_sweep("corpus/x.pdf", out="one-file")
    run_accept("one-file")
    assert read_json("base.json") == original
    run_accept("one-file", "--drop-engine", "c")
    assert [engine["name"] for engine in read_json("base.json")["engines"]] == ["a", "b"]


def test_replay_of_an_altered_archive_fails():
    write_corpus("xy")
    run_sweep(engines="a", out="first")
    assert pdfprobe.replay("first", "corpus", engines=["a.py"]).passed
    path = Path("first/documents.ndjson")
    path.write_text(path.read_text().splitlines(keepends=True)[0])
    assert not pdfprobe.replay("first", "corpus", engines=["a.py"]).passed
    assert "does not match its checksum" in get_usage_error("report", "first")


def test_engine_that_declines_most_documents_fails():
    make_stub_corpus(Path("corpus"), x=make_stub_pdf(), y=make_stub_pdf(a="decline"))
    assert run_sweep().passed
    make_stub_corpus(Path("corpus"), z=make_stub_pdf(a="decline", all="other"))
    reports = []
    result = run_sweep(engines="abc", each=reports.append)
    assert result.reasons == (
        "a declined 2 of 3 documents in text (limit: declined_permille = 500)",
    )
    assert list(map(bool, reports)) == [True, False, False]
    assert run_sweep(rules={"declined_permille": 667}).passed


def test_named_domain_without_an_engine_is_a_usage_error():
    write_corpus("x")
    assert run_sweep(engines="a", domains=None).passed
    with pytest.raises(pdfprobe.UsageError, match="no selected engine has the domain 'renderer'"):
        run_sweep(engines="a", domains=["text", "renderer"])


@pytest.mark.parametrize(
    "rules", [{"fields": [{"path": "/pagez"}]}, {"parser": {"ignore": ["/nonsense/Title"]}}]
)
def test_rule_on_an_unknown_field_is_a_usage_error(rules):
    write_corpus("x")
    write_file("a.py", "def parser(pdf, options):\n    return {'pages': 1}")
    with pytest.raises(pdfprobe.UsageError, match="no summary has the field"):
        run_sweep(engines="a", domains=["parser"], rules=rules)


def test_other_unmatched_rule_paths_are_listed():
    write_corpus("x")
    write_file("a.py", "def parser(pdf, options):\n    return {'pages': 1, 'layers': 2}")
    rules = {"fields": [{"path": "/layers"}], "parser": {"ignore": ["/info/Titel"]}}
    assert run_sweep(engines="a", domains=["parser"], rules=rules, out="first").passed
    assert read_json("first/run.json")["notices"] == [
        "rule paths that matched nothing: /info/Titel in `parser.ignore`"
    ]


@pytest.mark.parametrize(
    ("definition", "expected_message"),
    [
        ("def render(pdf, options): ...", "did you mean `renderer`"),
        ("fingerprnt = '1'", "did you mean `fingerprint`"),
        ("fingerprint = 1", "`fingerprint` is not a str"),
        ("from ast import parse\ndef _render(): ...", None),
    ],
)
def test_engines_check_reports_near_misses(definition, expected_message):
    write_file("mine.py", f"{definition}\ndef text(pdf, options):\n    raise ValueError")
    output = run_cli("engines", "check", "mine.py", expected_code=1).out
    assert expected_message in output if expected_message else "names:" not in output
