"""The signed and the PDF/A documents of `engines check`."""

import datetime
import re

from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Entries, Indirect, Stream, Value

SIGNATURE_FIELD = "Approval"
SIGNER_NAME = "Test signer"
SIGNED_PAGE_OPERATORS = b"1 0 0 rg 30 35 40 30 re f"
CHANGED_PAGE_OPERATORS = b"0 0 1 rg 30 35 40 30 re f"
CLAIM = "PDF/A-2b"
JAVASCRIPT_RULE = "PDF/A-2 6.5.1-1"

_CONTENTS_DIGIT_COUNT = 4096
_OFFSET_PLACEHOLDER = 1_111_111_111
_RSA_EXPONENT, _RSA_KEY_BITS = 65537, 2048
_XMP = b"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/"
 pdfaid:part="2" pdfaid:conformance="B"/>
</rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>"""


def build_claiming_pdf(*, has_javascript: bool = False) -> bytes:
    """Return a blank page that claims `CLAIM`. JavaScript breaks `JAVASCRIPT_RULE`."""
    catalog: dict[str, Value] = {"Metadata": Stream(_XMP, {"Type": "Metadata", "Subtype": "XML"})}
    if has_javascript:
        catalog["OpenAction"] = {"S": "JavaScript", "JS": b"1"}
    return simple_pdf(Page(), catalog=catalog)


def build_signed_pdf() -> bytes:
    """Return a page with one signature, whose self-signed certificate has expired."""
    # A name with this length takes as many bytes as the hexadecimal string that replaces it.
    contents_placeholder = "X" * (_CONTENTS_DIGIT_COUNT + 1)
    signature: Entries = {
        "Type": "Sig",
        "Filter": "Adobe.PPKLite",
        "SubFilter": "adbe.pkcs7.detached",
        "ByteRange": [_OFFSET_PLACEHOLDER] * 4,
        "Contents": contents_placeholder,
    }
    field: Entries = {
        "Subtype": "Widget",
        "FT": "Sig",
        "T": SIGNATURE_FIELD.encode(),
        "Rect": [0, 0, 0, 0],
        "V": Indirect(signature),
    }
    pdf = simple_pdf(Page(operators=SIGNED_PAGE_OPERATORS.decode(), annotations=[field]))
    gap_start = pdf.index(f"/{contents_placeholder}".encode())
    gap_end = gap_start + len(contents_placeholder) + 1
    for offset in 0, gap_start, gap_end, len(pdf) - gap_end:
        pdf = pdf.replace(b"%d" % _OFFSET_PLACEHOLDER, b"%-10d" % offset, 1)
    head, tail = pdf[:gap_start], pdf[gap_end:]
    contents = _sign_bytes(head + tail).hex().ljust(_CONTENTS_DIGIT_COUNT, "0")
    return b"%s<%s>%s" % (head, contents.encode(), tail)


def append_page_change(pdf: bytes) -> bytes:
    """Return `pdf` from `build_signed_pdf` with a revision that replaces the page's content."""
    [object_number] = re.findall(rb"/Contents (\d+) 0 R", pdf)
    trailer, _, ending = pdf.rpartition(b"trailer")[2].rpartition(b">>")
    previous_xref_offset = ending.split()[1]
    stream = b"%s 0 obj\n<</Length %d>>\nstream\n%s\nendstream\nendobj\n" % (
        object_number,
        len(CHANGED_PAGE_OPERATORS),
        CHANGED_PAGE_OPERATORS,
    )
    xref = b"xref\n0 1\n0000000000 65535 f \n%s 1\n%010d 00000 n \n" % (object_number, len(pdf))
    trailer = b"trailer%s /Prev %s>>\n" % (trailer, previous_xref_offset)
    return pdf + stream + xref + trailer + b"startxref\n%d\n%%%%EOF\n" % (len(pdf) + len(stream))


def _sign_bytes(data: bytes) -> bytes:
    """Return a detached CMS signature of `data`, made with a new key."""
    # Imported lazily: only the checks of `signature` need it.
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import rsa
    from cryptography.hazmat.primitives.serialization import pkcs7

    key = rsa.generate_private_key(_RSA_EXPONENT, _RSA_KEY_BITS)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, SIGNER_NAME)])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=1,
        not_valid_before=datetime.datetime(2000, 1, 1),
        not_valid_after=datetime.datetime(2001, 1, 1),
    ).sign(key, hashes.SHA256())
    builder = pkcs7.PKCS7SignatureBuilder().set_data(data)
    options = [pkcs7.PKCS7Options.DetachedSignature, pkcs7.PKCS7Options.Binary]
    return builder.add_signer(certificate, key, hashes.SHA256()).sign(
        serialization.Encoding.DER, options
    )
