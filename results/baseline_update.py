"""The update of a baseline from an archive, which changes only what the archive probed."""

import difflib
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from msgspec import UNSET
from msgspec.structs import replace

from pdfprobe.core.errors import UsageError, suggest_name
from pdfprobe.core.model.cluster_key import DOCUMENT_DOMAIN
from pdfprobe.core.model.report import Report
from pdfprobe.core.model.scores import EXPECTED_SIDE
from pdfprobe.results.baseline import make_empty_baseline
from pdfprobe.results.baseline_coverage import merge_engine_domains
from pdfprobe.results.baseline_editor import EntryEditor
from pdfprobe.results.document_set import find_missing_documents, make_corpus_document
from pdfprobe.results.formats.baseline import (
    Baseline,
    CorpusDocument,
)
from pdfprobe.results.formats.sweep import Sweep


@dataclass(frozen=True, kw_only=True)
class BaselineUpdate:
    """An updated baseline. The counts are of entries: pairs of a cluster and a document."""

    baseline: Baseline
    added_count: int
    fixed_count: int
    removed_documents: list[str]
    replaced_documents: list[str]
    """Those whose earlier content was removed, and whose new content was added."""

    @property
    def total_count(self) -> int:
        return sum(len(accepted.documents) for accepted in self.baseline.accepted)


def drop_engines(baseline: Baseline | None, names: Collection[str]) -> Baseline | None:
    """Return `baseline` without the engines `names`, and without the entries that need them."""
    if not names:
        return baseline
    if baseline is None:
        raise UsageError("--drop-engine: the baseline does not exist")
    known_names = [engine.name for engine in baseline.engines]
    if any(document.expected for document in baseline.documents):
        known_names.append(EXPECTED_SIDE)
    for name in names:
        if name not in known_names:
            hint = suggest_name(name, known_names)
            raise UsageError(f"--drop-engine: the baseline has no engine {name!r}; {hint}")
    engines = tuple(engine for engine in baseline.engines if engine.name not in names)
    if not engines:
        raise UsageError("--drop-engine: the baseline must keep at least one engine")
    clusters = []
    for accepted in baseline.accepted:
        entries = []
        for entry in accepted.documents:
            pairs = tuple(pair for pair in entry.pairs if set(pair).isdisjoint(names))
            if pairs or not entry.pairs:
                entries.append(replace(entry, pairs=pairs))
        remaining_names = tuple(name for name in accepted.engines if name not in names)
        if remaining_names and entries:
            clusters.append(replace(accepted, engines=remaining_names, documents=tuple(entries)))
    documents = baseline.documents
    if EXPECTED_SIDE in names:
        documents = tuple(replace(document, expected=()) for document in documents)
    return replace(
        baseline,
        engines=engines,
        accepted=tuple(clusters),
        documents=documents,
        engine_domains={
            name: domains for name, domains in baseline.engine_domains.items() if name not in names
        },
    )


def accept_findings(
    baseline: Baseline | None,
    sweep: Sweep,
    reports: Iterable[Report],
    *,
    cluster_ids: Collection[str],
    reason: str | None,
    document_names: Collection[str] = (),
) -> BaselineUpdate:
    """Add the findings of `cluster_ids` to `baseline`, and remove the fixed entries.

    If `cluster_ids` is empty, every new finding is added, and the documents that `sweep` reports
    as missing or replaced are removed. `document_names` limits both to those documents.
    """
    unknown_ids = set(cluster_ids) - {cluster.id for cluster in sweep.clusters}
    if unknown_ids:
        raise UsageError(f"--cluster: the archive has no cluster {min(unknown_ids)!r}")
    baseline = baseline or make_empty_baseline(sweep, ())
    editor = EntryEditor(baseline, sweep)
    expected_by_hash = {
        entry.sha256: entry.expected for entry in baseline.documents if entry.expected
    }
    # Only a run with `--expected` shows that a file is gone, and not merely left out.
    lost_names = set(
        () if cluster_ids or sweep.without_expected is UNSET else sweep.lost_expected or ()
    )
    documents = []
    for report in reports:
        is_selected = not document_names or report.input.name in document_names
        if is_selected:
            editor.add_report(report, cluster_ids, reason)
        document = make_corpus_document(report)
        expected_domains = set(expected_by_hash.get(document.sha256, ()))
        if is_selected and document.name in lost_names:
            expected_domains -= set(sweep.domains)
        expected_domains.update(document.expected)
        documents.append(replace(document, expected=tuple(sorted(expected_domains))))

    replaced_names = set(sweep.replaced or ())
    missing_names = (
        set() if cluster_ids else replaced_names.union(sweep.unprobed.get("missing", ()))
    )
    if document_names:
        _require_documents(document_names, {*missing_names, *(entry.name for entry in documents)})
        missing_names.intersection_update(document_names)
    unprobed_documents = find_missing_documents(_list_known_documents(baseline), documents)
    removed = [document for document in unprobed_documents if document.name in missing_names]
    retained = [document for document in unprobed_documents if document.name not in missing_names]
    updated = _update_reference_values(baseline, sweep, documents, retained)
    clusters = editor.build_clusters({document.sha256 or document.name for document in removed})
    accepts_loss = not cluster_ids and not document_names
    engine_domains = merge_engine_domains(baseline, sweep, accepts_loss=accepts_loss)
    removed_names = {document.name for document in removed}
    return BaselineUpdate(
        baseline=replace(updated, accepted=clusters, engine_domains=engine_domains),
        added_count=editor.added_count,
        fixed_count=len(editor.matcher.fixed_entries),
        removed_documents=sorted(removed_names - replaced_names),
        replaced_documents=sorted(removed_names & replaced_names),
    )


def _require_documents(names: Collection[str], known_names: Collection[str]) -> None:
    for name in names:
        if name not in known_names:
            matches = difflib.get_close_matches(name, known_names, n=1)
            hint = f"; did you mean {matches[0]!r}?" if matches else ""
            raise UsageError(f"--document: the archive has no document {name!r}{hint}")


def _list_known_documents(baseline: Baseline) -> Collection[CorpusDocument]:
    """Return the document set of `baseline`, or else the documents of its entries."""
    return baseline.documents or dict.fromkeys(
        CorpusDocument(entry.name, entry.sha256)
        for accepted in baseline.accepted
        for entry in accepted.documents
    )


def _update_reference_values(
    baseline: Baseline,
    sweep: Sweep,
    documents: list[CorpusDocument],
    unprobed_documents: list[CorpusDocument],
) -> Baseline:
    """Take over the engines, documents and alert values of `sweep`, unless that narrows them."""
    candidate = make_empty_baseline(sweep, [*documents, *unprobed_documents])
    has_all_engines = {engine.name for engine in baseline.engines} <= {
        engine.name for engine in sweep.engines
    }
    has_all_pages = (
        not sweep.options.max_pages
        or not baseline.domains
        or (sweep.options.max_pages >= (baseline.max_pages or float("inf")))
    )
    # Without a document set, only a run of whole directories can be taken for the corpus.
    is_partial = bool(unprobed_documents) or (
        not baseline.documents and sweep.is_selection is True and baseline.digest != sweep.digest
    )
    is_partial |= bool(sweep.lost_expected) and sweep.without_expected is UNSET
    # A 0.1.0 baseline records its domains only in its entries.
    domains = baseline.domains or [accepted.domain for accepted in baseline.accepted]
    has_all_domains = set(domains) <= {*sweep.domains, DOCUMENT_DOMAIN}
    if has_all_engines and has_all_domains and has_all_pages and not is_partial:
        return candidate
    # A 0.1.0 baseline gets no partial set, which would replace that of the previous archive.
    keeps_no_set = not baseline.documents and sweep.is_selection is True
    return replace(
        baseline,
        engines=candidate.engines if has_all_engines else baseline.engines,
        documents=() if keeps_no_set else candidate.documents,
    )
