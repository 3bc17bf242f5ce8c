import os
import random
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from pdfprobe.commands.audit import audit_archive
from pdfprobe.results.archive.load import open_archive
from support import COMMAND, get_usage_error, run_cli, write_file
from support.processes import wait_until
from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf

REPEAT_COUNT = 3
RUN_LOGGER = """
original_text = text
def text(pdf, options):
    if b"a: page" in pdf:
        with open("runs.log", "a") as log:
            print("run", file=log)
    return original_text(pdf, options)
"""


def passes_audit(archive):
    return audit_archive(archive, (), None).passed


def count_runs():
    return len(Path("runs.log").read_text().splitlines())


def has_reached_run_count(process, run_count):
    return count_runs() >= run_count or process.poll() is not None


@pytest.mark.slow
def test_killed_sweeps_keep_finished_work_and_leave_no_incomplete_archive(working_directory):
    document_count = 36
    kill_count = 12
    documents = {
        f"n{index:02}": make_stub_pdf(a=f"page {index}") for index in range(document_count)
    }
    make_stub_corpus(working_directory / "corpus", **documents)
    engine_options = make_stub_engines(working_directory, "a", "b")
    arguments = ["sweep", "corpus", *engine_options, "--recheck", "0", "--jobs", "1"]
    with open("b.py", "a") as adapter:
        adapter.write(RUN_LOGGER)
    write_file("runs.log", "")
    archive = working_directory / "out"
    staging_directory = working_directory / "out.partial"
    rng = random.Random(20)

    for _ in range(kill_count):
        target_run_count = count_runs() + rng.randrange(9)
        process = subprocess.Popen([*COMMAND, *arguments, "--out", "out"])
        wait_until(partial(has_reached_run_count, process, target_run_count))
        time.sleep(rng.random() / 30)
        process.kill()
        process.wait()
        if archive.exists():
            assert passes_audit(archive)
            shutil.rmtree(archive)
        elif staging_directory.exists() and passes_audit(staging_directory):
            assert len(list(open_archive(staging_directory).iter_reports())) == document_count

    run_cli(*arguments, "--out", "out", expected_code=1)
    # A kill may lose the repeats of the document in progress, and nothing else.
    assert document_count <= count_runs() <= (document_count + kill_count) * REPEAT_COUNT
    assert passes_audit(archive)
    assert not staging_directory.exists()
    uninterrupted_summary = run_cli(*arguments, "--no-cache", "--format", "json").out
    assert (archive / "sweep.json").read_text() == uninterrupted_summary


@pytest.mark.skipif(sys.platform == "win32", reason="needs RLIMIT_FSIZE")
def test_full_disk_exits_with_2_and_leaves_no_archive(working_directory):
    import resource

    max_file_bytes = 50_000
    documents = {f"n{index}": make_stub_pdf() for index in range(99)}
    make_stub_corpus(working_directory / "corpus", **documents)
    engine_options = make_stub_engines(working_directory, "a", "b")
    arguments = ["sweep", "corpus", *engine_options, "--no-cache", "--out", "out"]
    error = get_usage_error(
        *arguments,
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=partial(
            resource.setrlimit, resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes)
        ),
    )
    assert "cannot write out" in error
    assert {"out", "out.partial"}.isdisjoint(os.listdir())


def test_staging_directory_with_unknown_files_is_not_cleared(working_directory):
    user_file = write_file("out.partial/thesis.tex", "user content")
    assert "thesis.tex" in get_usage_error("sweep", "--out", "out")
    assert user_file.read_text() == "user content"
