"""Finds and runs poppler's command-line tools."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

import pdfprobe

_MAX_STDERR_BYTES = 1 << 20
_OUT_OF_MEMORY_PATTERN = re.compile(r"Out of memory|Bogus memory allocation size|std::bad_alloc")


class PopplerError(Exception):
    """A tool is missing, or has failed."""


def _find_tool(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise PopplerError(
        f"{name} is not on the PATH; run `apt-get install poppler-utils` or `brew install poppler`"
    )


_TOOL_PATHS = {name: _find_tool(name) for name in ("pdfinfo", "pdfsig", "pdftoppm", "pdftotext")}


def read_version() -> str:
    """Return poppler's version, from the line `pdfinfo version VERSION`."""
    command = [_TOOL_PATHS["pdfinfo"], "-v"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()[2]


def compute_fingerprint() -> str:
    """Return a fingerprint of the tools, their shared libraries and poppler's encoding data."""
    library_paths = []
    if sys.platform == "linux":
        ldd = subprocess.run(["ldd", *_TOOL_PATHS.values()], capture_output=True, text=True)
        library_paths = sorted(set(re.findall(r"=> (/.*) \(0x", ldd.stdout)))
    data_directory = Path(_TOOL_PATHS["pdfinfo"]).parents[1] / "share" / "poppler"
    return pdfprobe.fingerprint_of(*_TOOL_PATHS.values(), *library_paths, data_directory)


def run_tool[Item](
    tool: str,
    arguments: list[str],
    pdf: bytes,
    options: pdfprobe.Options,
    *,
    parse_output: Callable[[IO[bytes]], Iterator[Item]],
) -> Iterator[Item]:
    """Run `tool` with `pdf` on its stdin, and yield the items of `parse_output(stdout)`."""
    with tempfile.TemporaryFile() as input_file, tempfile.TemporaryFile() as log:
        input_file.write(pdf)
        input_file.seek(0)
        with subprocess.Popen(
            [_TOOL_PATHS[tool], *arguments], stdin=input_file, stdout=subprocess.PIPE, stderr=log
        ) as process:
            assert process.stdout
            # The last item waits for the exit status, because the caller may stop reading at it.
            pending_items: list[Item] = []
            for item in parse_output(process.stdout):
                yield from pending_items
                pending_items = [item]
        log.seek(0)
        stderr = log.read(_MAX_STDERR_BYTES).decode("utf-8", "replace")
    sys.stderr.write(stderr)
    _raise_if_failed(tool, process.returncode, stderr, options)
    yield from pending_items


def _raise_if_failed(tool: str, exit_code: int, stderr: str, options: pdfprobe.Options) -> None:
    # Without enough memory for a page, pdftoppm renders one pixel and exits with 0.
    if _OUT_OF_MEMORY_PATTERN.search(stderr):
        raise MemoryError
    if exit_code < 0:
        raise pdfprobe.Crash(f"{tool} was killed by signal {-exit_code}")
    if exit_code == 0:
        return
    last_line = stderr.strip().rpartition("\n")[2]
    if not last_line.endswith("Incorrect password"):
        raise PopplerError(last_line or f"{tool} exited with code {exit_code}")
    if options.password:
        raise pdfprobe.Unsupported(
            "poppler's tools take a password only on the command line, where any user can read it"
        )
    raise pdfprobe.PasswordError
