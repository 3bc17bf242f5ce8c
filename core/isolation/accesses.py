"""`Accesses`: what a fork server or a run read and looked for, and the environment it had."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from pdfprobe.core.isolation.messages import AccessLists


@dataclass(frozen=True, eq=False, kw_only=True)
class Accesses:
    start_time_ns: int
    """A file that changed after this time may not be the file that was read."""
    environment: Mapping[str, str] = field(repr=False)
    is_shared: bool = False
    """True for a fork server's accesses, which all its runs inherit."""
    module_files: tuple[str, ...] = ()
    module_lookups: tuple[str, ...] = ()
    """The modules that were searched for along a path, whether found or not."""
    path_prefix: tuple[str, ...] = ()
    path_suffix: tuple[str, ...] = ()
    """With `path_prefix`, the entries that the task added to the module search path."""
    files: tuple[str, ...] = ()
    """The paths that were opened for reading or tested, whether they exist or not."""
    directories: tuple[str, ...] = ()
    native_libraries: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    program_arguments: tuple[str, ...] = ()
    untracked: tuple[str, ...] = ()
    """The kinds of input whose content is unknown: `program` and `network`."""

    @classmethod
    def from_lists(
        cls,
        lists: AccessLists,
        start_time_ns: int,
        environment: Mapping[str, str],
        *,
        is_shared: bool,
    ) -> Self:
        fields = {name: tuple(values) for name, values in lists.items()}
        return cls(
            start_time_ns=start_time_ns, environment=environment, is_shared=is_shared, **fields
        )
