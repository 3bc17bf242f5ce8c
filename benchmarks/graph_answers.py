"""Read a document's graph in this process, for the benchmarks that call its judge directly."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pdfprobe.core.plugins.case import Answer
from pdfprobe.core.plugins.contract import Options
from pdfprobe.core.plugins.spool import Spool, SpooledPages
from pdfprobe.probes.graph.signature import sign

_MAX_OUTPUT_BYTES = 1 << 30


def read_graph_answer(
    engine: str, read_graph: Callable[..., Any], pdf: bytes, spool_path: Path
) -> Answer:
    with spool_path.open("wb") as file:
        spool = Spool(file, _MAX_OUTPUT_BYTES, lambda: None)
        signature = sign(read_graph, pdf, Options(), spool).signature
    return Answer(engine, engine, signature, content=SpooledPages(spool_path))
