"""Tests of the examples in docs/save.md."""

import json

import pytest

from pdfprobe.corpus.generate.document import Page, simple_pdf
from support import run_cli, write_file
from support.manual import run_doc_examples


@pytest.mark.slow
def test_doc_examples_run(tmp_path):
    field = {"Subtype": "Widget", "FT": "Tx", "T": b"qty", "V": b"4821", "Rect": [0, 0, 0, 0]}
    pdf = simple_pdf(Page("Order", annotations=[field]), info={"Title": "A"})
    write_file(tmp_path / "form.pdf", pdf)
    run_doc_examples("docs/save.md", tmp_path)
    exhibits = [json.loads(path.read_bytes()) for path in tmp_path.glob("*/evidence/**/*.json")]
    lost_values = {exhibit["field"]: exhibit["input"] for exhibit in exhibits if "input" in exhibit}
    assert lost_values == {
        "acroform": True,
        "fields": {"qty": "4821"},
        "info": {"Title": "A"},
    }
    arguments = "form.pdf", "-e", "copy_pages.py", "-d", "save", "--rules", "rules.toml"
    run_cli("compare", *arguments, cwd=tmp_path, expected_code=0)
