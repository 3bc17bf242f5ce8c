"""Helpers for the `sign` functions of domains. Standard library only."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from pdfprobe.core.hashing import compute_sha256, encode_canonical_json
from pdfprobe.core.plugins.contract import NoPages, Options, Signed
from pdfprobe.core.plugins.spool import Spool

type Adapter = Callable[..., Any]


def iter_checked_pages(answer: object, page_type: type, options: Options) -> Iterator[Any]:
    """Yield up to `options.max_pages` pages of `answer`. Raise for a wrong type or for no page."""
    if isinstance(answer, str | bytes | Mapping) or not isinstance(answer, Iterable):
        raise TypeError(f"expected one {page_type.__name__} per page, got {type(answer).__name__}")
    page_number = 0
    for page_number, page in enumerate(islice(answer, options.max_pages), 1):
        if not isinstance(page, page_type):
            raise TypeError(
                f"page {page_number} is {type(page).__name__}, not {page_type.__name__}"
            )
        yield page
    if not page_number:
        raise NoPages("the engine found no page")


def sign_json_pages(adapter: Adapter, pdf: bytes, options: Options, spool: Spool) -> Signed:
    """Implement `sign` for a domain whose adapters yield one JSON list per page."""
    page_hashes = []
    for page in iter_checked_pages(adapter(pdf, options), list, options):
        content = encode_canonical_json(page)
        spool.add_page(content)
        page_hashes.append(compute_sha256(content))
    signature = compute_sha256("".join(page_hashes).encode())
    return Signed(signature, tuple({"sha256": page_hash} for page_hash in page_hashes))
