"""Tests of the search for digital signatures in a file's bytes."""

import pytest

from pdfprobe.corpus.generate.document import simple_pdf
from pdfprobe.probes.security.digital_signatures import (
    count_broken_signatures,
    find_digital_signatures,
)
from support.digital_signatures import make_signed_pdf, save_with_pypdf

SIGNED_PDF = make_signed_pdf("Total 100")
SIGNED_AGAIN_PDF = make_signed_pdf("Total 200")


def change_header(pdf):
    return pdf.replace(b"%PDF-1.7", b"%PDF-1.6")


@pytest.mark.parametrize(
    ("new_pdf", "expected_count"),
    [
        pytest.param(SIGNED_PDF, 0, id="same bytes"),
        pytest.param(save_with_pypdf(SIGNED_PDF, incremental=True), 0, id="incremental save"),
        pytest.param(SIGNED_AGAIN_PDF, 0, id="signed again"),
        pytest.param(save_with_pypdf(SIGNED_PDF, incremental=False), 1, id="rewritten"),
        pytest.param(change_header(SIGNED_PDF), 1, id="one byte changed"),
        pytest.param(change_header(SIGNED_AGAIN_PDF), 1, id="signed again and then changed"),
        pytest.param(SIGNED_PDF[:-1], 1, id="truncated"),
    ],
)
def test_count_broken_signatures(new_pdf, expected_count):
    assert count_broken_signatures(SIGNED_PDF, new_pdf) == expected_count


@pytest.mark.parametrize("byte_range", [b"0 10 20 30", b"0 0 0 0", b"0 9 99999999999999999999 1"])
def test_byte_range_without_contents_in_its_gap_is_no_signature(byte_range):
    assert find_digital_signatures(simple_pdf() + b"/ByteRange [%s]" % byte_range) == []


def test_gap_without_the_angle_brackets_is_a_signature():
    pdf = b"/Contents <abcd> /ByteRange [0 11 15 20]"
    assert [signature.end for signature in find_digital_signatures(pdf)] == [35]
