"""A document with many features that no page shows, and in-process comparisons of graphs."""

import random

from pdfprobe.core.plugins.case import Answer, Case
from pdfprobe.core.plugins.contract import Options
from pdfprobe.corpus.generate.document import make_catalog, write_pdf
from pdfprobe.corpus.generate.objects import Indirect, Stream
from pdfprobe.engines.pymupdf.graph import graph as read_with_pymupdf
from pdfprobe.probes.graph.judge import judge
from pdfprobe.probes.graph.signature import Settings, sign

XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:id="http://www.aiim.org/pdfa/ns/id/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/"><id:part>2</id:part>
<xmp:ModifyDate>2026-03-01</xmp:ModifyDate></rdf:Description></rdf:RDF></x:xmpmeta>"""
PAGE_OPERATORS = b"""/P <</MCID 0>> BDC BT /F1 12 Tf 20 170 Td (Berth %d) Tj ET EMC
/Figure <</MCID 1>> BDC q /G1 gs 8 0 0 8 250 150 cm /Im1 Do Q EMC
/OC /L1 BDC BT /F1 9 Tf 20 20 Td (Draft) Tj ET 5 5 9 9 re f EMC
"""


class RichDocument:
    """The objects of a tagged form with layers and attachments. Tests edit them, then write."""

    def __init__(self, page_labels=(1, 2, 3)):
        layers = [Indirect({"Type": "OCG", "Name": name}) for name in (b"Walls", b"Wiring")]
        image_entries = {"Subtype": "Image", "Width": 8, "Height": 8, "BitsPerComponent": 8}
        image = Stream(random.Random(5).randbytes(64), image_entries | {"ColorSpace": "DeviceGray"})
        font = {"Type": "Font", "Subtype": "Type1", "BaseFont": "Helvetica"}
        self.resources = {
            "Font": {"F1": Indirect(font)},
            "XObject": {"Im1": image},
            "ExtGState": {"G1": {"OP": True}},
            "Properties": {"L1": layers[0]},
        }
        page_entries = [
            {
                "MediaBox": [0, 0, 300, 200],
                "TrimBox": [9, 9, 291, 191],
                "Resources": Indirect(self.resources),
                "Contents": Stream(PAGE_OPERATORS % label),
                "StructParents": index,
            }
            for index, label in enumerate(page_labels)
        ]
        self.catalog = dict(make_catalog(page_entries, [()] * len(page_labels)))
        self.page_objects = list(self.catalog["Pages"].value["Kids"])
        page_by_label = dict(zip(page_labels, self.page_objects, strict=True))
        self.pages = [page.value for page in self.page_objects]
        self.info = {"Title": b"Harbour plan", "Department": b"Works"}
        self._add_annotations(page_by_label)
        self._add_outline(page_by_label)
        self._add_tags()
        invoice = Stream(b"<total>1450</total>", {"Type": "EmbeddedFile"})
        self.file_spec = {"Type": "Filespec", "F": b"invoice.xml", "EF": {"F": invoice}}
        attachment = Indirect(self.file_spec)
        self.catalog |= {
            "Names": {
                "Dests": {
                    "Names": [b"a", [page_by_label[3], "Fit"], b"b", [page_by_label[2], "Fit"]]
                },
                "EmbeddedFiles": {"Names": [b"invoice.xml", attachment]},
                "JavaScript": {"Names": [b"init", {"S": "JavaScript", "JS": b"rate = 19"}]},
            },
            "AF": [attachment],
            "Lang": b"en-GB",
            "Metadata": Stream(XMP, {"Type": "Metadata", "Subtype": "XML"}),
            "OCProperties": {"OCGs": layers, "D": {"Order": layers[:], "OFF": layers[:1]}},
            "OutputIntents": [{"S": "GTS_PDFA1", "DestOutputProfile": Stream(b"\0icc", {"N": 3})}],
            "PageLabels": {"Nums": [0, {"S": "r"}]},
            "OpenAction": [page_by_label[1], "Fit"],
            "ViewerPreferences": {"PrintScaling": "None"},
            "XX_Vendor": {"Limits": [1.5, 2], "Note": b"kept", "Enabled": True},
        }

    def write_pdf(self, **options):
        return write_pdf(self.catalog, self.info, **options)

    def _add_annotations(self, page_by_label):
        appearance = Stream(b"0 0 5 5 re S", {"Subtype": "Form", "BBox": [0, 0, 60, 12]})
        field = Indirect({"FT": "Tx", "T": b"iban", "V": b"DE02", "Ff": 2})
        self.annotations = [
            {"Subtype": "Link", "Dest": [page_by_label[2], "XYZ", 10, 180, 2]},
            {"Subtype": "Link", "A": {"S": "URI", "URI": b"https://example.org/pay"}},
            {"Subtype": "Link", "Dest": b"a"},
            {"Subtype": "Text", "Contents": b"Approved", "F": 4},
            {"Subtype": "Widget", "Parent": field, "AP": {"D": appearance}},
        ]
        for index, annotation in enumerate(self.annotations):
            annotation["Rect"] = [20, 40 + 20 * index, 80, 52 + 20 * index]
        objects = page_by_label[1].value["Annots"] = list(map(Indirect, self.annotations))
        field.value["Kids"] = objects[-1:]
        self.catalog["AcroForm"] = {"Fields": [field], "CO": [field], "DA": b"/F1 9 Tf"}

    def _add_outline(self, page_by_label):
        root = Indirect()
        first, last = (
            Indirect({"Title": b"Berth %d" % label, "Parent": root, "Dest": [page, "Fit"]})
            for label, page in sorted(page_by_label.items())[:2]
        )
        first.value["Next"], last.value["Prev"] = last, first
        root.value = {"First": first, "Last": last}
        self.catalog["Outlines"] = root

    def _add_tags(self):
        root = Indirect()
        section = Indirect({"S": "Sect", "P": root, "K": []})
        parent_tree_items = []
        for index, page in enumerate(self.page_objects):
            paragraph = Indirect({"S": "P", "P": section, "Pg": page, "K": 0})
            figure = Indirect({"S": "Figure", "P": section, "Pg": page, "K": 1, "Alt": b"Logo"})
            section.value["K"] += paragraph, figure
            parent_tree_items += index, [paragraph, figure]
        self.tags = [tag.value for tag in section.value["K"]]
        root.value = {"K": section, "ParentTree": {"Nums": parent_tree_items}}
        self.catalog |= {"StructTreeRoot": root, "MarkInfo": {"Marked": True}}


class _MemorySpool(list):
    def add_page(self, content, *, is_output):
        self.append(content)


def read_graph_answer(pdf, name="A", adapter=read_with_pymupdf):
    spool = _MemorySpool()
    return Answer(name, name, sign(adapter, pdf, Options(), spool).signature, content=spool)


def compare_graphs(pdf_a, pdf_b, ignore=(), adapter=read_with_pymupdf, **case_fields):
    """Return the findings of the `graph` judge."""
    answers = read_graph_answer(pdf_a, "A", adapter), read_graph_answer(pdf_b, "B", adapter)
    return [judged.finding for judged in judge(Case(answers, Settings(ignore), **case_fields))]
