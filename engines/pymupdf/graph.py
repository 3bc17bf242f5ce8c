"""The `graph` domain for PyMuPDF."""

from typing import Any

from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.pymupdf.document import open_document, pymupdf
from pdfprobe.engines.pymupdf.objects import MuPDFObjects
from pdfprobe.engines.summary.graph import read_graph
from pdfprobe.engines.summary.objects import Node

_DICTIONARY_TYPES = "StructElem", "Annot", "Font", "FontDescriptor", "ExtGState", "Action"


def graph(pdf: bytes, options: Options) -> dict[str, Any]:
    with open_document(pdf, options, _UnrepairedDocument) as document:
        return read_graph(_StrictObjects(document))


class _UnrepairedDocument(pymupdf.Document):  # type: ignore[misc]
    def _loadOutline(self) -> None:
        """Do nothing. PyMuPDF loads the outline on opening, which repairs its objects in place."""


class _StrictObjects(MuPDFObjects):
    """Raises for an object that exists but cannot be loaded, which the summary reads as null."""

    def is_stream(self, node: Node) -> bool:
        # Asking MuPDF is slow, and the most numerous dictionaries have types that are no streams.
        node_type = self.dictionary(node).get("Type")
        return node_type not in _DICTIONARY_TYPES and super().is_stream(node)

    def _serialize_object(self, number: int) -> str:
        try:
            return self._read_source(number)
        except Exception as error:
            is_in_xref = 0 < number < self._document.xref_length()
            if is_in_xref and "cannot find object in xref" not in str(error):
                raise
            return "null"
