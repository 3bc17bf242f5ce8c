"""Stub adapters that need no library, and stub documents that contain the adapters' answers."""

from support import read_json, read_ndjson, write_file

STUB_ADAPTER = """
import re
version = "1"
fingerprint = "1"

def read_answer(pdf, key):
    match = re.search(rb"\\n%s: (.*)" % key.encode(), pdf)
    return match and match[1].decode()

def text(pdf, options):
    answer = read_answer(pdf, NAME) or read_answer(pdf, "all") or "the same words"
    if answer.startswith("raise "):
        raise ValueError(answer.removeprefix("raise "))
    if answer == "decline":
        import pdfprobe
        raise pdfprobe.Unsupported("not for me")
    yield from answer.split("|")
"""


def make_stub_pdf(**answer_by_engine):
    """Return a document from which each stub engine extracts its answer, or else that of `all`.

    In an answer, `|` separates pages. "raise MESSAGE" makes the engine fail, and "decline" makes it
    raise `Unsupported`.
    """
    lines = "".join(f"{engine}: {answer}\n" for engine, answer in answer_by_engine.items())
    return f"%PDF-1.7\n{lines}%%EOF\n".encode()


def make_stub_engines(directory, *names):
    """Write a stub adapter for each name, and return the options that select them."""
    options = []
    for name in names:
        options += ["-e", write_file(directory / f"{name}.py", f"NAME = {name!r}\n{STUB_ADAPTER}")]
    return [*options, "-d", "text"]


def make_stub_corpus(directory, **pdf_by_name):
    """Write each document as NAME.pdf, and return `directory`."""
    for name, pdf in pdf_by_name.items():
        write_file(directory / f"{name}.pdf", pdf)
    return directory


def read_reports(archive):
    """Return the archive's reports by document name."""
    return {report["input"]["name"]: report for report in read_ndjson(archive / "documents.ndjson")}


def read_work_counts(archive):
    """Return the archive's counts of engine runs, cache hits and duplicates."""
    return read_json(archive / "run.json")["work"]
