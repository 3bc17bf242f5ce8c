"""The main process's interface to `worker_task`."""

import marshal
from collections.abc import Iterator
from contextlib import contextmanager

from pdfprobe.commands.reduce.object_graph import ObjectGraph
from pdfprobe.commands.reduce.worker_messages import (
    GraphRequest,
    TextRequest,
    WorkerRequest,
    encode_request,
)
from pdfprobe.core.isolation.process_result import ProcessResult
from pdfprobe.core.model.report import Failure
from pdfprobe.core.pipeline.context import ExecutionContext

_TASK_MODULE = "pdfprobe.commands.reduce.worker_task"


def run_request(
    context: ExecutionContext, request: WorkerRequest, *, hash_seed: int = 1
) -> ProcessResult:
    """Run `request` in a worker, and wait for the result."""
    supervisor = context.pool.get_supervisor(_TASK_MODULE, arguments={}, seed=hash_seed)
    message = encode_request(request, context.config.options)
    return context.pool.submit(supervisor, message, rank=0).result()


def extract_page_texts(context: ExecutionContext, pdf: bytes) -> list[str] | Failure:
    """Return the text of each page of `pdf`, including text outside the page boundaries."""
    with _write_temporary_pdf(context, pdf) as pdf_path:
        result = run_request(context, TextRequest(pdf_path=pdf_path))
    return result.failure or list(result.value)


def read_object_graph(
    context: ExecutionContext, pdf: bytes, *, optimize: bool = False
) -> ObjectGraph | Failure:
    """Parse `pdf`. With `optimize`, also subset its fonts and compress its streams."""
    output_path = context.pool.allocate_path()
    with _write_temporary_pdf(context, pdf) as pdf_path:
        request = GraphRequest(pdf_path=pdf_path, output_path=str(output_path), optimize=optimize)
        result = run_request(context, request)
    return result.failure or ObjectGraph(*marshal.loads(output_path.read_bytes()))


@contextmanager
def _write_temporary_pdf(context: ExecutionContext, pdf: bytes) -> Iterator[str]:
    path = context.pool.allocate_path()
    path.write_bytes(pdf)
    try:
        yield str(path)
    finally:
        path.unlink(missing_ok=True)
