"""The commands as functions. Invalid usage raises UsageError; engine failures are in the result."""

import io
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

from pdfprobe.commands.callbacks import Callback, compare_callbacks
from pdfprobe.commands.diff.command import run_diff
from pdfprobe.commands.options import PathLike, ProbeOptions, validate_options
from pdfprobe.commands.pair.command import run_pair
from pdfprobe.commands.pair.inputs import are_two_files
from pdfprobe.commands.replay.command import run_replay
from pdfprobe.commands.session import Session
from pdfprobe.commands.show import run_probe
from pdfprobe.commands.sweep import run_compare, run_sweep
from pdfprobe.core.config.run_config import DEFAULT_REPEATS
from pdfprobe.core.model.report import Report
from pdfprobe.corpus.discovery import DocumentInput
from pdfprobe.results.formats.sweep import Sweep
from pdfprobe.results.run_results import RunResults

if TYPE_CHECKING:
    from pdfprobe.commands.engines.check_model import CheckReport
    from pdfprobe.results.formats.records import StreamReport

type DocumentInputs = DocumentInput | Iterable[DocumentInput] | None
type ReportCallback = Callable[[Report], object]


def compare(
    pdf: DocumentInput,
    *,
    out: PathLike | None = None,
    expected: PathLike | None = None,
    **options: Unpack[ProbeOptions],
) -> Report:
    """Compare the engines on one document, given as a path or as bytes."""
    results = run_compare(Session(options), pdf, _to_path(out), _to_path(expected))
    return next(results.iter_reports())


def sweep(
    paths: DocumentInputs = None,
    *,
    out: PathLike | None = None,
    expected: PathLike | None = None,
    baseline: PathLike | None = None,
    previous: PathLike | None = None,
    strict: bool = False,
    each: ReportCallback | None = None,
    **options: Unpack[ProbeOptions],
) -> Sweep:
    """Compare the engines on many documents. `each` receives every report, ordered by name."""
    results = run_sweep(
        Session(options),
        _list_inputs(paths),
        out=_to_path(out),
        expected=_to_path(expected),
        baseline=_to_path(baseline),
        previous=_to_path(previous),
        strict=strict,
    )
    return _deliver_results(results, each)


def diff(
    old: PathLike,
    new: PathLike,
    paths: DocumentInputs = None,
    *,
    out: PathLike | None = None,
    expected: PathLike | None = None,
    baseline: PathLike | None = None,
    fail_on: Literal["change", "regression"] = "change",
    each: ReportCallback | None = None,
    **options: Unpack[ProbeOptions],
) -> Sweep:
    """Compare two engine versions on `paths`, or on the grid. `engines` selects the peers."""
    results = run_diff(
        Session(options),
        os.fspath(old),
        os.fspath(new),
        _list_inputs(paths),
        out=_to_path(out),
        expected=_to_path(expected),
        baseline=_to_path(baseline),
        fail_on=fail_on,
    )
    return _deliver_results(results, each)


def replay(
    archive: PathLike,
    paths: DocumentInputs = None,
    *,
    defaults: PathLike | Mapping[str, object] | None = None,
    out: PathLike | None = None,
    each: ReportCallback | None = None,
    **options: Unpack[ProbeOptions],
) -> Sweep:
    """Compare the installed engines with `archive`, on its documents among `paths`."""
    results = run_replay(
        Session(options),
        Path(archive),
        _list_inputs(paths),
        defaults=defaults if isinstance(defaults, Mapping) else _to_path(defaults),
        out=_to_path(out),
    )
    return _deliver_results(results, each)


def pair(
    a: DocumentInput,
    b: DocumentInput,
    *,
    out: PathLike | None = None,
    each: ReportCallback | None = None,
    **options: Unpack[ProbeOptions],
) -> Report | Sweep:
    """Compare `a` with `b`. Two documents give a report, and two directories a summary."""
    results = run_pair(Session(options), a, b, out=_to_path(out))
    summary = _deliver_results(results, each)
    return next(results.iter_reports()) if are_two_files(a, b) else summary


def records(
    baseline: PathLike,
    candidate: PathLike,
    *,
    rules: PathLike | Mapping[str, Any] | None = None,
    out: PathLike | None = None,
) -> StreamReport:
    """Compare two NDJSON files of `{"topic", "log_time", "data"}`."""
    from pdfprobe.commands.records.command import compare_records

    return compare_records(Path(baseline), Path(candidate), rules, _to_path(out))


def probe(
    engine: PathLike, domain: str, pdf: DocumentInput, **options: Unpack[ProbeOptions]
) -> str:
    """Return the signature of one isolated run. That of a failure is `error:CLASS:SHA256`."""
    return run_probe(Session(options | {"engines": [engine], "domains": [domain]}), pdf)


def check_adapter(engine: PathLike, **options: Unpack[ProbeOptions]) -> CheckReport:
    """Run `engines check` in an adapter's own tests. A failed check raises AssertionError."""
    from pdfprobe.commands.engines.check_command import check_engine

    session = Session(options)
    result = check_engine(session, os.fspath(engine), session.options.domains)
    if not result.passed:
        raise AssertionError(str(result))
    return result


def compare_probes(
    pdf: DocumentInput,
    domains: Sequence[str],
    left: Callback,
    right: Callback,
    repeats: int = DEFAULT_REPEATS,
) -> Report:
    """Compare two callbacks `(domain, pdf) -> signature` exactly, in this process."""
    repeats = validate_options({"repeats": repeats}).get("repeats", DEFAULT_REPEATS)
    return compare_callbacks(pdf, domains, (left, right), repeats)


def compare_once(
    pdf: DocumentInput, domains: Sequence[str], left: Callback, right: Callback
) -> Report:
    """Run `compare_probes` with one repeat, for signatures that are known to be stable."""
    return compare_callbacks(pdf, domains, (left, right), repeats=1)


def _deliver_results(results: RunResults, callback: ReportCallback | None) -> Sweep:
    if callback:
        for report in results.iter_reports():
            callback(report)
    return results.sweep


def _list_inputs(paths: DocumentInputs) -> list[DocumentInput] | None:
    # A file is iterable, so each of its lines would become a document.
    if isinstance(paths, io.IOBase):
        raise TypeError("paths must be paths or bytes, not an open file")
    if isinstance(paths, str | os.PathLike | bytes | bytearray | memoryview):
        return [paths]
    return None if paths is None else list(paths)


def _to_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)
