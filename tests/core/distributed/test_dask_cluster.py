"""A real Dask scheduler and workers on loopback. Each worker has its own directory and cache."""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import COMMAND, get_usage_error, read_json, run_cli, write_file
from support.libraries import StubLibrary
from support.processes import find_marked_processes, wait_until
from support.stubs import make_stub_engines, make_stub_pdf, read_work_counts

distributed = pytest.importorskip("distributed")

DASK_COMMAND = sys.executable, "-m", "dask"
LOOPBACK_OPTIONS = "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"
HANG_ON_TARGET_WORKER = """
import os, time
stub_text = text

def text(pdf, options):
    if os.environ.get("WORKER", "").endswith("/target!") and read_answer(pdf, "a"):
        open("busy", "w").close()
        time.sleep(600)
    return stub_text(pdf, options)
"""


class DaskCluster:
    """A scheduler and its workers, all of which end when `exit_stack` closes."""

    def __init__(self, directory, exit_stack):
        self.directory = directory
        self._exit_stack = exit_stack
        info_path = directory / "scheduler.json"
        self._start_process("scheduler", "--port", "0", "--scheduler-file", info_path)
        wait_until(lambda: info_path.exists() and info_path.read_text().endswith("}"))
        self.address = read_json(info_path)["address"]
        client = distributed.Client(self.address, set_as_default=False)
        self._client = exit_stack.enter_context(client)

    def get_worker_marker(self, name):
        """Return the string that is in the environment of this worker's processes only."""
        return f"{self.directory / name}!"

    def start_worker(self, name, **extra_env):
        directory = self.directory / name
        directory.mkdir()
        env = {"PDFPROBE_CACHE_DIR": str(directory), "WORKER": self.get_worker_marker(name)}
        previous_count = self._count_workers()
        arguments = "worker", self.address, "--name", name, "--nthreads", "1", "--no-nanny"
        worker = self._start_process(*arguments, cwd=directory, env=os.environ | env | extra_env)
        wait_until(lambda: self._count_workers() > previous_count)
        return worker

    def kill_worker(self, worker):
        previous_count = self._count_workers()
        worker.kill()
        wait_until(lambda: self._count_workers() < previous_count)

    def _count_workers(self):
        return len(self._client.nthreads())

    def _start_process(self, *arguments, **options):
        command = *DASK_COMMAND, *arguments, *LOOPBACK_OPTIONS
        process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **options)
        self._exit_stack.callback(process.wait)
        self._exit_stack.callback(process.kill)
        return process


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with contextlib.ExitStack() as exit_stack:
        cluster = DaskCluster(tmp_path_factory.mktemp("cluster"), exit_stack)
        cluster.start_worker("primary")
        yield cluster


def read_reproducible_files(archive_name):
    """Return the content of each file that must not depend on where the sweep ran."""
    archive = Path(archive_name)
    paths = archive / "documents.ndjson", archive / "sweep.json", *archive.glob("evidence/**/*")
    return {path.relative_to(archive): path.read_bytes() for path in paths if path.is_file()}


@pytest.mark.slow
def test_remote_sweep_and_replay_are_byte_identical_to_local_runs(cluster, working_directory):
    options = "-e", "pdfium", "-e", "pymupdf", "--repeats", 2
    scheduler_option = "--scheduler", cluster.address
    run_cli("sweep", *options, "--no-cache", "--out", "local", expected_code=1)
    run_cli("sweep", *options, *scheduler_option, "--out", "remote", expected_code=1)
    assert read_reproducible_files("remote") == read_reproducible_files("local")
    assert (cluster.directory / "primary/cache.sqlite").exists()
    arguments = "replay", "local", "-d", "text", "--format", "json"
    assert run_cli(*arguments, *scheduler_option, expected_code=0).out == run_cli(*arguments).out


@pytest.mark.slow
def test_killing_a_worker_loses_no_result(cluster, working_directory):
    target_worker = cluster.start_worker("target")
    for index in range(12):
        write_file(f"corpus/{index}.pdf", make_stub_pdf(a=f"page {index}"))
    arguments = "sweep", "corpus", *make_stub_engines(working_directory, "a", "b")
    remote_options = "--scheduler", cluster.address, "--out", "remote"
    with open("b.py", "a") as adapter:
        adapter.write(HANG_ON_TARGET_WORKER)
    sweep = subprocess.Popen([*COMMAND, *arguments, *remote_options])
    wait_until((cluster.directory / "target/busy").exists)
    cluster.kill_worker(target_worker)
    assert sweep.wait(timeout=200) == 1
    run_cli(*arguments, "--no-cache", "--out", "local")
    assert read_reproducible_files("remote") == read_reproducible_files("local")
    wait_until(lambda: not find_marked_processes(cluster.get_worker_marker("target")))

    shutil.rmtree("remote")
    run_cli(*arguments, *remote_options, "--recheck", 0)
    assert read_work_counts(working_directory / "remote")["runs"] == 0


@pytest.mark.slow
def test_expected_files_reach_the_worker(cluster, working_directory):
    write_file("corpus/note.pdf", make_stub_pdf(all="total 17|paid", b="total 71|paid"))
    write_file("right/note.txt", "total 17\npaid\n")
    engines = make_stub_engines(working_directory, "a", "b")
    arguments = "sweep", "corpus", *engines, "--expected", "right", "--repeats", 2
    run_cli(*arguments, "--scheduler", cluster.address, "--out", "remote", expected_code=1)
    run_cli(*arguments, "--no-cache", "--out", "local", expected_code=1)
    assert read_reproducible_files("remote") == read_reproducible_files("local")
    assert [engine["outlier"] for engine in read_json("remote/sweep.json")["engines"]] == [0, 1]


def test_diff_runs_transferred_adapter_files_on_the_worker(cluster, working_directory):
    for name, answer in ("old", "total 17"), ("new", "total 71"):
        source = f"""
            import os
            def text(pdf, options):
                is_copy = os.path.dirname(__file__) != {str(working_directory)!r}
                return [{answer!r} if is_copy and os.environ["WORKER"] else "local"]
        """
        write_file(f"{name}.py", source)
    arguments = "diff", "old.py", "new.py", write_file("a.pdf", make_stub_pdf()), "-d", "text"
    assert "total 71" in run_cli(*arguments, "--scheduler", cluster.address, expected_code=1).out


@pytest.mark.slow
def test_the_packages_of_a_script_header_are_transferred(cluster, working_directory):
    library = StubLibrary(working_directory / "stub_library")
    is_copy = "'shipped' in __file__"
    for version in "17", "71":
        source = f"def text(pdf, options):\n    yield 'total {version}' * ({is_copy})"
        library.publish_release(version, source)
        header = f'# /// script\n# dependencies = ["stubpdf=={version}"]\n# ///\n'
        write_file(f"v{version}.py", f"{header}from stubpdf import text")
    arguments = "diff", "v17.py", "v71.py", write_file("a.pdf", make_stub_pdf()), "-d", "text"
    result = run_cli(*arguments, "--scheduler", cluster.address, env=library.env, expected_code=1)
    assert "total 71" in result.out


@pytest.mark.slow
def test_worker_with_different_fonts_or_packages_is_rejected_by_name(cluster, working_directory):
    write_file("data/fonts/extra.ttf", b"glyphs")
    write_file("site/pycryptodome-0.1.dist-info/METADATA", "Name: pycryptodome\nVersion: 0.1\n")
    worker = cluster.start_worker(
        "mismatched",
        XDG_DATA_HOME=str(working_directory / "data"),
        PYTHONPATH=str(working_directory / "site"),
    )
    arguments = "sweep", "-e", "pypdf", "--scheduler", cluster.address, "--out", "out"
    message = get_usage_error(*arguments)
    cluster.kill_worker(worker)
    assert "the worker mismatched is refused" in message
    assert "pycryptodome under the engine pypdf is 0.1 there, and missing here" in message
    assert "fonts/extra.ttf' is 6 bytes there, and missing here" in message
    assert not (working_directory / "out").exists()


def test_config_file_cannot_set_the_scheduler(working_directory):
    write_file("pdfprobe.toml", 'scheduler = "tcp://127.0.0.1:1"')
    assert "`scheduler` cannot be set in a config file" in get_usage_error("sweep")


@pytest.mark.parametrize("address", ["127.0.0.1", "tcp://127.0.0.1:x", "nosuch://127.0.0.1:0"])
def test_malformed_address_is_a_usage_error(address):
    assert address in get_usage_error("sweep", "-e", "pypdf", "--scheduler", address)


@pytest.mark.slow
def test_a_file_that_changes_only_on_the_worker_is_detected(cluster, working_directory):
    write_file("stub.py", "fingerprint = '1'\ndef text(pdf, options): return [open('word').read()]")
    write_file("word", "local")
    arguments = "sweep", write_file("a.pdf", make_stub_pdf()), "-e", "stub.py", "-d", "text"
    remote_options = "--scheduler", cluster.address, "--recheck", 0, "--format", "json"
    digests = []
    for word in "old", "new":
        write_file(cluster.directory / "primary/word", word)
        digests.append(run_cli(*arguments, *remote_options, expected_code=0).json["digest"])
    assert digests[0] != digests[1]
