"""The messages between the main process and an engine worker. Standard library only.

They travel as JSON objects whose keys are the field names.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from pdfprobe.core.plugins.contract import Options, Setting

ENGINE_TASK = "pdfprobe.core.isolation.worker.engine_task"


@dataclass(frozen=True, kw_only=True)
class EngineSetup:
    """How a fork server loads one adapter. The first fields are those of `AdapterSpec`."""

    module: str | None
    file: str | None
    arguments: Sequence[str]
    path: Sequence[str]
    hidden: Sequence[str]
    distribution: str | None
    extensions: Mapping[str, str]
    domain_modules: Mapping[str, str]
    """The module with `sign`, for each registered domain."""
    warmup_domains: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class EngineRequest:
    """One run of an adapter function. An empty request asks for the `EngineDescription`."""

    domain: str
    input_path: str
    options: Options
    max_output: int
    spool_path: str | None
    """The file that receives the answer's content, or None to discard the content."""

    @classmethod
    def from_json(cls, message: Mapping[str, Any]) -> Self:
        return cls(**{**message, "options": Options(**message["options"])})


@dataclass(frozen=True, kw_only=True)
class SettingsRequest:
    """Asks which of `settings` each domain takes. The answer maps domains to their settings."""

    settings: Mapping[str, Setting]
    requires_declaration: bool
    """Whether an adapter without `accepted_settings` takes no key, instead of every key."""


@dataclass(frozen=True, kw_only=True)
class EngineResponse:
    """The fields of `Signed`, and the CPU time that the adapter used."""

    signature: str
    pages: Sequence[dict[str, int | str]] | None = None
    summary: dict[str, Any] | None = None
    seconds: float = 0
    elapsed_seconds: float = 0


@dataclass(frozen=True, kw_only=True)
class EngineDescription:
    """The attributes and domains of a loaded adapter."""

    name: str | None
    version: str | None
    domains: Sequence[str]
    fields: Sequence[str] | None
    fingerprint: str | None
    library: str | None
    decrypts: bool
    function_names: Sequence[str]
    value_names: Sequence[str]
    """With `function_names`, the public names that the adapter defines."""
    imported_modules: Sequence[str]
    """The top-level modules that are loaded once the adapter is."""
