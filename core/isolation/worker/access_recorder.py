"""Records what a task reads and looks for, so that the cache can tell when its result is stale."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from typing import Any

from pdfprobe.core.isolation.messages import ALL_VARIABLES, AccessLists

_PSEUDO_FILE_SYSTEMS = "/proc/", "/sys/", "/dev/"
_ACCESS_MODE_MASK = os.O_RDONLY | os.O_WRONLY | os.O_RDWR
# Module lookups are recorded by name, so that an unrelated install does not invalidate them.
_IMPORT_SYSTEM_MODULES = "importlib.", "_frozen_importlib", "zipimport"
_PROGRAM_ARGUMENT_INDEX_BY_EVENT = {
    "subprocess.Popen": 1,
    "os.exec": 1,
    "os.posix_spawn": 1,
    "os.spawn": 2,
    "os.system": 0,
}
_STATUS_FUNCTIONS = "stat", "lstat", "access"


class AccessRecorder:
    """Observes this process. The keys of its lists are the fields of `Accesses`."""

    def __init__(self, temporary_directory: str):
        self._ignored_prefixes = temporary_directory, *_PSEUDO_FILE_SYSTEMS
        self._get_current_directory = os.getcwd
        self.working_directory = os.getcwd()
        self._initial_search_path = list(sys.path)
        self._known_module_names: set[str] = set()
        self._known_libraries = _list_mapped_libraries()
        self._has_loaded_library = False
        self._pending: dict[str, set[Any]] = defaultdict(set)

    def install_hooks(self) -> None:
        """Start recording. Call this before the task's first import."""
        handlers: dict[str, Callable[..., None]] = {
            "open": self._record_open,
            "os.listdir": self._record_listing,
            "os.scandir": self._record_listing,
            "sqlite3.connect": self._record_path,
            "ctypes.dlopen": self._record_library,
            "socket.connect": self._record_connection,
        }
        for event, index in _PROGRAM_ARGUMENT_INDEX_BY_EVENT.items():
            handlers[event] = lambda *arguments, index=index: self._record_command(arguments[index])

        def handle_event(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                handlers[event](*arguments)

        sys.addaudithook(handle_event)
        sys.meta_path.append(self)
        # Python raises no audit event for a file's status or for an environment variable.
        for name in _STATUS_FUNCTIONS:
            self._wrap_status_function(name)
        self._wrap_environment()
        os.getcwd = self._record_working_directory
        _distrust_outdated_bytecode()

    def find_spec(self, name: str, *_: object) -> None:
        """Record a failed import. As the last finder, this is asked only after all others."""
        self._pending["module_lookups"].add(name)

    def collect_accesses(self) -> AccessLists:
        """Return what was recorded since the last call."""
        if len(sys.modules) != len(self._known_module_names):
            self._record_new_modules()
        if self._has_loaded_library:
            self._has_loaded_library = False
            new_libraries = _list_mapped_libraries() - self._known_libraries
            self._known_libraries |= new_libraries
            self._pending["native_libraries"] |= new_libraries
        if not self._pending:
            return {}
        accesses = {field: sorted(values) for field, values in self._pending.items()}
        self._pending.clear()
        if "module_lookups" in accesses:
            accesses["path_prefix"], accesses["path_suffix"] = self._split_search_path()
        return accesses

    def _record_new_modules(self) -> None:
        new_names = sys.modules.keys() - self._known_module_names
        self._known_module_names |= new_names
        for name in new_names:
            if name.partition(".")[0] in sys.stdlib_module_names:
                continue
            file = _get_module_file(sys.modules[name])
            if file:
                self._pending["module_files"].add(file)
                self._has_loaded_library |= not file.endswith(".py")
            # Inside a regular package, the package's own location decides where a module is.
            parent = sys.modules.get(name.rpartition(".")[0])
            if not _get_module_file(parent):
                self._pending["module_lookups"].add(name)

    def _split_search_path(self) -> tuple[list[str], list[str]]:
        """Return the entries that the task added before and after the initial search path."""
        prefix: list[str] = []
        suffix: list[str] = []
        added_entries = prefix
        for entry in sys.path:
            if entry in self._initial_search_path:
                added_entries = suffix
            else:
                added_entries.append(os.fspath(entry))
        return prefix, suffix

    def _record_open(self, path: object, _mode: object, flags: int) -> None:
        if flags & _ACCESS_MODE_MASK != os.O_WRONLY and not flags & (os.O_TRUNC | os.O_EXCL):
            self._record_path(path)

    def _record_listing(self, path: object) -> None:
        # Frame 1 is the audit hook, and frame 2 is the code that lists the directory.
        caller = sys._getframe(2).f_globals.get("__name__", "")
        if not caller.startswith(_IMPORT_SYSTEM_MODULES):
            self._record_path("." if path is None else path, field="directories")

    def _record_path(self, path: object, field: str = "files") -> None:
        if not isinstance(path, str | bytes | os.PathLike):
            return
        name = os.fsdecode(path)
        if name.startswith(self._ignored_prefixes) or "__pycache__" in name or "\0" in name:
            return
        # A relative path stays relative, so that it is checked in the next run's directory.
        if not os.path.isabs(name) and self._get_current_directory() != self.working_directory:
            self._record_path(os.path.abspath(name), field)
        else:
            self._pending[field].add(name)

    def _record_working_directory(self) -> str:
        self._pending["variables"].add("PWD")
        return self._get_current_directory()

    def _record_library(self, _name: object) -> None:
        self._has_loaded_library = True

    def _record_connection(self, *_: object) -> None:
        self._pending["untracked"].add("network")

    def _record_command(self, command: Any) -> None:
        arguments = [command] if isinstance(command, str | bytes | os.PathLike) else command
        self._pending["untracked"].add("program")
        for index, argument in enumerate(map(os.fsdecode, arguments)):
            if not argument.startswith(self._ignored_prefixes):
                self._pending["program_arguments" if index else "programs"].add(argument)

    def _wrap_status_function(self, name: str) -> None:
        original = getattr(os, name)

        def record_and_call(path: Any, *arguments: Any, **keywords: Any) -> Any:
            self._record_path(path)
            return original(path, *arguments, **keywords)

        setattr(os, name, record_and_call)
        for capability in "fd", "dir_fd", "follow_symlinks", "effective_ids":
            if original in (functions := getattr(os, f"supports_{capability}")):
                functions.add(record_and_call)

    def _wrap_environment(self) -> None:
        pending = self._pending

        class RecordingEnvironment(type(os.environ)):  # type: ignore[misc]
            def __getitem__(self, name: Any) -> Any:
                pending["variables"].add(os.fsdecode(name))
                return super().__getitem__(name)

            def __iter__(self) -> Iterator[Any]:
                pending["variables"].add(ALL_VARIABLES)
                return super().__iter__()  # type: ignore[no-any-return]

        os.environ.__class__ = RecordingEnvironment
        if os.supports_bytes_environ:
            os.environb.__class__ = RecordingEnvironment


def _distrust_outdated_bytecode() -> None:
    """Compile a source file again if it changed after its bytecode was written.

    Python compares only the size and the modification time, and an edit can keep both.
    """
    read_file = SourceFileLoader.get_data
    # Installers and container layers set change times in any order, and so would cause compiles.
    installed_prefixes = sys.prefix, sys.base_prefix
    get_status = sys.modules[os.name].stat

    def read_current_file(loader: SourceFileLoader, path: str) -> bytes:
        if (
            path != loader.path
            and path.endswith(".pyc")
            and not path.startswith(installed_prefixes)
        ):
            source_status = get_status(loader.path)
            # A new hard link also updates the change time.
            if (
                source_status.st_nlink == 1
                and source_status.st_ctime_ns > get_status(path).st_ctime_ns
            ):
                raise FileNotFoundError(path)
        return read_file(loader, path)

    SourceFileLoader.get_data = read_current_file  # type: ignore[assignment, method-assign]


def _list_mapped_libraries() -> set[str]:
    """Return the files that are mapped as executable code. Empty on a system without /proc."""
    try:
        with open("/proc/self/maps", errors="surrogateescape") as mappings:
            return {
                line[line.index("/") : -1] for line in mappings if " r-xp " in line and "/" in line
            }
    except OSError:
        return set()


def _get_module_file(module: object) -> str | None:
    # `getattr` would make a lazy module load itself.
    try:
        file = object.__getattribute__(module, "__dict__").get("__file__")
    except AttributeError:
        return None
    return file if isinstance(file, str) else None
