"""The `conformance` domain, with a validator that reads keywords from the file's bytes."""

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import write_file

VALIDATOR = """
def conformance(pdf, options):
    rules = {"PDF/A-2 6.1.3-1": {"count": 2, "description": "Rule"}} if b"%broken" in pdf else {}
    profiles = {"PDF/A-2b": rules} if b"%claim" in pdf else {}
    return {"format": "conformance.v1", "claims": list(profiles), "profiles": profiles}
"""
SAVER = """
def save(pdf, options, out):
    out.write({expression})
"""
UNCLAIMED_PDF = simple_pdf()
VALID_PDF = UNCLAIMED_PDF + b"%claim\n"
BROKEN_PDF = VALID_PDF + b"%broken\n"
BROKEN_RULE = "broken_claim", "PDF/A-2 6.1.3-1"
LOST_CLAIM = "lost_claim", "PDF/A-2b"


@pytest.fixture(autouse=True)
def write_validator(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_file("validator.py", VALIDATOR)


def list_findings(domain_result):
    return [(finding.kind, finding.field) for finding in domain_result.findings]


def test_a_broken_claim_fails_with_one_engine_but_not_in_a_replay():
    reports = []
    options = {"engines": ["validator.py"], "domains": ["conformance"]}
    assert not pdfprobe.sweep(BROKEN_PDF, out="archive", each=reports.append, **options)
    [result] = reports[0].domains
    assert (result.verdict, list_findings(result)) == ("different", [BROKEN_RULE])
    assert pdfprobe.replay("archive", BROKEN_PDF, engines=["validator.py"])


@pytest.mark.parametrize(
    ("pdf_a", "pdf_b", "expected_findings"),
    [
        (VALID_PDF, BROKEN_PDF, [BROKEN_RULE]),
        (VALID_PDF, UNCLAIMED_PDF, [LOST_CLAIM]),
        (BROKEN_PDF, BROKEN_PDF + b"\n", []),
    ],
    ids=["broken", "lost", "already broken"],
)
def test_a_pair_fails_if_it_breaks_a_valid_claim(pdf_a, pdf_b, expected_findings):
    reports = []
    pdfprobe.pair(
        pdf_a, pdf_b, engines=["validator.py"], domains=["conformance"], each=reports.append
    )
    assert list_findings(reports[0].domains[0]) == expected_findings


@pytest.mark.parametrize(
    ("pdf", "domains", "expected_findings"),
    [
        (VALID_PDF, ["save", "conformance"], [BROKEN_RULE, LOST_CLAIM]),
        (VALID_PDF, ["save"], []),
        (BROKEN_PDF, ["save", "conformance"], []),
    ],
    ids=["valid", "domain off", "already broken"],
)
def test_a_save_fails_if_it_breaks_a_valid_claim(pdf, domains, expected_findings):
    write_file("breaking.py", SAVER.format(expression="pdf + b'%broken'"))
    write_file("losing.py", SAVER.format(expression="pdf.replace(b'%claim', b'')"))
    engines = ["breaking.py", "losing.py", "validator.py"]
    report = pdfprobe.compare(pdf, engines=engines, domains=domains, repeats=2)
    assert list_findings(report.domains[0]) == expected_findings
