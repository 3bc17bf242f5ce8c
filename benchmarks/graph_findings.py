"""List what the graph adds to the `save` round trip on a corpus, for labelling.

    python benchmarks/graph_findings.py CORPUS

Each document is handled in one child process, under a time and a memory limit. Its graph is also
compared with a second reading of itself, which must find nothing.
"""

import io
import multiprocessing
import os
import resource
import sys
import tempfile
import uuid
from functools import cache
from importlib import import_module
from pathlib import Path

from graph_answers import read_graph_answer
from inputs import find_pdfs

from pdfprobe.core.model.report import Finding
from pdfprobe.core.plugins.case import Answer, Case, ReferenceResult
from pdfprobe.core.plugins.contract import Options
from pdfprobe.probes.graph.judge import judge
from pdfprobe.probes.save.graph_changes import judge_graph

CPU_SECONDS = 30
MEMORY_BYTES = 2 << 30
READERS_BY_SAVER = {
    "pdfium": ("pymupdf", "pypdf"),
    "pymupdf": ("pypdf", "pdfplumber"),
    "pypdf": ("pymupdf", "pdfplumber"),
}
ENGINES = "pdfium", "pdfplumber", "pymupdf", "pypdf"
ADAPTERS = {name: import_module(f"pdfprobe.engines.{name}.adapter") for name in ENGINES}
GRAPH_READERS = {
    name: import_module(f"pdfprobe.engines.{name}.graph").graph for name in ENGINES[1:]
}


@cache
def read_answer(engine: str, pdf: bytes, directory: Path) -> Answer | None:
    try:
        return read_graph_answer(engine, GRAPH_READERS[engine], pdf, directory / uuid.uuid4().hex)
    except Exception:
        return None


def list_save_findings(saver: str, pdf: bytes, directory: Path) -> list[Finding] | None:
    """Return the graph's findings, or None if the engine cannot save `pdf` or none can read it."""
    output = io.BytesIO()
    try:
        ADAPTERS[saver].save(pdf, Options(), output)
    except Exception:
        return None
    pdfs = pdf, output.getvalue()
    first_reader, second_reader = READERS_BY_SAVER[saver]
    original, saved = (read_answer(first_reader, item, directory) for item in pdfs)
    if original is None or saved is None:
        return None
    if original.signature == saved.signature:
        return []
    answers = original, saved
    try:
        summaries = [ADAPTERS[first_reader].parser(item, Options()) for item in pdfs]
    except Exception:
        return None
    result = judge_graph(Case(()), saver, answers, summaries)
    if request := result.confirmation_request:
        original, saved = (read_answer(second_reader, item, directory) for item in pdfs)
        confirmation = ReferenceResult(request, second_reader, original, saved)
        result = judge_graph(Case((), references=(confirmation,)), saver, answers, summaries)
    return [judged.finding for judged in result.unreported]


def print_findings(path: Path, directory: Path) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    pdf = path.read_bytes()
    answer = read_answer("pymupdf", pdf, directory)
    second_answer = read_answer.__wrapped__("pymupdf", pdf, directory)
    if answer and second_answer:
        print(path.name, "itself", len(list(judge(Case((answer, second_answer))))), sep="\t")
    for saver in READERS_BY_SAVER:
        findings = list_save_findings(saver, pdf, directory)
        if findings is not None:
            print(path.name, saver, len(findings), sep="\t")
        for finding in findings or ():
            print(path.name, saver, finding.kind, finding.field, ascii(finding.excerpt), sep="\t")


if __name__ == "__main__":
    for document_path in find_pdfs([Path(sys.argv[1])]):
        with tempfile.TemporaryDirectory() as spool_directory:
            process = multiprocessing.get_context("fork").Process(
                target=print_findings, args=(document_path, Path(spool_directory))
            )
            process.start()
            process.join()
        if process.exitcode:
            print(document_path.name, f"exit code {process.exitcode}", sep="\t", flush=True)
