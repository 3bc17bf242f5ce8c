"""Masks in the `graph` domain: images, annotations, form fields, fonts and strings."""

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Stream
from support import read_json
from support.pairs import PairCase, get_failing_findings, make_text_operators, run_pair_cases

RULES = {"masks": [{"region": [200, 0, 300, 50]}, {"text": r"order-\d+"}]}
MASKED_RECT, UNMASKED_RECT = [210, 160, 290, 190], [210, 60, 290, 90]
ORDER_RECT = [19, 97, 65, 111]


def make_image_pdf(samples, x=210, y=160, width=30):
    """Return a page with an inline image of one row, which is 30 points high."""
    image = f"BI /W {len(samples) // 2} /H 1 /BPC 8 /CS /G /F /AHx ID {samples}> EI"
    return simple_pdf(Page("Label", operators=f"q {width} 0 0 30 {x} {y} cm {image} Q"))


def make_link_pdf(uri, rect, text="order-1"):
    link = {"Subtype": "Link", "Rect": rect, "Border": [0, 0, 0], "A": {"S": "URI", "URI": uri}}
    return simple_pdf(Page(operators=make_text_operators(text), annotations=[link] if uri else []))


def make_field_pdf(value, rect):
    field = {"Subtype": "Widget", "FT": "Tx", "T": b"stamp", "Rect": rect, "F": 2, "V": value}
    return simple_pdf(Page("Label", annotations=[field]))


def make_font_pdf(name, y):
    font = {"Type": "Font", "Subtype": "Type1", "BaseFont": name}
    operators = f"BT /Stamp 12 Tf 210 {y} Td (Ann) Tj ET"
    return simple_pdf(Page(operators=operators, entries={"Resources": {"Font": {"Stamp": font}}}))


def make_stamp_pdf(*y_positions, overprint=True):
    """Return a page with a square at each position, as an artifact with its own graphics state."""
    stamps = (f"/Artifact BMC q /Ink gs 210 {y} 20 20 re f Q EMC" for y in y_positions)
    resources = {"ExtGState": {"Ink": {"OP": overprint}}} if y_positions else {}
    operators = " ".join([*stamps, "/Artifact BMC 10 10 20 20 re f EMC"])
    return simple_pdf(Page(operators=operators, entries={"Resources": resources}))


def make_attachment_pdf(content):
    file_spec = {"Type": "Filespec", "F": b"bill.xml", "EF": {"F": Stream(content)}}
    return simple_pdf(catalog={"Names": {"EmbeddedFiles": {"Names": [b"bill.xml", file_spec]}}})


CASES = {
    "image": PairCase(make_image_pdf("00ff"), make_image_pdf("ff0080"), []),
    "unmasked-image": PairCase(
        make_image_pdf("00ff", y=60), make_image_pdf("ff00", y=60), ["image_data"]
    ),
    "masked-part-of-image": PairCase(
        make_image_pdf("00000000ff", x=50, width=240),
        make_image_pdf("0000000080", x=50, width=240),
        [],
    ),
    "unmasked-part-of-image": PairCase(
        make_image_pdf("00000000ff", x=50, width=240),
        make_image_pdf("ff00000080", x=50, width=240),
        ["image_data"],
    ),
    "link": PairCase(make_link_pdf(b"a:1", MASKED_RECT), make_link_pdf(b"a:2", MASKED_RECT), []),
    "added-link": PairCase(make_link_pdf(b"", MASKED_RECT), make_link_pdf(b"a:", MASKED_RECT), []),
    "link-leaves-mask": PairCase(
        make_link_pdf(b"a:", MASKED_RECT), make_link_pdf(b"a:", UNMASKED_RECT), ["hyperlinks"]
    ),
    "link-on-masked-text": PairCase(
        make_link_pdf(b"a:1", ORDER_RECT), make_link_pdf(b"a:2", ORDER_RECT, "order-2"), []
    ),
    "link-on-other-text": PairCase(
        make_link_pdf(b"a:1", ORDER_RECT, "terms"),
        make_link_pdf(b"a:2", ORDER_RECT, "terms"),
        ["hyperlinks"],
    ),
    "field": PairCase(make_field_pdf(b"1", MASKED_RECT), make_field_pdf(b"2", MASKED_RECT), []),
    "unmasked-field": PairCase(
        make_field_pdf(b"1", UNMASKED_RECT),
        make_field_pdf(b"2", UNMASKED_RECT),
        ["form_properties"],
    ),
    "font": PairCase(make_font_pdf("Courier", 170), make_font_pdf("Helvetica", 170), []),
    "unmasked-font": PairCase(
        make_font_pdf("Courier", 70), make_font_pdf("Helvetica", 70), ["font_properties"]
    ),
    "stamp": PairCase(make_stamp_pdf(), make_stamp_pdf(160), []),
    "unmasked-stamp": PairCase(
        make_stamp_pdf(), make_stamp_pdf(60), ["marked_content", "page_resources"]
    ),
    "state-also-outside-mask": PairCase(
        make_stamp_pdf(160, 60), make_stamp_pdf(160, 60, overprint=False), ["page_resources"]
    ),
    "string": PairCase(make_attachment_pdf(b"order-1: 5"), make_attachment_pdf(b"order-2: 5"), []),
    "rest-of-string": PairCase(
        make_attachment_pdf(b"order-1: 5"), make_attachment_pdf(b"order-2: 6"), ["embedded_files"]
    ),
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    return run_pair_cases(tmp_path_factory, CASES, rules=RULES)


@pytest.mark.parametrize("name", CASES)
def test_mask_covers_exactly_the_items_under_it(reports, name):
    findings = get_failing_findings(reports[name])
    fields = {finding.field for domain, finding in findings if domain == "graph"}
    assert sorted(fields) == CASES[name].expected
    assert reports[name].equal == (not CASES[name].expected)


def test_report_says_what_a_mask_hid_in_the_graph_without_repeating_it(reports):
    result = reports["link"].domains[-1]
    [finding] = result.findings
    assert (finding.passes, finding.mask, finding.field) == (True, 1, "hyperlinks")
    assert [(usage.mask, usage.items) for usage in result.masks] == [(1, 1), (2, 0)]
    assert [observation.runs for observation in result.observations] == [1, 1]


def test_changed_region_of_an_annotation_is_a_mask_that_covers_it():
    pdf_a, pdf_b, _ = CASES["link-on-other-text"]
    [(_, finding)] = get_failing_findings(pdfprobe.pair(pdf_a, pdf_b, domains=["graph"]))
    rules = {"masks": [{"region": region} for region in finding.mask_regions]}
    assert pdfprobe.pair(pdf_a, pdf_b, domains=["graph"], rules=rules).equal


def test_ignored_graph_path_that_matches_nothing_is_listed(tmp_path):
    paths = ["/Pages/*/Annots/*/A", "/Pages/*/Annots/*/Subtype", "/Root/PageMod"]
    pdf_a, pdf_b, _ = CASES["link"]
    rules = {"graph": {"ignore": paths}}
    assert pdfprobe.pair(pdf_a, pdf_b, domains=["graph"], rules=rules, out=tmp_path / "archive")
    assert read_json(tmp_path / "archive/run.json")["notices"] == [
        "rule paths that matched nothing: /Root/PageMod in `graph.ignore`"
    ]
