"""`show` and `probe`: one uncached run of one engine in one domain."""

import contextlib
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from pdfprobe.commands.session import Session
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.documents import load_document
from pdfprobe.core.model.report import Observation
from pdfprobe.core.model.sanitization import get_failure_signature
from pdfprobe.core.pipeline.context import ExecutionContext
from pdfprobe.core.pipeline.job import Job
from pdfprobe.core.pipeline.observation import ObservationHandle
from pdfprobe.core.pipeline.scope import JobScope
from pdfprobe.core.plugins.spool import SpooledPages
from pdfprobe.core.serialization import encode_json
from pdfprobe.corpus.discovery import DocumentInput, find_document


class RawAnswer(Struct, frozen=True):
    observation: Observation
    content: Iterable[bytes] = ()
    binary: bool = False


def run_probe(session: Session, pdf: DocumentInput) -> str:
    """Return the signature of one run."""
    with _open_observation(session, pdf) as handle:
        return handle.signature


@contextlib.contextmanager
def open_raw_answer(
    session: Session, pdf: DocumentInput, page: int | None, *, as_json: bool
) -> Iterator[RawAnswer]:
    """Yield JSON for a summary, UTF-8 for text, PNG for a rendered page, or the saved file."""
    is_image = session.options.domains == ("renderer",) and not as_json
    if is_image and not page:
        page = 1
    if page:
        session = session.replace_options(max_pages=page)
    with _open_observation(session, pdf) as handle:
        observation, path = handle.observation, handle.content_path
        if not handle.is_ok or not path:
            yield RawAnswer(observation)
        elif observation.summary is not None:
            yield RawAnswer(observation, [encode_json(observation.summary, pretty=True)])
        elif observation.pages is None:
            content = encode_json(observation, pretty=True) if as_json else path.read_bytes()
            yield RawAnswer(observation, [content], binary=not as_json)
        elif page and page > len(observation.pages):
            raise UsageError(f"--page {page}: the engine found {len(observation.pages)} pages")
        else:
            indexes = range(page - 1, page) if page else range(len(observation.pages))
            [domain] = session.options.domains
            yield RawAnswer(
                observation, _iter_pages(domain, observation, path, indexes, as_json), is_image
            )


@contextlib.contextmanager
def _open_observation(session: Session, pdf: DocumentInput) -> Iterator[ObservationHandle]:
    if len(session.options.engines) != 1 or len(session.options.domains) != 1:
        raise UsageError("name one engine with -e and one domain with -d")
    config = session.replace_options(cache=False).build_config(session.select_engines())
    [adapter], [domain] = config.engines, config.domains
    document = load_document(find_document(pdf), config.limits.max_input)
    with ExecutionContext(config) as context, JobScope(context, Job((document,))) as scope:
        available_domains = context.load_engine(adapter).metadata.domains
        if domain not in available_domains:
            names = ", ".join(available_domains) or "none"
            raise UsageError(
                f"the engine {adapter.name!r} has no domain {domain!r}; it has {names}"
            )
        if failure := document.rejection:
            observation = Observation(
                adapter.name, "error", get_failure_signature(failure), error=failure
            )
            yield ObservationHandle(observation=observation, library=adapter.name)
        else:
            side = scope.make_engine_side(adapter)
            yield side.start_observation(scope.collector, domain, 1, keep_content=True)()


def _iter_pages(
    domain: str, observation: Observation, path: Path, indexes: range, as_json: bool
) -> Iterator[bytes]:
    pages, records = SpooledPages(path), observation.pages or ()
    if domain == "renderer" and as_json:
        yield encode_json([records[index] for index in indexes], pretty=True)
    elif domain == "renderer":
        record = records[indexes[0]]
        yield _encode_png(pages[indexes[0]], int(record["width"]), int(record["height"]))
    elif domain == "text" and as_json:
        texts = [pages[index].decode("utf-8", "surrogatepass") for index in indexes]
        yield (
            encode_json([text.encode(errors="backslashreplace").decode() for text in texts]) + b"\n"
        )
    else:
        separator = b"\f" if domain == "text" else b"\n"
        for index in indexes:
            yield pages[index] + separator


def _encode_png(bgr_pixels: bytes, width: int, height: int) -> bytes:
    from PIL import Image

    buffer = io.BytesIO()
    Image.frombytes("RGB", (width, height), bgr_pixels, "raw", "BGR").save(buffer, "PNG")
    return buffer.getvalue()
