"""Timing of API calls in a loop and of snapshot tests, each beside its baseline."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from documents import write_invoice_pairs

_CALL_COUNT = 50
_BENCHMARK_DIRECTORY = Path(__file__).parent
_TEST_MODULE = """
import pytest
from documents import generate_invoice
{imports}

@pytest.mark.parametrize("number", range(30))
def test_invoice(number, {fixtures}):
    pdf = generate_invoice(number)
    {check}
"""
_SNAPSHOT_TESTS = _TEST_MODULE.format(
    imports="", fixtures="pdf_snapshot", check="pdf_snapshot(pdf)"
)
_PLAIN_TESTS = _TEST_MODULE.format(
    imports="import pymupdf",
    fixtures="",
    check="""page = pymupdf.open(stream=pdf)[0]
    assert page.get_pixmap(dpi=96).digest
    assert "Total" in page.get_text()""",
)


def measure_call_seconds(python: Path | str, function_name: str) -> float:
    """Return the mean time of a call on new files, including the first call's start-up."""
    with tempfile.TemporaryDirectory() as directory:
        cases = write_invoice_pairs(Path(directory, "cases"), _CALL_COUNT)
        output = subprocess.check_output(
            [python, _BENCHMARK_DIRECTORY / "call_loop.py", function_name, cases],
            env=os.environ | {"PDFPROBE_CACHE_DIR": str(Path(directory, "cache"))},
        )
    return float(output)


def measure_snapshot_and_plain_seconds(round_count: int) -> tuple[float, float]:
    """Return the median time of 30 snapshot tests, and of 30 tests that call PyMuPDF."""
    with tempfile.TemporaryDirectory() as directory:
        snapshot_path, plain_path = Path(directory, "test_a.py"), Path(directory, "test_b.py")
        snapshot_path.write_text(_SNAPSHOT_TESTS)
        plain_path.write_text(_PLAIN_TESTS)
        _measure_test_seconds(snapshot_path, "--pdf-snapshot-update")
        rounds = [
            (_measure_test_seconds(snapshot_path), _measure_test_seconds(plain_path))
            for _ in range(round_count)
        ]
    snapshot_seconds, plain_seconds = map(statistics.median, zip(*rounds, strict=True))
    return snapshot_seconds, plain_seconds


def _measure_test_seconds(test_path: Path, *options: str) -> float:
    """Return the time that pytest reports for the session, which excludes its own start-up."""
    result_path = test_path.with_suffix(".xml")
    subprocess.run(
        [sys.executable, "-m", "pytest", test_path, f"--junit-xml={result_path}", *options],
        cwd=test_path.parent,
        env=os.environ | {"PYTHONPATH": str(_BENCHMARK_DIRECTORY)},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    [suite] = ElementTree.parse(result_path).getroot()
    return float(suite.attrib["time"])
