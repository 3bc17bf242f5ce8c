"""Installation from a wheel and from git, in an empty environment outside the checkout."""

import json
import os
import subprocess
import sys

import pytest
from uv import find_uv_bin

from support.installed import SUBPACKAGES, copy_source_tree

BUILTIN_ENGINE_COUNT = 4


def run_command(*command, **options):
    """Run `command`, which must succeed, and return its stdout."""
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Commit a copy of the working tree to a new repository."""
    directory = copy_source_tree(tmp_path_factory.mktemp("source") / "pdfprobe")
    git = "git", "-C", directory, "-c", "user.name=test", "-c", "user.email=test@example.org"
    run_command(*git, "init")
    run_command(*git, "add", ".")
    run_command(*git, "commit", "--no-gpg-sign", "-m", "Copy")
    return directory


@pytest.mark.parametrize("source_type", ["wheel", "git"])
@pytest.mark.slow
def test_installed_command_sweeps_and_audits(repository, working_directory, source_type):
    uv = find_uv_bin()
    if source_type == "wheel":
        run_command(uv, "build", "--out-dir", "dist", repository)
        [requirement] = (working_directory / "dist").glob("*.whl")
    else:
        requirement = f"git+{repository.as_uri()}"
    run_command(uv, "venv", "--python", sys.executable, "venv")
    run_command(uv, "pip", "install", "--python", "venv", requirement)

    [site_packages] = (working_directory / "venv").glob("lib/*/site-packages")
    assert {"api", "tests", *SUBPACKAGES}.isdisjoint(os.listdir(site_packages))
    for package in SUBPACKAGES:
        source_files = [path for path in (repository / package).rglob("*") if path.is_file()]
        missing_files = [
            path
            for path in source_files
            if not (site_packages / "pdfprobe" / path.relative_to(repository)).exists()
        ]
        assert missing_files == []

    executable = working_directory / "venv/bin/pdfprobe"
    env = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
    documents = [] if source_type == "wheel" else ["builtin:text-glued-words.pdf"]
    command = executable, "sweep", *documents, "--repeats", "2", "--out", "out", "--format", "json"
    process = subprocess.run(command, capture_output=True, env=env)
    assert process.returncode == 1, process.stderr
    summary = json.loads(process.stdout)
    assert [engine["failures"] for engine in summary["engines"]] == [0] * BUILTIN_ENGINE_COUNT
    assert summary["compared"] == summary["documents"] > summary["matched"]
    assert run_command(executable, "audit", "out", env=env).startswith("PASS")
