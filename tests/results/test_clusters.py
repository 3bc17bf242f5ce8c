import shlex

import pytest

from pdfprobe.core.model.report import DomainResult, Failure, Finding, Unlisted
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.results.clusters import find_occurrences
from support import run_cli, write_file
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf


def sweep_for_clusters(corpus_directory, *engine_options, **documents):
    make_stub_corpus(corpus_directory, **documents)
    arguments = ["sweep", corpus_directory, *engine_options, "--format", "json"]
    return run_cli(*arguments, expected_code=1).json["clusters"]


def make_finding(kind, *, size=1, page=None, passes=False, error=None):
    return Finding(
        kind=kind,
        engines=("a",),
        outliers=(),
        page=page,
        field=None,
        size=size,
        passes=passes,
        detail="",
        error=error,
    )


def make_result(domain, *findings, unlisted=()):
    return DomainResult(
        domain=domain,
        verdict="different",
        observations=(),
        findings=findings,
        finding_count=len(findings),
        unlisted=unlisted,
    )


@pytest.fixture
def engine_options(working_directory):
    return make_stub_engines(working_directory, "a", "b", "c")


def test_occurrence_sums_listed_and_unlisted_failing_findings():
    largest = make_finding("changed", size=9, page=2)
    result = make_result(
        "text",
        make_finding("changed", size=4, page=5),
        make_finding("changed", size=99, page=7, passes=True),
        unlisted=(Unlisted(largest, count=3, smallest_size=2, total_size=15),),
    )
    [occurrence] = find_occurrences([result])
    assert occurrence.largest == largest
    assert (occurrence.count, occurrence.smallest_size, occurrence.total_size) == (4, 2, 19)
    assert occurrence.last_page == 5


@pytest.mark.parametrize(
    ("kind", "expected_counts"),
    [
        ("error", {"document": 2}),
        ("bad_document", {"document": 1}),
        ("timeout", {"parser": 1, "text": 1}),
        ("crash", {"parser": 1, "text": 1}),
    ],
)
def test_same_failure_in_two_domains_is_merged_depending_on_its_kind(kind, expected_counts):
    finding = make_finding(kind, error=Failure("Error", "message"))
    occurrences = find_occurrences([make_result("parser", finding), make_result("text", finding)])
    counts = {occurrence.key.domain: occurrence.count for occurrence in occurrences}
    assert counts == expected_counts


def test_findings_are_clustered_by_kind_outlier_and_error(working_directory, engine_options):
    clusters = sweep_for_clusters(
        working_directory / "corpus",
        *engine_options,
        large=make_stub_pdf(c="the words", padding="x" * 99),
        small=make_stub_pdf(c="same words"),
        third=make_stub_pdf(c="words", padding="x" * 99),
        other_engine=make_stub_pdf(b="the words"),
        other_kind=make_stub_pdf(c="the samewords"),
        error=make_stub_pdf(a="raise no object 17 in '/Font' at 0x1f"),
        same_error=make_stub_pdf(a="raise no object 2048 in '/XObject' at 0x20"),
        other_error=make_stub_pdf(a="raise the stream has ended"),
    )
    assert [len(cluster["documents"]) for cluster in clusters] == [2, 1, 3, 1, 1]
    error_cluster, _, text_cluster = clusters[:3]
    assert (text_cluster["outliers"], text_cluster["witness"]) == (["c"], "small.pdf")
    assert text_cluster["size"] == {"min": 3, "max": 7, "total": 14, "uniform": False}
    assert error_cluster["error"] == "ValueError: no object _ in _ at _"


def test_cluster_id_does_not_depend_on_the_documents(working_directory, engine_options):
    [first_cluster] = sweep_for_clusters(
        working_directory / "first", *engine_options, x=make_stub_pdf(c="the words")
    )
    [second_cluster] = sweep_for_clusters(
        working_directory / "second",
        *engine_options,
        y=make_stub_pdf(c="same"),
        z=make_stub_pdf(c="words"),
    )
    assert first_cluster["id"] == second_cluster["id"]


def test_failure_to_open_a_file_is_one_cluster_for_all_domains(working_directory):
    source = "def parser(pdf, options): raise ValueError('no xref')\ntext = renderer = parser"
    adapter = write_file("failing.py", source)
    [cluster] = sweep_for_clusters(working_directory / "corpus", "-e", adapter, x=make_stub_pdf())
    assert (cluster["domain"], cluster["count"]) == ("document", 3)


def test_cluster_has_common_properties_and_a_command_that_reproduces_it(working_directory):
    documents = {
        name: simple_pdf(Page(entries={"UserUnit": 2}), info={"Producer": "Acme", "Creator": name})
        for name in ("it's", "-x")
    }
    [cluster] = sweep_for_clusters(
        working_directory / "corpus", "-e", "pdfium", "-e", "pymupdf", **documents
    )
    assert cluster["common"]["producer"] == "Acme"
    assert "creator" not in cluster["common"]
    _, *arguments = shlex.split(cluster["command"])
    report = run_cli(*arguments, "--format", "json", cwd="corpus", expected_code=1).json
    assert report["domains"][0]["findings"][0]["kind"] == cluster["kind"] == "page_size"
