"""`RunConfig`: every setting of a run, resolved before the first document is read."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from pdfprobe.core.config.rules import Rules
from pdfprobe.core.model.report import Record, ReportOptions, RulesUsed
from pdfprobe.core.plugins.contract import Options
from pdfprobe.core.plugins.domain_spec import DomainCatalog

DEFAULT_REPEATS = 3
DEFAULT_CACHE_SIZE = 8 << 30


@dataclass(frozen=True)
class Limits:
    """The resource limits of one run, in seconds and bytes."""

    timeout: float = 60
    run_seconds: float = 30 * 60
    max_memory: int = 2 << 30
    max_input: int = 256 << 20
    max_output: int = 1 << 30


class AdapterSpec(Record, frozen=True):
    """How a worker loads an engine's adapter: from `module` or from `file`."""

    name: str
    spec: str
    """The `-e` argument that selects this engine."""
    module: str | None = None
    file: str | None = None
    arguments: tuple[str, ...] = ()
    """If not empty, the adapter is `module.adapter(*arguments)`."""
    path: tuple[str, ...] = ()
    """Directories that are searched before the installed packages, for another version."""
    hidden: tuple[str, ...] = ()
    """Installed modules that must not be importable beside `path`."""
    distribution: str | None = None
    library: str | None = None
    optional: tuple[str, ...] = ()
    registered: bool = False
    """Whether a plugin registered the adapter. Others are cached only with a fingerprint."""
    slow: bool = False
    extensions: tuple[tuple[str, str], ...] = ()
    """The name of each domain that a plugin adds, and the module that implements it."""
    explicit_domains: tuple[str, ...] = ()
    """The domains that the adapter omits from a run with `uses_default_domains`."""
    settings: str = ""
    """The canonical `[key=value,...]` that ends `spec`, and `name` unless that is a label."""
    secrets: tuple[str, ...] = ()
    """The passwords in `arguments`. They are masked in `spec` and in the engine's messages."""

    @property
    def is_builtin(self) -> bool:
        return self.registered and (self.module or "").startswith("pdfprobe.")

    def strip_label(self) -> AdapterSpec:
        """Return a copy that is equal for all names of one adapter."""
        return replace(self, name="", spec="")

    def strip_settings(self) -> AdapterSpec:
        """Return this adapter with its default settings."""
        name, spec = self.name.removesuffix(self.settings), self.spec.removesuffix(self.settings)
        return replace(self, name=name, spec=spec, settings="")


@dataclass(frozen=True, kw_only=True)
class RunConfig:
    engines: tuple[AdapterSpec, ...]
    domains: tuple[str, ...]
    """The selected domains, in their fixed order."""
    uses_default_domains: bool = False
    """Whether neither the user nor the command named `domains`."""
    catalog: DomainCatalog
    """All registered domains."""
    rules: Rules
    options: Options = field(default_factory=Options)
    limits: Limits = field(default_factory=Limits)
    repeats: int = DEFAULT_REPEATS
    exact: bool = False
    exact_requested: bool = False
    """True only for an explicit `--exact`, not for a command that is exact by default."""
    tolerant_requested: bool = False
    """Likewise for an explicit `--tolerant`."""
    evidence: bool = False
    """Whether judges write evidence files."""
    reveals_locked_content: bool = False
    """Whether reports may quote a document that needed the password."""
    accepted_entries: frozenset[tuple[str, str | None]] = frozenset()
    """The cluster id and document hash of each baseline entry, for `Finding.accepted_as`."""
    peers: tuple[AdapterSpec, ...] = ()
    """Engines that a strategy may consult, but that are not sides of the report."""
    reference_engines: tuple[AdapterSpec, ...] = ()
    """Engines that answer a judge's reference requests if no selected engine can."""
    library_by_distribution: tuple[tuple[str, str], ...] = ()
    """Identifies the library that an adapter file imports, and so the vote that it shares."""
    jobs: int | None = None
    """The number of concurrent runs. None selects it from the cores and the memory."""
    cache_size: int | None = DEFAULT_CACHE_SIZE
    """None if the cache is disabled."""
    keeps_servers: bool = False
    """Whether the fork servers stay alive for later runs in this process."""

    @property
    def report_options(self) -> ReportOptions:
        return ReportOptions(self.repeats, self.options.dpi, self.options.max_pages)

    def is_exact(self, domain: str) -> bool:
        """Return whether the judge of `domain` compares exactly."""
        return self.exact_requested if self.catalog[domain].exact_only_on_request else self.exact

    def get_rules_record(self) -> RulesUsed:
        """Return the rules as the reports of this run record them."""
        return self.rules.get_record(self.domains, self.exact)
