"""Shared test helpers: running the command, writing files, and validating JSON output."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
COMMAND = sys.executable, "-P", "-m", "pdfprobe"
USAGE_ERROR_CODE = 2


@dataclass
class CommandResult:
    """The exit code, stdout and stderr of one command."""

    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run_cli(*arguments, expected_code=None, env=None, timeout=240, **subprocess_options):
    """Run pdfprobe in a subprocess, and assert that it exits with `expected_code` if given."""
    command = list(COMMAND)
    for argument in arguments:
        command.append(argument if isinstance(argument, bytes) else str(argument))
    process = subprocess.run(
        command,
        capture_output=True,
        env=os.environ | (env or {}),
        timeout=timeout,
        **subprocess_options,
    )
    result = CommandResult(
        code=process.returncode,
        out=process.stdout.decode(errors="replace"),
        err=process.stderr.decode(),
    )
    assert "Traceback" not in result.err, result.err
    assert expected_code in (None, result.code), result
    return result


def get_usage_error(*arguments, **options):
    """Assert that pdfprobe rejects `arguments` with one line on stderr, and return that line."""
    result = run_cli(*arguments, expected_code=USAGE_ERROR_CODE, **options)
    assert result.out == ""
    [line] = result.err.splitlines()
    return line


def write_file(path, content):
    """Write bytes or dedented text to `path`, creating its parents, and return the `Path`."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
    return path


def read_json(path):
    return json.loads(Path(path).read_bytes())


def read_ndjson(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def prepend_to_search_path(directory):
    """Return the value of PATH with `directory` first."""
    return f"{directory}{os.pathsep}{os.environ['PATH']}"


def validate_schema(name, instance):
    """Validate `instance` against the committed schema `name`, with an independent validator."""
    import jsonschema

    schema = read_json(ROOT / "schemas" / f"{name}.json")
    jsonschema.Draft202012Validator(schema).validate(instance)
