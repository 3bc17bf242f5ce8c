"""`DomainSpec`: the validated contract of a domain module."""

import dataclasses
import importlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pdfprobe.core.errors import UsageError
from pdfprobe.core.model.report import Observation, RoundTrip
from pdfprobe.core.plugins.case import Answer, ReferenceRequest, ReferenceResult
from pdfprobe.core.plugins.contract import Domain, Signed


@dataclass(frozen=True, kw_only=True)
class DomainSpec:
    """All that the pipeline reads from a domain's module. Only `sign` is required.

    The judge's module has `judge(case)` and optionally `warm_up()`. Only the judge worker imports
    it, so that the main process does not pay for a judge's imports.
    """

    name: str
    module: str
    judge_module: str
    sign: Callable[..., Signed]
    kinds: Mapping[str, str] | None = None
    """`KINDS`: the description of each kind of finding. If None, rules may name any kind."""
    settings_type: type | None = None
    """`Settings`: the dataclass that the domain's table in the rules is converted to."""
    exact_only_on_request: bool = False
    """`EXACT_ONLY_ON_REQUEST`: whether only an explicit `--exact` makes the judge exact."""
    judges_every_answer: bool = False
    """`JUDGES_EVERY_ANSWER`: whether the judge also gets a single answer, and equal answers."""
    judged_format: str | None = None
    """`JUDGED_FORMAT`: if set, the judge checks a single summary only if it has this `format`."""
    directs_changes: bool = False
    """`DIRECTS_CHANGES`: whether, in `diff`, the judge gets the peers' answers as references."""
    may_embed_time: bool = False
    """`MAY_EMBED_TIME`: whether one repeat must run in a later second, to expose a timestamp."""
    warmup_domains: tuple[str, ...] = ()
    """`WARMUP_DOMAINS`: other domains that fork servers warm up, since it always requests them."""
    field_validators: Mapping[str, Callable[[Any], bool]] = field(default_factory=dict)
    """`FIELD_VALIDATORS`: each declared summary field, with the test that a valid value passes."""
    is_complete_answer: Callable[[Answer], bool] | None = None
    """Whether an answer is complete enough to serve as a reference."""
    get_reference_requests: Callable[[Sequence[Answer]], Iterable[ReferenceRequest]] | None = None
    """The reference runs that the judge needs. With any, equal answers are judged too."""
    list_round_trips: Callable[[Sequence[ReferenceResult]], Iterable[RoundTrip]] | None = None
    """The report's `round_trips`, given the results of the reference runs."""
    expected_suffix: str | None = None
    """`EXPECTED_SUFFIX`: what replaces `.pdf` in the name of an expected file, in lower case."""
    parse_expected: Callable[[str], Iterable[Any]] | None = None
    """The pages in an expected file's text, as an adapter yields them. May raise ValueError."""
    format_expected: Callable[[Sequence[bytes]], str] | None = None
    """The text of an expected file, given the pages that `sign` spooled."""
    aligns_expected: bool = False
    """`ALIGNS_EXPECTED`: whether the judge's module has `align_expected(case)`."""
    has_scores: bool = False
    """`HAS_SCORES`: whether the judge's module has `score(case)`."""

    def checks_single_answers(self, observations: Iterable[Observation]) -> bool:
        """Return whether the judge would find a fault in each of `observations` by itself."""
        summaries = (entry.summary for entry in observations if entry.summary is not None)
        return self.judges_every_answer and (
            self.judged_format is None
            or all(summary.get("format") == self.judged_format for summary in summaries)
        )

    def find_out_of_range_fields(self, summary: Mapping[str, Any]) -> list[str]:
        """Return the declared fields whose value in `summary` is invalid."""
        return [
            name
            for name, is_valid in self.field_validators.items()
            if name in summary and not is_valid(summary[name])
        ]


def _is_function(value: object) -> bool:
    return callable(value)


def _is_mapping(value: object) -> bool:
    return isinstance(value, Mapping)


def _is_dataclass_type(value: object) -> bool:
    return isinstance(value, type) and dataclasses.is_dataclass(value)


def _is_suffix(value: object) -> bool:
    return isinstance(value, str) and value.startswith(".") and value.islower()


def _is_string(value: object) -> bool:
    return isinstance(value, str)


def _is_tuple(value: object) -> bool:
    return isinstance(value, tuple)


def _is_bool(value: object) -> bool:
    return isinstance(value, bool)


# Module attribute -> (DomainSpec field, validator, expected type for the error message).
_MEMBERS: dict[str, tuple[str, Callable[[object], bool], str]] = {
    "sign": ("sign", _is_function, "a function"),
    "KINDS": ("kinds", _is_mapping, "a mapping from kind to description"),
    "Settings": ("settings_type", _is_dataclass_type, "a dataclass"),
    "EXACT_ONLY_ON_REQUEST": ("exact_only_on_request", _is_bool, "a bool"),
    "JUDGES_EVERY_ANSWER": ("judges_every_answer", _is_bool, "a bool"),
    "JUDGED_FORMAT": ("judged_format", _is_string, "a string"),
    "DIRECTS_CHANGES": ("directs_changes", _is_bool, "a bool"),
    "MAY_EMBED_TIME": ("may_embed_time", _is_bool, "a bool"),
    "WARMUP_DOMAINS": ("warmup_domains", _is_tuple, "a tuple of domain names"),
    "FIELD_VALIDATORS": ("field_validators", _is_mapping, "a mapping from field to function"),
    "is_complete_answer": ("is_complete_answer", _is_function, "a function"),
    "get_reference_requests": ("get_reference_requests", _is_function, "a function"),
    "list_round_trips": ("list_round_trips", _is_function, "a function"),
    "EXPECTED_SUFFIX": ("expected_suffix", _is_suffix, "a lower-case suffix such as '.txt'"),
    "parse_expected": ("parse_expected", _is_function, "a function"),
    "format_expected": ("format_expected", _is_function, "a function"),
    "ALIGNS_EXPECTED": ("aligns_expected", _is_bool, "a bool"),
    "HAS_SCORES": ("has_scores", _is_bool, "a bool"),
}


def load_domain_spec(domain: Domain) -> DomainSpec:
    """Import and validate the module of `domain`. Raise UsageError if it breaks the contract."""
    prefix = f"the domain {domain.name!r} failed to load"
    try:
        module = importlib.import_module(domain.module)
    except Exception as error:
        raise UsageError(f"{prefix}: {error!r}") from None

    required_members = ["sign"] if domain.judge or domain.internal else ["sign", "judge"]
    if hasattr(module, "EXPECTED_SUFFIX"):
        required_members += "parse_expected", "format_expected"
    for member in required_members:
        if not callable(getattr(module, member, None)):
            raise UsageError(f"{prefix}: {domain.module} has no function `{member}`")
    values = {}
    for member, (field_name, is_valid, expected_type) in _MEMBERS.items():
        if not hasattr(module, member):
            continue
        value = values[field_name] = getattr(module, member)
        if not is_valid(value):
            raise UsageError(
                f"{prefix}: {domain.module}.{member} must be {expected_type}, got {value!r:.60}"
            )
    if "expected_suffix" in values and not values.get("has_scores"):
        raise UsageError(f"{prefix}: {domain.module}.EXPECTED_SUFFIX requires HAS_SCORES = True")
    judge_module = domain.judge or domain.module
    return DomainSpec(name=domain.name, module=domain.module, judge_module=judge_module, **values)


class DomainCatalog(Mapping[str, DomainSpec]):
    """The spec of each registered domain, loaded on first access."""

    def __init__(self, registrations: Iterable[Domain]):
        self.registrations = {domain.name: domain for domain in registrations}
        self._specs: dict[str, DomainSpec] = {}

    def __getitem__(self, name: str) -> DomainSpec:
        if name not in self._specs:
            self._specs[name] = load_domain_spec(self.registrations[name])
        return self._specs[name]

    def __contains__(self, name: object) -> bool:
        return name in self.registrations

    def __iter__(self) -> Iterator[str]:
        return iter(self.registrations)

    def __len__(self) -> int:
        return len(self.registrations)

    def __reduce__(self) -> tuple[object, ...]:
        # A Dask worker imports the modules itself.
        return DomainCatalog, (tuple(self.registrations.values()),)

    def exclude_internal(self) -> DomainCatalog:
        """Return a catalog of the domains that users can select."""
        return DomainCatalog(
            domain for domain in self.registrations.values() if not domain.internal
        )
