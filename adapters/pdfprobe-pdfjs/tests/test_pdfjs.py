import pytest
from pdfprobe_pdfjs import adapter

import pdfprobe
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Indirect, Stream

MAX_PAGE_SIZE = 14400, 14400


def get_observation(pdf, domain, **options):
    report = pdfprobe.compare(pdf, engines="pdfjs", domains=domain, cache=False, **options)
    return report.domains[0].observations[0]


def test_the_adapter_conforms_under_a_memory_limit():
    checks = pdfprobe.check_adapter("pdfjs", max_memory="256M").checks
    assert {check.outcome for check in checks} == {"passed"}


def test_every_parser_field_reports_a_value_other_than_its_default():
    attachments = []
    for name in b"a.txt", b"b.txt":
        attachments += [name, {"F": name, "EF": {"F": Stream(b"content")}}]
    catalog = {
        "MarkInfo": {"Marked": True},
        "Names": {"EmbeddedFiles": {"Names": attachments}},
        "Outlines": Indirect({"First": Indirect({"Title": b"Contents"})}),
        "PageLabels": {"Nums": [0, {"S": "r"}]},
    }
    pdf = simple_pdf(["First", "Second"], catalog=catalog, encryption="aes-128")
    summary = adapter.parser(pdf, pdfprobe.Options())
    assert summary == {
        "attachments": ["a.txt", "b.txt"],
        "bookmarks": ["Contents"],
        "encrypted": True,
        "page_labels": ["i", "ii"],
        "pages": 2,
        "tagged": True,
    }
    assert sorted(summary) == sorted(adapter.fields)


def test_items_on_other_baselines_are_separated_but_a_superscript_is_not():
    large_then_small = (
        "/F1 60 Tf 20 120 Td (Big) Tj /F1 10 Tf 125 -40 Td (x) Tj /F1 7 Tf 4 Ts (2) Tj"
    )
    pdf = simple_pdf(Page(operators=f"BT {large_then_small} 0 Ts -100 0 Td (back) Tj ET"))
    [page] = adapter.text(pdf, pdfprobe.Options())
    assert [line.split() for line in page.splitlines()] == [["Big"], ["x2"], ["back"]]


def test_a_page_too_large_for_the_memory_limit_fails():
    pdf = simple_pdf(size=MAX_PAGE_SIZE)
    observation = get_observation(pdf, "renderer", max_memory="512M", repeats=2)
    assert observation.status in ("error", "crash")


@pytest.mark.parametrize(
    ("variable", "expected_hint"),
    [("PATH", "install Node 26"), ("PDFPROBE_PDFJS_HOME", "pdfprobe-pdfjs-install")],
)
def test_a_missing_dependency_gives_an_install_hint(monkeypatch, tmp_path, variable, expected_hint):
    monkeypatch.setenv(variable, str(tmp_path))
    with pytest.raises(pdfprobe.UsageError, match=expected_hint):
        get_observation(simple_pdf(), "text")
    assert not list(tmp_path.iterdir())
