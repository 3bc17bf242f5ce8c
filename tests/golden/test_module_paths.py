"""Module paths in strings, which no refactoring tool follows, and the code in the cache key."""

import ast
import functools
import importlib
import importlib.util
import pkgutil
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pdfprobe
from pdfprobe.core.cache.environment import hash_own_code
from support import ROOT

MODULE_PATH = re.compile(r"pdfprobe(\.(?!toml$|json$)\w+)+(:\w+)?")
WORKER_PACKAGE = "pdfprobe.core.isolation.worker"

PRINT_HASHED_FILES = f"""
import sys
from {hash_own_code.__module__} import {hash_own_code.__name__} as compute_hash
sys.addaudithook(lambda event, arguments: event == "open" and print(arguments[0]))
compute_hash()
"""


@functools.cache
def parse_modules():
    """Return the path and syntax tree of each pdfprobe module, by module name."""
    modules = {}
    for package in pkgutil.iter_modules(path=[ROOT]):
        if package.name == "api":
            prefix, directory = "pdfprobe", Path(pdfprobe.__file__).parent
        elif package.ispkg and (spec := importlib.util.find_spec(f"pdfprobe.{package.name}")):
            prefix, directory = spec.name, Path(spec.origin).parent
        else:
            continue
        for path in directory.rglob("*.py"):
            parts = path.relative_to(directory).with_suffix("").parts
            name = ".".join([prefix, *parts]).removesuffix(".__init__")
            modules[name] = path, ast.parse(path.read_bytes())
    return modules


def find_literal_module_paths():
    return {
        node.value
        for _, tree in parse_modules().values()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and MODULE_PATH.fullmatch(str(node.value))
    }


def find_registered_modules():
    """Return the modules of the built-in engines and domains."""
    modules = set()
    for entry_point in metadata.distribution("pdfprobe").entry_points.select(group="pdfprobe"):
        plugin = entry_point.load()
        for engine in getattr(plugin, "pdfprobe_engines", list)():
            modules.add(engine.module)
        for domain in getattr(plugin, "pdfprobe_domains", list)():
            modules |= {domain.module, domain.judge or domain.module}
    return modules


def find_imported_modules(module_name):
    """Return the pdfprobe modules that `module_name` imports anywhere, lazy imports included."""
    names = set()
    for node in ast.walk(parse_modules()[module_name][1]):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names.add(node.module)
            names.update(f"{node.module}.{alias.name}" for alias in node.names)
    # The top-level package only re-exports names, each on first use.
    return (names & parse_modules().keys()) - {"pdfprobe"}


def find_worker_modules():
    """Return every pdfprobe module that a worker process can import."""
    entry_modules = find_registered_modules() | find_literal_module_paths()
    pending = [
        name for name in parse_modules() if name in entry_modules or name.startswith(WORKER_PACKAGE)
    ]
    reachable = set(pending)
    while pending:
        imported = find_imported_modules(pending.pop()) - reachable
        reachable |= imported
        pending += imported
    return reachable


def test_module_paths_in_string_literals_resolve():
    module_paths = find_literal_module_paths()
    assert module_paths
    for module_path in sorted(module_paths):
        pkgutil.resolve_name(module_path)


def test_registered_modules_import():
    modules = find_registered_modules()
    assert {name.split(".")[1] for name in modules} == {"engines", "probes"}
    for name in sorted(modules):
        importlib.import_module(name)


def test_entry_points_and_public_names_load():
    for entry_point in metadata.distribution("pdfprobe").entry_points:
        entry_point.load()
    for name in pdfprobe.__all__:
        getattr(pdfprobe, name)


def test_modules_that_the_docs_import_exist():
    pkgutil.resolve_name("pdfprobe.corpus.generate.document:simple_pdf")
    pkgutil.resolve_name("pdfprobe.corpus.generate.annotations:text_field")


def test_every_module_that_a_worker_can_import_is_in_the_cache_key():
    command = sys.executable, "-P", "-c", PRINT_HASHED_FILES
    hashed_files = set(map(Path, subprocess.check_output(command, text=True).splitlines()))
    worker_modules = find_worker_modules()
    assert WORKER_PACKAGE in worker_modules
    assert {
        name for name in worker_modules if parse_modules()[name][0] not in hashed_files
    } == set()
