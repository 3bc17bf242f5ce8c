"""The requests that `worker_client` sends to `worker_task`. They travel as JSON objects."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pdfprobe.core.plugins.contract import Options


@dataclass(frozen=True, kw_only=True)
class TextRequest:
    """A request for the text of each page."""

    pdf_path: str


@dataclass(frozen=True, kw_only=True)
class GraphRequest:
    """A request to write the marshalled fields of a PDF's `ObjectGraph` to `output_path`."""

    pdf_path: str
    output_path: str
    optimize: bool
    """Whether to subset the fonts to the glyphs in use, and compress uncompressed streams."""


@dataclass(frozen=True, kw_only=True)
class ScriptRequest:
    """A request to call one entry of a reproduction script's `ENGINES`."""

    script_path: str
    engine_key: str
    import_paths: Sequence[str]
    """The directories to prepend to `sys.path`, for another version of the library."""
    blocked_modules: Sequence[str]
    standalone: bool
    """Whether importing pdfprobe must fail."""
    is_round_trip: bool
    """Whether the entry returns one answer for the input and one for the saved file."""


type WorkerRequest = TextRequest | GraphRequest | ScriptRequest

_REQUEST_TYPES: dict[str, type[WorkerRequest]] = {
    request_type.__name__: request_type
    for request_type in (TextRequest, GraphRequest, ScriptRequest)
}


def encode_request(request: WorkerRequest, options: Options) -> dict[str, Any]:
    return {"type": type(request).__name__, "fields": asdict(request), "options": asdict(options)}


def decode_request(message: Mapping[str, Any]) -> tuple[WorkerRequest, Options]:
    return _REQUEST_TYPES[message["type"]](**message["fields"]), Options(**message["options"])
