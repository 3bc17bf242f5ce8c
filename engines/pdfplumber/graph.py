"""The `graph` domain for pdfplumber."""

from typing import Any

from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.pdfplumber.adapter import PdfminerObjects
from pdfprobe.engines.pdfplumber.document import open_document
from pdfprobe.engines.summary.graph import read_graph


def graph(pdf: bytes, options: Options) -> dict[str, Any]:
    return read_graph(PdfminerObjects(open_document(pdf, options)))
