"""Every view names both groups of a tied vote, counts documents, and shows the scorecard."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from pdfprobe.core.model.findings import make_finding
from pdfprobe.core.model.fingerprints import compute_fingerprint
from support import read_json, run_cli
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf

pytestmark = pytest.mark.usefixtures("working_directory")


def test_views_of_a_tied_vote_and_of_a_document_that_fails_in_two_domains():
    engines = make_stub_engines(Path(), *"abcd")
    with open("d.py", "a") as adapter:
        adapter.write("\ndef conformance(pdf, options):\n    return {'text': list(text(pdf, 0))}\n")
    make_stub_corpus(
        Path("pdfs"),
        tied=make_stub_pdf(all="seven crates shipped", b="seven shipped", d="seven shipped"),
        broken=make_stub_pdf(d="raise broken"),
    )
    sweep = "sweep", "pdfs", *engines, "-d", "conformance", "--repeats", 2
    text = run_cli(*sweep, "--out", "archive", expected_code=1).out

    assert "failed: d 1\n" in text
    assert read_json("archive/sweep.json")["engines"][-1]["failures"] == 1
    views = [text]
    views += (run_cli("report", "archive", "--format", form).out for form in ["markdown", "junit"])
    for view in views:
        assert 'only a, c have "crates"' in view.replace("&quot;", '"')
    for view in *views, Path("archive/report.html").read_text():
        assert "a, c ≠ b, d" in view
        assert "against the consensus of the other libraries" in view
        assert "too few documents" in view
    terse_json = run_cli("report", "archive", "--format", "json", "--terse").out
    assert "broken.pdf" not in terse_json


@pytest.mark.parametrize(
    ("single_excerpt", "group_excerpt"),
    [
        ('only a has "b, c"', 'only a, c have "b, c"'),
        ('a repeats "word"', 'a, c repeat "word"'),
        ('a: "one" / b: "two"', 'a, c: "one" / b, d: "two"'),
    ],
)
def test_naming_a_group_keeps_the_fingerprint_of_a_finding(single_excerpt, group_excerpt):
    finding = make_finding("changed", "abcd", "characters differ")
    assert compute_fingerprint(replace(finding, excerpt=single_excerpt)) == compute_fingerprint(
        replace(finding, excerpt=group_excerpt)
    )


def test_single_document_view_prints_the_id_that_accept_takes():
    engines = make_stub_engines(Path(), "a", "b")
    make_stub_corpus(Path(), note=make_stub_pdf(a="Total 1450", b="Total 9872"))
    output = run_cli("compare", "note.pdf", *engines, "--out", "archive", expected_code=1).out
    [cluster] = read_json("archive/sweep.json")["clusters"]
    assert f"[{cluster['id']}]" in output
