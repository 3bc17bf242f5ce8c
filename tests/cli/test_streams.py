"""Pipes and closed streams neither block a command nor change its verdict."""

import os
import shlex
import subprocess

import pytest

from support import COMMAND, get_usage_error

TIMEOUT_SECONDS = 120
BROKEN_PIPE_EXIT_CODE = 141


def run_in_shell(arguments, shell_suffix):
    """Run the command in bash, with `shell_suffix` appended to it unquoted."""
    script = f"{shlex.join(map(str, [*COMMAND, *arguments]))} {shell_suffix}"
    return subprocess.run(
        ["bash", "-c", script], capture_output=True, text=True, timeout=TIMEOUT_SECONDS
    )


@pytest.mark.parametrize("prefix", ["--rules=", "--baseline=", "--config=", "@"])
def test_fifo_without_a_writer_is_rejected(sweep_arguments, prefix):
    os.mkfifo("fifo")
    message = get_usage_error(*sweep_arguments, f"{prefix}fifo", timeout=60)
    assert message == "pdfprobe: error: fifo: a pipe that nothing was written to"


def test_path_list_can_come_from_a_slow_pipe(corpus_directory, engine_arguments):
    process = run_in_shell(["sweep", *engine_arguments], "@<(sleep 2; echo corpus/first.pdf)")
    assert (process.returncode, process.stderr) == (0, "")


@pytest.mark.parametrize("output_format", ["text", "json"])
def test_closed_pipe_does_not_exit_like_a_finding(sweep_arguments, output_format):
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    with open(write_descriptor, "wb") as pipe:
        command = [*COMMAND, *sweep_arguments, "--format", output_format]
        process = subprocess.run(
            command, stdout=pipe, stderr=subprocess.PIPE, timeout=TIMEOUT_SECONDS
        )
    assert (process.returncode, process.stderr) == (BROKEN_PIPE_EXIT_CODE, b"")


@pytest.mark.parametrize("redirection", [">&-", "2>&-", "2</dev/null"])
def test_closed_or_unwritable_stream_keeps_the_exit_code(sweep_arguments, redirection):
    # A missing baseline makes the sweep print a notice on stderr.
    process = run_in_shell([*sweep_arguments, "--baseline", "missing.json"], redirection)
    assert process.returncode == 0
