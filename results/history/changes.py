"""What changed since the previous run, and the cause of each new finding and changed answer."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pdfprobe.core.model.cluster_key import DOCUMENT_DOMAIN
from pdfprobe.core.model.report import Fingerprint
from pdfprobe.results.clusters import find_occurrences
from pdfprobe.results.document_set import make_corpus_document
from pdfprobe.results.formats.changes import Attribution, Cause, RunChanges, SettingChange
from pdfprobe.results.formats.run import RunInfo
from pdfprobe.results.formats.sweep import Cluster
from pdfprobe.results.history.documents import match_documents
from pdfprobe.results.history.settings import list_setting_changes, pair_engines
from pdfprobe.results.run_results import RunResults

_BASELINE_ALERTS = "summary_mismatch", "distribution_drift"
_ANSWER_OPTIONS = "max_pages", "repeats", "timeout", "max_memory", "max_input", "max_output"
_JUDGE_OPTIONS = "exact", "expected", "max_pages"
_DOMAINS_WITHOUT_PIXELS = "parser", "text", "graph", "layout"
_EXPECTED_FILE_CHANGE = SettingChange("expected", "expected files", None, None)

type _Column = tuple[str, str]
"""A domain and an engine."""
type _Explanation = tuple[Cause, tuple[int, ...]]


class _DocumentState(Struct, frozen=True):
    """What is kept of a report. The hashes are valid only within this process."""

    sha256: str | None
    signature_hashes: array[int]
    """One for each column that both runs have."""
    finding_hashes: dict[str, frozenset[int]]
    """By cluster id, the hash of each finding's fingerprint."""
    referees: frozenset[str]


def find_run_changes(old: RunResults, new: RunResults) -> RunChanges:
    """Compare the sweep `new` with the previous sweep `old`."""
    pairs = pair_engines(old.run, new.run)
    domains = [domain for domain in new.sweep.domains if domain in old.sweep.domains]
    columns = [(domain, after.name) for domain in domains for _, after in pairs]
    old_columns = [(domain, before.name) for domain in domains for before, _ in pairs]
    has_change_sets = not old.sweep.is_first_release
    old_states = _read_states(old, old_columns, has_change_sets)
    new_states = _read_states(new, columns, has_change_sets)
    match = match_documents(
        {name: state.sha256 for name, state in old_states.items()},
        {name: state.sha256 for name, state in new_states.items()},
    )
    edited_files = set()
    if old.sweep.without_expected and new.sweep.without_expected:
        edited_files = _find_edited_expected_files(old.run, new.run, match.old_names, domains)
    settings = list_setting_changes(old, new)
    if edited_files:
        settings += (_EXPECTED_FILE_CHANGE,)
    replaced_names = set(match.replaced)
    renamed_engines = {after.name for before, after in pairs if before.name != after.name}

    def list_changed_columns(name: str) -> list[_Column]:
        before, after = old_states[match.old_names[name]], new_states[name]
        rows = zip(columns, before.signature_hashes, after.signature_hashes, strict=True)
        return [column for column, old_hash, new_hash in rows if old_hash != new_hash]

    def explain_finding(name: str, cluster: Cluster) -> _Explanation:
        domain = cluster.domain
        if name not in match.old_names:
            return "replaced" if name in replaced_names else "added", ()
        before, after = old_states[match.old_names[name]], new_states[name]
        if after.finding_hashes[cluster.id] <= before.finding_hashes.get(cluster.id, frozenset()):
            return "previous_run", ()
        if domain not in (*domains, DOCUMENT_DOMAIN):
            return _explain_with([change.name == "domains" for change in settings])
        changed = [
            column
            for column in list_changed_columns(name)
            if domain in (column[0], DOCUMENT_DOMAIN)
        ]
        # A cluster's id includes the names of its outliers, and a name can include a version.
        changed += [(domain, engine) for engine in renamed_engines.intersection(cluster.outliers)]
        referees: Collection[str] = after.referees if domain == "save" else ()
        if domain == "visibility" or cluster.kind == "invisible_text":
            # A report does not record which engine rendered the page for these judges.
            referees = [engine.name for engine in new.run.engines]
        return _explain_with(
            [
                _affects_answers(change, changed)
                or _affects_judge(change, domain, referees)
                or (change is _EXPECTED_FILE_CHANGE and (name, domain) in edited_files)
                for change in settings
            ]
        )

    answers: dict[tuple[_Explanation, str | None], list[str]] = defaultdict(list)
    for name in sorted(match.old_names):
        explanations = {
            _explain_with([_affects_answers(change, [column]) for change in settings])
            for column in list_changed_columns(name)
        }
        for explanation in sorted(explanations):
            answers[explanation, None].append(name)
    findings: dict[tuple[_Explanation, str | None], list[str]] = defaultdict(list)
    for cluster in new.sweep.clusters:
        for name in cluster.documents if cluster.new is None else cluster.new:
            findings[explain_finding(name, cluster), cluster.id].append(name)

    renamed = [(old_name, name) for name, old_name in match.old_names.items() if old_name != name]
    changes = RunChanges(
        added=tuple(match.added),
        removed=tuple(match.removed),
        replaced=tuple(match.replaced),
        renamed=tuple(sorted(renamed)),
        settings=settings,
        answers=_build_attributions(answers),
        findings=_build_attributions(findings),
    )
    return replace(changes, explained_alerts=_list_explained_alerts(changes, old, new))


def _find_edited_expected_files(
    old: RunInfo, new: RunInfo, old_names: Mapping[str, str], domains: Sequence[str]
) -> set[tuple[str, str]]:
    """Return the document and domain of each expected file that was added, edited or removed."""
    return {
        (name, domain)
        for name, old_name in old_names.items()
        for domain in domains
        if old.expected_hashes.get(old_name, {}).get(domain)
        != new.expected_hashes.get(name, {}).get(domain)
    }


def _read_states(
    results: RunResults, columns: Sequence[_Column], has_change_sets: bool
) -> dict[str, _DocumentState]:
    def hash_fingerprint(fingerprint: Fingerprint) -> int:
        return hash(fingerprint if has_change_sets else replace(fingerprint, change_sets=()))

    states = {}
    for report in results.iter_reports():
        signatures = {
            (result.domain, observation.engine): observation.signature
            for result in report.domains
            for observation in result.observations
        }
        states[report.input.name] = _DocumentState(
            sha256=make_corpus_document(report).sha256,
            signature_hashes=array("q", (hash(signatures.get(column)) for column in columns)),
            finding_hashes={
                occurrence.id: frozenset(map(hash_fingerprint, occurrence.list_fingerprints()))
                for occurrence in find_occurrences(report.domains)
            },
            referees=frozenset(
                trip.referee
                for result in report.domains
                for trip in result.round_trips
                if trip.referee
            ),
        )
    return states


def _explain_with(is_candidate: Sequence[bool]) -> _Explanation:
    indexes = tuple(index for index, value in enumerate(is_candidate) if value)
    return "settings" if indexes else "unknown", indexes


def _affects_answers(change: SettingChange, columns: Collection[_Column]) -> bool:
    """Return whether `change` can have altered the answer in one of `columns`."""
    match change.category:
        case "engine" | "spec" | "dependency":
            return any(engine in change.engines for _, engine in columns)
        case "option" if change.name == "dpi":
            return any(domain not in _DOMAINS_WITHOUT_PIXELS for domain, _ in columns)
        case "option":
            return bool(columns) and change.name in _ANSWER_OPTIONS
        case "rules" | "expected":
            return False
        case "fonts" | "runtime":
            return bool(columns)


def _affects_judge(change: SettingChange, domain: str, referees: Collection[str]) -> bool:
    """Return whether `change` can give a new finding in `domain` for the same answers."""
    match change.category:
        case "engine" | "spec" | "dependency" if change.engines:
            return any(engine in referees for engine in change.engines)
        case "engine":
            # An added or removed engine changes the vote.
            return True
        case "rules":
            section, separator, _ = change.name.partition(".")
            if not separator:
                return not section.endswith("_permille")
            # The round trip of `save` is judged by the rules of the other domains.
            return section != "thresholds" and domain in (section, "save")
        case "option":
            return change.name in _JUDGE_OPTIONS or (change.name, domain) == ("dpi", "save")
        case _:
            return change.name == "pdfprobe" or (change.name, domain) == ("fonts", "save")


def _build_attributions(
    groups: Mapping[tuple[_Explanation, str | None], list[str]],
) -> tuple[Attribution, ...]:
    return tuple(
        Attribution(cause=cause, settings=indexes, cluster=cluster_id, documents=tuple(names))
        for ((cause, indexes), cluster_id), names in groups.items()
    )


def _list_explained_alerts(
    changes: RunChanges, old: RunResults, new: RunResults
) -> tuple[str, ...]:
    """Return the alerts of `new` for which every difference from the baseline has a cause."""
    if any(entry.cause == "unknown" for entry in (*changes.answers, *changes.findings)):
        return ()
    has_changes = any(
        (changes.added, changes.removed, changes.replaced, changes.renamed, changes.settings)
    )
    # An alert compares with the baseline, which can be older than the previous run.
    old_alerts = {alert.name for alert in old.sweep.alerts}
    old_explained = old.run.changes.explained_alerts if old.run.changes else ()
    is_old_accepted = new.baseline is not None and new.baseline.digest == old.sweep.digest
    names = []
    for alert in new.sweep.alerts:
        if alert.name in old_alerts and not is_old_accepted:
            is_explained = alert.name in old_explained
        else:
            is_explained = has_changes and alert.name in _BASELINE_ALERTS
        if is_explained:
            names.append(alert.name)
    return tuple(names)
