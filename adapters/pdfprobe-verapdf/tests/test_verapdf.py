import pytest

import pdfprobe
from pdfprobe.commands.engines import validation_samples as samples
from pdfprobe.corpus.generate.document import simple_pdf

VALID_PDF = samples.build_claiming_pdf()
JAVASCRIPT_PDF = samples.build_claiming_pdf(has_javascript=True)


def sweep_documents(directory, pdfs, engine):
    for index, pdf in enumerate(pdfs):
        (directory / f"{index}.pdf").write_bytes(pdf)
    reports = []
    options = {"engines": engine, "domains": "conformance", "repeats": 2, "jobs": 1, "cache": False}
    pdfprobe.sweep(directory, each=reports.append, **options)
    return [report.domains[0] for report in reports]


def test_the_adapter_conforms():
    checks = pdfprobe.check_adapter("verapdf").checks
    assert {check.outcome for check in checks} == {"passed"}
    assert {"claims", "rules"} <= {check.check for check in checks}


def test_a_file_is_held_to_its_claim_and_to_the_selected_profile(tmp_path):
    malformed_xmp_pdf = VALID_PDF.replace(b"</rdf:RDF>", b"</rdf:XXX>")
    pdfs = VALID_PDF, JAVASCRIPT_PDF, malformed_xmp_pdf, simple_pdf()
    results = sweep_documents(tmp_path, pdfs, "verapdf[profile=2b]")
    kinds = [{finding.kind for finding in result.findings} for result in results]
    assert kinds == [set(), {"broken_claim"}, {"broken_claim"}, {"failed_profile"}]


def test_a_file_that_cannot_be_parsed_is_an_error_only_with_a_claim(tmp_path):
    pdfs = [pdf.replace(b"xref", b"XXXX") for pdf in (VALID_PDF, simple_pdf())]
    results = sweep_documents(tmp_path, pdfs, "verapdf")
    assert [result.observations[0].status for result in results] == ["error", "unsupported"]


def test_a_pair_that_breaks_a_valid_claim_fails_with_the_default_engine():
    reports = []
    domains = ["text", "conformance"]
    pdfprobe.pair(VALID_PDF, JAVASCRIPT_PDF, domains=domains, cache=False, each=reports.append)
    text_result, conformance_result = reports[0].domains
    assert not text_result.findings
    assert [finding.field for finding in conformance_result.findings] == [samples.JAVASCRIPT_RULE]


def test_a_missing_program_fails_only_a_run_that_needs_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(pdfprobe.UsageError, match="micromamba install -c conda-forge verapdf"):
        pdfprobe.compare(VALID_PDF, domains="conformance", cache=False)
    report = pdfprobe.compare(simple_pdf(), domains="layout", cache=False)
    assert "verapdf" not in {engine.name for engine in report.engines}
