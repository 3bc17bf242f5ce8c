"""The options that limit what a sweep stores: evidence files and cache entries."""

from pdfprobe.corpus.generate.document import simple_pdf
from support import get_usage_error, read_ndjson, run_cli, write_file
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf, read_reports

LOCKED_ADAPTER = """
import pdfprobe

def text(pdf, options):
    if options.password != "sesame":
        raise pdfprobe.PasswordError
    return ["Confidential {number}"]
"""


def read_documents_with_evidence(archive):
    index_path = archive / "evidence/index.ndjson"
    entries = read_ndjson(index_path) if index_path.exists() else []
    return {entry["document"] for entry in entries}


def test_past_max_evidence_only_witnesses_get_evidence(working_directory):
    corpus = make_stub_corpus(
        working_directory / "corpus",
        large=make_stub_pdf(a="the grand total 17", b="the grand total 71"),
        small=make_stub_pdf(a="total 17", b="total 71"),
    )
    command = "sweep", corpus, *make_stub_engines(working_directory, "a", "b")
    default_archive, capped_archive = working_directory / "default", working_directory / "capped"
    run_cli(*command, "--out", default_archive, expected_code=1)
    run_cli(*command, "--out", capped_archive, "--max-evidence", 1, expected_code=1)
    assert read_documents_with_evidence(default_archive) == {"large.pdf", "small.pdf"}
    assert read_documents_with_evidence(capped_archive) == {"small.pdf"}
    assert read_reports(capped_archive) == read_reports(default_archive)


def test_locked_document_gets_evidence_only_with_locked_evidence(working_directory):
    write_file("corpus/locked.pdf", simple_pdf("x", encryption="rc4-40", password="sesame"))
    write_file("a.py", LOCKED_ADAPTER.format(number=4821))
    write_file("b.py", LOCKED_ADAPTER.format(number=4827))
    command = "sweep", "corpus", "-e", "a.py", "-e", "b.py", "-d", "text", "--password", "sesame"
    run_cli(*command, "--out", "default", expected_code=1)
    run_cli(*command, "--out", "allowed", "--locked-evidence", expected_code=1)
    assert read_documents_with_evidence(working_directory / "default") == set()
    assert "Confidential" not in str(read_reports(working_directory / "default"))
    assert read_documents_with_evidence(working_directory / "allowed") == {"locked.pdf"}
    assert "Confidential" in str(read_reports(working_directory / "allowed"))


def test_cache_size_evicts_entries_and_keeps_the_output(working_directory):
    def count_cache_entries():
        return sum(run_cli("cache", "info", "--format", "json").json["entries"].values())

    corpus = make_stub_corpus(working_directory / "corpus", equal=make_stub_pdf())
    command = "sweep", corpus, *make_stub_engines(working_directory, "a", "b"), "--format", "json"
    expected_summary = run_cli(*command, expected_code=0).json
    entry_count = count_cache_entries()
    assert run_cli(*command, "--cache-size", 1, expected_code=0).json == expected_summary
    assert count_cache_entries() < entry_count


def test_invalid_sizes_are_usage_errors(working_directory):
    assert "plenty" in get_usage_error("sweep", "--max-evidence", "plenty")
    assert "plenty" in get_usage_error("sweep", "--cache-size", "plenty")
