import os
import shutil
import subprocess
import sys

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import Page, simple_pdf

MAX_PAGE_SIZE = 14400, 14400


def get_observation(pdf, domain, **options):
    report = pdfprobe.compare(pdf, engines="poppler", domains=domain, cache=False, **options)
    return report.domains[0].observations[0]


def test_the_adapter_conforms():
    checks = pdfprobe.check_adapter("poppler").checks
    assert {check.check for check in checks if check.outcome != "passed"} == {"password"}
    assert {"signatures", "tampering"} <= {check.check for check in checks}


def test_a_page_too_large_for_the_memory_limit_is_an_error_not_one_pixel():
    observation = get_observation(simple_pdf(size=MAX_PAGE_SIZE), "renderer", max_memory="256M")
    assert observation.error.type == "MemoryError"


def test_a_title_cannot_imitate_a_field():
    pdf = simple_pdf(info={"Title": "a\nPages: 9\nEncrypted: yes"})
    assert get_observation(pdf, "parser").summary == get_observation(simple_pdf(), "parser").summary


def test_a_form_feed_in_the_text_does_not_end_the_page():
    operators = "/Span <</ActualText (a\\fb)>> BDC BT /F1 9 Tf 9 9 Td (ab) Tj ET EMC"
    assert len(get_observation(simple_pdf([Page(operators=operators), "Next"]), "text").pages) == 2


def test_a_missing_tool_names_the_install_command(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(pdfprobe.UsageError, match="apt-get install poppler-utils"):
        get_observation(simple_pdf(), "text")


def test_the_fingerprint_changes_with_a_tool(monkeypatch, tmp_path):
    def read_fingerprint():
        script = "from pdfprobe_poppler.adapter import fingerprint; print(fingerprint)"
        return subprocess.check_output([sys.executable, "-c", script])

    tool_path = shutil.copy(shutil.which("pdftotext"), tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    original_fingerprint = read_fingerprint()
    assert read_fingerprint() == original_fingerprint
    with open(tool_path, "ab") as file:
        file.write(b"patched")
    assert read_fingerprint() != original_fingerprint
