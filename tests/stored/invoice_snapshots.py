"""The tests whose snapshots are stored. `test_stored.py` runs a copy beside each release's."""

import os

import pytest

from pdfprobe.corpus.generate.document import simple_pdf

RULES = {"masks": [{"text": r"Printed \d+ \w+"}]}


def make_invoice():
    date = os.environ.get("INVOICE_DATE", "1 May")
    total = os.environ.get("INVOICE_TOTAL", "1,450.00")
    return simple_pdf(f"Printed {date}\nTotal {total}", info={"Title": "Invoice"})


@pytest.mark.parametrize("customer", ["Müller/AG"])
def test_invoice(pdf_snapshot, customer):
    pdf_snapshot(make_invoice(), rules=RULES)
    pdf_snapshot(simple_pdf("Terms"), name="terms", domains=["text"])
