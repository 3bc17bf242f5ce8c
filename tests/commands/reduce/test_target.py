"""The selection of the finding to preserve."""

import pytest
from msgspec.structs import replace

from pdfprobe.commands.reduce.target import concerns_text
from pdfprobe.core.model.findings import make_finding


@pytest.mark.parametrize(
    ("text", "expected"),
    [("C:\\scans", True), ("Title", True), ("1200", True), ("pypdf", False), ("None", False)],
)
def test_match_searches_the_values_and_not_their_python_syntax(text, expected):
    values = {"pypdf": {"Title": "C:\\scans", "Sizes": [1200]}, "pymupdf": {"Title": None}}
    finding = replace(make_finding("field", list(values), "it differs"), values=values)
    assert concerns_text("parser", finding, text) is expected
