"""Measure the CPU time and peak memory of the `graph` domain by the number of items.

    python benchmarks/graph_scaling.py

Both sides are read with PyMuPDF and judged in one process. Every item differs between them.
"""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

from graph_answers import read_graph_answer

from pdfprobe.core.plugins.case import Case
from pdfprobe.corpus.generate.document import Page, simple_pdf
from pdfprobe.corpus.generate.objects import Entries, Indirect, Value
from pdfprobe.engines.pymupdf.graph import graph
from pdfprobe.probes.graph.judge import judge

ITEM_COUNTS = 5_000, 50_000


def make_pdf(feature: str, item_count: int, prefix: str) -> bytes:
    labels = [f"{prefix} {index}".encode() for index in range(item_count)]
    if feature == "annotations":
        notes: list[Entries] = [
            {"Subtype": "Text", "Rect": [0, 0, 9, 9], "Contents": label} for label in labels
        ]
        return simple_pdf(Page("Notes", annotations=notes))
    root = Indirect()
    if feature == "tags":
        root.value = {"K": [Indirect({"S": "P", "P": root, "Alt": label}) for label in labels]}
        return simple_pdf(catalog={"StructTreeRoot": root})
    entries: list[dict[str, Value]] = [{"Title": label, "Parent": root} for label in labels]
    items = [Indirect(item_entries) for item_entries in entries]
    for previous_index, index in pairwise(range(item_count)):
        entries[previous_index]["Next"] = items[index]
        entries[index]["Prev"] = items[previous_index]
    root.value = {"First": items[0], "Last": items[-1]}
    return simple_pdf(catalog={"Outlines": root})


def get_peak_mebibytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure_comparison(feature: str, item_count: int) -> tuple[float, float]:
    initial_mebibytes = get_peak_mebibytes()
    pdf_by_side = {side: make_pdf(feature, item_count, side) for side in "AB"}
    start = time.process_time()
    with tempfile.TemporaryDirectory() as directory:
        answers = tuple(
            read_graph_answer(side, graph, pdf, Path(directory, side))
            for side, pdf in pdf_by_side.items()
        )
        [judged] = judge(Case(answers))
    assert judged.finding.size == item_count
    return time.process_time() - start, get_peak_mebibytes() - initial_mebibytes


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as executor:
        for feature in "annotations", "tags", "bookmarks":
            for item_count in ITEM_COUNTS:
                seconds, mebibytes = executor.submit(
                    measure_comparison, feature, item_count
                ).result()
                print(f"{feature:12} {item_count:6} items  {seconds:5.2f} s  {mebibytes:4.0f} MiB")
