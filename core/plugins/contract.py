"""The types that adapters, domains and plugins are written against. Standard library only."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

type Setting = bool | int | float | str


@dataclass(frozen=True)
class Options:
    """The parameters that an adapter function receives beside the PDF."""

    dpi: int = 96
    max_pages: int | None = None
    password: str | None = field(default=None, repr=False)
    for_pair: bool = False
    """Whether the summary is for `pair`: without the costly `objects`, and with links."""
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The settings of `-e NAME[key=value]` that this function takes."""
    page_indices: Sequence[int] | None = None
    """The only pages that will be read of this run. Any other page may be empty."""


class Unsupported(Exception):
    """Raised by an adapter to decline a document. A decline is counted, but is not a failure."""


class PasswordError(Exception):
    """Raised by an adapter when `options.password` does not open the document."""

    def __str__(self) -> str:
        return super().__str__() or "the file is locked; give its password with --password"


class Crash(Exception):
    """Raised by an adapter whose program has died. The run counts as a crash, and is not cached."""


class NoPages(Exception):
    """Raised when an engine finds no page, so that two empty answers never count as agreement."""


@dataclass(frozen=True)
class Extension:
    """Adds a domain to an engine that any plugin has registered."""

    engine: str
    domain: str
    module: str
    """The module with the adapter function, which is named after the domain."""


@dataclass(frozen=True)
class Engine:
    """Registers an adapter by its module name, so that registration imports no library."""

    name: str
    module: str
    distribution: str | None = None
    """The library's name on PyPI, which `NAME==VERSION` installs."""
    library: str | None = None
    """The underlying implementation. Engines with the same `library` share one vote."""
    optional: tuple[str, ...] = ()
    """Distributions whose presence changes the library's answers."""
    referee: bool = False
    """Whether it may serve as a reference engine in a run that did not select it."""
    slow: bool = False
    """Whether it is tried as a reference engine only after the others."""
    extensions: tuple[Extension, ...] = ()
    """Filled in by the registry, from the `pdfprobe_extensions` hook."""
    domains: tuple[str, ...] | None = None
    """The adapter's domains. If given, a run without `-e` and without any of them omits it."""
    explicit_domains: tuple[str, ...] = ()
    """Default domains that this engine runs only if the user names them, as with `-d`."""

    def may_have_domain(self, domain: str) -> bool:
        """Return False if the registration shows that the engine lacks `domain`."""
        has_extension = any(extension.domain == domain for extension in self.extensions)
        return self.domains is None or domain in self.domains or has_extension


@dataclass(frozen=True)
class Domain:
    """Registers a domain: `module` signs answers, and judges them unless `judge` names another."""

    name: str
    module: str
    judge: str | None = None
    default: bool = False
    rank: int = 100
    """Domains run and are reported by rank, then by name."""
    internal: bool = False
    """Whether it runs only for the judge of another domain, and cannot be selected with `-d`."""


@dataclass(frozen=True)
class Signed:
    """The result of a domain's `sign` for one run."""

    signature: str
    pages: tuple[Mapping[str, int | str], ...] | None = None
    """One record per page, with at least `sha256`, for domains that answer page by page."""
    summary: Mapping[str, object] | None = None
    """The answer itself, for domains whose answer is small enough for the report."""
