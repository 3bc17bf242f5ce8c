"""Compares two signature callbacks in the caller's own process."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from pdfprobe.commands.session import Session
from pdfprobe.core.comparison.engine_failures import find_engine_failures
from pdfprobe.core.errors import UsageError
from pdfprobe.core.isolation.process_result import ProcessResult
from pdfprobe.core.model.documents import load_document
from pdfprobe.core.model.findings import make_finding
from pdfprobe.core.model.report import EngineInfo, Failure, Report, ReportOptions, Status
from pdfprobe.core.model.sanitization import sanitize_message
from pdfprobe.core.model.verdicts import build_domain_result, build_report
from pdfprobe.core.pipeline.repeats import merge_repeats
from pdfprobe.core.plugins.contract import Options, Unsupported
from pdfprobe.corpus.discovery import DocumentInput, find_document

type Callback = Callable[[str, bytes], str]

_DEFAULT_NAMES = "left", "right"


def compare_callbacks(
    pdf: DocumentInput, domains: Sequence[str], callbacks: tuple[Callback, Callback], repeats: int
) -> Report:
    """Call each of `callbacks` `repeats` times per domain, and compare the signatures exactly."""
    config = Session({"domains": domains or []}).build_config((), exact_by_default=True)
    source = find_document(pdf)
    document = load_document(source, config.limits.max_input)
    if document.rejection and not document.input.sha256:
        raise UsageError(f"{source.name}: {document.rejection.message}")
    names = _get_side_names(callbacks)
    results = []
    for domain in config.domains:
        observations = [
            merge_repeats(
                name, [_run_callback(callback, domain, document.data) for _ in range(repeats)]
            )
            for name, callback in zip(names, callbacks, strict=True)
        ]
        findings = find_engine_failures(observations, {name: name for name in names})
        left, right = observations
        if left.status == right.status == "ok" and left.signature != right.signature:
            findings.append(
                replace(make_finding("changed", names, "the signatures differ"), pairs=(names,))
            )
        results.append(
            build_domain_result(
                domain, observations, findings, max_listed=config.rules.top_level.details
            )
        )
    return build_report(
        document.input,
        ReportOptions(repeats, Options.dpi, None),
        tuple(EngineInfo(name, None) for name in names),
        tuple(results),
        config.get_rules_record(),
    )


def _get_side_names(callbacks: tuple[Callback, Callback]) -> tuple[str, str]:
    """Return the `name` attributes of `callbacks`, unless they are missing or equal."""
    names = []
    for callback, default_name in zip(callbacks, _DEFAULT_NAMES, strict=True):
        name = getattr(callback, "name", None)
        names.append(name if isinstance(name, str) and name else default_name)
    return _DEFAULT_NAMES if names[0] == names[1] else (names[0], names[1])


def _run_callback(callback: Callback, domain: str, pdf: bytes) -> ProcessResult:
    try:
        signature = callback(domain, pdf)
        if not isinstance(signature, str):
            raise TypeError(f"a signature is a str, not {type(signature).__name__}")
        if not signature:
            raise ValueError("the signature is empty")
    except Exception as error:
        status: Status = "unsupported" if isinstance(error, Unsupported) else "error"
        return ProcessResult(
            status, failure=Failure(type(error).__name__, sanitize_message(str(error)))
        )
    # The signature that `probe` returns for a failure is a failure, even if both sides return it.
    if signature.startswith("error:") and signature.count(":") == 2:
        error_type = signature.split(":")[1]
        status = "unsupported" if error_type == "Unsupported" else "error"
        return ProcessResult(status, failure=Failure(error_type, signature))
    return ProcessResult("ok", {"signature": signature.encode(errors="backslashreplace").decode()})
