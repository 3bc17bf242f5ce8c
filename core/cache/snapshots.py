"""`InputSnapshot`: the state of everything that a run read, and the test that it still holds."""

import functools
import mmap
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.machinery import PathFinder

from pdfprobe.core.cache.environment import InstalledPackages, iter_files
from pdfprobe.core.hashing import compute_sha256
from pdfprobe.core.isolation.accesses import Accesses
from pdfprobe.core.isolation.messages import ALL_VARIABLES
from pdfprobe.core.isolation.worker_environment import get_module_search_path
from pdfprobe.core.model.report import Record

_SOURCE_SUFFIXES = ".py", ".pyc", ".pyi", ".h"
# A shell sets these for its own use, and their names occur in most binaries.
_SHELL_VARIABLES = frozenset({"_", "OLDPWD", "PWD", "SHLVL"})

type DescribeFile = Callable[[bytes], str]


class InputSnapshot(Record, frozen=True, kw_only=True):
    """Paths are bytes, because they need not be valid UTF-8."""

    file_states: dict[bytes, str]
    listing_hashes: dict[bytes, str]
    module_locations: dict[str, bytes]
    """Where each lookup leads, because a new module can shadow one or supply a missing one."""
    path_prefix: tuple[bytes, ...]
    path_suffix: tuple[bytes, ...]
    variable_hashes: dict[bytes, str]
    """The whole environment if there is native code, and otherwise the variables that were read."""
    variable_names: tuple[bytes, ...]
    """The variables that Python code read."""
    native_files: tuple[bytes, ...]
    """Libraries, programs and their scripts. They may read any variable that they name."""
    program_arguments: bytes


def list_input_files(accesses: Accesses, packages: InstalledPackages) -> list[str]:
    """Return the files that `accesses` names, and those that its native code may have read."""
    paths = {*accesses.module_files, *accesses.files, *_list_native_files(accesses)}
    paths.update(map(packages.get_metadata_path, packages.find_owners(accesses.module_files)))
    search_path = [*accesses.path_prefix, *packages.search_path, *accesses.path_suffix]
    package_directories = set()
    for library in accesses.native_libraries:
        # The longest entry is the innermost, such as site-packages below a project's directory.
        for entry in sorted(map(os.path.realpath, search_path), key=len, reverse=True):
            if library.startswith(entry + os.sep):
                top_level_name = library.removeprefix(entry + os.sep).partition(os.sep)[0]
                package_directories.add(os.path.join(entry, top_level_name))
                break
    for directory in package_directories:
        paths.update(path for path in iter_files(directory) if not path.endswith(_SOURCE_SUFFIXES))
    return sorted(paths)


def take_snapshot(
    accesses: Accesses, paths: Iterable[str], describe_file: DescribeFile
) -> InputSnapshot:
    """Return the present state of `accesses`, whose input files are `paths`."""
    search_path = [*accesses.path_prefix, *get_module_search_path(), *accesses.path_suffix]
    native_files = _encode_all(_list_native_files(accesses))
    variable_names = _encode_all(accesses.variables)
    variable_hashes = hash_variables(accesses.environment)
    if (
        not native_files
        and not accesses.program_arguments
        and ALL_VARIABLES not in accesses.variables
    ):
        variable_hashes = {
            name: variable_hashes[name] for name in variable_names if name in variable_hashes
        }
    return InputSnapshot(
        file_states={path: describe_file(path) for path in _encode_all(paths)},
        listing_hashes={path: _hash_listing(path) for path in _encode_all(accesses.directories)},
        module_locations={
            name: _locate_module(name, search_path) for name in accesses.module_lookups
        },
        path_prefix=_encode_all(accesses.path_prefix),
        path_suffix=_encode_all(accesses.path_suffix),
        variable_hashes=variable_hashes,
        variable_names=variable_names,
        native_files=native_files,
        program_arguments=b" ".join(_encode_all([*accesses.programs, *accesses.program_arguments])),
    )


def is_snapshot_current(
    snapshot: InputSnapshot, variable_hashes: Mapping[bytes, str], describe_file: DescribeFile
) -> bool:
    """Return whether a run with the given environment would read what `snapshot` records."""
    if any(describe_file(path) != state for path, state in snapshot.file_states.items()):
        return False
    if any(_hash_listing(path) != state for path, state in snapshot.listing_hashes.items()):
        return False
    prefix, suffix = map(os.fsdecode, snapshot.path_prefix), map(os.fsdecode, snapshot.path_suffix)
    search_path = [*prefix, *get_module_search_path(), *suffix]
    for name, location in snapshot.module_locations.items():
        if _locate_module(name, search_path) != location:
            return False
    changed_names = {name for name, _ in snapshot.variable_hashes.items() ^ variable_hashes.items()}
    return not any(_may_read_variable(snapshot, name) for name in changed_names)


def hash_variables(environment: Mapping[str, str]) -> dict[bytes, str]:
    """Hash each value of `environment`, so that the cache stores no secret."""
    return {
        os.fsencode(name): compute_sha256(os.fsencode(value)) for name, value in environment.items()
    }


def _may_read_variable(snapshot: InputSnapshot, name: bytes) -> bool:
    reads_all = os.fsencode(ALL_VARIABLES) in snapshot.variable_names
    if name in snapshot.variable_names and not reads_all:
        return True
    if os.fsdecode(name) in _SHELL_VARIABLES:
        return False
    if reads_all or name in snapshot.program_arguments:
        return True
    return any(
        _file_contains(path, snapshot.file_states[path], name) for path in snapshot.native_files
    )


@functools.lru_cache(maxsize=4096)
def _file_contains(path: bytes, _state: str, text: bytes) -> bool:
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return data.find(text) >= 0
    except OSError, ValueError:
        return False


def _list_native_files(accesses: Accesses) -> list[str]:
    search_path = accesses.environment.get("PATH")
    programs = [shutil.which(program, path=search_path) for program in accesses.programs]
    scripts = filter(os.path.isfile, accesses.program_arguments)
    return [*accesses.native_libraries, *filter(None, programs), *scripts]


def _hash_listing(directory: bytes) -> str:
    try:
        names = set(os.listdir(directory)) - {b"__pycache__"}
    except OSError as error:
        return f"error {error.errno}"
    return compute_sha256(b"/".join(sorted(names)))


def _locate_module(name: str, search_path: Sequence[str]) -> bytes:
    """Return the file of a module, or the directories of a namespace package, without importing."""
    top_level_name, *submodule_names = name.split(".")
    spec = PathFinder.find_spec(top_level_name, search_path)
    # An editable install may supply its package through a finder of its own.
    for finder in sys.meta_path:
        if spec is None and "__editable__" in getattr(finder, "__module__", ""):
            spec = finder.find_spec(top_level_name, None)
    for submodule_name in submodule_names:
        if spec is None or not spec.submodule_search_locations:
            return b""
        spec = PathFinder.find_spec(submodule_name, list(spec.submodule_search_locations))
    if spec is None:
        return b""
    return os.fsencode(spec.origin or os.pathsep.join(spec.submodule_search_locations or ()))


def _encode_all(paths: Iterable[str]) -> tuple[bytes, ...]:
    return tuple(map(os.fsencode, paths))
