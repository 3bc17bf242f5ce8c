import io

import pytest
from pdfminer.high_level import extract_text
from pdfprobe_pdfminer import adapter

import pdfprobe
from pdfprobe.corpus.generate.annotations import text_field
from pdfprobe.corpus.generate.document import Page, simple_pdf


def extract_pages(pdf, **settings):
    return list(adapter.text(pdf, pdfprobe.Options(settings=settings)))


def test_the_adapter_conforms():
    assert {check.outcome for check in pdfprobe.check_adapter("pdfminer").checks} == {"passed"}


def test_the_pages_equal_those_of_extract_text():
    pdf = simple_pdf(["A long first page", "", "Last"])
    assert extract_pages(pdf) == extract_text(io.BytesIO(pdf)).split("\f")[:-1]


def test_settings_reach_the_layout_analysis():
    pdf = simple_pdf(Page(operators="BT /F1 10 Tf 20 100 Td [(ab) -300 (cd)] TJ ET"))
    assert extract_pages(pdf)[0].split() == ["ab", "cd"]
    assert extract_pages(pdf, word_margin=0.5, boxes_flow=False)[0].split() == ["abcd"]


def test_an_unknown_setting_is_a_usage_error():
    with pytest.raises(pdfprobe.UsageError, match="word_margin"):
        pdfprobe.compare(simple_pdf(), engines="pdfminer[wordmargin=1]", cache=False)


def test_pdfminer_and_pdfplumber_share_one_vote():
    # Only PyMuPDF extracts the text of a form field, so the vote is tied and has no outlier.
    pdf = simple_pdf(Page("Order", annotations=[text_field("name", "Ada Lovelace")]))
    engines = ["pdfminer", "pdfplumber", "pymupdf"]
    report = pdfprobe.compare(pdf, engines=engines, domains="text", cache=False, repeats=2)
    assert {finding.outliers for finding in report.domains[0].findings} == {()}
