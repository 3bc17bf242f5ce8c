"""The sections of a summary that list clusters: new, known, fixed and missing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pdfprobe.core.model.outcome import is_fix
from pdfprobe.reports.formatting import (
    describe_split,
    format_count,
    format_count_label,
    format_heading,
    format_identifier,
    format_name_list,
    get_cluster_title,
    get_extra_detail,
    get_finding_excerpt,
    get_finding_labels,
    is_document_check,
)
from pdfprobe.reports.run_changes import describe_cluster_causes
from pdfprobe.reports.view_model import Row, Section, Severity
from pdfprobe.results.formats.sweep import Cluster, ClusterMember
from pdfprobe.results.harm import get_cluster_sort_key
from pdfprobe.results.reproduction import build_reproduction_command
from pdfprobe.results.run_results import RunResults


def iter_cluster_sections(results: RunResults) -> Iterator[Section]:
    """Yield one section of all clusters, or with a baseline one of new and one of known ones."""
    if results.sweep.baseline:
        yield from _iter_new_and_known_sections(results)
    elif clusters := _exclude_fixes(results.sweep.clusters):
        # An archive of 0.1.0 stores its clusters by count.
        sorted_clusters = sorted(clusters, key=get_cluster_sort_key)
        title = f"{format_count(len(clusters), 'cluster')}, most harmful first"
        if sorted_clusters[-1].suspect_rounding and not sorted_clusters[0].suspect_rounding:
            title += ", rounding last"
        rows = _build_failing_rows(results, sorted_clusters)
        yield Section(title=title, rows=rows, severity=Severity.FAIL)
    yield from _iter_fix_section(results)


def _exclude_fixes(clusters: Sequence[Cluster]) -> tuple[Cluster, ...]:
    return tuple(cluster for cluster in clusters if not is_fix(cluster.example))


def _iter_fix_section(results: RunResults) -> Iterator[Section]:
    """Yield the changes of a `diff` that are probably fixes, unless the baseline accepts them."""
    fixes = [
        cluster
        for cluster in results.sweep.clusters
        if is_fix(cluster.example) and cluster.new != ()
    ]
    rows = tuple(
        replace(row, severity=Severity.PASS) for row in _build_failing_rows(results, fixes)
    )
    if rows:
        title = f"Probably fixes: {format_count(len(rows), 'cluster')}"
        yield Section(title=title, rows=rows, severity=Severity.PASS)


def iter_fixed_and_missing_sections(results: RunResults) -> Iterator[Section]:
    """Yield the findings that the baseline accepts and that this run did not produce."""
    outcome = results.sweep.baseline
    if outcome and outcome.fixed:
        yield Section(
            title="Fixed since the baseline",
            rows=_build_baseline_rows(results, outcome.fixed),
            severity=Severity.PASS,
        )
    replaced_names = set(results.sweep.replaced or ())
    entries_by_title: defaultdict[str, list[ClusterMember]] = defaultdict(list)
    for entry in outcome.missing if outcome else ():
        if entry.document in replaced_names:
            entries_by_title["Missing: accepted for the content that was replaced"].append(entry)
        else:
            entries_by_title["Missing: in the baseline, but not probed"].append(entry)
    for title, entries in sorted(entries_by_title.items()):
        rows = _build_baseline_rows(results, entries)
        yield Section(title=title, rows=rows, severity=Severity.WARN)


def choose_example_document(cluster: Cluster) -> str:
    """Return the witness, or the first new document if the baseline accepts the witness."""
    if cluster.new and cluster.witness not in cluster.new:
        return cluster.new[0]
    return cluster.witness


def get_cluster_labels(cluster: Cluster) -> list[str]:
    """Return the labels of the cluster's example, and its groups if there is no outlier."""
    labels = get_finding_labels(cluster.example)
    if split := describe_split(cluster.example):
        # The cluster's other findings may divide the engines differently.
        labels.append(split if cluster.count == 1 else f"for example {split}")
    return labels


def build_document_list_row(text: str, document_names: Sequence[str]) -> Row:
    """Return a row that counts `document_names` and lists the first of them."""
    return Row(
        label=format_count_label(len(document_names)),
        text=text,
        examples=(format_name_list(document_names),),
    )


def _iter_new_and_known_sections(results: RunResults) -> Iterator[Section]:
    clusters = sorted(results.sweep.clusters, key=get_cluster_sort_key)
    new_clusters = [cluster for cluster in _exclude_fixes(clusters) if cluster.new]
    known_clusters = [cluster for cluster in clusters if not cluster.new]
    if new_clusters:
        rows = _build_failing_rows(results, new_clusters)
        title = f"New: {format_count(len(rows), 'cluster')}"
        yield Section(title=title, rows=rows, severity=Severity.FAIL)
    if known_clusters:
        rows = tuple(
            Row(label=format_count_label(cluster.count), text=_describe_cluster(cluster))
            for cluster in known_clusters
        )
        yield Section(title=f"Known: {format_count(len(rows), 'cluster')}", rows=rows)


def _describe_cluster(cluster: Cluster, causes: Sequence[str] = ()) -> str:
    notes = get_cluster_labels(cluster)
    document_count, new_count = len(cluster.documents), len(cluster.new or ())
    if 0 < new_count < document_count:
        notes.append(f"new in {new_count:,} of {format_count(document_count, 'document')}")
    elif document_count != cluster.count:
        notes.append(f"in {format_count(document_count, 'document')}")
    title = get_cluster_title(cluster.domain, cluster.example)
    notes += causes
    heading = format_heading(title, domain=cluster.domain, engines=cluster.outliers, notes=notes)
    return f"{heading} [{cluster.id}]"


def _describe_witness(cluster: Cluster) -> str:
    finding = cluster.example
    location = f"{cluster.witness}, page {finding.page}" if finding.page else cluster.witness
    title = get_cluster_title(cluster.domain, finding)
    excerpt = get_finding_excerpt(finding) or get_extra_detail(finding, title)
    return f"{location}: {excerpt}" if excerpt else location


def _build_failing_rows(results: RunResults, clusters: Sequence[Cluster]) -> tuple[Row, ...]:
    causes_by_cluster = describe_cluster_causes(results.run.changes)
    return tuple(
        _build_failing_row(results, cluster, causes_by_cluster.get(cluster.id, ()))
        for cluster in clusters
    )


def _build_failing_row(results: RunResults, cluster: Cluster, causes: Sequence[str]) -> Row:
    document_name = choose_example_document(cluster)
    # A cluster stores an example finding only for its witness.
    example = _describe_witness(cluster) if document_name == cluster.witness else document_name
    command = build_reproduction_command(results.sweep, document_name, cluster.domain, results.run)
    return Row(
        label=format_count_label(cluster.count),
        text=_describe_cluster(cluster, causes),
        severity=Severity.FAIL,
        examples=(example,),
        command=tuple(command),
    )


def _build_baseline_rows(results: RunResults, entries: Sequence[ClusterMember]) -> tuple[Row, ...]:
    """Return a row for each cluster of `entries`, in descending order of document count."""
    accepted_clusters = results.baseline.accepted if results.baseline else ()
    accepted_by_id = {accepted.cluster: accepted for accepted in accepted_clusters}
    documents_by_id: defaultdict[str, list[str]] = defaultdict(list)
    for entry in entries:
        documents_by_id[entry.cluster].append(entry.document)
    rows = []
    for cluster_id, names in sorted(documents_by_id.items(), key=lambda item: -len(item[1])):
        if accepted := accepted_by_id.get(cluster_id):
            title = format_identifier(accepted.symptom)
            engines = () if is_document_check(accepted.domain) else accepted.engines
            text = format_heading(title, domain=accepted.domain, engines=engines)
            text += f" [{cluster_id}]"
        else:
            text = cluster_id
        rows.append(build_document_list_row(text, names))
    return tuple(rows)
