"""The set of documents of a run, and the documents that it lacks from a reference set."""

from collections.abc import Iterable

from pdfprobe.core.model.outcome import find_input_error, list_report_findings
from pdfprobe.core.model.report import Input, Report
from pdfprobe.core.model.scores import EXPECTED_SIDE
from pdfprobe.results.formats.baseline import Baseline, CorpusDocument
from pdfprobe.results.run_results import RunResults

_ERRORS_IDENTIFIED_BY_NAME = "EmptyFile", "NotPdf"


def make_corpus_document(report: Report) -> CorpusDocument:
    """Return the identity of the document of `report`: no hash if it is empty or not a PDF."""
    error = find_input_error(list_report_findings(report))
    has_identifying_content = not error or error.type not in _ERRORS_IDENTIFIED_BY_NAME
    sha256 = report.input.sha256 if has_identifying_content else None
    return CorpusDocument(report.input.name, sha256, expected=list_expected_domains(report))


def list_expected_domains(report: Report) -> tuple[str, ...]:
    """Return the domains in which the document was judged against an expected file."""
    if any(engine.name == EXPECTED_SIDE for engine in report.engines):
        return ()
    domains = (
        result.domain
        for result in report.domains
        if any(observation.engine == EXPECTED_SIDE for observation in result.observations)
    )
    return tuple(sorted(domains))


def list_reference_documents(
    baseline: Baseline | None, previous: RunResults | None
) -> list[CorpusDocument]:
    """Return the documents that a sweep must have: those of `baseline`, or else of `previous`.

    A document that was added since the last `accept`, and passed in `previous`, is included too.
    """
    documents = list(baseline.documents if baseline else ())
    if previous is None:
        return documents
    previous_documents = list(map(make_corpus_document, previous.iter_reports()))
    if not documents:
        return previous_documents
    if not (previous.baseline and previous.baseline.documents):
        return documents
    # A document of the earlier baseline may have been removed by an `accept` since.
    accepted = [*documents, *previous.baseline.documents]
    # Restoring a replaced document, or removing one that failed, loses nothing that was checked.
    excluded_names = {document.name for document in accepted}
    excluded_names.update(*(cluster.new or () for cluster in previous.sweep.clusters))
    added = find_missing_documents(previous_documents, accepted)
    return documents + [document for document in added if document.name not in excluded_names]


def find_missing_documents(
    reference: Iterable[CorpusDocument], present: Iterable[CorpusDocument | Input]
) -> list[CorpusDocument]:
    """Return the documents of `reference` whose hash, or else whose name, is not in `present`."""
    names, hashes = set(), set()
    for document in present:
        names.add(document.name)
        hashes.add(document.sha256)
    return [
        document
        for document in reference
        if (document.sha256 not in hashes if document.sha256 else document.name not in names)
    ]
