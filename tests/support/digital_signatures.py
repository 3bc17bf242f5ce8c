"""Signed PDFs whose signature has a correct /ByteRange and message digest, but no certificate."""

import hashlib
import io

import pypdf

from pdfprobe.corpus.generate.document import Page, simple_pdf

_MESSAGE_DIGEST_ATTRIBUTE = bytes.fromhex("06092a864886f70d010904" + "31220420")
_CONTENTS_DIGIT_COUNT = 128
_PLACEHOLDER = 1_111_111_111


def make_signed_pdf(text="Mooring agreement"):
    signature = {"Type": "Sig", "ByteRange": [_PLACEHOLDER] * 4, "Contents": "X" * 129}
    field = {"Subtype": "Widget", "FT": "Sig", "T": b"Approval", "Rect": [0] * 4, "V": signature}
    pdf = simple_pdf(Page(text, annotations=[field]))
    contents_start = pdf.index(b"/" + b"X" * 129)
    contents_end = contents_start + _CONTENTS_DIGIT_COUNT + len(b"<>")
    for number in 0, contents_start, contents_end, len(pdf) - contents_end:
        pdf = pdf.replace(b"%d" % _PLACEHOLDER, b"%-10d" % number, 1)
    head, tail = pdf[:contents_start], pdf[contents_end:]
    contents = _MESSAGE_DIGEST_ATTRIBUTE + hashlib.sha256(head + tail).digest()
    return b"%s<%s>%s" % (head, contents.hex().ljust(_CONTENTS_DIGIT_COUNT, "0").encode(), tail)


def save_with_pypdf(pdf, *, incremental):
    """Return `pdf` with another producer, in an appended revision or in a rewritten file."""
    if incremental:
        writer = pypdf.PdfWriter(io.BytesIO(pdf), incremental=True)
    else:
        writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf))
        writer.pdf_header = b"%PDF-1.7"
    writer.add_metadata({"/Producer": "second writer"})
    output = io.BytesIO()
    writer.write(output)
    return output.getvalue()
