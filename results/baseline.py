"""Reading and writing a baseline file."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from pdfprobe.core.errors import UsageError
from pdfprobe.core.file_locks import lock_directory
from pdfprobe.core.model.report import EngineInfo
from pdfprobe.core.serialization import encode_json
from pdfprobe.core.user_files import convert_table, read_user_json
from pdfprobe.results.alerts import sum_verdict_counts
from pdfprobe.results.archive.staging import replace_file
from pdfprobe.results.formats.baseline import Baseline, CorpusDocument
from pdfprobe.results.formats.sweep import Sweep

MAX_BASELINE_BYTES = 256 << 20


def read_baseline(path: Path) -> Baseline:
    """Read and validate a baseline file. Raise UsageError if it is invalid."""
    baseline = convert_table(read_user_json(path, MAX_BASELINE_BYTES), Baseline, path)
    # A lone surrogate or an integer over 64 bits would otherwise fail only after the whole sweep,
    # when the baseline is copied into the archive.
    try:
        encode_json(baseline)
    except TypeError as error:
        raise UsageError(f"{path}: {error}") from None
    return baseline


def write_baseline(path: Path, baseline: Baseline) -> None:
    """Write indented JSON with one line per document, which keeps diffs readable."""
    table = orjson.loads(encode_json(baseline))
    for cluster_table, accepted in zip(table["accepted"], baseline.accepted, strict=True):
        cluster_table["documents"] = [
            orjson.Fragment(encode_json(document)) for document in accepted.documents
        ]
    if baseline.documents:
        table["documents"] = [orjson.Fragment(encode_json(entry)) for entry in baseline.documents]
    replace_file(path, orjson.dumps(table, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


@contextlib.contextmanager
def edit_baseline(path: Path) -> Iterator[Baseline | None]:
    """Lock out other writers, and yield the baseline at `path`, or None if there is none."""
    with lock_directory(path.absolute().parent, wait=True):
        yield read_baseline(path) if os.path.lexists(path) else None


def make_empty_baseline(sweep: Sweep, documents: Iterable[CorpusDocument]) -> Baseline:
    """Return a baseline with the engines and reference values of `sweep`, and no findings."""
    return Baseline(
        schema="baseline.v1",
        engines=tuple(EngineInfo(engine.name, engine.version) for engine in sweep.engines),
        digest=sweep.digest,
        distribution=sum_verdict_counts(sweep),
        residual=sweep.residual,
        accepted=(),
        mode=sweep.mode,
        domains=sweep.domains,
        max_pages=sweep.options.max_pages,
        documents=tuple(sorted(documents, key=lambda document: document.name)),
        engine_domains={
            engine: tuple(sorted(domains))
            for engine, domains in sorted((sweep.engine_domains or {}).items())
        },
    )


def list_entry_hashes(baseline: Baseline) -> frozenset[tuple[str, str | None]]:
    """Return the cluster id and the document hash of each entry."""
    return frozenset(
        (accepted.cluster, entry.sha256)
        for accepted in baseline.accepted
        for entry in accepted.documents
    )
