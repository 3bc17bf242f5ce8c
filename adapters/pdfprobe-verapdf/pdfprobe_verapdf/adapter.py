"""The veraPDF adapter: `Validator.java` as a resident program."""

import os
import sys
import tempfile
from functools import cache
from pathlib import Path

import pdfprobe
from pdfprobe_verapdf.installation import compile_source, find_installation

_SOURCE_PATH = Path(__file__).with_name("Validator.java")
_INSTALLATION = find_installation()
_PROFILES = "1a", "1b", "2a", "2b", "2u", "3a", "3b", "3u", 4, "4e", "4f", "ua1", "ua2"
_JAVA_OPTIONS = (
    # The jobs already use every core, and most documents take less time than C2 needs to compile.
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-Xms64m",
    "-XX:-UsePerfData",
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
    # Temporary files and crash logs go to the working directory, which pdfprobe removes.
    "-Djava.io.tmpdir=.",
    "-Djava.awt.headless=true",
    "-Djava.util.logging.SimpleFormatter.format=%5$s%n",
    "--add-exports=java.base/sun.security.pkcs=ALL-UNNAMED",
)
_HEAP_FRACTION = 0.7
"""The part of `--max-memory` for the heap. Classes, compiled code and stacks need the rest."""

version = _INSTALLATION.version
fingerprint = pdfprobe.fingerprint_of(_SOURCE_PATH, _INSTALLATION.jar_path, _INSTALLATION.java_path)
accepted_settings = {"conformance": {"profile": _PROFILES}}


def conformance(pdf: bytes, options: pdfprobe.Options) -> object:
    """Return the claims of `pdf`, and its failed rules in each of them and in `profile`."""
    try:
        return _get_program(tempfile.gettempdir(), _get_heap_options()).conformance(pdf, options)
    except Exception as error:
        if str(error).startswith("OutOfMemoryError"):
            raise MemoryError from None
        raise


@cache
def _get_program(temporary_directory: str, heap_options: tuple[str, ...]) -> pdfprobe.Program:
    # All workers of a command share the temporary directory, and so one compilation.
    class_directory = Path(temporary_directory, f"verapdf-{fingerprint}")
    compile_source(_INSTALLATION, _SOURCE_PATH, class_directory)
    class_path = os.pathsep.join([class_directory.name, str(_INSTALLATION.jar_path)])
    command = [str(_INSTALLATION.java_path), *_JAVA_OPTIONS, *heap_options]
    command += "-classpath", class_path, _SOURCE_PATH.stem, version
    return pdfprobe.Program(command, temporary_directory, domains=["conformance"])


def _get_heap_options() -> tuple[str, ...]:
    """Return the option that fits the heap into this worker's memory limit, if it has one."""
    if sys.platform == "win32":
        return ()
    import resource

    max_memory, _ = resource.getrlimit(resource.RLIMIT_DATA)
    if max_memory == resource.RLIM_INFINITY:
        return ()
    return (f"-Xmx{int(max_memory * _HEAP_FRACTION) >> 20}m",)
