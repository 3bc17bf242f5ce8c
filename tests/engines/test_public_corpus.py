"""The built-in engines on public PDFs. These tests need PDFPROBE_TEST_CORPUS."""

import json
import os

import pytest

import pdfprobe

ENGINES = ["pdfium", "pdfplumber", "pymupdf", "pypdf"]
RENDERERS = ["pdfium", "pymupdf"]
MIN_SAMPLE_COUNT = 30
PASSWORDS = {
    "libreoffice-writer-password.pdf": "openpassword",
    "password-example.pdf": "test",
    "issue6010_1.pdf": "abc",
}


def collect_reports(paths, engines=ENGINES, **options):
    reports = []
    pdfprobe.sweep(paths, engines=engines, repeats=2, each=reports.append, **options)
    return reports


def test_summaries_match_the_metadata_of_the_sample_files(corpus):
    directory = corpus / "sample-files"
    entries = json.loads((directory / "files.json").read_bytes())["data"]
    entry_by_name = {entry["path"].rpartition("/")[2]: entry for entry in entries}
    # Its cross-references are broken, and no engine finds the pages that files.json lists.
    del entry_by_name["unreadablemetadata.pdf"]
    paths = [path for path in directory.glob("*.pdf") if path.name in entry_by_name]
    failures = set()
    for report in collect_reports(paths, domains=["parser"], password="openpassword"):
        entry = entry_by_name[report.input.name]
        expected = {
            "pages": entry["pages"],
            "encrypted": entry["encrypted"],
            "acroform": bool(entry["forms"]),
            "annotations": sum(entry["annotations"].values()),
        }
        for observation in report.domains[0].observations:
            if observation.summary:
                assert observation.summary | expected == observation.summary, (
                    report.input.name,
                    observation.engine,
                )
            else:
                failures.add((report.input.name, observation.engine))
    assert len(paths) >= MIN_SAMPLE_COUNT
    assert failures <= {("cmyk-image.pdf", "pdfplumber")}  # It finds no page.


@pytest.mark.parametrize(("name", "password"), PASSWORDS.items())
def test_every_engine_opens_a_real_encrypted_file(corpus, name, password):
    [report] = collect_reports(
        next(corpus.rglob(name)), password=password, domains=["text"], max_pages=1
    )
    assert report.errors == report.unstable == ()


def test_a_forked_worker_gives_the_same_result_as_a_new_process(corpus, monkeypatch):
    # Its fonts are not embedded, so any effect of the warm-up on font substitution shows.
    pdf = next(corpus.rglob("reportlab-overlay.pdf"))
    options = {"domains": ["renderer"], "max_pages": 1}
    [warm_report] = collect_reports(pdf, engines=RENDERERS, **options)
    monkeypatch.setenv("PDFPROBE_NO_FORK", "1")
    monkeypatch.setenv("PDFPROBE_CACHE_DIR", f"{os.environ['PDFPROBE_CACHE_DIR']}/cold")
    assert collect_reports(pdf, engines=RENDERERS, **options) == [warm_report]
