"""Save each PDF of a corpus again, and list the findings of `pair`, for labelling.

    python benchmarks/resaved_pairs.py CORPUS

pypdf, PyMuPDF and PDFium each save a third of the files. Every file is also paired with itself.
"""

import io
import sys
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path

import pymupdf
import pypdf
import pypdfium2
from inputs import find_pdfs
from limits import run_limited

import pdfprobe

_MAX_PAGES = 2


def save_with_pypdf(path: Path) -> bytes:
    output = io.BytesIO()
    pypdf.PdfWriter(clone_from=path).write(output)
    return output.getvalue()


def save_with_pymupdf(path: Path) -> bytes:
    return bytes(pymupdf.open(path).tobytes(garbage=4, use_objstms=True))


def save_with_pdfium(path: Path) -> bytes:
    output = io.BytesIO()
    pypdfium2.PdfDocument(path).save(output)
    return output.getvalue()


def list_failing_findings(original: Path, other: Path) -> list[str]:
    report = pdfprobe.pair(original, other, max_pages=_MAX_PAGES)
    assert isinstance(report, pdfprobe.Report)
    return [
        f"{result.domain} {finding.kind} {finding.field} {finding.excerpt or finding.detail!a}"
        for result in report.domains
        for finding in result.findings
        if not finding.passes
    ]


def main() -> None:
    counts: Counter[str] = Counter()
    savers = cycle([save_with_pypdf, save_with_pymupdf, save_with_pdfium])
    with tempfile.TemporaryDirectory() as directory:
        saved_path = Path(directory, "saved.pdf")
        for path, save in zip(find_pdfs([Path(sys.argv[1])]), savers, strict=False):
            if findings := list_failing_findings(path, path):
                outcome = "fails against itself"
            elif saved_pdf := run_limited(save, path):
                saved_path.write_bytes(saved_pdf)
                findings = list_failing_findings(path, saved_path)
                outcome = "fails" if findings else "passes"
            else:
                outcome = "cannot be saved"
            counts[outcome] += 1
            for finding in findings:
                print(path.name, save.__name__, outcome, finding, sep="\t", flush=True)
    print(dict(counts))


if __name__ == "__main__":
    main()
