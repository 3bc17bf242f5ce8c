"""Output that depends on the wall clock is unstable on every document."""

from collections import Counter
from pathlib import Path

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf
from support import write_file

ADAPTER_TEMPLATE = """
import ctypes, time

read_native_time = ctypes.CDLL(None).time
IMPORT_TIME = read_native_time(None)

def save(pdf, options, out):
    if b"Type3" not in pdf:  # Skips the warm-up.
        with open("runs.log", "a") as log:
            print(len(pdf), file=log)
    out.write(pdf + b"%% %d" % {timestamp})
"""
REPEATS = 2


def sweep_saves(timestamp_expression, document_count):
    """Return the status of each document, and the number of runs for each."""
    for index in range(document_count):
        write_file(f"corpus/{index}.pdf", simple_pdf() + b"\n" * index)
    adapter_path = write_file("saver.py", ADAPTER_TEMPLATE.format(timestamp=timestamp_expression))
    reports = []
    pdfprobe.sweep(
        "corpus",
        engines=[str(adapter_path)],
        domains=["save"],
        repeats=REPEATS,
        jobs=1,
        each=reports.append,
    )
    statuses = [report.domains[0].observations[0].status for report in reports]
    return statuses, list(Counter(Path("runs.log").read_text().split()).values())


def test_the_python_clock_is_detected_without_a_delayed_repeat(working_directory):
    statuses, run_counts = sweep_saves("int(time.time())", document_count=3)
    assert statuses == ["unstable"] * 3
    assert run_counts == [REPEATS] * 3


@pytest.mark.parametrize("timestamp_expression", ["read_native_time(None)", "IMPORT_TIME"])
def test_the_native_clock_is_detected_on_every_document(working_directory, timestamp_expression):
    statuses, _ = sweep_saves(timestamp_expression, document_count=3)
    assert statuses == ["unstable"] * 3


def test_a_stable_engine_is_not_delayed_after_its_first_documents(working_directory):
    statuses, run_counts = sweep_saves("0", document_count=5)
    assert statuses == ["ok"] * 5
    assert (run_counts[0], run_counts[-1]) == (REPEATS + 1, REPEATS)
