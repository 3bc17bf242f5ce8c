"""Tests of the `graph` judge, in this process, on edits of a generated document."""

import io
import random
import zlib
from itertools import pairwise

import pytest
from PIL import Image, ImageDraw

from pdfprobe import Case, Objects, read_graph
from pdfprobe.core.model.change_sets import are_changes_covered
from pdfprobe.corpus.generate.document import simple_pdf
from pdfprobe.corpus.generate.filters import FILTERS
from pdfprobe.corpus.generate.objects import Indirect, Stream
from pdfprobe.engines.pdfplumber.graph import graph as read_with_pdfplumber
from pdfprobe.engines.pypdf.adapter import PypdfObjects, open_document
from pdfprobe.engines.pypdf.graph import graph as read_with_pypdf
from pdfprobe.engines.summary.graph import MAX_NESTING_DEPTH
from pdfprobe.probes.graph.judge import judge
from support.graphs import PAGE_OPERATORS, XMP, RichDocument, compare_graphs, read_graph_answer

ORIGINAL_PDF = RichDocument().write_pdf()
OPERATORS = PAGE_OPERATORS % 1


def make_edited_pdf(statement):
    document = RichDocument()
    exec(statement, globals() | vars(document) | {"XMP": XMP})
    return document.write_pdf()


def set_operators(page, operators):
    page["Contents"] = Stream(operators)


@pytest.mark.parametrize(
    ("statement", "field", "expected_text"),
    [
        (
            "del annotations[0]['Dest']",
            "hyperlinks",
            "the link on page 1 led to page 2, and now leads nowhere",
        ),
        ("del catalog['OCProperties']", "layers", "the layers Walls and Wiring were lost"),
        (
            "file_spec['EF']['F'] = Stream(b'', {'Type': 'EmbeddedFile'})",
            "embedded_files",
            "the attachment invoice.xml changed",
        ),
        ("del catalog['StructTreeRoot']", "tags", "the tag tree was lost"),
        ("del tags[1]['Alt']", "tags", "the alternative text of the tag Figure was lost"),
        ("del pages[0]['Annots'][0]", "hyperlinks", "the link on page 1 was lost"),
        ("del pages[0]['Annots'][4]", "form_properties", "the form field on page 1 was lost"),
        ("pages[0]['Annots'].reverse()", "comments", "the order of items"),
        ("catalog['XX_Vendor']['Note'] = b'new'", "catalog_entries", '"kept" ≠ "new"'),
        (
            "catalog['Metadata'] = "
            "Stream(XMP.replace(b'>2<', b'>1<'), catalog['Metadata'].entries)",
            "metadata",
            "pdfaid:part",
        ),
        (
            "set_operators(pages[0], OPERATORS + b'BT /F1 9 Tf 20 900 Td (Secret) Tj ET')",
            "off_page_text",
            "Secret",
        ),
        (
            "set_operators(pages[0], OPERATORS.replace(b'Draft', b'Final'))",
            "hidden_layer_content",
            '"Draft" ≠ "Final"',
        ),
        (
            "set_operators(pages[0], OPERATORS.replace(b'9 9 re', b'9 7 re'))",
            "hidden_layer_content",
            "the drawing of a hidden layer on page 1 changed",
        ),
        (
            "set_operators(pages[0], OPERATORS + b'0 0 1 1 re W n BT /F1 9 Tf 9 9 Td (Cut) Tj ET')",
            "off_page_text",
            "Cut",
        ),
        ("info['Trapped'] = 'True'", "metadata", "the metadata item Trapped was added"),
        ("set_operators(pages[0], b'q ' + OPERATORS)", "operator_balance", "operator q"),
        (
            "set_operators(pages[0], OPERATORS.replace(b'MCID 1', b'MCID 7'))",
            "marked_content",
            "1 ≠ 7",
        ),
    ],
)
def test_one_cause_is_one_finding_that_names_it(statement, field, expected_text):
    [finding] = compare_graphs(ORIGINAL_PDF, make_edited_pdf(statement))
    assert (finding.field, finding.size, finding.passes) == (field, 1, False)
    assert expected_text in f"{finding.detail}\n{finding.excerpt}"
    assert not any(word in finding.detail for word in ("Walls", "invoice", "Secret", "Vendor"))


@pytest.mark.parametrize(
    "statement",
    [
        "info.update(Producer=b'other', ModDate=b'D:2027', CreationDate=b'D:2027')",
        "info['Title'] = b'\\xfe\\xff' + 'Harbour plan'.encode('utf-16-be')",
        "catalog['XX_Vendor'] = Indirect(catalog['XX_Vendor'])",
        "pages[0].update(Rotate=360, CropBox=[300.0, 200, 0, 0], UserUnit=1)",
        "catalog['Pages'].value['MediaBox'] = pages[0].pop('MediaBox')",
        "catalog['Names']['Dests'] = {'Kids': [Indirect(catalog['Names']['Dests'])]}",
        "annotations[0]['A'] = {'S': 'GoTo', 'D': annotations[0].pop('Dest')}",
        "pages[0]['Contents'] = [Stream(line) for line in OPERATORS.splitlines()]",
        "set_operators(pages[0], OPERATORS.replace(b'(Draft)', b'<4472616674>'))",
        "set_operators(pages[0], OPERATORS.replace(b'Berth', b'Pier'))",
        "set_operators(pages[0], OPERATORS.replace(b'Im1', b'X')); "
        "pages[0]['Resources'] = resources | {'XObject': {'X': resources['XObject']['Im1']}}",
        "old = resources['XObject']['Im1']; "
        "pages[1]['Resources'] = resources | {'XObject': {'Im1': Stream(old.data, old.entries)}}",
        "resources['Font']['F1'].value.update(BaseFont='ABCDEF+Helvetica', FirstChar=32)",
        "xmp = XMP.replace(b'><id:part>2</id:part>', b' id:part=\"2\">').replace(b'2026', b'2027');"
        "catalog['Metadata'] = Stream(xmp, catalog['Metadata'].entries)",
    ],
)
def test_harmless_edit_has_no_finding(statement):
    assert compare_graphs(ORIGINAL_PDF, make_edited_pdf(statement)) == []


@pytest.mark.parametrize("filter_name", FILTERS)
def test_compression_and_object_streams_are_harmless(filter_name):
    pdf = RichDocument().write_pdf(filter=filter_name, xref="stream")
    assert compare_graphs(ORIGINAL_PDF, pdf) == []


@pytest.mark.parametrize("mode", ["L", "RGB", "I;16"])
def test_png_predictor_is_harmless(mode):
    samples = random.Random(2).randbytes(len(Image.new(mode, (8, 8)).tobytes()))
    row_bytes = len(samples) // 8
    rows = [bytes(row_bytes)] + [samples[row * row_bytes :][:row_bytes] for row in range(8)]
    up_filtered = b"".join(
        b"\2" + bytes((new - old) % 256 for old, new in zip(above, row, strict=True))
        for above, row in pairwise(rows)
    )
    parameters = {"Predictor": 12, "Columns": 8, "Colors": row_bytes // 8}
    encoded = Stream(
        zlib.compress(up_filtered), {"Filter": "FlateDecode", "DecodeParms": parameters}
    )
    assert compare_graphs(make_pdf_with(Stream(samples)), make_pdf_with(encoded)) == []


def make_pdf_with(value):
    document = RichDocument()
    document.catalog["XX_Vendor"] = value
    return document.write_pdf()


@pytest.mark.parametrize("adapter", [read_with_pypdf, read_with_pdfplumber])
@pytest.mark.parametrize("encryption", ["none", "rc4-128"])
def test_libraries_give_the_same_signature(adapter, encryption):
    document = RichDocument()
    document.catalog["XX_Vendor"] = [b"\x80\xff(\\\n", "a b", 0.1, {"": Indirect([1])}, "", 5]
    pdf = document.write_pdf(encryption=encryption, filter="flate")
    assert read_graph_answer(pdf, adapter=adapter).signature == read_graph_answer(pdf).signature


def test_subclass_without_the_optional_methods_gives_an_equivalent_graph():
    class ReleasedObjects(PypdfObjects):
        read_raw_data = Objects.read_raw_data
        read_string_bytes = Objects.read_string_bytes

    def read_decoded(pdf, options):
        return read_graph(ReleasedObjects(open_document(pdf, options)))

    pdf = RichDocument().write_pdf(filter="flate")
    answers = read_graph_answer(pdf, "A"), read_graph_answer(pdf, "B", read_decoded)
    assert answers[0].signature != answers[1].signature
    assert list(judge(Case(answers))) == []


def test_inserted_page_changes_no_later_path():
    [finding] = compare_graphs(ORIGINAL_PDF, RichDocument((9, 1, 2, 3)).write_pdf())
    assert (finding.kind, finding.field, finding.page) == ("added", "page_list", 1)


def test_finding_has_the_path_values_page_and_region():
    [finding] = compare_graphs(ORIGINAL_PDF, make_edited_pdf("annotations[3]['Contents'] = b'No'"))
    path = "/Pages/1/Annots/3/Contents"
    assert finding.values == {"A": {path: "Approved"}, "B": {path: "No"}}
    assert (finding.page, finding.regions) == (1, ((20, 88, 80, 100),))


def test_rules_ignore_a_path_with_wildcards():
    pdf = make_edited_pdf("annotations[3]['Contents'] = b'No'; del catalog['Lang']")
    findings = compare_graphs(ORIGINAL_PDF, pdf, ignore=("/Pages/*/Annots/*/Contents",))
    assert [finding.field for finding in findings] == ["language"]


def make_chain(length, last_value, *, is_cycle=False):
    head = tail = Indirect({"Value": last_value})
    for _ in range(length - 1):
        head = Indirect({"Next": head, "Value": 0})
    if is_cycle:
        tail.value["Next"] = head
    return head


def test_cycles_are_compared_by_value():
    short_cycle, long_cycle, other_cycle = (
        make_pdf_with(make_chain(length, value, is_cycle=True))
        for length, value in ((2, 0), (3, 0), (3, 1))
    )
    assert compare_graphs(short_cycle, long_cycle) == []
    assert len(compare_graphs(long_cycle, other_cycle)) == 1


def test_change_at_the_end_of_a_long_chain_is_found():
    [finding] = compare_graphs(*(make_pdf_with(make_chain(2000, value)) for value in (1, 2)))
    assert finding.kind == "changed"


def test_part_beyond_the_nesting_limit_never_matches():
    def make_nested_pdf(value):
        for _ in range(MAX_NESTING_DEPTH + 2):
            value = [value]
        return make_pdf_with(value)

    [finding] = compare_graphs(make_nested_pdf(1), make_nested_pdf(2))
    assert finding.kind == "unreadable"
    assert compare_graphs(make_nested_pdf(1), make_nested_pdf(1)) == []


def test_streams_that_cannot_be_decoded_never_match():
    streams = (Stream(data, {"Filter": "FlateDecode"}) for data in (b"\xff" * 8, b"\xff" * 9))
    [finding] = compare_graphs(*map(make_pdf_with, streams))
    assert finding.kind == "unreadable"


@pytest.mark.parametrize(("has_spot", "kind"), [(False, "recompressed"), (True, "changed")])
def test_only_an_invisible_recompression_passes(has_spot, kind):
    image = Image.radial_gradient("L")
    entries = {"Subtype": "Image", "Width": image.width, "Height": image.height}
    entries |= {"BitsPerComponent": 8, "ColorSpace": "DeviceGray"}
    original = Stream(image.tobytes(), entries)
    if has_spot:
        ImageDraw.Draw(image).rectangle((120, 120, 123, 123), fill=200)
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=85)
    pdfs = (
        make_pdf_with(original),
        make_pdf_with(Stream(jpeg.getvalue(), entries | {"Filter": "DCTDecode"})),
    )
    [finding] = compare_graphs(*pdfs)
    [exact_finding] = compare_graphs(*pdfs, exact=True)
    assert (finding.kind, finding.passes) == (kind, not has_spot)
    assert (exact_finding.passes, exact_finding.suspect_rounding) == (False, not has_spot)


def test_change_sets_cover_the_changes_beyond_the_values():
    def make_pdf(values):
        return simple_pdf(
            catalog={"XX_Vendor": {f"Key{index:02}": value for index, value in enumerate(values)}}
        )

    [accepted] = compare_graphs(make_pdf([0] * 20), make_pdf([1] * 20))
    [current] = compare_graphs(make_pdf([0] * 20), make_pdf([1] * 19 + [2]))
    assert (accepted.values, accepted.size) == (current.values, current.size)
    assert not are_changes_covered(current.change_sets, accepted.change_sets)
