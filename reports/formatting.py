"""Formatting of findings, counts and lists as English text."""

import functools
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from pdfprobe.core.comparison.votes import MIN_ENGINE_COUNT
from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.cluster_key import DOCUMENT_DOMAIN
from pdfprobe.core.model.findings import FAILURE_KINDS
from pdfprobe.core.model.report import Finding
from pdfprobe.core.model.stored_text import DETAIL_NOTE_END, DETAIL_NOTE_START, FIELD_PLACEHOLDER
from pdfprobe.core.plugins.domain_spec import DomainCatalog, DomainSpec
from pdfprobe.probes.plugin import pdfprobe_domains

SUSPECT_ROUNDING_LABEL = "suspect rounding"

_DIRECTION_LABELS = {
    "toward": "moved toward its peers",
    "away": "moved away from its peers",
    "neither": "as near its peers as before",
}
_EXPECTED_DIRECTION_LABELS = {
    "toward": "moved toward the expected answer",
    "away": "moved away from the expected answer",
    "neither": "as near the expected answer as before",
}
_CHECK_RESULT_BY_VERDICT = {"different": "failing", "identical": "passing"}
_MAX_LISTED_PAGES = 6


def get_finding_title(domain: str, finding: Finding) -> str:
    """Return a one-line description of `finding` that has no text from the document."""
    return _format_title(domain, finding, default_description=finding.detail)


def get_cluster_title(domain: str, example: Finding) -> str:
    """Return a title that is true of every finding in the cluster of `example`."""
    # A number in the detail, such as a page number, applies to this finding only.
    if any(map(str.isdigit, example.detail)):
        return _format_title(domain, example, default_description=format_identifier(example.kind))
    return get_finding_title(domain, example)


def get_extra_detail(finding: Finding, title: str) -> str:
    """Return the part of `finding.detail` that `title` does not already contain."""
    prefix = title + DETAIL_NOTE_START
    if finding.detail.startswith(prefix):
        return finding.detail.removeprefix(prefix).removesuffix(DETAIL_NOTE_END)
    return "" if finding.detail in title else finding.detail


def get_finding_labels(finding: Finding) -> list[str]:
    """Return the labels for the direction and the suspected rounding of `finding`, in order."""
    labels = []
    if finding.direction:
        label_by_direction = (
            _EXPECTED_DIRECTION_LABELS if finding.has_expected else _DIRECTION_LABELS
        )
        labels.append(label_by_direction[finding.direction])
    if finding.mask:
        labels.append(f"under mask {finding.mask}")
    if finding.suspect_rounding:
        labels.append(SUSPECT_ROUNDING_LABEL)
    return labels


def describe_split(finding: Finding) -> str:
    """Return the groups of engines, as in `a, b ≠ c, d`, or "" if the outliers say enough."""
    if finding.outliers or len(finding.engines) < MIN_ENGINE_COUNT:
        return ""
    opponents_by_engine: defaultdict[str, set[str]] = defaultdict(set)
    for left, right in finding.pairs:
        opponents_by_engine[left].add(right)
        opponents_by_engine[right].add(left)
    engines_by_opponents: defaultdict[frozenset[str], list[str]] = defaultdict(list)
    for engine in finding.engines:
        if engine in opponents_by_engine:
            engines_by_opponents[frozenset(opponents_by_engine[engine])].append(engine)
    groups = [", ".join(engines) for engines in engines_by_opponents.values()]
    differing_groups = [
        f"{', '.join(left)} ≠ {', '.join(right)}"
        for left, right in combinations(engines_by_opponents.values(), 2)
        if right[0] in opponents_by_engine[left[0]]
    ]
    if len(differing_groups) == math.comb(len(groups), 2):
        return " ≠ ".join(groups)
    return " / ".join(differing_groups)


def get_finding_excerpt(finding: Finding) -> str:
    """Return the document content, values or error message that illustrate `finding`."""
    if finding.error and not finding.values:
        return finding.error.message
    if finding.excerpt:
        return finding.excerpt
    sides_by_value: defaultdict[str, list[str]] = defaultdict(list)
    for side, value in (finding.values or {}).items():
        sides_by_value[json.dumps(value, ensure_ascii=False)].append(side)
    return " / ".join(f"{', '.join(sides)}: {value}" for value, sides in sides_by_value.items())


def is_document_check(domain: str) -> bool:
    """Return whether `domain` finds faults in the document, for which one engine is enough."""
    spec = find_domain_spec(domain)
    return spec is not None and spec.judges_every_answer


def describe_verdict(domain: str, verdict: str) -> str:
    """Return `verdict`, or a word that implies no comparison if `domain` checks the document."""
    return _CHECK_RESULT_BY_VERDICT.get(verdict, verdict) if is_document_check(domain) else verdict


def format_heading(
    title: str, *, domain: str = "", engines: Sequence[str] = (), notes: Sequence[str] = ()
) -> str:
    """Return `domain · engines: title; notes`, without the parts that are empty."""
    scope = " · ".join(filter(None, (domain, ", ".join(engines))))
    return "; ".join([f"{scope}: {title}" if scope else title, *notes])


def format_count(count: int, noun: str) -> str:
    """Return `count` with `noun` in the singular or plural, as in `1,200 pages`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def format_count_label(count: int) -> str:
    """Return `count` followed by a multiplication sign, for use as a row label."""
    return f"{count:,}×"


def format_named_counts(counts: Mapping[str, int]) -> str:
    """Return the non-zero counts, as in `2 different, 1 bad document`."""
    return ", ".join(
        f"{count:,} {format_identifier(name)}" for name, count in counts.items() if count
    )


def format_identifier(identifier: str) -> str:
    """Return a snake_case identifier as separate words."""
    return identifier.replace("_", " ")


def format_percentage(count: int, total: int) -> str:
    """Return `count / total` rounded down to 0.1%, so that 100% means `count == total`."""
    return f"{count * 1000 // total / 10:g}%"


def format_score(score: float) -> str:
    """Return `score` rounded down to three decimals, so that 1.000 means exactly 1."""
    return f"{round(score * 10**6) // 1000 / 1000:.3f}"


def format_mebibytes(byte_count: int) -> str:
    """Return the number of whole MiB in `byte_count`, without the unit."""
    return f"{byte_count >> 20:,}"


def format_name_list(names: Sequence[str], max_count: int = 3) -> str:
    """Return the first `max_count` names and the number of the others."""
    listed_names = ", ".join(names[:max_count])
    omitted_count = len(names) - max_count
    return f"{listed_names} and {omitted_count:,} more" if omitted_count > 0 else listed_names


def format_conjunction(words: Sequence[str]) -> str:
    """Return at least one word as a list, as in `a, b and c`."""
    *leading_words, last_word = words
    return f"{', '.join(leading_words)} and {last_word}" if leading_words else last_word


def format_page_list(findings: Iterable[Finding]) -> str:
    """Return the pages of `findings`, as in `pages 1, 4`, or "" if none has a page."""
    return format_page_numbers(finding.page for finding in findings if finding.page)


def format_page_numbers(page_numbers: Iterable[int]) -> str:
    """Return the distinct `page_numbers` in order, as in `pages 1, 4`, or "" if there are none."""
    pages = sorted(set(page_numbers))
    if not pages:
        return ""
    noun = "page" if len(pages) == 1 else "pages"
    return f"{noun} {format_name_list([str(page) for page in pages], _MAX_LISTED_PAGES)}"


def _format_title(domain: str, finding: Finding, *, default_description: str) -> str:
    if finding.kind == "field" and finding.field:
        return f"the field {finding.field} differs"
    description = (
        _load_kind_descriptions(domain).get(finding.kind)
        or FAILURE_KINDS.get(finding.kind)
        or default_description
    )
    if finding.field and description.endswith(f" {FIELD_PLACEHOLDER}"):
        return description.removesuffix(FIELD_PLACEHOLDER) + finding.field
    qualifier = finding.field or (finding.error and finding.error.type)
    return f"{description} ({qualifier})" if qualifier else description


@functools.cache
def _load_plugin_catalog() -> DomainCatalog:
    # Finding the plugins takes longer than the rest of a report, so built-in domains avoid it.
    from pdfprobe.core.plugins.registry import Registry

    return DomainCatalog(Registry().domains.list_usable())


@functools.cache
def find_domain_spec(domain: str) -> DomainSpec | None:
    """Return the spec of a stored result's `domain`, or None if its plugin is unavailable."""
    catalog = DomainCatalog(pdfprobe_domains())
    if domain not in catalog and domain != DOCUMENT_DOMAIN:
        catalog = _load_plugin_catalog()
    try:
        return catalog[domain]
    except KeyError, UsageError:
        # An archive must stay readable where the plugin of its domain is missing or broken.
        return None


def _load_kind_descriptions(domain: str) -> Mapping[str, str]:
    spec = find_domain_spec(domain)
    return spec.kinds if spec and spec.kinds else {}
