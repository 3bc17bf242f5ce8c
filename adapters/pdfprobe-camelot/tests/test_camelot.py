import subprocess
import sys

from pdfprobe_camelot.adapter import tables

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from pdfprobe.corpus.generate.tables import make_table_page

ROWS = [["Item", "Paid", "Owed"], ["Rope", "12", "30"], ["Chain", "85", "6"], ["Hook", "7", "4"]]


def test_the_adapter_conforms():
    assert {check.outcome for check in pdfprobe.check_adapter("camelot").checks} == {"passed"}


def test_loading_the_adapter_does_not_import_camelot():
    source = "import sys, pdfprobe_camelot.adapter; assert not {'camelot', 'cv2'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", source], check=True)


def test_the_flavor_setting_selects_the_parser():
    pdf = simple_pdf("\n".join(" ".join(row) for row in ROWS))
    assert list(tables(pdf, pdfprobe.Options())) == [[]]
    [[table]] = tables(pdf, pdfprobe.Options(settings={"flavor": "stream"}))
    assert " ".join(table[1]) == "Rope 12 30"


def test_the_cells_equal_those_of_pdfplumber():
    pdf = simple_pdf(make_table_page(ROWS))
    report = pdfprobe.compare(pdf, engines=["camelot", "pdfplumber"], domains="tables", cache=False)
    assert report.domains[0].verdict == "identical"
