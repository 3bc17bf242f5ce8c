import csv
import io
import json
import shutil
import tracemalloc
from collections import Counter

import pytest

import pdfprobe
from pdfprobe.commands.query import FindingFilter, query_findings
from pdfprobe.reports.finding_tables import write_csv
from support import run_cli, write_file
from support.manual import run_doc_examples
from support.stored_runs import STORED_REPORTS, STORED_RUN, make_run, replace_input, store_run

ARCHIVE = STORED_RUN.archive
FAILING_REPORT = next(report for report in STORED_REPORTS if report.differing)


def test_rows_agree_with_the_clusters():
    archive = pdfprobe.load_archive(str(ARCHIVE))
    rows = list(archive.findings())
    clusters = archive.summary.clusters
    assert Counter(row.cluster for row in rows if not row.passes) == {
        cluster.id: cluster.count for cluster in clusters
    }
    assert {(row.cluster, row.document) for row in rows if row.new} == {
        (cluster.id, name) for cluster in clusters for name in cluster.new
    }
    assert len(list(archive.reports())) == archive.summary.documents


def test_filters_select_the_matching_rows():
    row = next(row for row in pdfprobe.load_archive(ARCHIVE).findings() if row.outliers)
    options = ["-d", row.domain, "-e", row.outliers[0], "--kind", row.kind]
    options += "--document", row.document[:-1] + "?"
    output = run_cli("query", ARCHIVE, *options, "--format", "ndjson", expected_code=0).out
    assert {
        (line["document"], line["domain"], line["kind"])
        for line in map(json.loads, output.splitlines())
    } == {(row.document, row.domain, row.kind)}
    with pytest.raises(pdfprobe.UsageError, match="no domain 'txt'"):
        query_findings(ARCHIVE, FindingFilter(domains=["txt"]))


@pytest.mark.parametrize(
    ("option", "value", "similar_name"),
    [
        ("--kind", "glued_word", "glued_words"),
        ("--engine", "pypfd", "pypdf"),
        ("--document", f"x{FAILING_REPORT.input.name}", FAILING_REPORT.input.name),
        ("--document", f"x{FAILING_REPORT.input.name[:-1]}*", FAILING_REPORT.input.name),
    ],
)
def test_misspelled_filter_is_rejected_with_a_similar_name(option, value, similar_name):
    result = run_cli("query", ARCHIVE, option, value, expected_code=2)
    assert result.out == ""
    assert f"{value!r}; did you mean {similar_name!r}?" in result.err


@pytest.mark.parametrize("kind", ["exchanged", "timeout", "refused", "page_moved"])
def test_valid_kind_without_findings_gives_no_rows(kind):
    output = run_cli("query", ARCHIVE, "--kind", kind, "--format", "ndjson", expected_code=0).out
    assert output == ""


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", '="a",\r\n=1'])
def test_csv_cell_is_never_a_formula(tmp_path, name):
    archive = store_run(tmp_path / "run", make_run([replace_input(FAILING_REPORT, name=name)]))
    output = io.StringIO(newline="")
    write_csv(query_findings(archive, FindingFilter(only_new=True)), output)
    output.seek(0)
    assert {row["document"] for row in csv.DictReader(output)} == {f"'{name}"}


def test_altered_archive_is_rejected(tmp_path):
    archive = shutil.copytree(ARCHIVE, tmp_path / "run")
    write_file(archive / "documents.ndjson", "")
    with pytest.raises(pdfprobe.UsageError, match="does not match its checksum"):
        query_findings(archive, FindingFilter())


@pytest.mark.slow
def test_memory_does_not_grow_with_the_archive(tmp_path):
    peaks = []
    for count in 300, 3000:
        names = (f"{index:0200}" for index in range(count))
        reports = [replace_input(FAILING_REPORT, name=name, sha256="0" * 64) for name in names]
        archive = store_run(tmp_path / str(count), make_run(reports, STORED_RUN.baseline))
        tracemalloc.start()
        assert sum(1 for _ in query_findings(archive, FindingFilter(only_new=True))) >= count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


@pytest.mark.slow
def test_manual_examples_run(working_directory):
    output = run_doc_examples("docs/history.md", working_directory)
    assert "1 document added" in output
    assert "text    glued_words    1" in output
    assert "('glued_words', 1)" in output
