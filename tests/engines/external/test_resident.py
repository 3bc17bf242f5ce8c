"""Resident programs, tested with one that executes a script appended to each document."""

import shlex
import sys
from pathlib import Path

import pytest

import pdfprobe
from pdfprobe.corpus.generate.document import simple_pdf

PROGRAM = r"""
import base64, json, os, sys, time

def send_message(**message):
    print(json.dumps(message), flush=True)

print("starting", file=sys.stderr, flush=True)
send_message(name="resident", version="1", domains=["text"], resident=True)
pages = ["alpha"]
for line in sys.stdin:
    request = json.loads(line)
    with open("pids.log", "a") as log:
        print(os.getpid(), file=log)
    exec(base64.b64decode(request["pdf"]).partition(b"%SCRIPT ")[2])
    for page in pages[: request["max_pages"]]:
        send_message(page=page)
    send_message(done=True)
"""
ENGINE_SPEC = f"exec:{shlex.join([sys.executable, '-IS', 'program.py'])}"
REPEATS = 3
PADDING_BYTES = 200


@pytest.fixture(autouse=True)
def write_program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("program.py").write_text(PROGRAM)


def sweep_scripts(scripts, engines=(ENGINE_SPEC,), **options):
    """Return the result of `text` for each script. The documents run in the order of `scripts`."""
    Path("documents").mkdir()
    for index, script in enumerate(scripts):
        # The largest document runs first.
        padded_script = script.ljust(PADDING_BYTES * (len(scripts) - index))
        pdf = simple_pdf("alpha") + b"%SCRIPT " + padded_script.encode()
        Path(f"documents/{index}.pdf").write_bytes(pdf)
    reports = []
    pdfprobe.sweep(
        "documents", engines=engines, domains="text", jobs=1, each=reports.append, **options
    )
    return [report.domains[0] for report in reports]


def list_request_pids():
    return Path("pids.log").read_text().split()


@pytest.mark.parametrize("max_pages", [None, 1])
def test_each_repeat_has_one_process_for_all_documents(max_pages):
    scripts = ["pass", "print('odd font', file=sys.stderr)", "pass"]
    results = sweep_scripts(scripts, max_pages=max_pages)
    assert [result.observations[0].warnings for result in results] == [(), ("odd font",), ()]
    pids = list_request_pids()
    assert len(set(pids)) == REPEATS
    assert pids == pids[:REPEATS] * len(scripts)
    assert not any(Path(f"/proc/{pid}").exists() for pid in pids)


@pytest.mark.slow
def test_a_failure_costs_one_observation():
    expected_statuses = {
        "pass": "ok",
        "os._exit(3)": "crash",
        "pass # after the crash": "ok",
        "time.sleep(99)": "timeout",
        "pass # after the timeout": "ok",
        "data = b'x' * (1 << 30)": "crash",
        "pass # after the memory limit": "ok",
    }
    results = sweep_scripts(list(expected_statuses), timeout=2, max_memory="256M")
    assert [result.observations[0].status for result in results] == [*expected_statuses.values()]


def test_no_finding_comes_from_an_earlier_document():
    scripts = [
        "is_poisoned = True",
        "if 'is_poisoned' in globals(): os._exit(3)",
        "is_unstable = True",
        "if 'is_unstable' in globals(): pages = [str(os.getpid())]",
        "pages = ['omega']",
        "pass",
    ]
    results = sweep_scripts(scripts, engines=(ENGINE_SPEC, "pypdf"))
    assert [bool(result.findings) for result in results] == [False] * 4 + [True, False]


def test_without_fork_every_request_has_its_own_process(monkeypatch):
    monkeypatch.setenv("PDFPROBE_NO_FORK", "1")
    [result] = sweep_scripts(["pass"])
    assert result.verdict == "recorded"
    assert result.observations[0].warnings == ()
