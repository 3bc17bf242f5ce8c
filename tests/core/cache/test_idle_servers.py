"""API calls in one process share fork servers, and get the answers of cold calls."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import pdfprobe
from pdfprobe.core.cache import idle_servers
from pdfprobe.corpus.generate.document import simple_pdf
from support import write_file
from support.processes import find_marked_processes, wait_until
from support.stubs import make_stub_pdf

ADAPTER_SOURCE = """
import os, tempfile
word = open("word").read() + os.getenv("READ_ON_IMPORT", "")

def conformance(pdf, options):
    if options.dpi < 96:  # The warm-up, whose reads would count as the server's.
        return {"warm": True}
    if b"locked" in pdf and not options.password:
        raise ValueError("locked")
    with tempfile.NamedTemporaryFile(delete=False) as leftover:
        leftover.write(pdf)
    return {
        "server": os.getppid(),
        "word": word,
        "variable": os.getenv("READ_IN_RUN"),
        "leftover": leftover.name,
    }
"""
OWNER_SOURCE = """
import os, sys, time, pdfprobe
def probe(): return pdfprobe.probe("stub.py", "conformance", b"%PDF-1.7 %%EOF")
probe()
if os.fork() == 0:
    assert not probe().startswith("error")
    print("child", flush=True)
    sys.stdin.read()
    os._exit(0)
time.sleep(600)
"""


@pytest.fixture(autouse=True)
def adapter(working_directory):
    write_file("word", "old")
    return write_file("stub.py", ADAPTER_SOURCE)


def get_summary(pdf=None, **options):
    options |= {"engines": ["stub.py"], "domains": ["conformance"]}
    return pdfprobe.compare(pdf or make_stub_pdf(), **options).domains[0].observations[0].summary


def is_running(pid):
    return Path(f"/proc/{pid}").exists()


def test_second_call_reuses_the_server_with_its_own_environment_and_files(monkeypatch):
    first = get_summary()
    monkeypatch.setenv("READ_IN_RUN", "new")
    second = get_summary()
    assert second["server"] == first["server"]
    assert (first["variable"], second["variable"]) == (None, "new")
    assert not Path(first["leftover"]).exists()


def test_server_restarts_when_its_adapter_file_or_variable_changes(adapter, monkeypatch):
    assert get_summary()["word"] == "old"
    write_file("word", "new")
    assert get_summary()["word"] == "new"
    monkeypatch.setenv("READ_ON_IMPORT", "er")
    assert get_summary()["word"] == "newer"
    write_file(adapter, ADAPTER_SOURCE + "word = 'edited'")
    assert get_summary()["word"] == "edited"


def test_server_that_received_a_password_ends_with_the_call():
    summary = get_summary(make_stub_pdf(all="locked"), password="secret", locked_evidence=True)
    assert not is_running(summary["server"])


def test_idle_server_exits_by_itself(monkeypatch):
    monkeypatch.setattr(idle_servers, "IDLE_TIMEOUT_SECONDS", 0.2)
    server_pid = get_summary()["server"]
    wait_until(lambda: not is_running(server_pid))
    assert get_summary()["word"] == "old"


def test_calls_leave_no_thread_and_no_more_descriptors():
    get_summary()
    thread_count, descriptors = threading.active_count(), os.listdir("/proc/self/fd")
    for _ in range(5):
        get_summary()
    assert threading.active_count() <= thread_count
    assert len(os.listdir("/proc/self/fd")) <= len(descriptors)


def test_concurrent_warm_calls_give_the_report_of_a_cold_call():
    pdf = simple_pdf("Seven crates")

    def compare_document(_=None):
        return pdfprobe.compare(pdf, engines=["pdfium"], domains=["text"], cache=False).to_json()

    idle_servers.IDLE_SERVERS.close()
    cold_report = compare_document()
    with ThreadPoolExecutor(2) as threads:
        assert set(threads.map(compare_document, range(6))) == {cold_report}


def test_servers_end_with_a_killed_owner_although_its_fork_lives(working_directory):
    marker = f"{working_directory}!"
    arguments = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-W", "error", "-c", OWNER_SOURCE]
    with subprocess.Popen(command, env=os.environ | {"MARKER": marker}, **arguments) as owner:
        assert owner.stdout.readline() == "child\n"
        process_count = len(find_marked_processes(marker))
        owner.kill()
        # The owner, its watchdog and its fork server end.
        wait_until(lambda: len(find_marked_processes(marker)) == process_count - 3)
    wait_until(lambda: not find_marked_processes(marker))
