"""The worker task that makes all of `reduce`'s calls to PDF libraries, under the limits."""

import marshal
import runpy
import sys
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pdfprobe.commands.reduce.object_graph import MAX_UNCOMPRESSED_BYTES, Dictionary, ObjectGraph
from pdfprobe.commands.reduce.syntax import Node, parse_object
from pdfprobe.commands.reduce.worker_messages import ScriptRequest, TextRequest, decode_request
from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.summary.walker import read_header_version

# The main process parses content streams, and it has no limits. A larger stream stays unparsed.
_MAX_CONTENT_STREAM_BYTES = 8 << 20
_MAX_TOTAL_CONTENT_BYTES = 256 << 20
_MAX_NESTING_DEPTH = 100
_DEFAULT_PDF_VERSION = "1.7"
_TRAILER_OBJECT_NUMBER = -1  # PyMuPDF's convention.
_PRESERVED_TRAILER_KEYS = b"/Root", b"/Info", b"/ID"
_CONTENT_STREAM_KEYS = b"/Contents", b"/CharProcs"
_UNBOUNDED_RECTANGLE = -1e9, -1e9, 1e9, 1e9


class Task:
    """Runs a reproduction script, extracts a PDF's text, or reads its object graph."""

    def warm_up(self) -> None:
        """Import nothing in advance, since a script may need another version of a library."""

    def run_task(self, message: dict[str, Any], report_progress: Callable[[], None]) -> object:
        """Perform the `WorkerRequest` that `message` encodes."""
        request, options = decode_request(message)
        if isinstance(request, ScriptRequest):
            return _run_script(request, options)
        from pdfprobe.engines.pymupdf.document import open_document

        pdf = Path(request.pdf_path).read_bytes()
        with open_document(pdf, options) as document:
            if isinstance(request, TextRequest):
                return _extract_page_texts(document, report_progress)
            if request.optimize:
                document.subset_fonts()
            version = read_header_version(pdf) or _DEFAULT_PDF_VERSION
            graph = _read_object_graph(document, version, report_progress)
        if request.optimize:
            _compress_streams(graph)
        graph_fields = graph.version, graph.trailer, graph.objects, graph.streams, graph.contents
        return Path(request.output_path).write_bytes(marshal.dumps(graph_fields))


def _extract_page_texts(document: Any, report_progress: Callable[[], None]) -> list[str]:
    """Extract each page's text, including text outside the page boundaries."""
    page_texts = []
    for page in document:
        report_progress()
        page_texts.append(page.get_text(flags=0, clip=_UNBOUNDED_RECTANGLE))
    return page_texts


def _read_object_graph(
    document: Any, version: str, report_progress: Callable[[], None]
) -> ObjectGraph:
    """Read the objects that are reachable from the trailer, breadth first."""
    graph = ObjectGraph(version, _read_trailer(document), objects={}, streams={}, contents={})
    content_budget = _MAX_TOTAL_CONTENT_BYTES
    pending = deque(_iter_references(graph.trailer, is_content=False))
    while pending:
        object_number, is_content = pending.popleft()
        if object_number in graph.objects:
            continue
        report_progress()
        node = graph.objects[object_number] = _read_object_or_null(document, object_number)
        if isinstance(node, dict) and document.xref_is_stream(object_number):
            node.pop(b"/Length", None)
            graph.streams[object_number] = document.xref_stream_raw(object_number) or b""
            if is_content or b"/BBox" in node:
                content = document.xref_stream(object_number) or b""
                if len(content) <= min(content_budget, _MAX_CONTENT_STREAM_BYTES):
                    graph.contents[object_number] = content
                    content_budget -= len(content)
            is_content = False
        pending.extend(_iter_references(node, is_content))
    return graph


def _compress_streams(graph: ObjectGraph) -> None:
    """Compress the large streams that have no filter, in place."""
    for object_number, data in graph.streams.items():
        dictionary = graph.get_dictionary(object_number)
        if b"/Filter" not in dictionary and len(data) > MAX_UNCOMPRESSED_BYTES:
            dictionary[b"/Filter"] = b"/FlateDecode"
            graph.streams[object_number] = zlib.compress(data)


def _read_trailer(document: Any) -> Dictionary:
    trailer = _read_object(document, _TRAILER_OBJECT_NUMBER)
    assert isinstance(trailer, dict)
    return {key: trailer[key] for key in _PRESERVED_TRAILER_KEYS if key in trailer}


def _read_object(document: Any, object_number: int) -> Node:
    return parse_object(document.xref_object(object_number, compressed=True, ascii=True).encode())


def _read_object_or_null(document: Any, object_number: int) -> Node:
    try:
        return _read_object(document, object_number)
    except MemoryError:
        raise
    except Exception:  # In PDF, a reference to a missing or unreadable object means null.
        return b"null"


def _iter_references(node: Node, is_content: bool, depth: int = 0) -> Iterator[tuple[int, bool]]:
    """Yield each object number in `node`, and whether a stream there is a content stream."""
    if depth > _MAX_NESTING_DEPTH:
        raise ValueError(f"an object is nested more than {_MAX_NESTING_DEPTH} deep")
    if isinstance(node, int):
        yield node, is_content
    elif isinstance(node, list):
        for item in node:
            yield from _iter_references(item, is_content, depth + 1)
    elif isinstance(node, dict):
        for key, value in node.items():
            yield from _iter_references(value, is_content or key in _CONTENT_STREAM_KEYS, depth + 1)


def _run_script(request: ScriptRequest, options: Options) -> list[str]:
    """Call the script's function for `request.engine_key`, with that engine's library version.

    Return the `repr` of its answer, or of both answers of a round trip.
    """
    sys.path[:0] = request.import_paths
    blocked_modules = list(request.blocked_modules)
    if request.standalone:
        blocked_modules += [name for name in sys.modules if name.partition(".")[0] == "pdfprobe"]
    # None in sys.modules makes an import fail.
    sys.modules.update(dict.fromkeys(blocked_modules))  # type: ignore[arg-type]
    script_globals = runpy.run_path(request.script_path)
    script_globals["PASSWORD"] = options.password
    answer = script_globals["ENGINES"][request.engine_key](script_globals["PDF_BYTES"])
    answers = answer.values() if request.is_round_trip else [answer]
    return list(map(repr, answers))
