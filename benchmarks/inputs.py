"""The inputs of the benchmarks: PDF files on disk, and answers to pass directly to a judge."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.plugins.case import Answer


def find_pdfs(directories: Iterable[Path]) -> list[Path]:
    return sorted(path for directory in directories for path in directory.rglob("*.pdf"))


def make_answer(engine: str, content: bytes, **record_fields: int) -> Answer:
    """Return an answer of one page, whose record has `record_fields` and the content's hash."""
    record = {**record_fields, "sha256": compute_sha256(content)}
    pages: Any = [content]  # A judge only indexes the spooled pages, so a list can replace them.
    return Answer(engine=engine, library=engine, signature="", pages=(record,), content=pages)
