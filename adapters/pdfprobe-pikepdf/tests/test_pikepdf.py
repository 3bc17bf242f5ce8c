import pdfprobe
from pdfprobe.corpus.generate.annotations import make_checkbox, make_link, text_field
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Stream


def make_invoice(total):
    file_spec = {"F": b"invoice.xml", "EF": {"F": Stream(total.encode())}}
    catalog = {"Names": {"EmbeddedFiles": {"Names": [b"invoice.xml", file_spec]}}}
    return simple_pdf(Page("Invoice", annotations=[make_link(f"pay:{total}")]), catalog=catalog)


def test_the_adapter_conforms():
    assert {check.outcome for check in pdfprobe.check_adapter("pikepdf").checks} == {"passed"}


def test_the_summary_and_the_graph_equal_those_of_pypdf():
    page = Page("Order", annotations=[text_field("name", "Zoë"), make_checkbox("paid")])
    pdf = simple_pdf([page, "Terms"], info={"Title": "Reçu"}, xref="stream")
    report = pdfprobe.compare(
        pdf, engines=["pikepdf", "pypdf"], domains=["parser", "graph"], cache=False
    )
    assert [result.verdict for result in report.domains] == ["identical", "identical"]


def test_pair_detects_changed_links_and_attachments():
    report = pdfprobe.pair(
        make_invoice("100"), make_invoice("108"), engines=["pikepdf"], cache=False
    )
    changed_fields = [finding.field for result in report.domains for finding in result.findings]
    assert changed_fields == ["embedded_files", "hyperlinks"]
