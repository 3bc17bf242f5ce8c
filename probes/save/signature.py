"""The `save` domain: the document as an engine writes it, checked by a round trip."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, override

from pdfprobe.core.model.stored_text import FIELD_PLACEHOLDER
from pdfprobe.core.plugins.contract import Options, Signed
from pdfprobe.core.plugins.signing import Adapter
from pdfprobe.core.plugins.spool import OutputLimit, Spool, SpoolError
from pdfprobe.probes.conformance.signature import BROKEN_CLAIM, LOST_CLAIM
from pdfprobe.probes.mapping.signature import Settings
from pdfprobe.probes.security.signature import INPUT_MARKERS

if TYPE_CHECKING:
    from pdfprobe.core.model.report import RoundTrip
    from pdfprobe.core.plugins.case import Answer, ReferenceRequest, ReferenceResult

__all__ = [
    "EXACT_ONLY_ON_REQUEST",
    "KINDS",
    "MAY_EMBED_TIME",
    "WARMUP_DOMAINS",
    "Settings",
    "get_reference_requests",
    "list_round_trips",
    "sign",
]

EXACT_ONLY_ON_REQUEST = True
"""Even two versions of an engine write different bytes, so only `--exact` compares the bytes."""

MAY_EMBED_TIME = True
WARMUP_DOMAINS = ("graph",)

BROKEN_SIGNATURE = "broken_signature"
KINDS = {
    "lost": f"saving loses {FIELD_PLACEHOLDER}",
    "added": f"saving adds {FIELD_PLACEHOLDER}",
    "changed": f"saving changes {FIELD_PLACEHOLDER}",
    "recompressed": "saving recompresses an image without a visible change",
    "unreadable": f"the round trip cannot read a part of {FIELD_PLACEHOLDER}",
    "text": "saving changes the text",
    "pixels": "saving changes how a page looks",
    BROKEN_SIGNATURE: "saving breaks a digital signature",
    BROKEN_CLAIM: f"saving breaks a valid claim, by rule {FIELD_PLACEHOLDER}",
    LOST_CLAIM: f"saving loses the valid claim {FIELD_PLACEHOLDER}",
    "bytes": "the saved bytes differ",
}

_BUFFER_BYTES = 1 << 16
_ROUND_TRIP_DOMAINS = ("parser", "text", "renderer", "graph")


def sign(adapter: Adapter, pdf: bytes, options: Options, spool: Spool) -> Signed:
    """Run `adapter` and sign the bytes that it writes, as `SHA256:LENGTH`."""
    sink = _Sink(spool)
    # BufferedWriter is implemented in C, and libraries make some 100,000 writes of a few bytes.
    output_stream = io.BufferedWriter(sink, _BUFFER_BYTES)
    try:
        adapter(pdf, options, output_stream)
        if not output_stream.closed:
            output_stream.flush()
    finally:
        sink.close()
        # PDFium reports success after a failed write, and PyMuPDF wraps the error in its own type.
        if sink.write_error:
            raise sink.write_error from None
    if not sink.byte_count:
        raise ValueError("the adapter wrote nothing to `out`")
    return Signed(f"{sink.hasher.hexdigest()}:{sink.byte_count}")


def get_reference_requests(answers: Sequence[Answer]) -> Iterator[ReferenceRequest]:
    """Request a reference run on each engine's output, in every domain of the round trip."""
    # Imported lazily because an engine's worker loads only the standard library.
    from pdfprobe.core.plugins.case import ReferenceRequest

    for answer in answers:
        for domain in _ROUND_TRIP_DOMAINS:
            yield ReferenceRequest(
                domain,
                output_of=answer.engine,
                keeps_content=domain == "graph",
                implied_by="graph" if domain == "parser" else None,
            )
        yield ReferenceRequest("security", output_of=answer.engine, input_markers=INPUT_MARKERS)
        yield ReferenceRequest("conformance", output_of=answer.engine, requires_selection=True)


def list_round_trips(references: Sequence[ReferenceResult]) -> Iterator[RoundTrip]:
    """Yield the reference engine of each round trip, and the number of pages that it compared."""
    from pdfprobe.core.model.report import RoundTrip

    document_page_count = 0
    for reference in references:
        if reference.request.domain == "security" or reference.request.excluded_engine:
            continue
        if reference.request.domain == "conformance" and not reference.input:
            continue
        page_count = 0
        if reference.input and not reference.failure:
            declared_count = (reference.input.summary or {}).get("pages")
            page_count = (
                declared_count if isinstance(declared_count, int) else len(reference.input.pages)
            )
        request = reference.request
        # The graph covers the whole document, as the summary does.
        if request.domain == "parser":
            document_page_count = page_count
        elif (
            request.domain in ("graph", "conformance") and reference.input and not reference.failure
        ):
            page_count = document_page_count
        yield RoundTrip(request.output_of or "", request.domain, reference.referee, page_count)


class _Sink(io.RawIOBase):
    """A write-only raw stream that hashes and spools its data.

    It has no `name` attribute, because PyMuPDF would write to that path instead. The class name is
    part of the `error:` signature of an adapter that reads `out.name`, and must not change.
    """

    def __init__(self, spool: Spool):
        self._spool = spool
        self.hasher = hashlib.sha256()
        self.byte_count = 0
        self.write_error: OutputLimit | SpoolError | None = None

    @override
    def writable(self) -> bool:
        return True

    @override
    def tell(self) -> int:
        return self.byte_count

    @override
    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        raise io.UnsupportedOperation("`out` cannot seek; save to a BytesIO and write that")

    @override
    def write(self, data: Any) -> int:
        if self.write_error:
            raise self.write_error
        try:
            self._spool.add_bytes(data)
        except (OutputLimit, SpoolError) as error:
            self.write_error = error
            raise
        self.hasher.update(data)
        self.byte_count += len(data)
        return len(data)
