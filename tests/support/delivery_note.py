"""A three-page PDF with an instance of each feature that a save can lose."""

from pdfprobe.corpus.generate.objects import Indirect, Stream
from pdfprobe.corpus.generate.writer import write_pdf


def write_delivery_note(path, label=b"Annex-", **file_options):
    """Write the PDF to `path`, with `label` as its page label prefix, and return `path`."""
    page_tree, outlines = Indirect(), Indirect()
    font = Indirect({"Type": "Font", "Subtype": "Type1", "BaseFont": "Helvetica"})
    field_rect = [20, 20, 80, 40]
    field = Indirect(
        {"Subtype": "Widget", "FT": "Tx", "T": b"qty", "V": b"4821", "Rect": field_rect}
    )
    pages = [
        Indirect(
            {
                "Type": "Page",
                "Parent": page_tree,
                "MediaBox": [0, 0, 300, 150],
                "Resources": {"Font": {"F": font}},
                "Contents": Stream(b"BT /F 16 Tf 20 100 Td (%b) Tj ET" % text),
                "Annots": annotations,
            }
        )
        for text, annotations in [(b"Seven crates", []), (b"Total 1450", []), (b"Paid", [field])]
    ]
    page_tree.value = {"Type": "Pages", "Kids": pages, "Count": len(pages)}
    bookmark = Indirect({"Title": b"Crates", "Parent": outlines, "Dest": [pages[0], "Fit"]})
    outlines.value = {"First": bookmark, "Last": bookmark, "Count": 1}
    attachment = Indirect({"Type": "Filespec", "F": b"list.txt", "EF": {"F": Stream(b"seven")}})
    xmp = Stream(b"<x:xmpmeta xmlns:x='adobe:ns:meta/'/>", {"Type": "Metadata", "Subtype": "XML"})
    catalog = {
        "Type": "Catalog",
        "Pages": page_tree,
        "AcroForm": {"Fields": [field]},
        "Outlines": outlines,
        "Names": {"EmbeddedFiles": {"Names": [b"list.txt", attachment]}},
        "PageLabels": {"Nums": [0, {"S": "D", "P": label}]},
        "StructTreeRoot": Indirect({"Type": "StructTreeRoot"}),
        "MarkInfo": {"Marked": True},
        "Metadata": xmp,
    }
    path.write_bytes(write_pdf(catalog, {"Title": b"Delivery note"}, **file_options))
    return path
