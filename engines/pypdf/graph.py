"""The `graph` domain for pypdf."""

from typing import Any

from pypdf.generic import NameObject

from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.pypdf.adapter import PypdfObjects, open_document
from pdfprobe.engines.summary.graph import read_graph


def graph(pdf: bytes, options: Options) -> dict[str, Any]:
    # By default pypdf tries GBK for a name that is not UTF-8, where the others use Latin-1.
    default_charsets = getattr(NameObject, "CHARSETS", ())
    NameObject.CHARSETS = ("utf-8", "latin1")  # type: ignore[assignment]
    try:
        return read_graph(PypdfObjects(open_document(pdf, options)))
    finally:
        NameObject.CHARSETS = default_charsets  # type: ignore[assignment]
