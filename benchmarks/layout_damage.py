"""Measure how often the layout judge fails real first pages, and how much damage it detects.

    python benchmarks/layout_damage.py DIRECTORY...

PDFium's words are judged against PyMuPDF's. Where they agree, one of PyMuPDF's is then damaged.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from inputs import find_pdfs, make_answer
from limits import run_limited

from pdfprobe import Case, Options
from pdfprobe.engines.pdfium import layout as pdfium_layout
from pdfprobe.engines.pymupdf import layout as pymupdf_layout
from pdfprobe.probes.layout.judge import judge
from pdfprobe.probes.layout.signature import Settings

type Words = list[Any]

# Each takes a word's text and box, and returns the words that replace it.
MUTATIONS: dict[str, Callable[[str, float, float, float, float], Words]] = {
    "removed": lambda *_: [],
    "5 points right": lambda text, x0, y0, x1, y1: [[text, x0 + 5, y0, x1 + 5, y1]],
    "a line down": lambda text, x0, y0, x1, y1: [[text, x0, y1, x1, 2 * y1 - y0]],
}


def has_failing_finding(pdfium_words: Words, pymupdf_words: Words) -> bool:
    answers = (
        make_answer("pdfium", json.dumps(pdfium_words).encode()),
        make_answer("pymupdf", json.dumps(pymupdf_words).encode()),
    )
    return any(not judged.finding.passes for judged in judge(Case(answers, Settings())))


def evaluate_first_page(path: Path) -> list[str]:
    """Return the labels of the output rows in which the file counts."""
    pdf = path.read_bytes()
    try:
        pdfium_words: Words = next(pdfium_layout.layout(pdf, Options()))
        pymupdf_words: Words = next(pymupdf_layout.layout(pdf, Options()))
    except Exception:
        return []
    if not pymupdf_words:
        return []
    labels = ["pages with words"]
    if has_failing_finding(pdfium_words, pymupdf_words):
        return labels
    labels.append("agree")
    index = random.Random(path.name).randrange(len(pymupdf_words))
    for name, mutate in MUTATIONS.items():
        mutated_words = pymupdf_words.copy()
        mutated_words[index : index + 1] = mutate(*pymupdf_words[index])
        if has_failing_finding(pdfium_words, mutated_words):
            labels.append(f"detected: {name}")
    return labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="+", type=Path)
    counts: Counter[str] = Counter()
    for path in find_pdfs(parser.parse_args().directories):
        counts.update(run_limited(evaluate_first_page, path) or ())
    for label, count in counts.most_common():
        print(f"{count:5} {label}")


if __name__ == "__main__":
    main()
