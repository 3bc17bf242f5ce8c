"""`selftest`: sends known faults through the real pipeline, under the user's rules."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from pdfprobe.commands.batch import Batch, run_batch
from pdfprobe.commands.session import Session
from pdfprobe.core.config.run_config import AdapterSpec
from pdfprobe.core.model.documents import BytesSource
from pdfprobe.core.model.outcome import get_failure_category
from pdfprobe.core.model.report import Record, Report
from pdfprobe.core.pipeline.scheduler import WorkItem
from pdfprobe.core.pipeline.strategy import CrossEngineStrategy
from pdfprobe.corpus.generate.document import simple_pdf
from pdfprobe.results.aggregation import aggregate_reports
from pdfprobe.results.baseline import make_empty_baseline
from pdfprobe.results.clusters import find_occurrences
from pdfprobe.results.formats.sweep import Sweep

_FAULT_ADAPTER = "pdfprobe.engines.pymupdf.fault_injection"
_FAULT_BY_DOMAIN = {
    "parser": "a page is not counted",
    "renderer": "a word is not drawn",
    "text": "a digit is changed",
    "save": "a page is not saved",
}
_FAULT_BY_KIND = {"unstable": "every run gives other text", "crash": "the engine has a segfault"}
_DOCUMENT_AND_FAULT_BY_ALERT = {
    "summary_mismatch": ("text", "a signature is not the baseline's"),
    "distribution_drift": ("text", "a text verdict changes in every document"),
    "residual_nonzero": ("parser", "an engine's page counts disagree"),
}


class AlarmCheck(Record, frozen=True):
    alarm: str
    fault: str | None
    """Null for the control, which has no fault."""
    fired: bool


class SelftestResult(Record, frozen=True):
    passed: bool
    checks: tuple[AlarmCheck, ...]


def run_selftest(session: Session) -> SelftestResult:
    # Some of the faults are on the second page, so `max_pages` must not apply.
    session = session.replace_options(
        cache=False, domains=tuple(_FAULT_BY_DOMAIN), repeats=2, max_pages=None
    )
    sides = tuple(
        AdapterSpec(name=role, spec=role, module=_FAULT_ADAPTER, arguments=(role,), registered=True)
        for role in ("healthy", "faulty")
    )
    items = [
        WorkItem((_make_document(name),))
        for name in ("control", *_FAULT_BY_DOMAIN, *_FAULT_BY_KIND)
    ]
    batch = Batch(
        mode="sweep",
        config=session.build_config(sides),
        strategy=CrossEngineStrategy(),
        items=items,
    )
    results = run_batch(session, batch)
    reports = {report.input.name: report for report in results.iter_reports()}
    checks = tuple(_iter_checks(results.sweep, reports))
    for name, limit in results.sweep.rules.values["thresholds"].items():
        if limit and not name.startswith("minimum"):
            session.add_notice(f"thresholds.{name} is {limit}, so such faults may pass a sweep")
    return SelftestResult(all(check.fired == bool(check.fault) for check in checks), checks)


def _make_document(fault_name: str) -> BytesSource:
    pages = ["Crates shipped: 4821", "Signed at the gate."]
    return BytesSource(fault_name, simple_pdf(pages, info={"Subject": f"inject-{fault_name}"}))


def _iter_checks(summary: Sweep, reports: Mapping[str, Report]) -> Iterator[AlarmCheck]:
    control = reports["control"]
    baseline = make_empty_baseline(aggregate_reports(summary, [control], None), ())
    control_alerts = aggregate_reports(summary, [control], baseline).alerts
    yield AlarmCheck("control", None, fired=not control.equal or bool(control_alerts))
    for domain, fault in _FAULT_BY_DOMAIN.items():
        categories = [
            get_failure_category(occurrence.largest)
            for occurrence in find_occurrences(reports[domain].domains)
            if occurrence.key.domain == domain
        ]
        yield AlarmCheck(domain, fault, fired="different" in categories)
    for kind, fault in _FAULT_BY_KIND.items():
        kinds = [occurrence.key.kind for occurrence in find_occurrences(reports[kind].domains)]
        yield AlarmCheck(kind, fault, fired=kind in kinds)
    for name, (document, fault) in _DOCUMENT_AND_FAULT_BY_ALERT.items():
        # With the control's input, this is a later run in which only the answer has changed.
        later_report = replace(reports[document], input=control.input)
        alerts = aggregate_reports(summary, [later_report], baseline).alerts
        yield AlarmCheck(name, fault, fired=any(alert.name == name for alert in alerts))
