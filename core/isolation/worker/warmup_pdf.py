"""The PDF on which a fork server warms up: one line of text in a small Type 3 font.

It names no system font, so that the warm-up does not change a renderer's font state.
"""


def _build_stream(data: bytes) -> bytes:
    return b"<</Length %d>>\nstream\n%s\nendstream" % (len(data), data)


def _build_pdf(*objects: bytes) -> bytes:
    body = b"%PDF-1.7\n"
    xref_entries = b"0000000000 65535 f \n"
    for object_number, content in enumerate(objects, 1):
        xref_entries += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (object_number, content)
    entry_count = len(objects) + 1
    xref = b"xref\n0 %d\n" % entry_count + xref_entries
    trailer = b"trailer\n<</Size %d/Root 1 0 R>>\n" % entry_count
    return body + xref + trailer + b"startxref\n%d\n%%%%EOF\n" % len(body)


WARMUP_PDF = _build_pdf(
    b"<</Type/Catalog/Pages 2 0 R>>",
    b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
    b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 72 72]/Contents 4 0 R"
    b"/Resources<</Font<</F 5 0 R>>>>>>",
    _build_stream(b"BT /F 12 Tf 10 30 Td (aaa) Tj ET 0 0 1 rg 10 10 40 5 re f"),
    b"<</Type/Font/Subtype/Type3/FontBBox[0 0 800 800]/FontMatrix[.001 0 0 .001 0 0]"
    b"/CharProcs<</a 6 0 R>>/Encoding<</Differences[97/a]>>"
    b"/FirstChar 97/LastChar 97/Widths[900]>>",
    _build_stream(b"900 0 0 0 800 800 d1 0 0 800 800 re f"),
)
