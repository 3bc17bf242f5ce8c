"""Finds the installed Ghostscript, and identifies its version and its files."""

import os
import re
import shutil
import subprocess
import sys

import pdfprobe

_INSTALL_HINT = "run `apt-get install ghostscript` or `brew install ghostscript`"
# Earlier releases interpret PDF in PostScript, and lack the options for a reproducible save.
_MIN_MAJOR_VERSION = 10


def _find_executable() -> str:
    if path := shutil.which("gs"):
        return os.path.abspath(path)
    raise FileNotFoundError(f"gs is not on the PATH; {_INSTALL_HINT}")


EXECUTABLE_PATH = _find_executable()


def get_environment() -> dict[str, str]:
    """Return the environment without GS_OPTIONS, whose arguments could disable -dSAFER."""
    environment = dict(os.environ)
    environment.pop("GS_OPTIONS", None)
    return environment


def read_version() -> str:
    """Return Ghostscript's version. Raise RuntimeError if it is not supported."""
    version = _read_output(EXECUTABLE_PATH, "--version").strip()
    if int(version.partition(".")[0]) < _MIN_MAJOR_VERSION:
        raise RuntimeError(
            f"Ghostscript {_MIN_MAJOR_VERSION} or later is required, got {version}; {_INSTALL_HINT}"
        )
    return version


def compute_fingerprint() -> str:
    """Return a fingerprint of the executable, its shared libraries and its resource directories."""
    paths = [EXECUTABLE_PATH]
    if sys.platform == "linux":
        paths += re.findall(r"=> (/.*) \(0x", _read_output("ldd", EXECUTABLE_PATH))
    _, _, search_path = _read_output(EXECUTABLE_PATH, "-h").partition("Search path:")
    paths += re.findall(r"(?:^ +| : )(/.*?)(?= :|$)", search_path, re.MULTILINE)
    return pdfprobe.fingerprint_of(*paths)


def _read_output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, env=get_environment()).stdout
