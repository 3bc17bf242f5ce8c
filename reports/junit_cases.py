"""The test cases of a JUnit report."""

from collections import Counter
from collections.abc import Iterator

from pdfprobe.core.model.report import FAILING_VERDICTS, DomainResult
from pdfprobe.reports.document_view import build_finding_rows
from pdfprobe.reports.run_changes import describe_cause
from pdfprobe.reports.view_model import JUnitCase, JUnitOutcome, ReportView, Row, Severity
from pdfprobe.results.aggregation import UNPROBED_FAILURES, count_missing_documents
from pdfprobe.results.reproduction import build_reproduction_command
from pdfprobe.results.run_results import RunResults

_MAX_ROWS_IN_MESSAGE = 3


def iter_document_cases(results: RunResults, *, terse: bool) -> Iterator[JUnitCase]:
    """Yield a case for each domain of each document, and for each unprobed or replaced one."""
    new_failures = _find_new_failures(results)
    for report in results.iter_reports():
        document_name = report.input.name
        for result in report.domains:
            if result.verdict in FAILING_VERDICTS:
                yield _build_differing_case(
                    results, document_name, result, new_failures=new_failures, terse=terse
                )
            else:
                is_unanswered = result.verdict == "unanswered"
                yield JUnitCase(
                    class_name=result.domain,
                    name=document_name,
                    outcome=JUnitOutcome.SKIPPED if is_unanswered else JUnitOutcome.PASSED,
                    message=result.verdict,
                )
    for reason, document_names in results.sweep.unprobed.items():
        outcome = JUnitOutcome.SKIPPED
        if reason in UNPROBED_FAILURES:
            outcome = JUnitOutcome.ERROR
        elif reason == "missing" and count_missing_documents(results.sweep):
            outcome = JUnitOutcome.FAILURE
        for name in document_names:
            yield JUnitCase(class_name="unprobed", name=name, outcome=outcome, message=reason)
    for name in results.sweep.replaced or ():
        yield JUnitCase(
            class_name="replaced",
            name=name,
            outcome=JUnitOutcome.FAILURE,
            message="the same name, with other content",
        )


def iter_failing_row_cases(view: ReportView) -> Iterator[JUnitCase]:
    """Yield a failed case for each failing row of `view`, for a report without documents."""
    text_counts: Counter[str] = Counter()
    for section in view.sections:
        for row in section.rows:
            if row.severity is not Severity.FAIL:
                continue
            text_counts[row.text] += 1
            occurrence = text_counts[row.text]
            yield JUnitCase(
                class_name=view.command_name,
                # CI servers merge cases that have the same name.
                name=row.text if occurrence == 1 else f"{row.text} ({occurrence})",
                outcome=JUnitOutcome.FAILURE,
                message=row.text,
                rows=(row,),
            )


def _find_new_failures(results: RunResults) -> dict[tuple[str, str], list[str]]:
    """Return the id and cause of each unaccepted cluster, by its domain and document name."""
    causes = {}
    if changes := results.run.changes:
        for entry in changes.findings:
            cause = f": {describe_cause(entry, changes)}"
            causes.update({(entry.cluster, name): cause for name in entry.documents})
    new_failures: dict[tuple[str, str], list[str]] = {}
    for cluster in results.sweep.clusters:
        for name in cluster.documents if cluster.new is None else cluster.new:
            line = f"cluster {cluster.id} ({cluster.kind}){causes.get((cluster.id, name), '')}"
            new_failures.setdefault((cluster.domain, name), []).append(line)
    return new_failures


def _build_differing_case(
    results: RunResults,
    document_name: str,
    result: DomainResult,
    *,
    new_failures: dict[tuple[str, str], list[str]],
    terse: bool,
) -> JUnitCase:
    rows = [row for row in build_finding_rows(result) if row.severity is Severity.FAIL]
    message = "; ".join(row.text for row in rows[:_MAX_ROWS_IN_MESSAGE])
    is_error = result.verdict == "error"
    # An error that several domains share is clustered under the pseudo-domain `document`.
    domains = (result.domain, "document") if is_error else (result.domain,)
    lines = [line for domain in domains for line in new_failures.get((domain, document_name), ())]
    if lines:
        rows += (Row(text=line) for line in lines)
        outcome = JUnitOutcome.ERROR if is_error else JUnitOutcome.FAILURE
        if not terse:
            command = build_reproduction_command(
                results.sweep, document_name, result.domain, results.run
            )
            rows.append(Row(text="Reproduce it:", command=tuple(command)))
    else:
        outcome = JUnitOutcome.SKIPPED
        message = f"known: {message}" if rows else "a standing error"
    return JUnitCase(
        class_name=result.domain,
        name=document_name,
        outcome=outcome,
        message=message,
        rows=tuple(rows),
    )
