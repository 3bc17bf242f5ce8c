"""Each summary field's definition, checked with every built-in engine."""

import pytest

from pdfprobe.core.plugins.contract import Options
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Indirect, Stream, encode_text_string
from pdfprobe.engines.pdfium import adapter as pdfium
from pdfprobe.engines.pdfplumber import adapter as pdfplumber
from pdfprobe.engines.pymupdf import adapter as pymupdf
from pdfprobe.engines.pypdf import adapter as pypdf
from pdfprobe.probes.parser.signature import FIELD_VALIDATORS, find_out_of_range_fields

WALKER_ENGINES = pdfplumber, pymupdf, pypdf


def read_common_value(pdf, field):
    """Return the value of `field`, and assert that every engine that has the field agrees."""
    engines = [engine for engine in (pdfium, *WALKER_ENGINES) if field in engine.fields]
    values = [engine.parser(pdf, Options())[field] for engine in engines]
    assert values == values[:1] * len(engines)
    return values[0]


def test_each_engine_returns_the_fields_that_it_declares():
    for engine in pdfium, *WALKER_ENGINES:
        summary = engine.parser(simple_pdf(), Options())
        assert (sorted(summary), find_out_of_range_fields(summary)) == (sorted(engine.fields), [])
    assert all(set(engine.fields) == set(FIELD_VALIDATORS) for engine in WALKER_ENGINES)


@pytest.mark.parametrize("xref", ["table", "stream", "object-stream", "incremental"])
def test_objects_counts_reachable_containers_in_every_xref_style(xref):
    base_count = read_common_value(simple_pdf(), "objects")
    cyclic_array = Indirect()
    cyclic_array.value = [cyclic_array, Indirect(7), Indirect(b"12 0 R"), b"(1 0 R"]
    encoded_stream = Stream(b"", {"Filter": Indirect(["ASCIIHexDecode"]), "Next": Indirect({})})
    pdf = simple_pdf(catalog={"Extra": [cyclic_array, cyclic_array, encoded_stream]}, xref=xref)
    assert read_common_value(pdf, "objects") == base_count + 3


def test_resources_are_counted_once_through_nested_forms():
    image = Stream(b"\0", {"Subtype": "Image", "Width": 1, "Height": 1})
    font = Indirect({"Type": "Font", "Subtype": "Type1", "BaseFont": "Courier"})
    form_resources = Indirect()
    form = Stream(b"", {"Subtype": "Form", "BBox": [0, 0, 1, 1], "Resources": form_resources})
    form_resources.value = {"XObject": {"Self": form, "I": image}, "Font": {"C": font}}
    pdf = simple_pdf([Page("a", resources={"XObject": {"X": form}})] * 2)
    assert [read_common_value(pdf, field) for field in ("fonts", "images", "forms")] == [2, 1, 1]


def test_only_dictionaries_are_annotations():
    link = {"Subtype": "Link", "Rect": [0, 0, 9, 9]}
    page = Page(entries={"Annots": [link, Indirect(link), None, 7, Indirect(None)]})
    assert read_common_value(simple_pdf([page, page]), "annotations") == 4


def test_fields_have_their_full_names_and_inherit_their_values():
    fields = [
        {"T": b"ship", "Kids": [{"T": b"to", "V": encode_text_string("Orléans")}, {"T": b"by"}]},
        {"T": b"paid", "FT": "Btn", "V": "Yes", "Kids": [{"Subtype": "Widget"}]},
        {"T": b"signed", "FT": "Sig", "V": Indirect({"Type": "Sig"})},
        {"T": b"unsigned", "FT": "Sig"},
    ]
    pdf = simple_pdf(catalog={"AcroForm": {"Fields": [Indirect(field) for field in fields]}})
    assert read_common_value(pdf, "signatures") == 1
    assert read_common_value(pdf, "fields") == {
        "paid": "/Yes",
        "ship.by": None,
        "ship.to": "Orléans",
        "signed": "<dictionary>",
        "unsigned": None,
    }


def test_bookmarks_are_in_reading_order_and_a_cycle_terminates():
    first, second = Indirect(), Indirect()
    first.value = {"Title": b"One", "First": Indirect({"Title": b"Inner"}), "Next": second}
    second.value = {"Title": encode_text_string("Twö"), "Next": first}
    pdf = simple_pdf(catalog={"Outlines": Indirect({"First": first})})
    assert read_common_value(pdf, "bookmarks") == ["One", "Inner", "Twö"]


def test_page_labels_follow_their_ranges():
    ranges = [0, {"S": "r"}, 2, {"S": "A", "St": 26, "P": b"x"}, 4, {"P": b"Back"}]
    pdf = simple_pdf([""] * 5, catalog={"PageLabels": {"Nums": ranges}})
    assert read_common_value(pdf, "page_labels") == ["i", "ii", "xZ", "xAA", "Back"]
