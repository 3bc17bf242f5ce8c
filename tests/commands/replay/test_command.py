"""The `replay` command. A comment at the end of each document selects the adapter's behaviour."""

import json
import shutil

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import get_usage_error, read_json, read_ndjson, run_cli, validate_schema, write_file
from support.archives import update_checksums
from support.manual import run_doc_examples

# It declares a fingerprint, so it is cached. The file `upgraded` then changes its answers without
# changing the cache key: `posix.access` is not recorded, just as a native library's reads are not.
ADAPTER = """
import posix, sys
from pathlib import Path
import pdfprobe

fingerprint = "1"

def get_case(pdf):
    return pdf.rpartition(b"%case ")[2].decode("latin-1")

def is_upgraded():
    return posix.access(Path(__file__).with_name("upgraded"), posix.F_OK)

def parser(pdf, options):
    summary = {"pages": 2, "version": "1.7", "info": {"Title": "Note"}}
    changes_by_case = {
        "field": {"info": {"Title": "Memo"}},
        "range": {"version": "7.1"},
        "lacking": {"xmp": False},
    }
    if is_upgraded():
        summary |= changes_by_case.get(get_case(pdf), {})
    return summary

def text(pdf, options):
    case = get_case(pdf)
    if case in ("standing", "refused" if is_upgraded() else "newly-read"):
        raise ValueError("bad xref")
    if case == "declined" and is_upgraded():
        raise pdfprobe.Unsupported("not supported")
    if case == "moved" and is_upgraded():
        print("repaired the xref table", file=sys.stderr)
    yield f"dpi {options.dpi}"
    yield "changed" if case == "page" and is_upgraded() else "second"

def save(pdf, options, out):
    out.write(pdf)
    if get_case(pdf) == "bytes" and is_upgraded():
        out.write(b"!")
"""
CASES = [
    "same",
    "field",
    "range",
    "lacking",
    "standing",
    "refused",
    "newly-read",
    "declined",
    "moved",
    "page",
    "bytes",
    "gone",
]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """Sweep into `original/`, change the adapter and the corpus, and replay into `replayed/`."""
    directory = tmp_path_factory.mktemp("replay")
    corpus = directory / "pdfs"
    write_file(directory / "stub.py", ADAPTER)
    for case in CASES:
        write_file(corpus / f"{case}.pdf", simple_pdf() + b"%case " + case.encode())
    write_file(corpus / "empty.pdf", b"")
    shutil.copy(corpus / "same.pdf", corpus / "twin.pdf")
    env = {"PDFPROBE_CACHE_DIR": str(directory / "cache")}
    sweep = "sweep pdfs -e stub.py -d parser -d text -d save --repeats 2 --dpi 50 --out original"
    run_cli(*sweep.split(), cwd=directory, env=env, expected_code=1)

    (directory / "upgraded").touch()
    (corpus / "gone.pdf").unlink()
    (corpus / "same.pdf").rename(corpus / "renamed.pdf")
    write_file(corpus / "extra.pdf", simple_pdf("added later"))
    replay = "replay original pdfs -e stub.py --out replayed"
    run_cli(*replay.split(), cwd=directory, env=env, expected_code=1)
    return directory


@pytest.fixture(scope="module")
def summary(directory):
    return read_json(directory / "replayed/sweep.json")


def run_replay(directory, document_stems, archive=None, **options):
    """Replay the documents in the space-separated `document_stems`."""
    options = {"engines": [directory / "stub.py"], "domains": ["parser", "text"]} | options
    paths = [directory / f"pdfs/{stem}.pdf" for stem in document_stems.split()]
    return pdfprobe.replay(archive or directory / "original", paths, **options)


def copy_and_edit_archive(directory, destination, **edit_by_stem):
    """Copy the original archive, and apply each function to its document's record.

    A function modifies the record in place, or returns a string that replaces the line. The copy
    also gets a byte order mark and CRLF line endings, as if saved by an editor.
    """
    archive = shutil.copytree(directory / "original", destination / "edited")
    lines = []
    for record in read_ndjson(archive / "documents.ndjson"):
        edit_record = edit_by_stem.get(record["input"]["name"].removesuffix(".pdf"))
        replacement = edit_record(record) if edit_record else None
        lines.append(replacement if isinstance(replacement, str) else json.dumps(record))
    write_file(archive / "documents.ndjson", "\r\n".join(lines).encode("utf-8-sig"))
    update_checksums(archive)
    return archive


def test_changes_are_located_by_page_and_field_despite_cached_answers(summary):
    clusters = summary["clusters"]
    locations = {
        (
            cluster["witness"],
            cluster["domain"],
            cluster["kind"],
            cluster["example"]["page"],
            cluster["field"],
        )
        for cluster in clusters
    }
    assert locations == {
        ("page.pdf", "text", "changed", 2, None),
        ("field.pdf", "parser", "field", None, "info"),
        ("range.pdf", "parser", "out_of_range", None, "version"),
        ("bytes.pdf", "save", "bytes", None, None),
        ("refused.pdf", "text", "refused", None, None),
        ("declined.pdf", "text", "refused", None, None),
        ("newly-read.pdf", "text", "newly_read", None, None),
    }
    assert {tuple(cluster["outliers"]) for cluster in clusters} == {("stub",)}


def test_every_document_and_record_is_counted_once(summary):
    assert (summary["documents"], summary["compared"], summary["matched"]) == (15, 11, 4)
    assert summary["excluded"] == {"extra": 1, "lacks_field": 1, "missing": 1, "standing_error": 1}
    assert summary["unprobed"] == {"extra": ["extra.pdf"], "missing": ["gone.pdf"]}
    assert summary["standing_errors"]["ValueError: bad xref"] == ["standing.pdf"]
    assert list(summary["refused"].values()) == [["declined.pdf"], ["refused.pdf"]]
    assert (summary["moved"], summary["out_of_reach"]) == (["moved.pdf"], 1)


def test_new_archive_has_the_original_options_and_passes_the_audit(directory, summary):
    assert summary["options"] == {"repeats": 2, "dpi": 50, "max_pages": None}
    validate_schema("sweep.v1", summary)
    run_cli("audit", directory / "replayed", expected_code=0)


def test_unchanged_documents_pass_regardless_of_the_dpi_option(directory):
    assert run_replay(directory, "renamed standing moved empty extra lacking", dpi=300).passed


def test_replay_archive_can_be_replayed(directory):
    assert run_replay(directory, "page field", directory / "replayed").matched == 2


def test_replay_that_compared_nothing_fails(directory):
    assert not run_replay(directory, "extra").passed


def test_cache_is_used_only_on_request(directory, monkeypatch):
    monkeypatch.setenv("PDFPROBE_CACHE_DIR", str(directory / "cache"))
    assert run_replay(directory, "page", recheck=0).passed
    assert not run_replay(directory, "page", recheck=100).passed


def test_malformed_line_is_reported_by_number_and_the_rest_is_replayed(directory, tmp_path):
    def truncate_line(record):
        return json.dumps(record)[:200]

    archive = copy_and_edit_archive(directory, tmp_path, field=truncate_line)
    result = run_replay(directory, "renamed field", archive)
    [message] = result.unprobed["broken_line"]
    assert message.startswith("line 4: ")
    assert (result.passed, result.matched) == (False, 1)
    assert "extra" not in result.unprobed


def test_edited_record_does_not_pass_on_its_signature(directory, tmp_path):
    def change_summary(record):
        record["domains"][0]["observations"][0]["summary"]["pages"] = 3

    def change_signature(record):
        record["domains"][1]["observations"][0]["signature"] = "0" * 64

    archive = copy_and_edit_archive(
        directory, tmp_path, twin=change_summary, moved=change_signature
    )
    clusters = run_replay(directory, "twin moved", archive).clusters
    locations = {(cluster.witness, cluster.field) for cluster in clusters}
    assert locations == {("twin.pdf", "pages"), ("moved.pdf", None)}


def test_record_without_a_field_is_excluded_or_filled_outside_the_rate(directory, tmp_path):
    archive = copy_and_edit_archive(
        directory,
        tmp_path,
        moved=lambda record: record["options"].pop("dpi"),
        standing=lambda record: record["domains"].pop(0),
    )
    document_stems = "renamed lacking moved standing"
    result = run_replay(directory, document_stems, archive)
    assert (result.passed, result.compared, result.excluded["lacks_field"]) == (True, 1, 3)

    defaults = write_file(tmp_path / "defaults.toml", "xmp = false\ndpi = 50")
    result = run_replay(directory, document_stems, archive, defaults=defaults)
    assert (result.passed, result.compared, result.excluded["filled"]) == (True, 1, 2)
    assert (result.filled.defaults, result.filled.matched) == ({"dpi": 50, "xmp": False}, 2)

    result = run_replay(directory, "renamed lacking", defaults={"xmp": True})
    assert (result.passed, result.rate, result.filled.matched) == (False, 1, 0)


@pytest.mark.parametrize(
    ("defaults", "expected_message"),
    [
        ({"xpm": False}, "did you mean 'xmp'"),
        ({"xmp": "no"}, "invalid value 'no' for the field 'xmp'"),
        ({}, "a value for some field"),
    ],
)
def test_invalid_defaults_are_rejected(directory, defaults, expected_message):
    with pytest.raises(pdfprobe.UsageError, match=expected_message):
        run_replay(directory, "renamed", defaults=defaults)


def test_new_key_outside_the_parser_domain_is_a_change(working_directory):
    write_file("stub.py", "def conformance(pdf, options):\n    return {'level': 'A'}")
    pdfprobe.sweep(simple_pdf(), engines=["stub.py"], domains=["conformance"], repeats=2, out="out")
    write_file("stub.py", "def conformance(pdf, options):\n    return {'level': 'A', 'broken': 1}")
    [cluster] = pdfprobe.replay("out", simple_pdf(), engines=["stub.py"]).clusters
    assert cluster.field == "broken"


def test_domain_removed_from_the_engine_counts_as_refused(directory, tmp_path):
    adapter = write_file(tmp_path / "no_parser.py", ADAPTER.replace("def parser", "def removed"))
    result = run_replay(directory, "renamed", engines=[f"stub={adapter}"])
    assert list(result.refused) == ["Unsupported: the engine no longer has this domain"]


def test_archive_cannot_select_an_adapter_file(directory):
    message = get_usage_error("replay", "original", "pdfs", cwd=directory)
    assert "name the engines with -e" in message


def test_unarchived_engine_or_domain_and_invalid_archive_are_rejected(directory):
    with pytest.raises(pdfprobe.UsageError, match="no engine 'pypdf', only stub"):
        run_replay(directory, "renamed", engines=["pypdf"])
    with pytest.raises(pdfprobe.UsageError, match="no domain 'renderer'"):
        run_replay(directory, "renamed", domains=["renderer"])
    with pytest.raises(pdfprobe.UsageError, match="not a complete archive"):
        run_replay(directory, "renamed", directory / "pdfs")


def test_each_engine_is_compared_only_with_its_own_archived_answers(working_directory):
    original = pdfprobe.sweep(engines=["pdfium", "pypdf"], domains=["text"], repeats=2, out="first")
    assert not original.passed
    result = pdfprobe.replay("first", out="second")
    run_cli("audit", "second", expected_code=0)
    assert result.passed
    assert result.verdicts["text"]["identical"] == result.documents
    assert [agreement.engines[1] for agreement in result.agreement] == ["pdfium", "pypdf"]


@pytest.mark.slow
def test_replay_doc_examples(tmp_path):
    assert run_doc_examples("docs/replay.md", tmp_path).count("unchanged (100%)") == 2
