"""The `graph` domain: every object that is reachable from the trailer."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence

from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.model.stored_text import FIELD_PLACEHOLDER
from pdfprobe.core.plugins.contract import NoPages, Options, Signed
from pdfprobe.core.plugins.graph_format import UNREADABLE_PREFIX
from pdfprobe.core.plugins.signing import Adapter
from pdfprobe.core.plugins.spool import Spool
from pdfprobe.probes.graph.harmless import CREATION_DATE_KEY, WRITER_INFO_KEYS
from pdfprobe.probes.mapping.signature import Settings

__all__ = ["KINDS", "Settings", "is_graph_path", "sign"]

KINDS = {
    "lost": f"the second side loses {FIELD_PLACEHOLDER}",
    "added": f"the second side adds {FIELD_PLACEHOLDER}",
    "changed": f"the sides differ in {FIELD_PLACEHOLDER}",
    "recompressed": "an image is recompressed without a visible change",
    "unreadable": f"there is an unreadable part in {FIELD_PLACEHOLDER}",
}

_HEADER = re.compile(rb"%PDF-\d\.\d")
_ANSWER_KEYS = {"trailer", "objects", "page_count", "streams"}
_UNREADABLE_MARKERS = [f'{separator}"{UNREADABLE_PREFIX}'.encode() for separator in ":,["]


def is_graph_path(keys: Sequence[str]) -> bool:
    """Return whether `keys` start with a standard entry of the canonical graph."""
    return bool(keys) and keys[0] in ("Root", "Info", "Pages", "PageTree", "*")


def sign(adapter: Adapter, pdf: bytes, options: Options, spool: Spool) -> Signed:
    """Run `adapter`, and spool two pages: the objects as JSON, and the concatenated streams."""
    answer = adapter(pdf, options)
    if not isinstance(answer, Mapping) or answer.keys() != _ANSWER_KEYS:
        raise TypeError(f"expected the result of pdfprobe.read_graph, got {type(answer).__name__}")
    if not answer["page_count"]:
        raise NoPages("the engine found no page")
    trailer = dict(answer["trailer"])
    if isinstance(info := trailer.get("Info"), dict):
        omitted_keys = (
            (*WRITER_INFO_KEYS, CREATION_DATE_KEY) if options.for_pair else WRITER_INFO_KEYS
        )
        trailer["Info"] = {key: info[key] for key in info if key not in omitted_keys}
    streams = answer["streams"]
    content = {**answer, "trailer": trailer, "streams": list(map(len, streams))}
    encoded_objects = json.dumps(content, separators=(",", ":"), check_circular=False).encode()
    stream_data = b"".join(streams)
    spool.add_page(encoded_objects, is_output=False)
    spool.add_page(stream_data, is_output=False)

    hasher = hashlib.sha256(encoded_objects)
    hasher.update(stream_data)
    # With these two, equal signatures imply that the `save` judge finds no change of the summary.
    header = _HEADER.search(pdf)
    hasher.update(repr((header and header[0], b"/Encrypt" in pdf)).encode())
    # Unreadable parts are known to be equal only if they are parts of the same file.
    if any(marker in encoded_objects for marker in _UNREADABLE_MARKERS):
        hasher.update(compute_sha256(pdf).encode())
    return Signed(hasher.hexdigest())
