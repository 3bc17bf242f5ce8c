"""The records of `changes` in `run.v1`: the differences from the previous run."""

from typing import Literal

from pdfprobe.core.model.report import Record

type SettingCategory = Literal[
    "engine", "spec", "dependency", "fonts", "rules", "option", "runtime", "expected"
]
type Cause = Literal["added", "replaced", "settings", "previous_run", "unknown"]


class SettingChange(Record, frozen=True):
    """A change to something other than the documents. Null stands for an absent value."""

    category: SettingCategory
    name: str
    old: str | None
    new: str | None
    engines: tuple[str, ...] = ()
    """The engines that it applies to, if not to all."""


class Attribution(Record, frozen=True):
    """The documents on which a new finding, or a changed answer, has the same cause."""

    cause: Cause
    settings: tuple[int, ...]
    """For the cause `settings`: the candidates, as indexes into `RunChanges.settings`."""
    cluster: str | None
    """Null for a changed answer."""
    documents: tuple[str, ...]


class RunChanges(Record, frozen=True, kw_only=True):
    """The differences between a sweep and its `--previous` archive."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()
    renamed: tuple[tuple[str, str], ...] = ()
    """The old and the new name of each."""
    settings: tuple[SettingChange, ...] = ()
    answers: tuple[Attribution, ...] = ()
    """The documents that have the same content, and another signature from an engine."""
    findings: tuple[Attribution, ...] = ()
    """The failing findings that no baseline accepts."""
    explained_alerts: tuple[str, ...] = ()
    """The alerts that these changes, or those of an earlier run, account for."""
