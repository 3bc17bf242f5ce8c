"""The input and output types of a judge."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pdfprobe.core.model.report import Failure, Finding, Region
from pdfprobe.core.plugins.contract import Options
from pdfprobe.core.plugins.spool import SpooledPages

if TYPE_CHECKING:
    from pdfprobe.core.comparison.fields import FieldRule


@dataclass(frozen=True)
class Answer:
    """The stable answer of one side."""

    engine: str
    library: str
    signature: str
    pages: tuple[Mapping[str, Any], ...] = ()
    summary: Mapping[str, Any] | None = None
    content: SpooledPages | None = None
    """The pages that `sign` spooled. None if archived, or if all signatures are equal."""


@dataclass(frozen=True)
class ReferenceRequest:
    """Asks a reference engine to read the input in `domain`, and optionally an engine's output."""

    domain: str
    output_of: str | None = None
    """The engine whose output is read too."""
    input_markers: tuple[str, ...] = ()
    """If not empty, the run is made only for an input whose bytes contain one of these."""
    page_indices: tuple[int, ...] | None = None
    """The only pages that the judge will read. It becomes `Options.page_indices`."""
    keeps_content: bool = False
    """Whether the runs spool their content at once. Otherwise differing answers run again."""
    excluded_engine: str | None = None
    """An engine or a library not to use, so that another one can confirm its result."""
    implied_by: str | None = None
    """A domain whose equal answers for input and output make the run on the output unnecessary."""
    requires_selection: bool = False
    """Whether the run is made only if `domain` is one of the selected domains."""
    evidence_page_indices: tuple[int, ...] = ()
    """Those of `page_indices` that the judge reads only to create evidence."""

    @property
    def is_only_for_evidence(self) -> bool:
        return self.evidence_page_indices == self.page_indices


@dataclass(frozen=True)
class ReferenceResult:
    """The result of a `ReferenceRequest`. If no engine could read the input, the rest is None."""

    request: ReferenceRequest
    referee: str | None = None
    """The name of the reference engine."""
    input: Answer | None = None
    output: Answer | None = None
    failure: Failure | None = None
    """Why the reference engine could not read the output."""
    decrypts: bool = False
    """Whether the adapter that wrote the output declares that it removes encryption."""


@dataclass(frozen=True)
class Case:
    """The input of a judge: the answers for one document in one domain."""

    answers: tuple[Answer, ...]
    settings: Any = None
    """An instance of the domain's `Settings`, filled from its table in the rules."""
    options: Options = Options()  # noqa: RUF009 - frozen
    exact: bool = False
    fields: tuple[FieldRule, ...] = ()
    references: tuple[ReferenceResult, ...] = ()
    allow: frozenset[str] = frozenset()
    fail: frozenset[str] = frozenset()
    tolerant_requested: bool = False
    """True only for an explicit `--tolerant`, not for a command that is tolerant by default."""
    context: Mapping[str, Any] = field(default_factory=dict)
    """JSON values that the command passes to this judge, such as the page alignment of `pair`."""
    request_reference: Callable[[ReferenceRequest], None] = lambda request: None
    """Asks for a second call of the judge, with the result of `request` among the `references`."""
    record_rule_path: Callable[[str, bool], None] = lambda path, has_matched: None
    """Records whether a path in `ignore` matched, for an answer that has no summary."""

    def is_allowed(self, kind: str, by_default: bool) -> bool:
        """Return whether the tolerant rules let a finding of `kind` pass."""
        return kind not in self.fail and (by_default or kind in self.allow)

    def is_allowed_by_rule(self, kind: str) -> bool:
        """Return whether a finding of `kind`, which fails by default, passes in this comparison."""
        return not self.exact and self.is_allowed(kind, False)


@dataclass(frozen=True)
class Exhibit:
    """One evidence file."""

    role: str
    """`page`, `crop`, `words`, `lost`, or a role that a plugin defines."""
    suffix: str
    data: bytes
    engine: str | None = None


type Evidence = Callable[[], Iterable[Exhibit]]
"""Creates a finding's evidence. It is called only if needed, before the judge continues."""


@dataclass(frozen=True)
class Difference:
    """How two answers differ on one page. `kind` and `size` do not depend on their order."""

    kind: str
    size: int
    detail: str
    passes: bool = False
    rounding: bool = True
    """If it passes: whether an exact comparison marks it `suspect_rounding`. `pair` always does."""
    regions: tuple[Region, ...] = ()
    excerpt: str | None = None
    evidence: Evidence | None = None
    gist: Hashable = None
    """A key that is equal for two pairs of pages that differ in the same way, in either order."""
    format_excerpt: Callable[[Mapping[str, Sequence[str]]], str] | None = None
    """Replaces `excerpt`, given for each engine the engines that are on its side of the `gist`."""
    changes: Sequence[str] = ()
    """A string for each change, equal for both orders of the pages. Baselines hash them."""


@dataclass(frozen=True)
class Judged:
    """The output of a judge: one finding, and the function that creates its evidence."""

    finding: Finding
    evidence: Evidence | None = None
