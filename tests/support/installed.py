"""Copies of the source tree and clean virtual environments, for tests that install packages."""

import os
import shutil
import subprocess
import sys

from uv import find_uv_bin

from support import ROOT, prepend_to_search_path, write_file

SUBPACKAGES = (
    "cli",
    "commands",
    "core",
    "corpus",
    "engines",
    "probes",
    "reports",
    "results",
    "schemas",
)
"""The top-level directories that are installed as `pdfprobe.NAME`."""

_ARTIFACT_PATTERNS = ".*", "__pycache__", "*.egg-info", "build", "node_modules"


def copy_source_tree(destination):
    """Copy the checkout without its artifacts, so that a build does not modify the checkout."""
    return shutil.copytree(ROOT, destination, ignore=shutil.ignore_patterns(*_ARTIFACT_PATTERNS))


def create_clean_environment(directory):
    """Install only pdfprobe in a new virtual environment, and return the variables that use it."""
    uv = find_uv_bin()
    venv = directory / "venv"
    source = copy_source_tree(directory / "source")
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, venv], check=True)
    # The docs call `pip`; `uv pip` is many times faster.
    write_file(venv / "bin/pip", f'#!/bin/sh\nexec "{uv}" pip "$@" -q\n').chmod(0o755)
    variables = {"PATH": prepend_to_search_path(venv / "bin"), "VIRTUAL_ENV": str(venv)}
    subprocess.run(["pip", "install", source], env=os.environ | variables, check=True)
    return variables
