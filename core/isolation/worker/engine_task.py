"""The task of an engine worker: load the adapter, describe it, and sign its answers."""

import codecs
import contextlib
import importlib
import importlib.util
import os
import sys
import time
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from typing import Any

from pdfprobe.core.isolation.engine_messages import (
    EngineDescription,
    EngineRequest,
    EngineResponse,
    EngineSetup,
    SettingsRequest,
)
from pdfprobe.core.isolation.worker.residency import measure_program_cpu_seconds
from pdfprobe.core.isolation.worker.warmup_pdf import WARMUP_PDF
from pdfprobe.core.plugins.contract import Options, Setting, Signed
from pdfprobe.core.plugins.spool import Spool, SpoolError

_WARMUP_OPTIONS = Options(dpi=36)
_WARMUP_MAX_OUTPUT = 1 << 20


class Task:
    def __init__(self, **setup: Any):
        self._setup = EngineSetup(**setup)
        self._adapter = _load_adapter(self._setup)
        self._imported_modules = sorted(name for name in sys.modules if "." not in name)

    def warm_up(self) -> None:
        """Run each selected domain on a small PDF, so that forks inherit the lazy imports."""
        thread_count = len(sys._current_frames())
        for encoding in "utf-16-be", "utf-16-le", "charmap":
            codecs.lookup(encoding)
        for domain in filter(self._has_domain, self._setup.warmup_domains):
            spool = Spool(None, _WARMUP_MAX_OUTPUT, lambda: None)
            try:
                self._sign_answer(domain, WARMUP_PDF, _WARMUP_OPTIONS, spool)
            except MemoryError:
                raise
            except Exception:
                continue
        if len(sys._current_frames()) > thread_count:
            raise RuntimeError("the warm-up started threads, which a fork would not have")

    def run_task(self, message: dict[str, Any], report_progress: Callable[[], None]) -> object:
        if not message:
            return vars(self._describe_adapter())
        if "settings" in message:
            return self._distribute_settings(SettingsRequest(**message))
        request = EngineRequest.from_json(message)
        try:
            with open(request.input_path, "rb") as input_file:
                pdf = input_file.read()
            spool_file = open(request.spool_path, "wb") if request.spool_path else None  # noqa: SIM115
        except OSError as error:
            raise SpoolError(error.strerror) from error
        spool = Spool(spool_file, request.max_output, report_progress)
        response = self._sign_answer(request.domain, pdf, request.options, spool)
        spool.close()
        return vars(response)

    def _has_domain(self, domain: str) -> bool:
        return domain in self._setup.extensions or callable(getattr(self._adapter, domain, None))

    def _get_module(self, domain: str) -> object:
        """Return the adapter if it has a function for `domain`, and otherwise the extension."""
        if callable(getattr(self._adapter, domain, None)):
            return self._adapter
        return importlib.import_module(self._setup.extensions[domain])

    def _distribute_settings(self, request: SettingsRequest) -> dict[str, dict[str, Setting]]:
        from pdfprobe.core.plugins.setting_types import distribute_settings, get_declared_types

        types_by_domain = {}
        for domain in filter(self._has_domain, self._setup.domain_modules):
            try:
                types = get_declared_types(self._get_module(domain), domain)
            except ImportError:  # The extension's own runs report this.
                continue
            types_by_domain[domain] = (types or {}) if request.requires_declaration else types
        return distribute_settings(request.settings, types_by_domain)

    def _sign_answer(
        self, domain: str, pdf: bytes, options: Options, spool: Spool
    ) -> EngineResponse:
        sign = importlib.import_module(self._setup.domain_modules[domain]).sign
        function = _TimedFunction(getattr(self._get_module(domain), domain))
        start_time = _read_unqueued_clock()
        signed = sign(function, pdf, options, spool)
        if not isinstance(signed, Signed):
            raise TypeError(f"the domain's `sign` gave {type(signed).__name__}, not Signed")
        return EngineResponse(
            **vars(signed),
            seconds=function.cpu_seconds,
            elapsed_seconds=_read_unqueued_clock() - start_time,
        )

    def _describe_adapter(self) -> EngineDescription:
        version = self._get_string_attribute("version")
        if version is None and self._setup.distribution:
            from importlib import metadata

            version = metadata.version(self._setup.distribution)
        fields = getattr(self._adapter, "fields", None)
        function_names, value_names = _list_public_names(self._adapter)
        return EngineDescription(
            name=self._get_string_attribute("name"),
            version=version,
            domains=list(filter(self._has_domain, self._setup.domain_modules)),
            fields=sorted(fields) if isinstance(fields, tuple | list | set) else None,
            fingerprint=self._get_string_attribute("fingerprint"),
            library=self._get_string_attribute("library"),
            decrypts=getattr(self._adapter, "decrypts", None) is True,
            function_names=function_names,
            value_names=value_names,
            imported_modules=self._imported_modules,
        )

    def _get_string_attribute(self, name: str) -> str | None:
        value = getattr(self._adapter, name, None)
        return value if isinstance(value, str) else None


def _list_public_names(adapter: object) -> tuple[list[str], list[str]]:
    """Return the names of the functions that `adapter` defines, and those of its plain values."""
    function_names, value_names = [], []
    module_name = getattr(adapter, "__name__", None)
    for name in dir(adapter):
        value = None if name.startswith("_") else getattr(adapter, name, None)
        if isinstance(value, str | bytes | int | float | tuple | list | set):
            value_names.append(name)
        elif callable(value) and not isinstance(value, type):
            is_imported = module_name and getattr(value, "__module__", None) != module_name
            if not is_imported:
                function_names.append(name)
    return function_names, value_names


def _load_adapter(setup: EngineSetup) -> object:
    # Without this check, the installed version would answer under the other version's name.
    if not all(map(os.path.isdir, setup.path)):
        raise FileNotFoundError("this version is not in the cache of the machine that runs it")
    sys.path[:0] = setup.path
    # None in sys.modules makes an import fail where it would find another version's module.
    sys.modules.update(dict.fromkeys(setup.hidden))  # type: ignore[arg-type]
    if setup.file:
        return _load_adapter_file(setup.file)
    assert setup.module
    module = importlib.import_module(setup.module)
    return module.adapter(*setup.arguments) if setup.arguments else module


def _load_adapter_file(path: str) -> object:
    # Last on the path and under a private name, so that a file named pypdf.py shadows no library.
    sys.path.append(os.path.dirname(path))
    loader = SourceFileLoader("pdfprobe_file_adapter", path)  # The suffix can be `.PY`.
    spec = importlib.util.spec_from_file_location(loader.name, path, loader=loader)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Cached bytecode would miss an edit that keeps the file's size and second of modification.
    with open(path, "rb") as source:
        exec(compile(source.read(), path, "exec"), vars(module))
    return module


class _TimedFunction:
    """Wraps an adapter function, and sums the CPU time of the call and of its iterator."""

    def __init__(self, function: Callable[..., object]):
        self._function = function
        self.cpu_seconds = 0.0

    def __call__(self, *arguments: object) -> object:
        with self._measure_time():
            answer = self._function(*arguments)
        return self._iter_pages(answer) if isinstance(answer, Iterator) else answer

    def _iter_pages(self, pages: Iterator[object]) -> Iterator[object]:
        sentinel = object()
        while True:
            with self._measure_time():
                page = next(pages, sentinel)
            if page is sentinel:
                return
            yield page

    @contextlib.contextmanager
    def _measure_time(self) -> Iterator[None]:
        start = _get_cpu_seconds()
        yield
        self.cpu_seconds += _get_cpu_seconds() - start


def _read_unqueued_clock() -> float:
    """Return a monotonic time that, on Linux, stands still while this process waits for a core."""
    try:
        with open("/proc/self/schedstat", "rb", buffering=0) as file:
            queued_nanoseconds = int(file.read().split()[1])
    except OSError:
        queued_nanoseconds = 0
    return time.monotonic() - queued_nanoseconds / 1e9


def _get_cpu_seconds() -> float:
    times = os.times()
    children_seconds = times.children_user + times.children_system + measure_program_cpu_seconds()
    return time.process_time() + children_seconds
